import { Fragment } from 'react'
import type { Overview as Project, ProjectFacts } from '../../protocol'
import { useText } from '../../text'
import { Go, outlineOf } from './target'

export function Overview({ project, facts }: { project: Project; facts?: ProjectFacts | null }) {
  const words = useText().search
  const languages = project.languages.map(({ name, count }) => `${count.toLocaleString()} .${name}`)
  return (
    <>
      <section className="tl-card" aria-label={words.overview}>
        <h3>{facts?.name}</h3>
        {facts?.about && <p>{facts.about}</p>}
        <p className="tl-muted">{[words.files(project.files), ...languages].join(' · ')}</p>
        <ul className="tl-entries">
          {project.layout.map(({ name, count, parts }) => (
            <li key={name}>
              <Go to={outlineOf(name)}>{name}/</Go>
              <span className="tl-muted">{parts.join(', ')}</span>
              <span className="tl-count">{count.toLocaleString()}</span>
            </li>
          ))}
          <li>
            <Go to={outlineOf('')}>{words.allFiles}</Go>
          </li>
        </ul>
      </section>
      {project.mostUsed.length > 0 && (
        <section className="tl-card" aria-label={words.mostUsed}>
          <h3>{words.mostUsed}</h3>
          <ul className="tl-entries">
            {project.mostUsed.map(({ name, count }) => (
              <li key={name}>
                <Go to={outlineOf(name)}>{name}</Go>
                <span className="tl-count">{words.importers(count)}</span>
              </li>
            ))}
          </ul>
        </section>
      )}
      {facts && facts.commands.length > 0 && (
        <section className="tl-card" aria-label={words.commands}>
          <h3>{words.commands}</h3>
          <dl className="tl-commands">
            {facts.commands.map(({ purpose, command, source }) => (
              <Fragment key={command}>
                <dt className="tl-muted">{words.purposes[purpose]}</dt>
                <dd>
                  <code>{command}</code> <span className="tl-muted">({source})</span>
                </dd>
              </Fragment>
            ))}
          </dl>
        </section>
      )}
    </>
  )
}
