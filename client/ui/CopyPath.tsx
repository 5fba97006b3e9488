import { useEffect, useState } from 'react'
import { useHint } from '../state/preferences'
import { useText } from '../text'
import { IconButton } from './controls'

const ANSWER_MS = 2500

/** A path or an id that a click copies. It answers in its own place, and so leaves an offer to undo standing. */
export function CopyPath({ path, asIcon }: { path: string; asIcon?: boolean }) {
  const [{ common }, hint] = [useText(), useHint()]
  const [answer, setAnswer] = useState<{ copied: boolean }>()
  useEffect(() => {
    if (!answer) return
    const timer = setTimeout(() => setAnswer(undefined), ANSWER_MS)
    return () => clearTimeout(timer)
  }, [answer])

  async function copy() {
    try {
      await navigator.clipboard.writeText(path)
      setAnswer({ copied: true })
    } catch {
      setAnswer({ copied: false })
    }
  }
  return (
    <span className="tl-copy">
      {asIcon ? (
        <IconButton icon="copy" label={common.copy(path)} onClick={copy} />
      ) : (
        <button
          type="button"
          className="tl-path"
          aria-label={common.copy(path)}
          title={hint(common.copy(path))}
          onClick={copy}
        >
          {path}
        </button>
      )}
      <span aria-live="polite">{answer && (answer.copied ? common.copied : common.copyFailed)}</span>
    </span>
  )
}
