import { useContext, useState } from 'react'
import type { TaskCard } from '../../protocol'
import { PlaceContext } from '../../state/data'
import { useText } from '../../text'
import { Button } from '../../ui/controls'
import { CopyPath } from '../../ui/CopyPath'
import { Question } from '../../ui/Question'
import { useTaskChanges } from './changes'

type Verb = 'resume' | 'unbind' | 'archive' | 'restore' | 'delete' | 'reopen'

export function TaskActions({ task, onRename }: { task: TaskCard; onRename(): void }) {
  const [{ common, tasks: words }, { change }] = [useText(), useTaskChanges(task)]
  const { sessionId } = useContext(PlaceContext)
  const { id, title, digest } = task
  const apply = (action: Verb, said?: string, undo?: () => unknown) => change({ action, id }, said, undo)

  async function undelete() {
    if ((await apply(task.archived ? 'archive' : 'restore')) && task.bound) await apply('resume')
  }
  const archive = () => apply('archive', words.archivedNotice(title), () => apply(task.bound ? 'resume' : 'restore'))

  function mainAction() {
    if (task.archived) return <Button onClick={() => apply('restore', words.restored(title))}>{common.restore}</Button>
    if (!task.trusted) return <Button onClick={() => change({ action: 'trust', id, digest })}>{common.trust}</Button>
    if (task.bound) {
      return (
        <Button hint={words.unbindHint} onClick={() => apply('unbind', words.unbound(title), () => apply('resume'))}>
          {words.unbind}
        </Button>
      )
    }
    return (
      <Button look="primary" disabled={!sessionId} onClick={() => apply('resume', words.resumed(title))}>
        {words.resume}
      </Button>
    )
  }

  return (
    <div className="tl-actions">
      {mainAction()}
      {task.done && !task.archived && (
        <Button look="quiet" onClick={() => apply('reopen')}>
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
      <Button look="danger" onClick={() => apply('delete', words.deletedNotice(title), undelete)}>
        {common.delete}
      </Button>
      <CopyPath path={task.shortId} />
    </div>
  )
}

export function TrashedTaskActions({ task: { id, shortId, title } }: { task: TaskCard }) {
  const [{ common, tasks: words }, { change }] = [useText(), useTaskChanges({ id })]
  const [asking, setAsking] = useState(false)
  return (
    <>
      <div className="tl-actions">
        <Button onClick={() => change({ action: 'restore', id }, words.restored(title))}>{common.restore}</Button>
        <Button look="danger" onClick={() => setAsking(true)}>
          {common.purge}
        </Button>
        <CopyPath path={shortId} />
      </div>
      {asking && (
        <Question question={words.purgeQuestion} onCancel={() => setAsking(false)}>
          <Button look="danger" onClick={() => change({ action: 'purge', id }, common.purged(title))}>
            {common.purgeYes}
          </Button>
        </Question>
      )}
    </>
  )
}
