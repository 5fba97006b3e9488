import { type KeyboardEvent, useState } from 'react'
import type { Step, StepRef, StepStatus, TaskCard } from '../../protocol'
import { useText } from '../../text'
import { IconButton } from '../../ui/controls'
import { AddLines, InlineEdit, useLines } from '../../ui/InlineEdit'
import { useTaskChanges } from './changes'

const NEXT: Record<StepStatus, StepStatus> = { pending: 'in_progress', in_progress: 'completed', completed: 'pending' }

export function doneCount(steps: Step[]) {
  return steps.filter((step) => step.status === 'completed').length
}

/** Steps have no ids. Their text, and which of its repeats they are, is what survives a reordering. */
function keyed(steps: Step[]) {
  const repeats = new Map<string, number>()
  return steps.map(({ content, status }, at) => {
    repeats.set(content, (repeats.get(content) ?? 0) + 1)
    return { key: `${repeats.get(content)} ${content}`, status, content, ref: { at, content } }
  })
}

type Row = ReturnType<typeof keyed>[number]

export function Steps({ task }: { task: TaskCard }) {
  const [text, { change, save, ofSteps, revertSteps }] = [useText(), useTaskChanges(task)]
  const edits = useLines(`steps ${task.id}`)
  const [drag, setDrag] = useState<{ step: StepRef; over?: number }>()
  const words = text.steps
  const rows = keyed(task.steps)

  const add = (typed: string) => save(ofSteps({ kind: 'add', text: typed }))
  const move = (step: StepRef, to: StepRef) => change(ofSteps({ kind: 'move', step, to }))

  function moveByKey(event: KeyboardEvent, step: StepRef) {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key]
    if (!by) return
    event.preventDefault()
    const to = rows[step.at + by]?.ref
    if (to) void move(step, to)
  }

  /** Without `step`, the agent has replaced the step that was being edited. */
  function editor(key: string, step?: Row['ref']) {
    const onSave = (typed: string) =>
      step ? save(ofSteps({ kind: 'text', step, text: typed }), words.reworded(step.content), revertSteps) : add(typed)
    return (
      <li key={`editing ${key}`}>
        <InlineEdit lines={edits} at={key} label={words.text} note={step ? undefined : words.gone} onSave={onSave} />
      </li>
    )
  }

  function line({ key, ref: step, content, status }: Row) {
    const isTarget = drag?.over === step.at && drag.step.at !== step.at
    return (
      <li
        key={key}
        className="tl-step"
        data-status={status}
        data-drop={isTarget ? (step.at < drag.step.at ? 'above' : 'below') : undefined}
        draggable
        onDragStart={(event) => {
          // Firefox starts no drag without data. Plain text would be pasted by a drop on the composer.
          event.dataTransfer.setData('application/x-throughline-step', key)
          setDrag({ step })
        }}
        onDragOver={(event) => {
          if (!drag) return
          event.preventDefault()
          if (drag.over !== step.at) setDrag({ ...drag, over: step.at })
        }}
        onDrop={() => drag && drag.step.at !== step.at && move(drag.step, step)}
        onDragEnd={() => setDrag(undefined)}
      >
        <IconButton
          repeats
          icon={status}
          label={words.cycle(content, words.status[status], words.status[NEXT[status]])}
          onClick={() => change(ofSteps({ kind: 'status', step, status: NEXT[status] }))}
        />
        <span className="tl-step-text" onDoubleClick={() => edits.open(key, content)}>
          {content}
        </span>
        <span className="tl-step-tools">
          <IconButton icon="edit" label={words.edit(content)} onClick={() => edits.open(key, content)} />
          <IconButton
            icon="close"
            label={words.remove(content)}
            onClick={() => change(ofSteps({ kind: 'remove', step }), words.removed(content), revertSteps)}
          />
          <IconButton icon="grip" label={words.move(content)} onKeyDown={(event) => moveByKey(event, step)} />
        </span>
      </li>
    )
  }

  const orphans = edits.shown.filter(({ key }) => !edits.isSaving(key) && rows.every((row) => row.key !== key))
  const items = [
    ...rows.map((row) => (edits.isOpen(row.key) ? editor(row.key, row.ref) : line(row))),
    ...orphans.map(({ key }) => editor(key)),
  ]

  return (
    <div className="tl-steps" tabIndex={-1}>
      {items.length > 0 && <ol aria-label={text.tasks.steps}>{items}</ol>}
      <AddLines group={`new steps ${task.id}`} label={words.add} listed={rows.map((row) => row.content)} onSave={add} />
    </div>
  )
}
