import { type KeyboardEvent, useState } from 'react'
import type { Failure } from '../host/channel'
import { useUnsaved } from '../state/unsaved'
import { useText } from '../text'
import { Button, GrowingBox, IconButton } from './controls'

interface Line {
  /** The text that it would replace. */
  base: string
  typed: string
}

export type Lines = ReturnType<typeof useLines>

/** A group of lines that are edited in place, each under a key. */
export function useLines(group: string) {
  const unsaved = useUnsaved<Line>(group)
  const [active, setActive] = useState<string>()
  // A box that was opened and left untouched closes when another is used, and does not come back with its view.
  const shown = unsaved.entries.filter(({ key, value }) => key === active || value.typed !== value.base)
  const isOpen = (key: string) => shown.some((line) => line.key === key)
  function open(key: string, base = '') {
    if (!isOpen(key)) unsaved.remove(key)
    unsaved.put(key, unsaved.find(key)?.value ?? { base, typed: base })
    setActive(key)
  }
  return { ...unsaved, shown, isOpen, open, active, setActive }
}

/** Resolves to why the text was not saved, if it was not. */
type Save = (typed: string) => Promise<{ error?: Failure }>

function saveLine(lines: Lines, key: string, typed: string, onSave: Save) {
  return lines.save(key, async () => {
    const { error } = await onSave(typed)
    if (!error) lines.remove(key)
    return error
  })
}

interface Props {
  lines: Lines
  at: string
  label: string
  /** What has happened to the text that it would replace. */
  note?: string
  onSave: Save
}

/** Edits a line in place. Only Enter and the tick save it: leaving keeps the box open, and Escape can be undone. */
export function InlineEdit({ onSave, ...props }: Props) {
  return <Box {...props} onSubmit={(typed) => saveLine(props.lines, props.at, typed, onSave)} />
}

function Box({ lines, at, label, note, onSubmit }: Omit<Props, 'onSave'> & { onSubmit(typed: string): unknown }) {
  const text = useText()
  const line = lines.shown.find(({ key }) => key === at)
  if (!line) return null
  const { base, typed } = line.value
  const isSaving = lines.isSaving(at)
  const isUntouched = typed.trim() === '' || typed === base
  const problem = !isSaving && [line.failure && text.failure(line.failure), note].filter(Boolean).join(' ')

  const save = () => (isUntouched ? lines.remove(at) : onSubmit(typed))
  const cancel = () => isSaving || (isUntouched ? lines.remove(at) : lines.discard(at))

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Escape') {
      event.stopPropagation()
      cancel()
    } else if (event.key === 'Enter' && !event.shiftKey && event.target instanceof HTMLTextAreaElement) {
      event.preventDefault()
      void save()
    }
  }

  return (
    <div className="tl-inline-edit" aria-busy={isSaving} onKeyDown={onKeyDown}>
      <GrowingBox
        autoFocus={at === lines.active}
        readOnly={isSaving}
        aria-label={label}
        placeholder={label}
        value={typed}
        onChange={(event) => lines.put(at, { base, typed: event.target.value })}
        onFocus={() => lines.setActive(at)}
      />
      <span className="tl-row">
        <IconButton icon="check" label={text.common.save} onClick={save} />
        <IconButton icon="close" label={text.common.cancel} onClick={cancel} />
      </span>
      {problem && <p role="alert">{problem}</p>}
    </div>
  )
}

const NEXT = 'next'

interface AddProps {
  group: string
  label: string
  /** The entries that the list shows already. */
  listed: string[]
  onSave: Save
}

/**
 * Adds entries to a list, one for each Enter. The box is free for the next at once: an entry that is on its way, or
 * has been refused, has a row of its own.
 */
export function AddLines({ group, label, listed, onSave }: AddProps) {
  const [text, lines] = [useText(), useLines(group)]

  function add(typed: string) {
    const key = `${Date.now()} ${typed}`
    lines.put(key, { base: '', typed })
    lines.put(NEXT, { base: '', typed: '' })
    void saveLine(lines, key, typed, onSave)
  }

  function row({ key, value: { typed } }: Lines['shown'][number]) {
    if (!lines.isSaving(key) || key === lines.active) {
      return <InlineEdit key={key} lines={lines} at={key} label={text.common.notSaved} onSave={onSave} />
    }
    return (
      listed.includes(typed.trim()) || (
        <p key={key} className="tl-on-its-way" aria-busy>
          {typed}
        </p>
      )
    )
  }

  return (
    <>
      {lines.shown.filter(({ key }) => key !== NEXT).map(row)}
      {lines.isOpen(NEXT) ? (
        <Box lines={lines} at={NEXT} label={label} onSubmit={add} />
      ) : (
        <Button look="quiet" icon="plus" onClick={() => lines.open(NEXT)}>
          {label}
        </Button>
      )}
    </>
  )
}
