import { useContext } from 'react'
import { OpenFileContext } from '../../host/files'
import type { CitedFile } from '../../protocol'
import { useText } from '../../text'
import { CopyPath } from '../../ui/CopyPath'

/** A place that a click opens, where the host can show a file, and otherwise copies. */
export function FileLink({ file, line }: { file?: CitedFile; line?: number }) {
  const [words, openFile] = [useText().search, useContext(OpenFileContext)]
  if (!file) return null
  const place = line === undefined ? file.path : `${file.path}:${line}`
  if (!openFile) return <CopyPath path={place} />
  return (
    <div className="tl-row tl-file-link">
      <button
        type="button"
        className="tl-path"
        aria-label={words.open(place)}
        onClick={() => openFile(file.absolute, line)}
      >
        {place}
      </button>
      <CopyPath path={place} asIcon />
    </div>
  )
}
