import type { CitedFile, CitedOutline, Excerpt, FolderOutline, OutlineEntry } from '../../protocol'
import { useText } from '../../text'
import { Badge } from '../../ui/controls'
import { CopyPath } from '../../ui/CopyPath'
import { Callout, Loaded } from '../../ui/states'
import { FileLink } from './FileLink'
import { Overview } from './Overview'
import { useCitingQuery } from './queries'
import { Snippet } from './Snippet'
import { Go, outlineOf, sourceAt, usagesOf } from './target'

/** `edition` changes with the index. */
export function Outline({ path, edition }: { path?: string; edition: string }) {
  const words = useText().search
  return (
    <Loaded {...useCitingQuery('outline', { path: path ?? null }, edition)}>
      {({ found, cited }) => (
        <div className="tl-stack">
          {found.partial && <p className="tl-muted">{words.partial}</p>}
          {found.lessons.map(({ id, title, text, status }) => (
            <Callout key={id} tone="warn">
              <strong>{title}</strong>
              <br />
              {text} {status === 'changed' && words.changedSince}
            </Callout>
          ))}
          <Body found={found} cited={cited} />
        </div>
      )}
    </Loaded>
  )
}

function Body({ found: { outline, facts }, cited }: CitedOutline) {
  const words = useText().search
  switch (outline.form) {
    case 'project':
      return <Overview project={outline} facts={facts} />
    case 'folder':
      return <Folder folder={outline} cited={cited[outline.path]} />
    case 'file':
      return (
        <section className="tl-card" aria-label={outline.path}>
          <div className="tl-row tl-spread">
            <FileLink file={cited[outline.path]} />
            <span className="tl-count">{words.lines(outline.lines)}</span>
          </div>
          <Entries path={outline.path} entries={outline.entries} />
        </section>
      )
    case 'pages':
      return (
        <section className="tl-card" aria-label={outline.path}>
          <FileLink file={cited[outline.path]} />
          <ul className="tl-entries">
            {outline.pages.map(({ number, headings }) => (
              <li key={number}>
                <Badge>{words.units[outline.unit](number)}</Badge>
                {headings.join(' › ')}
              </li>
            ))}
          </ul>
        </section>
      )
    case 'symbols':
      return outline.symbols
        .flatMap(({ shown }) => shown)
        .map((excerpt, at) => <Source key={at} excerpt={excerpt} file={cited[excerpt.path]} />)
  }
}

function Folder({ folder, cited }: { folder: FolderOutline; cited?: CitedFile }) {
  const inner = (path: string) => path.slice(folder.path.length).replace(/^\//, '')
  return (
    <section className="tl-card" aria-label={`${folder.path}/`}>
      <CopyPath path={`${cited?.path || '.'}/`} />
      <ul className="tl-entries">
        {folder.folders.map(({ path, files }) => (
          <li key={path}>
            <Go to={outlineOf(path)}>{inner(path)}/</Go>
            <span className="tl-count">{files.toLocaleString()}</span>
          </li>
        ))}
        {folder.files.map(({ path, main }) => (
          <li key={path}>
            <Go to={outlineOf(path)}>{inner(path)}</Go>
            <span className="tl-muted">{main.join(', ')}</span>
          </li>
        ))}
      </ul>
    </section>
  )
}

function Entries({ path, entries }: { path: string; entries: OutlineEntry[] }) {
  const top = entries[0]?.depth ?? 0
  return (
    <ul className="tl-entries">
      {entries.map(({ title, line, endLine, depth }, at) => (
        <li key={at} style={{ paddingLeft: (depth - top) * 12 }}>
          <Go to={sourceAt(path, line)}>{title}</Go>
          <span className="tl-count">{endLine > line ? `${line}–${endLine}` : line}</span>
        </li>
      ))}
    </ul>
  )
}

function Source({
  excerpt: { path, entry, source, sourceLine, members },
  file,
}: {
  excerpt: Excerpt
  file?: CitedFile
}) {
  const words = useText().search
  return (
    <article className="tl-card" aria-label={entry?.name ?? path}>
      {entry && (
        <div className="tl-card-head">
          <h3 className="tl-clipped">{entry.name}</h3>
          <Badge>{words.kinds[entry.kind] ?? entry.kind}</Badge>
        </div>
      )}
      <FileLink file={file} line={entry?.line ?? sourceLine} />
      <div className="tl-row tl-ways">
        {entry && entry.kind !== 'heading' && <Go to={usagesOf(entry.name, entry.container)}>{words.usages}</Go>}
        <Go to={outlineOf(path)}>{words.outline}</Go>
      </div>
      <Snippet
        lines={source.split('\n').map((line) => [line])}
        firstLine={sourceLine}
        isProse={entry?.kind === 'heading'}
      />
      {members.length > 0 && <Entries path={path} entries={members} />}
    </article>
  )
}
