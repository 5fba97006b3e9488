import type { ChangeTask, StepEdit, TaskCard } from '../../protocol'
import { useAct, useSend } from '../../state/data'
import { type Notice, useNotices } from '../../state/notices'

/** The changes of one task. With `said`, one is announced, and `undo` is offered for as long as the task stays so. */
export function useTaskChanges({ id }: Pick<TaskCard, 'id'>) {
  const [act, send, { notify }] = [useAct(), useSend(), useNotices()]
  const notice = (text: string, undo?: () => unknown): Notice => ({ text, undo, about: { of: 'task', id } })
  const ofSteps = (edit: StepEdit): ChangeTask => ({ action: 'steps', id, edit })
  const revertSteps = () => act('changeTask', ofSteps({ kind: 'revert', version: null }))

  return {
    ofSteps,
    revertSteps,
    change: (change: ChangeTask, said?: string, undo?: () => unknown) =>
      act('changeTask', change, said ? notice(said, undo) : undefined),
    /** For what was typed in a box, which shows a refusal itself. */
    async save(change: ChangeTask, said?: string, undo?: () => unknown) {
      const outcome = await send('changeTask', change)
      if (said && !outcome.error) notify(notice(said, undo))
      return outcome
    },
  }
}
