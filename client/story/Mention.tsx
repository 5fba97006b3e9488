import { useContext, useState } from 'react'
import type { Failure } from '../host/channel'
import { OpenFileContext } from '../host/files'
import type { Mention, Reminder } from '../protocol'
import { PlaceContext, useSend } from '../state/data'
import { openPanel } from '../state/panel'
import { useText } from '../text'
import { Button } from '../ui/controls'
import { Callout } from '../ui/states'
import { reloadReminders } from './reminders'

type Lesson = Extract<Reminder, { kind: 'lesson' }>
type Rule = Extract<Reminder, { kind: 'rule' }>

/** A lesson or rule and why it came. `brief` leaves out its advice and the way to mute it. */
export function Mentioned({ mention: { reminder, cause, detail }, brief }: { mention: Mention; brief?: boolean }) {
  const words = useText().activity
  const why = <p className="tl-muted">{words.why[cause]?.(detail) ?? `${cause} ${detail}`}</p>
  if (reminder.kind === 'lessonGone' || reminder.kind === 'ruleGone') {
    return (
      <div>
        <p>{reminder.kind === 'ruleGone' ? words.ruleGone(reminder.id) : words.deleted}</p>
        {why}
      </div>
    )
  }
  return (
    <div className="tl-mention">
      <div>
        {reminder.kind === 'rule' ? <RuleText rule={reminder} /> : <LessonText lesson={reminder} brief={brief} />}
        {why}
      </div>
      {!brief && <Mute reminder={reminder} />}
    </div>
  )
}

function LessonText({ lesson: { id, title, advice }, brief }: { lesson: Lesson; brief?: boolean }) {
  return (
    <>
      <button type="button" className="tl-link" onClick={() => openPanel('memory', { insightId: id })}>
        <strong>{title}</strong>
      </button>
      {advice && !brief && <p className="tl-advice">{advice}</p>}
    </>
  )
}

function RuleText({ rule: { id, text, file, line } }: { rule: Rule }) {
  const [words, openFile] = [useText().activity, useContext(OpenFileContext)]
  const follow = () => (openFile ? openFile(file, line) : openPanel('memory', { rules: true, query: id }))
  return (
    <>
      <blockquote className="tl-quote">{text}</blockquote>
      <button type="button" className="tl-path" onClick={follow}>
        {words.rule(id)}
      </button>
    </>
  )
}

/** It answers in place, because in the chat the panel and its notices may be closed. */
function Mute({ reminder }: { reminder: Lesson | Rule }) {
  const [text, send, { sessionId }] = [useText(), useSend(), useContext(PlaceContext)]
  const [failure, setFailure] = useState<Failure>()
  const words = text.activity
  const isRule = reminder.kind === 'rule'
  if (!isRule && reminder.state !== 'active' && reminder.state !== 'archived') {
    return <p className="tl-muted">{words.notInUse}</p>
  }
  const muted = isRule ? reminder.muted : reminder.state === 'archived'

  async function toggle() {
    const { error } = await (reminder.kind === 'rule'
      ? send('steerRule', { key: reminder.key, change: { to: muted ? 'unmuted' : 'muted' } })
      : send('muteLesson', { id: reminder.id, muted: !muted }))
    if (sessionId) await reloadReminders(sessionId)
    setFailure(error)
  }

  return (
    <>
      <Button onClick={toggle}>{muted ? text.rules.unmute : text.rules.mute}</Button>
      {muted && (
        <p className="tl-muted" role="status">
          {words.muted[isRule ? 'rule' : reminder.scope === 'global' ? 'global' : 'lesson']}
        </p>
      )}
      {failure && <Callout tone="error">{text.failure(failure)}</Callout>}
    </>
  )
}
