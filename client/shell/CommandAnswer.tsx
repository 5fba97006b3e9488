import { useEffect, useRef, useState } from 'react'
import type { ComposerProps } from '../host/types'
import { answers, showAnswer } from '../state/answers'
import { useStore } from '../state/store'
import { useText } from '../text'
import { Button, IconButton } from '../ui/controls'

/** Above the composer. dsh draws no row for a command in an empty conversation, and elsewhere one clipped line. */
export function CommandAnswer({ sessionId, session, input, inputActions }: ComposerProps) {
  const { commands: words, common } = useText()
  const answer = useStore(answers, (all) => all[sessionId])

  // The host empties the composer even if the command fails.
  const [sent, setSent] = useState('')
  if (input.phase === 'submitting' && input.draft !== sent && input.draft !== '') setSent(input.draft)

  const wasRunning = useRef(session.running)
  useEffect(() => {
    if (session.running && !wasRunning.current) showAnswer(sessionId, undefined)
    wasRunning.current = session.running
  }, [sessionId, session.running])

  if (!answer) return null
  const line = answer.line ?? (sent.startsWith(`/${answer.name} `) ? sent.trim() : `/${answer.name}`)
  const mayReplaceDraft = ['', line].includes(input.draft.trim())
  function putBack() {
    inputActions.setDraft(answer?.meant ?? line)
    showAnswer(sessionId, undefined)
  }

  return (
    <section className="tl-root tl-answer" aria-label={words.answer} data-failed={answer.failed || undefined}>
      <header>
        <code>{line}</code>
        {answer.failed && mayReplaceDraft && (
          <Button onClick={putBack}>{answer.meant ? words.correct : words.edit}</Button>
        )}
        <IconButton icon="close" label={common.dismiss} onClick={() => showAnswer(sessionId, undefined)} />
      </header>
      <p role={answer.failed ? 'alert' : 'status'}>{answer.text}</p>
    </section>
  )
}
