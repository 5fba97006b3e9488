import { useContext } from 'react'
import { OpenFileContext } from '../../host/files'
import type { CitedFile, FileUsages, Usage, UsageList } from '../../protocol'
import { useText } from '../../text'
import { Badge } from '../../ui/controls'
import { Empty, Loaded } from '../../ui/states'
import { useCitingQuery } from './queries'
import { Marked } from './Snippet'
import { Go, GoContext, outlineOf, sourceAt } from './target'

const MENTIONS = 'mentions'
const UNRESOLVED = 'unresolved'

/** `edition` changes with the index. */
export function Usages({ symbol, edition }: { symbol: string; edition: string }) {
  const words = useText().search
  return (
    <Loaded {...useCitingQuery('usages', { symbol }, edition)}>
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
function Sections({ list: { name, files, cited, meanings } }: { list: UsageList }) {
  const words = useText().search
  const isShared = meanings.length > 1
  const sectionOf = ({ kind, meaning }: Usage) =>
    kind === 'text' ? MENTIONS : isShared ? (meaning ?? UNRESOLVED) : UNRESOLVED
  const sections = [
    ...meanings.map((meaning, at) => ({ key: at, title: `${meaning.name} · ${meaning.path}` })),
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
          <File key={file.path} file={file} cited={cited[file.path]} name={name} />
        ))}
      </section>
    )
  })
}

function File({ file: { path, usages }, cited, name }: { file: FileUsages; cited?: CitedFile; name: string }) {
  const [words, openFile, go] = [useText().search, useContext(OpenFileContext), useContext(GoContext)]
  const open = (line: number) => (openFile && cited ? openFile(cited.absolute, line) : go(sourceAt(path, line)))
  const wholeName = new RegExp(`(?<![\\w$])(${name.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')})(?![\\w$])`)
  return (
    <article className="tl-card" aria-label={path}>
      <div className="tl-row tl-spread">
        <Go to={outlineOf(path)}>{cited?.path ?? path}</Go>
        {usages.some((usage) => usage.test) && <Badge>{words.test}</Badge>}
      </div>
      {usages.map(({ line, kind, within, source }) => (
        <div key={line} className="tl-usage">
          <Go to={sourceAt(path, line)}>{[words.usageKinds[kind], within].filter(Boolean).join(' · ')}</Go>
          <button type="button" className="tl-snippet" onClick={() => open(line)}>
            <code data-line={line}>
              <Marked pieces={source.split(wholeName)} />
            </code>
          </button>
        </div>
      ))}
    </article>
  )
}
