import { type KeyboardEvent, type ReactNode, useEffect, useRef } from 'react'
import { useText } from '../text'
import { Button } from './controls'

interface Props {
  question: ReactNode
  onCancel(): void
  /** The buttons that go ahead. */
  children: ReactNode
}

/**
 * Asks before what cannot be undone. Put it below the button that opens it, where a second click cannot land.
 * The keyboard starts on Cancel, so that a second Enter does no harm either.
 */
export function Question({ question, onCancel, children }: Props) {
  const { common } = useText()
  const box = useRef<HTMLDivElement>(null)
  useEffect(() => {
    box.current?.querySelector('button')?.focus({ preventScroll: true })
    box.current?.scrollIntoView({ block: 'nearest' })
  }, [])

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== 'Escape') return
    event.stopPropagation()
    onCancel()
  }

  return (
    <div
      ref={box}
      className="tl-callout tl-stack"
      data-tone="warn"
      role="group"
      aria-label={common.question}
      onKeyDown={onKeyDown}
    >
      <p role="alert">{question}</p>
      <div className="tl-actions">
        <Button onClick={onCancel}>{common.cancel}</Button>
        {children}
      </div>
    </div>
  )
}
