import { useEffect, useRef, useState } from 'react'
import type { Failure } from '../../host/channel'
import type { Hit, IndexState, Within } from '../../protocol'
import { poll, useAct, useKeptHere, useQuery, useSettled } from '../../state/data'
import { useText } from '../../text'
import { Ago } from '../../ui/Ago'
import { Badge, Button, Progress, SearchBox, Segments } from '../../ui/controls'
import { CopyPath } from '../../ui/CopyPath'
import { Callout, Empty, Loaded } from '../../ui/states'
import { Outline } from './Outline'
import { Snippet } from './Snippet'
import { Go, GoContext, outlineOf, sourceAt, type Target, usagesOf } from './target'
import { Usages } from './Usages'

const INDEX_POLL_MS = 500
/** A query that could be `total` or `Cart.total`. */
const NAME = /^[A-Za-z_$][\w$]*(?:(?:\.|::)[A-Za-z_$][\w$]*)*$/

export function SearchView() {
  const words = useText().search
  const [typed, setTyped] = useKeptHere('search', '')
  const [within, setWithin] = useKeptHere<Within>('search within', 'all')
  const [trail, setTrail] = useKeptHere<Target[]>('search trail', [])
  const query = useSettled(typed).trim()

  // The pulse does not cover the index.
  const [tick, setTick] = useState(0)
  useEffect(() => poll(async () => setTick((last) => last + 1), INDEX_POLL_MS), [])
  const index = useQuery('index', {}, tick)
  const { files, symbols, indexedAt, progress } = index.value ?? {}
  const edition = [files, symbols, indexedAt, Boolean(progress)].join()
  const target = trail.at(-1)

  function type(text: string) {
    setTyped(text)
    setTrail([])
  }

  function start() {
    if (query) return <Results query={query} within={within} edition={edition} />
    // An overview would make an index, which merely looking must not.
    if (files) return <Outline edition={edition} />
    return <Empty icon="search" title={words.intro} help={words.introHelp} />
  }

  return (
    <GoContext.Provider value={(next) => setTrail([...trail, next])}>
      <SearchBox label={words.label} value={typed} onChange={type} />
      {target ? (
        <Visit key={trail.length} target={target} edition={edition} onBack={() => setTrail(trail.slice(0, -1))} />
      ) : (
        <>
          <Segments label={words.within} value={within} options={words.places} onChange={setWithin} />
          <IndexStatus index={index.value} problem={index.error} />
          {start()}
        </>
      )}
    </GoContext.Provider>
  )
}

function Visit({ target, edition, onBack }: { target: Target; edition: string; onBack(): void }) {
  const words = useText().search
  const bar = useRef<HTMLDivElement>(null)
  // The link that led here is gone, and the focus would go with it.
  useEffect(() => {
    if (document.activeElement === document.body) bar.current?.querySelector('button')?.focus()
  }, [])
  return (
    <>
      <div ref={bar}>
        <Button look="quiet" icon="left" onClick={onBack}>
          {words.back}
        </Button>
      </div>
      {target.view === 'usages' ? (
        <Usages symbol={target.symbol} edition={edition} />
      ) : (
        <Outline path={target.path} edition={edition} />
      )}
    </>
  )
}

function IndexStatus({ index, problem }: { index?: IndexState | null; problem?: Failure }) {
  const [text, act] = [useText(), useAct()]
  const words = text.search
  const progress = index?.progress

  function summary() {
    if (index === undefined && !problem) return text.common.loading
    if (progress) return progress.planned > 0 ? words.progress(progress.read, progress.planned) : words.scanning
    return index ? words.indexed(index.files, index.documents, index.symbols) : words.notIndexed
  }

  return (
    <div className="tl-index tl-stack">
      <div className="tl-row tl-spread">
        <div>
          <p>{summary()}</p>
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

/** `edition` changes with the index. */
function Results({ query, within, edition }: { query: string; within: Within; edition: string }) {
  const words = useText().search
  const [attempt, setAttempt] = useState(0)
  const found = useQuery('search', { query, within }, `${edition} ${attempt}`)
  return (
    <Loaded query={found} onRetry={() => setAttempt(attempt + 1)}>
      {({ hits, partial }) => (
        <div className="tl-stack" aria-busy={found.outdated}>
          <p className="tl-muted" role="status">
            {[hits.length > 0 && words.found(hits.length), partial && words.partial].filter(Boolean).join(' · ')}
          </p>
          {NAME.test(query) && (
            <div className="tl-ways">
              <Go to={usagesOf(query)}>{words.usagesOf(query)}</Go>
            </div>
          )}
          {hits.map((hit, at) => (
            <Result key={at} hit={hit} />
          ))}
          {hits.length === 0 && !partial && <Empty icon="search" title={words.none} help={words.noneHelp} />}
        </div>
      )}
    </Loaded>
  )
}

function Result({ hit }: { hit: Hit }) {
  const words = useText().search
  return (
    <article className="tl-card" aria-label={hit.title}>
      <div className="tl-card-head">
        <h3 className="tl-clipped">{hit.symbol ?? hit.title}</h3>
        <Badge>{hit.page ? words.units[hit.unit ?? 'page'](hit.page) : (words.kinds[hit.kind] ?? hit.kind)}</Badge>
      </div>
      <CopyPath path={hit.page ? hit.path : `${hit.path}:${hit.line}`} />
      {!hit.page && (
        <div className="tl-row tl-ways">
          <Go to={sourceAt(hit.path, hit.snippetLine)}>{words.source}</Go>
          {hit.symbol && <Go to={usagesOf(hit.symbol, hit.container)}>{words.usages}</Go>}
          <Go to={outlineOf(hit.path)}>{words.outline}</Go>
        </div>
      )}
      <Snippet text={hit.snippet} firstLine={hit.page ? undefined : hit.snippetLine} />
    </article>
  )
}
