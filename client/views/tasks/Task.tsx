import { useContext, useState } from 'react'
import type { TaskCard } from '../../protocol'
import { PlaceContext, useAct, useKeptHere, useSend } from '../../state/data'
import { notify, openPanel } from '../../state/panel'
import { prefer, usePreference } from '../../state/preferences'
import { useText } from '../../text'
import { Ago } from '../../ui/Ago'
import { Badge, Button, IconButton, Progress } from '../../ui/controls'
import { CopyPath } from '../../ui/CopyPath'
import { InlineEdit } from '../../ui/InlineEdit'
import { Callout } from '../../ui/states'
import { EarlierSteps } from './EarlierSteps'
import { doneCount, Steps } from './Steps'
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
  const [text, send] = [useText(), useSend()]
  const [expanded, toggle] = useExpanded(task)
  /** The title that the rename in progress replaces. */
  const [renaming, setRenaming] = useState<string>()
  const words = text.tasks
  const { id, title, steps } = task
  const done = doneCount(steps)
  const edited = task.files.filter((file) => file.edited).length
  const next = steps.find((step) => step.status === 'in_progress') ?? steps.find((step) => step.status === 'pending')

  async function rename(to: string) {
    const { error } = await send('changeTask', { action: 'rename', id, from: renaming ?? title, to })
    if (error?.code !== 'conflict' || renaming === title) return error && text.failure(error)
    setRenaming(title)
    return words.renamedElsewhere(title)
  }

  return (
    <article className="tl-card" aria-label={title} data-current={task.bound || undefined} tabIndex={-1}>
      {renaming === undefined ? (
        <div className="tl-card-head">
          <h3
            onClick={task.bound ? undefined : toggle}
            onDoubleClick={task.bound ? () => setRenaming(title) : undefined}
          >
            {title}
          </h3>
          {task.bound && <Badge tone="accent">{words.current}</Badge>}
          {task.done && <Badge>{words.done}</Badge>}
          {!task.trusted && <Badge tone="warn">{text.common.untrusted}</Badge>}
          <IconButton icon="down" label={words.details(title)} aria-expanded={expanded} onClick={toggle} />
        </div>
      ) : (
        <InlineEdit label={words.title} initial={renaming} onSave={rename} onClose={() => setRenaming(undefined)} />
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
      {task.trashed ? <TrashActions task={task} /> : <Actions task={task} onRename={() => setRenaming(title)} />}
    </article>
  )
}

function Actions({ task, onRename }: { task: TaskCard; onRename(): void }) {
  const [{ common, tasks: words }, act] = [useText(), useAct()]
  const { sessionId } = useContext(PlaceContext)
  const change = (action: 'resume' | 'unbind' | 'archive' | 'restore' | 'delete' | 'reopen') =>
    act('changeTask', { action, id: task.id })

  async function archive() {
    if (!(await change('archive'))) return
    notify({ text: words.archivedNotice(task.title), undo: () => change(task.bound ? 'resume' : 'restore') })
  }

  async function remove() {
    if (!(await change('delete'))) return
    const undo = async () => {
      if (!(await change(task.archived ? 'archive' : 'restore'))) return
      if (task.bound) await change('resume')
    }
    notify({ text: words.deletedNotice(task.title), undo })
  }

  const trust = () => act('changeTask', { action: 'trust', id: task.id, digest: task.digest })

  function mainAction() {
    if (task.archived) return <Button onClick={() => change('restore')}>{common.restore}</Button>
    if (!task.trusted) return <Button onClick={trust}>{common.trust}</Button>
    if (task.bound) {
      return (
        <Button hint={words.unbindHint} onClick={() => change('unbind')}>
          {words.unbind}
        </Button>
      )
    }
    return (
      <Button look="primary" disabled={!sessionId} onClick={() => change('resume')}>
        {words.resume}
      </Button>
    )
  }

  return (
    <div className="tl-actions">
      {mainAction()}
      {task.done && !task.archived && (
        <Button look="quiet" onClick={() => change('reopen')}>
          {words.reopen}
        </Button>
      )}
      <Button look="quiet" onClick={onRename}>
        {words.rename}
      </Button>
      {!task.archived && (
        <Button look="quiet" onClick={archive}>
          {common.archive}
        </Button>
      )}
      <Button look="quiet" onClick={remove}>
        {words.delete}
      </Button>
    </div>
  )
}

/** The question opens below the button, so that the second click of a double click cannot answer it. */
function TrashActions({ task: { id } }: { task: TaskCard }) {
  const [{ common, tasks: words }, act] = [useText(), useAct()]
  const [asking, setAsking] = useState(false)
  return (
    <>
      <div className="tl-actions">
        <Button onClick={() => act('changeTask', { action: 'restore', id })}>{common.restore}</Button>
        <Button look="danger" onClick={() => setAsking(true)}>
          {words.purge}
        </Button>
      </div>
      {asking && (
        <>
          <Callout tone="warn">{words.purgeQuestion}</Callout>
          <div className="tl-actions">
            <Button onClick={() => setAsking(false)}>{common.cancel}</Button>
            <Button look="danger" onClick={() => act('changeTask', { action: 'purge', id })}>
              {words.purgeYes}
            </Button>
          </div>
        </>
      )}
    </>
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
