import type { Episode, LoggedCall } from '../protocol'
import { openPanel } from '../state/panel'
import { useText } from '../text'
import { Ago } from '../ui/Ago'
import { Badge } from '../ui/controls'
import { Icon } from '../ui/Icon'
import { Mentioned } from './Mention'

/** One hold, or one message to the model. It looks the same in Activity and in the chat. */
export function EpisodeCard({ episode }: { episode: Episode }) {
  const { at, subagent, held, call, alsoHeld, news, task, sent, leftOut, leftOutCount } = episode
  const words = useText().activity
  const what = held ? 'held' : sent.length === 0 && !news ? 'unsent' : call ? 'afterCall' : 'sent'
  return (
    <article className="tl-card tl-episode" aria-label={words.episodes[what]} data-held={held || undefined}>
      <div className="tl-row tl-episode-head">
        <Icon name={held ? 'pause' : 'bolt'} />
        <strong>{words.episodes[what]}</strong>
        {subagent !== null && <Badge tone="accent">{words.subagent(subagent)}</Badge>}
        <span className="tl-count">
          <Ago time={at} />
        </span>
      </div>
      {call && <Call call={call} />}
      {news && (
        <div>
          <button type="button" className="tl-link" onClick={() => openPanel('tasks')}>
            {task ?? words.news[news.kind][0]}
          </button>
          <p className="tl-muted">{words.news[news.kind][1]}</p>
        </div>
      )}
      {sent.map((mention, index) => (
        <Mentioned key={index} mention={mention} />
      ))}
      {alsoHeld.length > 0 && <p className="tl-muted">{words.alsoHeld}</p>}
      {alsoHeld.map((other, index) => (
        <Call key={index} call={other} />
      ))}
      {leftOutCount > 0 && (
        <details open={what === 'unsent' && leftOutCount === 1}>
          <summary>{words.leftOut(leftOutCount)}</summary>
          <div className="tl-stack">
            {leftOut.map((mention, index) => (
              <Mentioned key={index} mention={mention} brief />
            ))}
            {leftOutCount > leftOut.length && <p className="tl-muted">{words.more(leftOutCount - leftOut.length)}</p>}
          </div>
        </details>
      )}
    </article>
  )
}

function Call({ call: { tool, text } }: { call: LoggedCall }) {
  return (
    <code className="tl-call">
      <span>{tool}</span> {text}
    </code>
  )
}
