import { Fragment, useState } from 'react'
import type { Activity } from '../protocol'
import { useQuery } from '../state/data'
import { openPanel } from '../state/panel'
import { EpisodeCard } from '../story/Episode'
import { useText } from '../text'
import { Ago } from '../ui/Ago'
import { Button } from '../ui/controls'
import { Callout, Empty, Loaded } from '../ui/states'
import { Verdicts } from './Verdicts'

const BATCH = 20

export function ActivityView() {
  const text = useText()
  const [limit, setLimit] = useState(BATCH)
  const words = text.activity
  return (
    <Loaded query={useQuery('activity', { limit })}>
      {(activity) => (
        <>
          <Troubles activity={activity} />
          {!activity.injecting && <Callout>{words.off}</Callout>}
          {!activity.logging && <Callout>{words.unlogged}</Callout>}
          {activity.total === 0 && <Empty icon="bolt" title={words.empty} help={words.emptyHelp} />}
          {activity.episodes.map((episode, at) => (
            <Fragment key={activity.total - at}>
              {episode.turn !== activity.episodes[at - 1]?.turn && (
                <h3>{episode.turn === null ? words.earlier : words.turn(episode.turn)}</h3>
              )}
              <EpisodeCard episode={episode} />
            </Fragment>
          ))}
          {activity.total > limit && (
            <Button look="quiet" onClick={() => setLimit(limit + BATCH)}>
              {text.common.showMore(Math.min(BATCH, activity.total - limit))}
            </Button>
          )}
          <FailingLessons activity={activity} />
          <Verdicts />
        </>
      )}
    </Loaded>
  )
}

function Troubles({ activity: { degraded, config } }: { activity: Activity }) {
  const words = useText().activity
  return (
    <>
      {degraded.length > 0 && <h3>{words.degraded}</h3>}
      {degraded.map(({ feature, problem, at }, index) => (
        <Callout key={index} tone="warn">
          <div className="tl-row tl-spread">
            <strong>{feature}</strong>
            <Ago time={at} />
          </div>
          <p>{problem}</p>
        </Callout>
      ))}
      {config.length > 0 && (
        <>
          <h3>{words.config}</h3>
          <Callout>
            {config.map((remark, index) => (
              <p key={index}>{remark}</p>
            ))}
          </Callout>
        </>
      )}
    </>
  )
}

function FailingLessons({ activity: { failing } }: { activity: Activity }) {
  const text = useText()
  if (failing.length === 0) return null
  return (
    <>
      <h3>{text.activity.failing}</h3>
      {failing.map(({ id, title, outcomes }) => (
        <Callout key={id} tone="warn">
          <button type="button" className="tl-link" onClick={() => openPanel('memory', { insightId: id })}>
            <strong>{title}</strong>
          </button>
          <p>{text.insight.outcomes(outcomes.shown, outcomes.cameBack)}</p>
        </Callout>
      ))}
    </>
  )
}
