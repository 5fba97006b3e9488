import type { Failure } from '../../host/channel'
import type { IndexState } from '../../protocol'
import { useAct } from '../../state/data'
import { type Text, useText } from '../../text'
import { Ago } from '../../ui/Ago'
import { Button, Progress } from '../../ui/controls'
import { Callout } from '../../ui/states'
import { usePolled } from './queries'

export function useIndex() {
  return usePolled('index', {})
}

/** `index` is undefined while it loads, and null if there is none. */
export function indexInWords(index: IndexState | null | undefined, { common, search: words }: Text) {
  if (index === undefined) return common.loading
  if (index === null) return words.notIndexed
  const { progress, files, documents, symbols } = index
  if (progress) return progress.planned > 0 ? words.progress(progress.read, progress.planned) : words.scanning
  return words.indexed(files, documents, symbols)
}

export function IndexStatus({ index, problem }: { index?: IndexState | null; problem?: Failure }) {
  const [text, act] = [useText(), useAct()]
  const words = text.search
  const progress = index?.progress

  return (
    <div className="tl-index tl-stack">
      <div className="tl-row tl-spread">
        <div>
          <p>{indexInWords(problem ? (index ?? null) : index, text)}</p>
          {index?.indexedAt && !progress && (
            <p className="tl-muted">
              {words.changed} <Ago time={index.indexedAt} />
            </p>
          )}
        </div>
        <Button aria-disabled={Boolean(progress)} onClick={() => progress || act('startIndexing', {})}>
          {words.indexNow}
        </Button>
      </div>
      {progress && (
        <Progress
          label={words.indexing}
          value={progress.planned > 0 ? progress.read : undefined}
          max={progress.planned}
        />
      )}
      {problem && <Callout tone="error">{text.failure(problem)}</Callout>}
      {index && index.troubleCount > 0 && (
        <details>
          <summary>{words.troubles(index.troubleCount)}</summary>
          <ul>
            {index.troubles.map(({ path, reason }, at) => (
              <li key={at}>
                <code>{path}</code> <span className="tl-muted">{reason}</span>
              </li>
            ))}
          </ul>
        </details>
      )}
    </div>
  )
}
