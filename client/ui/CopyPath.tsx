import { notify } from '../state/panel'
import { useHint } from '../state/preferences'
import { useText } from '../text'
import { IconButton } from './controls'

/** A path that a click copies. */
export function CopyPath({ path, asIcon }: { path: string; asIcon?: boolean }) {
  const [{ common }, hint] = [useText(), useHint()]
  async function copy() {
    try {
      await navigator.clipboard.writeText(path)
      notify({ text: common.copied(path) })
    } catch {
      notify({ text: common.copyFailed, failed: true })
    }
  }
  if (asIcon) return <IconButton icon="copy" label={common.copy(path)} onClick={copy} />
  return (
    <button
      type="button"
      className="tl-path"
      aria-label={common.copy(path)}
      title={hint(common.copy(path))}
      onClick={copy}
    >
      {path}
    </button>
  )
}
