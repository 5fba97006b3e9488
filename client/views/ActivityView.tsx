import { type ReactNode, useState } from 'react'
import type { Activity, Delivery, Mention } from '../protocol'
import { useQuery } from '../state/data'
import { openPanel } from '../state/panel'
import { useText } from '../text'
import { Ago } from '../ui/Ago'
import { Badge, Button } from '../ui/controls'
import { Callout, Empty, Loaded } from '../ui/states'
import { Verdicts } from './Verdicts'

const BATCH = 30

export function ActivityView() {
  const text = useText()
  const [limit, setLimit] = useState(BATCH)
  const words = text.activity
  return (
    <Loaded query={useQuery('activity', { limit })}>
      {(activity) => (
        <>
          <Troubles activity={activity} />
          <FailingLessons activity={activity} />
          <Verdicts />
          {!activity.injecting && <Callout>{words.off}</Callout>}
          {!activity.logging && <Callout>{words.unlogged}</Callout>}
          {activity.total > 0 || activity.taskShown || activity.openTasksNamed ? (
            <h3>{words.events}</h3>
          ) : (
            <Empty icon="bolt" title={words.empty} help={words.emptyHelp} />
          )}
          {activity.taskShown && <Told title={activity.taskShown} kind={words.card} why={words.cardWhy} />}
          {activity.deliveries.map((delivery, at) => (
            <Event key={activity.total - at} delivery={delivery} />
          ))}
          {activity.total > limit && (
            <Button look="quiet" onClick={() => setLimit(limit + BATCH)}>
              {text.common.showMore(Math.min(BATCH, activity.total - limit))}
            </Button>
          )}
          {activity.openTasksNamed && (
            <Told title={words.openTasks} kind={words.channels.trigger} why={words.openTasksWhy} />
          )}
        </>
      )}
    </Loaded>
  )
}

function Told({ title, kind, why }: { title: string; kind: string; why: string }) {
  return (
    <div className="tl-card">
      <div className="tl-row tl-spread">
        <strong>{title}</strong>
        <Badge tone="accent">{kind}</Badge>
      </div>
      <p className="tl-muted">{why}</p>
    </div>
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
            <strong lang="en">{feature}</strong>
            <Ago time={at} />
          </div>
          <p lang="en">{problem}</p>
        </Callout>
      ))}
      {config.length > 0 && (
        <>
          <h3>{words.config}</h3>
          <Callout>
            {config.map((remark, index) => (
              <p key={index} lang="en">
                {remark}
              </p>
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

function Event({ delivery: { at, step, sent, leftOut, leftOutCount } }: { delivery: Delivery }) {
  const words = useText().activity
  return (
    <article className="tl-card" aria-label={words.step(step)}>
      <div className="tl-row tl-spread tl-muted">
        {words.step(step)}
        <Ago time={at} />
      </div>
      {sent.map((item, index) => (
        <Item key={index} item={item}>
          <Badge tone={item.channel === 'hold' ? 'warn' : 'good'}>{words.channels[item.channel]}</Badge>
        </Item>
      ))}
      {leftOut.map((item, index) => (
        <Item key={index} item={item}>
          <Badge>{words.leftOut}</Badge>
        </Item>
      ))}
      {leftOutCount > leftOut.length && <p className="tl-muted">{words.more(leftOutCount - leftOut.length)}</p>}
    </article>
  )
}

function Item({ item: { id, title, isRule, cause, detail }, children }: { item: Mention; children: ReactNode }) {
  const words = useText().activity
  return (
    <div>
      <div className="tl-row tl-spread">
        {isRule ? (
          <button type="button" className="tl-link" onClick={() => openPanel('memory', { rules: true, query: id })}>
            {words.rule(id)}
          </button>
        ) : title === null ? (
          <span className="tl-muted">{words.deleted}</span>
        ) : (
          <button type="button" className="tl-link" onClick={() => openPanel('memory', { insightId: id })}>
            {title}
          </button>
        )}
        {children}
      </div>
      <p className="tl-muted">{words.why[cause]?.(detail) ?? `${cause} ${detail}`}</p>
    </div>
  )
}
