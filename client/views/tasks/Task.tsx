import { useState } from 'react'
import type { TaskCard } from '../../protocol'
import { useKeptHere } from '../../state/data'
import { openPanel } from '../../state/panel'
import { prefer, usePreference } from '../../state/preferences'
import { useText } from '../../text'
import { Ago } from '../../ui/Ago'
import { Badge, Button, IconButton, Progress } from '../../ui/controls'
import { CopyPath } from '../../ui/CopyPath'
import { InlineEdit, useLines } from '../../ui/InlineEdit'
import { Callout } from '../../ui/states'
import { useTaskChanges } from './changes'
import { EarlierSteps } from './EarlierSteps'
import { doneCount, Steps } from './Steps'
import { TaskActions, TrashedTaskActions } from './TaskActions'
import { Timeline } from './Timeline'

const FILES_SHOWN = 5

/** The conversation's own task is open until it is folded; the others are folded until they are opened. */
function useExpanded({ id, bound }: TaskCard) {
  const opened = usePreference('expandedTaskIds')
  const [folded, setFolded] = useKeptHere(`folded ${id}`, false)
  const expanded = bound ? !folded : opened.includes(id)
  const others = opened.filter((other) => other !== id)
  const toggle = () => (bound ? setFolded(expanded) : prefer({ expandedTaskIds: expanded ? others : [...others, id] }))
  return [expanded, toggle] as const
}

export function Task({ task }: { task: TaskCard }) {
  const [text, { change, save }] = [useText(), useTaskChanges(task)]
  const [expanded, toggle] = useExpanded(task)
  const titles = useLines(`title ${task.id}`)
  const words = text.tasks
  const { id, title, steps } = task
  const done = doneCount(steps)
  const edited = task.files.filter((file) => file.edited).length
  const next = steps.find((step) => step.status === 'in_progress') ?? steps.find((step) => step.status === 'pending')

  const startRenaming = () => titles.open(id, title)
  const renaming = titles.shown[0]?.value
  function rename(typed: string) {
    const undo = () => change({ action: 'rename', id, from: typed.trim(), to: title })
    return save({ action: 'rename', id, from: title, to: typed }, words.renamed(title), undo)
  }

  return (
    <article className="tl-card" aria-label={title} data-current={task.bound || undefined} tabIndex={-1}>
      {renaming === undefined ? (
        <div className="tl-card-head">
          <h3 onClick={task.bound ? undefined : toggle} onDoubleClick={task.bound ? startRenaming : undefined}>
            {title}
          </h3>
          {task.bound && <Badge tone="accent">{words.current}</Badge>}
          {task.done && <Badge>{words.done}</Badge>}
          {!task.trusted && <Badge tone="warn">{text.common.untrusted}</Badge>}
          <IconButton icon="down" label={words.details(title)} aria-expanded={expanded} onClick={toggle} />
        </div>
      ) : (
        <InlineEdit
          lines={titles}
          at={id}
          label={words.title}
          note={renaming.base === title ? undefined : words.renamedElsewhere(title)}
          onSave={rename}
        />
      )}
      <div className="tl-row tl-muted tl-task-progress">
        {steps.length > 0 ? (
          <>
            <Progress label={words.progress(done, steps.length)} value={done} max={steps.length} />
            <span className="tl-count">
              {done}/{steps.length}
            </span>
          </>
        ) : (
          <span>{edited > 0 ? words.filesEdited(edited) : words.noSteps}</span>
        )}
        <Ago time={task.lastActiveAt} />
      </div>
      {task.branch && <p className="tl-muted tl-clipped">{words.onBranch(task.branch)}</p>}
      {!expanded && next && (
        <p className="tl-muted tl-clipped">
          {words.next} · {next.content}
        </p>
      )}
      {expanded && (
        <>
          {!task.trusted && <Callout tone="warn">{words.untrustedHelp}</Callout>}
          <Steps task={task} />
          <EarlierSteps task={task} />
          <Timeline task={task} />
          <Files files={task.files} />
          <Insights task={task} />
        </>
      )}
      {task.trashed ? <TrashedTaskActions task={task} /> : <TaskActions task={task} onRename={startRenaming} />}
    </article>
  )
}

function Files({ files }: { files: TaskCard['files'] }) {
  const text = useText()
  const [all, setAll] = useState(false)
  if (files.length === 0) return null
  return (
    <div className="tl-section">
      <h4>{text.tasks.files}</h4>
      <ul>
        {(all ? files : files.slice(0, FILES_SHOWN)).map(({ path, edited }) => (
          <li key={path} className="tl-row tl-spread">
            <CopyPath path={path} />
            {edited && <Badge>{text.tasks.edited}</Badge>}
          </li>
        ))}
      </ul>
      {!all && files.length > FILES_SHOWN && (
        <Button look="quiet" onClick={() => setAll(true)}>
          {text.common.showMore(files.length - FILES_SHOWN)}
        </Button>
      )}
    </div>
  )
}

function Insights({ task: { insights, insightCount } }: { task: TaskCard }) {
  const text = useText()
  if (insights.length === 0) return null
  return (
    <div className="tl-section">
      <h4>{text.tasks.insights}</h4>
      <ul>
        {insights.map(({ id, kind, title, draft }) => (
          <li key={id} className="tl-row tl-spread">
            <button type="button" className="tl-link" onClick={() => openPanel('memory', { insightId: id })}>
              {title}
            </button>
            {draft ? <Badge tone="warn">{text.insight.draft}</Badge> : <Badge>{text.kinds[kind] ?? kind}</Badge>}
          </li>
        ))}
      </ul>
      {insightCount > insights.length && (
        <Button look="quiet" onClick={() => openPanel('memory', { scope: 'task' })}>
          {text.common.showMore(insightCount - insights.length)}
        </Button>
      )}
    </div>
  )
}
