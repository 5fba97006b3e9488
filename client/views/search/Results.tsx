import type { CitedFile, MarkedHit, Within } from '../../protocol'
import { useText } from '../../text'
import { Badge, Progress } from '../../ui/controls'
import { Empty, Loaded } from '../../ui/states'
import { FileLink } from './FileLink'
import { useCitingQuery } from './queries'
import { Snippet } from './Snippet'
import { Go, outlineOf, sourceAt, usagesOf } from './target'

/** A query that could be `total` or `Cart.total`. */
const NAME = /^[A-Za-z_$][\w$]*(?:(?:\.|::)[A-Za-z_$][\w$]*)*$/

interface Props {
  query: string
  within: Within
  /** Changes with the index. */
  edition: string
  /** The box already holds another query. */
  isTyping: boolean
}

export function Results({ query, within, edition, isTyping }: Props) {
  const words = useText().search
  const found = useCitingQuery('search', { query, within }, edition)
  const isOld = isTyping || found.query.outdated
  return (
    <Loaded {...found}>
      {({ hits, cited, partial }) => (
        <>
          <div className="tl-row tl-search-status">
            <p className="tl-muted" role="status">
              {isOld
                ? words.searching
                : [hits.length > 0 && words.found(hits.length), partial && words.partial].filter(Boolean).join(' · ')}
            </p>
            {isOld && <Progress label={words.searching} max={1} />}
            {!isOld && NAME.test(query) && (
              <div className="tl-ways">
                <Go to={usagesOf(query)}>{words.usagesOf(query)}</Go>
              </div>
            )}
          </div>
          <div className="tl-stack" aria-busy={isOld}>
            {hits.map((marked, at) => (
              <Result key={at} marked={marked} file={cited[marked.hit.path]} />
            ))}
            {hits.length === 0 && !partial && <Empty icon="search" title={words.none} help={words.noneHelp} />}
          </div>
        </>
      )}
    </Loaded>
  )
}

function Result({ marked: { hit, lines, line }, file }: { marked: MarkedHit; file?: CitedFile }) {
  const words = useText().search
  return (
    <article className="tl-card" aria-label={hit.title}>
      <div className="tl-card-head">
        <h3 className="tl-clipped">{hit.symbol ?? hit.title}</h3>
        <Badge>{hit.page ? words.units[hit.unit ?? 'page'](hit.page) : (words.kinds[hit.kind] ?? hit.kind)}</Badge>
      </div>
      <FileLink file={file} line={hit.page ? undefined : line} />
      <Snippet
        lines={lines.map(({ pieces }) => pieces)}
        firstLine={hit.page ? undefined : hit.snippetLine}
        isProse={hit.kind === 'doc'}
      />
      {!hit.page && (
        <div className="tl-row tl-ways">
          <Go to={sourceAt(hit.path, line)}>{words.source}</Go>
          {hit.symbol && <Go to={usagesOf(hit.symbol, hit.container)}>{words.usages}</Go>}
          <Go to={outlineOf(hit.path)}>{words.outline}</Go>
        </div>
      )}
    </article>
  )
}
