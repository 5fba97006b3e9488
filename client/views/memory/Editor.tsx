import { type KeyboardEvent, useState } from 'react'
import type { Form, InsightCard, Saved } from '../../protocol'
import { useQuery, useSend } from '../../state/data'
import { useNotices } from '../../state/notices'
import type { Unsaved } from '../../state/unsaved'
import { useText } from '../../text'
import { Button, Segments, Select } from '../../ui/controls'
import { Callout } from '../../ui/states'
import { useVersions } from './changes'
import { asShown, COMMON_FIELDS, type Draft, type Field, fieldsShown, isBlank, keyOf, rebased } from './draft'
import { TextField } from './TextField'
import { TriggerEditor } from './TriggerEditor'
import { OtherWording } from './Versions'

interface Props {
  draft: Draft
  drafts: Unsaved<Draft>
  /** Whether it takes the keyboard. One that comes back with its view does not. */
  autoFocus: boolean
  /** `rest` is what was typed while the save was on its way, if anything was. */
  onSaved(saved: Saved, rest?: Draft): void
  onCancel(): void
}

export function Editor({ draft, drafts, autoFocus, onSaved, onCancel }: Props) {
  const [text, send, { telling }, { notify }] = [useText(), useSend(), useVersions(), useNotices()]
  const [wasTried, setTried] = useState(false)
  const [startsWithMore] = useState(COMMON_FIELDS.some((name) => draft.form[name].length > 0))
  const hasTask = useQuery('tasks', { archived: false, limit: 1 }).value?.tasks.some((task) => task.bound)
  const lookup = useQuery('insight', { id: draft.id ?? '' })
  const found = lookup.outdated ? undefined : lookup.value
  const words = text.form
  const { form } = draft
  const key = keyOf(draft)
  const heading = draft.id ? words.edit : text.memory.create
  const set = (change: Partial<Form>) => drafts.put(key, { ...draft, form: { ...form, ...change } })

  // The engine takes an id that is gone for the start of another.
  const card = found?.card.id === draft.id ? found?.card : undefined
  const isGone = draft.id !== undefined && found !== undefined && !card
  /** What has become of the insight since the form was opened. */
  const fate = isGone ? 'gone' : card?.offers.includes('purge') ? 'trashed' : undefined
  const needsTask = (!draft.id || fate === 'gone') && draft.scope === 'task' && hasTask === false
  const failure = drafts.find(key)?.failure

  async function write({ id, scope, base }: Draft, form: Form) {
    if (!id || fate === 'gone') return send('createInsight', { scope, form })
    if (card && fate === 'trashed') {
      const { error } = await send('changeInsight', { id, scope: card.scope, digest: card.digest, action: 'restore' })
      if (error) return { error }
    }
    return send('editInsight', { id, base, form })
  }

  async function save(filled: Draft) {
    setTried(true)
    if (isBlank(filled) || needsTask) return
    await drafts.save(key, async () => {
      const { value: saved, error } = await write(filled, asShown(filled))
      if (error) return error
      const now = drafts.find(key)?.value ?? draft
      drafts.remove(key)
      notify(telling(saved.merged ? words.merged : words.saved, saved.notes))
      const rest = { id: saved.id, scope: saved.scope, base: form, form: now.form }
      onSaved(saved, now.form === form ? undefined : rebased(rest, saved.form))
    })
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) void save(draft)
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
            onChange={(scope) => drafts.put(key, { ...draft, scope })}
          />
        )}
      </div>
      <Segments label={text.memory.kind} value={form.kind} options={text.kinds} onChange={(kind) => set({ kind })} />
      <TextField
        autoFocus={autoFocus}
        label={text.fields.title}
        value={form.title}
        placeholder={words.titleHelp}
        onChange={(title) => set({ title })}
      />
      {fieldsShown(draft).map(field)}
      <details open={startsWithMore}>
        <summary>{words.more}</summary>
        <div className="tl-stack">{COMMON_FIELDS.map(field)}</div>
      </details>
      <TriggerEditor formName={key} kind={form.kind} trigger={form.trigger} onChange={(trigger) => set({ trigger })} />
      <div className="tl-form-foot tl-stack">
        {fate && <Callout tone="warn">{words.fates[fate]}</Callout>}
        {card?.state === 'archived' && <Callout tone="warn">{words.fates.archived}</Callout>}
        {needsTask && <Callout tone="warn">{text.insight.needsTask}</Callout>}
        {wasTried && isBlank(draft) && <Callout tone="error">{words.needsText}</Callout>}
        {failure && !fate && <Callout tone="error">{text.failure(failure)}</Callout>}
        {card && !fate && failure?.code === 'conflict' && (
          <Theirs card={card} onOverrule={() => save(rebased(draft, card.form))} />
        )}
        <div className="tl-row">
          <Button onClick={onCancel}>{text.common.cancel}</Button>
          <Button look="primary" type="submit" aria-disabled={drafts.isSaving(key)}>
            {fate ? words.saveAnyway[fate] : text.common.save}
          </Button>
        </div>
      </div>
    </form>
  )
}

/** What someone else has made of the insight, and the way to save over it knowingly. */
function Theirs({ card, onOverrule }: { card: InsightCard; onOverrule(): unknown }) {
  const words = useText().form
  return (
    <>
      <div className="tl-earlier tl-stack" role="group" aria-label={words.theirs} tabIndex={0}>
        <p className="tl-muted">{words.theirs}</p>
        <OtherWording wording={card} />
      </div>
      <Button onClick={onOverrule}>{words.keepMine}</Button>
    </>
  )
}
