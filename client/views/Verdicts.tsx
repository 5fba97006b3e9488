import { useId, useState } from 'react'
import type { VerdictCard } from '../protocol'
import { useQuery } from '../state/data'
import { useText } from '../text'
import { Ago } from '../ui/Ago'
import { Badge, Button } from '../ui/controls'
import { Callout } from '../ui/states'

const FIRST_BATCH = 5
const BATCH = 30

/** The judge's section of Activity. It is absent for a user who has never turned the judge on. */
export function Verdicts() {
  const [text, heading] = [useText(), useId()]
  const [limit, setLimit] = useState(FIRST_BATCH)
  const [all, setAll] = useState(false)
  const { value, error } = useQuery('verdicts', { limit, all })
  if (error && error.code !== 'unreachable') return <Callout tone="error">{text.failure(error)}</Callout>
  if (!value || (!value.judging && value.total === 0)) return null

  const { items, total, quiet, usage } = value
  const words = text.verdicts
  const unshown = total - (all ? 0 : quiet) - limit
  return (
    <section className="tl-stack" aria-labelledby={heading}>
      <div>
        <h3 id={heading}>{words.title}</h3>
        <p className="tl-muted">
          {total === 0 ? words.empty : [words.total(total), usage && words.tokens(usage)].filter(Boolean).join(' · ')}
        </p>
      </div>
      {items.map((verdict) => (
        <Card key={verdict.id} verdict={verdict} />
      ))}
      <div className="tl-row tl-spread">
        {unshown > 0 && (
          <Button look="quiet" onClick={() => setLimit(limit + BATCH)}>
            {text.common.showMore(Math.min(BATCH, unshown))}
          </Button>
        )}
        {quiet > 0 && (
          <Button look="quiet" onClick={() => setAll(!all)}>
            {all ? words.hideQuiet : words.showQuiet(quiet)}
          </Button>
        )}
      </div>
    </section>
  )
}

function Card({ verdict }: { verdict: VerdictCard }) {
  const { at, point, shadow, effect, failure, subject, judges, usage, latencyMs } = verdict
  const words = useText().verdicts
  const cost = judges.length > 0 ? [judges.join(' → '), usage && words.tokens(usage), words.time(latencyMs)] : []
  return (
    <article className="tl-card" aria-label={words.points[point]}>
      <div className="tl-row tl-spread">
        <div className="tl-row">
          <strong>{words.points[point]}</strong>
          {shadow && <Badge tone="accent">{words.shadow}</Badge>}
          {failure && <Badge tone="warn">{words.noAnswer}</Badge>}
        </div>
        <span className="tl-muted">
          <Ago time={at} />
        </span>
      </div>
      {subject && <code>{subject}</code>}
      {failure && <p>{words.failures[failure]}</p>}
      {effect && <p>{words.effect(effect, shadow)}</p>}
      {!effect && !failure && <p>{judges.length > 0 ? words.noChange : words.notAsked}</p>}
      {cost.length > 0 && <p className="tl-meta">{cost.filter(Boolean).join(' · ')}</p>}
    </article>
  )
}
