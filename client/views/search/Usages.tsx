import { useState } from 'react'
import type { FileUsages, Usage, UsageList } from '../../protocol'
import { useQuery } from '../../state/data'
import { useText } from '../../text'
import { Badge } from '../../ui/controls'
import { Empty, Loaded } from '../../ui/states'
import { Go, outlineOf, sourceAt } from './target'

const MENTIONS = 'mentions'
const UNRESOLVED = 'unresolved'

/** `edition` changes with the index. */
export function Usages({ symbol, edition }: { symbol: string; edition: string }) {
  const words = useText().search
  const [attempt, setAttempt] = useState(0)
  const query = useQuery('usages', { symbol }, `${edition} ${attempt}`)
  return (
    <Loaded query={query} onRetry={() => setAttempt(attempt + 1)}>
      {(list) => (
        <div className="tl-stack">
          <h3>{symbol}</h3>
          <p className="tl-muted" role="status">
            {[
              words.usageCount(list.total, list.mentions),
              list.meanings.length > 1 && words.shared(list.meanings.length),
              list.leftOut > 0 && words.leftOut(list.leftOut),
              list.partial && words.partial,
            ]
              .filter(Boolean)
              .join(' ')}
          </p>
          <Sections list={list} />
          {list.files.length === 0 && !list.partial && <Empty icon="search" title={words.none} />}
        </div>
      )}
    </Loaded>
  )
}

/** One for each thing that has the name, then what could be any of them, then the mentions. */
function Sections({ list: { files, meanings } }: { list: UsageList }) {
  const words = useText().search
  const isShared = meanings.length > 1
  const sectionOf = ({ kind, meaning }: Usage) =>
    kind === 'text' ? MENTIONS : isShared ? (meaning ?? UNRESOLVED) : UNRESOLVED
  const sections = [
    ...meanings.map(({ name, path }, at) => ({ key: at, title: `${name} · ${path}` })),
    { key: UNRESOLVED, title: isShared ? words.unresolved : undefined },
    { key: MENTIONS, title: words.mentions },
  ]
  return sections.map(({ key, title }) => {
    const own = files
      .map(({ path, usages }) => ({ path, usages: usages.filter((usage) => sectionOf(usage) === key) }))
      .filter(({ usages }) => usages.length > 0)
    if (own.length === 0) return null
    return (
      <section key={key} className="tl-stack" aria-label={title}>
        {title && <h4 className="tl-muted">{title}</h4>}
        {own.map((file) => (
          <File key={file.path} file={file} />
        ))}
      </section>
    )
  })
}

function File({ file: { path, usages } }: { file: FileUsages }) {
  const words = useText().search
  return (
    <article className="tl-card" aria-label={path}>
      <div className="tl-row tl-spread">
        <Go to={outlineOf(path)}>{path}</Go>
        {usages.some((usage) => usage.test) && <Badge>{words.test}</Badge>}
      </div>
      {usages.map(({ line, kind, within, source }) => (
        <div key={line} className="tl-usage">
          <p className="tl-muted">{[words.usageKinds[kind], within].filter(Boolean).join(' · ')}</p>
          <div className="tl-snippet">
            <Go to={sourceAt(path, line)}>
              <code data-line={line}>{source}</code>
            </Go>
          </div>
        </div>
      ))}
    </article>
  )
}
