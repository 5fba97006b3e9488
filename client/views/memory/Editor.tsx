import { type KeyboardEvent, useState } from 'react'
import type { Failure } from '../../host/channel'
import type { Form, Scope } from '../../protocol'
import { useQuery, useSend } from '../../state/data'
import { useText } from '../../text'
import { Button, isComposing, Segments, Select } from '../../ui/controls'
import { Callout, Loaded } from '../../ui/states'
import { asShown, COMMON_FIELDS, type Draft, type Field, fieldsShown, rebased } from './draft'
import { TextField } from './TextField'
import { TriggerEditor } from './TriggerEditor'
import { OtherWording, useTell } from './Versions'

interface Props {
  draft: Draft
  /** `undefined` closes the form. */
  onChange(draft: Draft | undefined): void
  onSaved(scope: Scope): void
}

export function Editor({ draft, onChange, onSaved }: Props) {
  const [text, send, { tell }] = [useText(), useSend(), useTell()]
  const [failure, setFailure] = useState<Failure | 'blank' | 'needsTask'>()
  const [saving, setSaving] = useState(false)
  const hasTask = useQuery('tasks', { archived: false, limit: 1 }).value?.tasks.some((task) => task.bound)
  const words = text.form
  const { form } = draft
  const heading = draft.id ? words.edit : text.memory.create
  const set = (change: Partial<Form>) => onChange({ ...draft, form: { ...form, ...change } })

  async function save(filled: Draft) {
    const { id, scope, base } = filled
    const form = asShown(filled)
    if (saving) return
    if (![form.title, form.pattern, form.problem, form.topic, form.choice].join('').trim()) return setFailure('blank')
    if (!id && scope === 'task' && hasTask === false) return setFailure('needsTask')
    setSaving(true)
    const { value, error } = await (id
      ? send('editInsight', { id, base, form })
      : send('createInsight', { scope, form }))
    setSaving(false)
    if (error) return setFailure(error)
    tell(value.merged ? words.merged : words.saved, value.notes)
    onSaved(value.scope)
    onChange(undefined)
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey) && !isComposing(event)) void save(draft)
  }

  const field = (name: Field) => (
    <TextField
      key={name}
      label={text.fields[name]}
      value={form[name]}
      placeholder={Array.isArray(form[name]) ? words.onePerLine : undefined}
      onChange={(value) => set({ [name]: value })}
    />
  )

  function problem() {
    if (failure === 'blank') return words.needsText
    if (failure === 'needsTask') return text.insight.needsTask
    return failure && text.failure(failure)
  }

  return (
    <form
      className="tl-stack tl-form"
      aria-label={heading}
      onKeyDown={onKeyDown}
      onSubmit={(event) => {
        event.preventDefault()
        void save(draft)
      }}
    >
      <div className="tl-row tl-spread">
        <h3>{heading}</h3>
        {!draft.id && (
          <Select
            label={text.memory.scope}
            value={draft.scope}
            options={text.scopes}
            onChange={(scope) => onChange({ ...draft, scope })}
          />
        )}
      </div>
      <Segments label={text.memory.kind} value={form.kind} options={text.kinds} onChange={(kind) => set({ kind })} />
      <TextField
        autoFocus
        label={text.fields.title}
        value={form.title}
        placeholder={form.kind === 'procedure' ? undefined : words.titleHelp}
        onChange={(title) => set({ title })}
      />
      {fieldsShown(draft).map(field)}
      <details open={COMMON_FIELDS.some((name) => draft.base[name].length > 0)}>
        <summary>{words.more}</summary>
        <div className="tl-stack">{COMMON_FIELDS.map(field)}</div>
      </details>
      <TriggerEditor kind={form.kind} trigger={form.trigger} onChange={(trigger) => set({ trigger })} />
      <div className="tl-form-foot tl-stack">
        {failure && <Callout tone="error">{problem()}</Callout>}
        {draft.id && typeof failure === 'object' && failure.code === 'conflict' && (
          <Theirs id={draft.id} onOverrule={(current) => save(rebased(draft, current))} />
        )}
        <div className="tl-row">
          <Button onClick={() => onChange(undefined)}>{text.common.cancel}</Button>
          <Button look="primary" type="submit" aria-disabled={saving}>
            {text.common.save}
          </Button>
        </div>
      </div>
    </form>
  )
}

/** What someone else has made of the insight, and the way to save over it knowingly. */
function Theirs({ id, onOverrule }: { id: string; onOverrule(current: Form): void }) {
  const words = useText().form
  return (
    <Loaded query={useQuery('insight', { id })}>
      {({ card: { form, fires } }) => (
        <>
          <div className="tl-earlier tl-stack" role="group" aria-label={words.theirs} tabIndex={0}>
            <p className="tl-muted">{words.theirs}</p>
            <OtherWording wording={{ form, fires }} />
          </div>
          <Button onClick={() => onOverrule(form)}>{words.keepMine}</Button>
        </>
      )}
    </Loaded>
  )
}
