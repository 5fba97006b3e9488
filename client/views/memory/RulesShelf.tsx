import { useState } from 'react'
import type { RuleCard, RuleChange, RuleShelf, TriggerForm } from '../../protocol'
import { useAct, useKeptHere, useQuery, useSettled } from '../../state/data'
import { notify, openPanel } from '../../state/panel'
import { useText } from '../../text'
import { Ago } from '../../ui/Ago'
import { CopyPath } from '../../ui/CopyPath'
import { Badge, Button, SearchBox } from '../../ui/controls'
import { Callout, Empty, Loaded } from '../../ui/states'
import { TriggerEditor } from './TriggerEditor'
import { onFirstClick } from './Versions'
import { Fires } from './Wording'

const BATCH = 30

/** What was read from the repository's rules files. */
export function RulesShelf({ query, onQuery }: { query: string; onQuery(query: string): void }) {
  const text = useText()
  const words = text.rules
  const [limit, setLimit] = useState(BATCH)
  const shelf = useQuery('rules', { query: useSettled(query), limit })

  const cards = (shown: RuleCard[], total: number) => (
    <div className="tl-stack" aria-busy={shelf.outdated}>
      {shown.map((card) => (
        <Rule key={card.rule.id} card={card} />
      ))}
      {total > shown.length && (
        <Button look="quiet" onClick={() => setLimit(limit + BATCH)}>
          {text.common.showMore(Math.min(BATCH, total - shown.length))}
        </Button>
      )}
    </div>
  )

  function contents({ off, files, unread, rules, ruleCount, unclear, unclearCount }: RuleShelf) {
    return (
      <>
        {off && <Callout tone="warn">{words.off[off]}</Callout>}
        {unread.map((path) => (
          <Callout key={path} tone="warn">
            {words.unread(path)}
          </Callout>
        ))}
        {files.length === 0 && <Empty icon="bookmark" title={words.empty} help={words.emptyHelp} />}
        {files.length > 0 && <p className="tl-muted">{words.readFrom(files)}</p>}
        {files.length > 0 && ruleCount + unclearCount === 0 && (
          <Empty icon="search" title={query.trim() ? words.noMatch : words.none} help={words.noneHelp} />
        )}
        {cards(rules, ruleCount)}
        {unclearCount > 0 && (
          <>
            <h3>{words.unclear(unclearCount)}</h3>
            <p className="tl-muted">{words.unclearHelp}</p>
            {cards(unclear, unclearCount)}
          </>
        )}
      </>
    )
  }

  return (
    <>
      <div className="tl-row">
        <SearchBox label={words.search} value={query} onChange={onQuery} />
      </div>
      <Loaded query={shelf}>{contents}</Loaded>
    </>
  )
}

function Rule({ card: { rule, form } }: { card: RuleCard }) {
  const [text, act] = [useText(), useAct()]
  const words = text.rules
  const [correction, setCorrection] = useKeptHere<TriggerForm | undefined>(`rule ${rule.key}`, undefined)
  const { id, key, state, does } = rule
  const steer = (change: RuleChange) => act('steerRule', { key, change })

  async function mute() {
    if (await steer({ to: 'muted' })) notify({ text: words.mutedNotice(id), undo: () => steer({ to: 'unmuted' }) })
  }
  async function save(trigger: TriggerForm) {
    if (await steer({ to: 'corrected', trigger })) setCorrection(undefined)
  }
  async function reset() {
    const undo = () => steer({ to: 'corrected', trigger: form })
    if (await steer({ to: 'asRead' })) notify({ text: words.resetNotice(id), undo })
  }

  return (
    <article className="tl-card" aria-label={id} data-muted={state === 'muted' || undefined}>
      <CopyPath path={id} />
      <blockquote className="tl-quote">{rule.text}</blockquote>
      {!correction && does.map((fires, at) => <Fires key={at} fires={fires} kind="lesson" />)}
      {state !== 'unclear' && (
        <div className="tl-meta">
          {state !== 'understood' && <Badge tone={state === 'muted' ? 'warn' : 'accent'}>{words.states[state]}</Badge>}
          {rule.folder && <Badge>{words.forFolder(rule.folder)}</Badge>}
          {does.length > 0 && (
            <span>
              {words.fired(rule.fired)}
              {rule.lastFiredAt && (
                <>
                  {' · '}
                  <Ago time={rule.lastFiredAt} />
                </>
              )}
            </span>
          )}
        </div>
      )}
      {correction ? (
        <form
          className="tl-stack"
          aria-label={words.correct}
          onSubmit={(event) => {
            event.preventDefault()
            void save(correction)
          }}
        >
          {does.length > 1 && <Callout>{words.replacesAll}</Callout>}
          <TriggerEditor kind="lesson" forRule trigger={correction} onChange={setCorrection} />
          <div className="tl-actions">
            <Button onClick={() => setCorrection(undefined)}>{text.common.cancel}</Button>
            <Button look="primary" type="submit">
              {text.common.save}
            </Button>
          </div>
        </form>
      ) : (
        <div className="tl-actions">
          {state === 'muted' && <Button onClick={onFirstClick(() => steer({ to: 'unmuted' }))}>{words.unmute}</Button>}
          {state !== 'muted' && does.length > 0 && <Button onClick={onFirstClick(mute)}>{words.mute}</Button>}
          <Button look="quiet" onClick={() => setCorrection(form)}>
            {does.length > 0 ? words.correct : words.giveTrigger}
          </Button>
          {state === 'corrected' && (
            <Button look="quiet" onClick={onFirstClick(reset)}>
              {words.reset}
            </Button>
          )}
          {rule.lessons.map((insightId) => (
            <Button key={insightId} look="quiet" onClick={() => openPanel('memory', { insightId })}>
              {words.showLesson}
            </Button>
          ))}
        </div>
      )}
    </article>
  )
}
