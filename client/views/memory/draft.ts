import type { Form, Kind, Scope, TriggerForm } from '../../protocol'

export type Field = Exclude<keyof Form, 'kind' | 'trigger'>

export const FIELDS_OF_KIND: Record<Kind, Field[]> = {
  lesson: ['pattern', 'fix'],
  decision: ['topic', 'choice', 'reason'],
  procedure: ['steps'],
  experience: ['problem', 'solution'],
}
export const FIELDS_OF_KINDS = Object.values(FIELDS_OF_KIND).flat()
export const COMMON_FIELDS: Field[] = ['body', 'tags', 'files', 'symbols']

/** A form being filled in. */
export interface Draft {
  /** Absent for a new insight. */
  id?: string
  scope: Scope
  base: Form
  form: Form
}

const BLANK: Form = {
  kind: 'lesson',
  title: '',
  pattern: '',
  fix: '',
  topic: '',
  choice: '',
  reason: '',
  problem: '',
  solution: '',
  body: '',
  steps: [],
  tags: [],
  files: [],
  symbols: [],
  trigger: {
    commands: [],
    ops: [],
    writes: [],
    intents: [],
    errors: [],
    paths: [],
    notPaths: [],
    hosts: [],
    tags: [],
    adds: [],
    notCommands: [],
    unlessRan: [],
    afterChanging: [],
    branches: [],
    unlessAsked: false,
    always: false,
    prevents: '',
    hold: true,
  },
}

/** What a draft is kept under. There is one for each insight, and one for a new insight. */
export function keyOf({ id }: Pick<Draft, 'id'>) {
  return id === undefined ? 'new' : `id ${id}`
}

/** Choosing a kind is not typing. */
export function isTouched({ base, form }: Draft) {
  return Object.keys(changes(form, base)).some((name) => name !== 'kind')
}

export function newDraft(scope: Scope, kind: Kind): Draft {
  return { scope, base: BLANK, form: { ...BLANK, kind } }
}

/** The fields of the chosen kind, and any of another kind that an imported insight has filled. */
export function fieldsShown({ base, form }: Draft) {
  const isStray = (field: Field) => base[field].length > 0 && !FIELDS_OF_KIND[base.kind]?.includes(field)
  return FIELDS_OF_KINDS.filter((field) => FIELDS_OF_KIND[form.kind]?.includes(field) || isStray(field))
}

/** What is on screen: text typed under a kind that was then left is kept for a change of mind, but not saved. */
export function asShown(draft: Draft): Form {
  const hidden = FIELDS_OF_KINDS.filter((field) => !fieldsShown(draft).includes(field))
  return { ...draft.form, ...Object.fromEntries(hidden.map((field) => [field, BLANK[field]])) }
}

/** There is nothing to take a title from. */
export function isBlank(draft: Draft) {
  const texts = [draft.form.title, draft.form.body, ...fieldsShown(draft).flatMap((name) => draft.form[name])]
  return texts.join('').trim() === ''
}

/** The user's changes, laid over what someone else has made of the insight. */
export function rebased(draft: Draft, current: Form): Draft {
  const { base, form } = draft
  const trigger: TriggerForm = { ...current.trigger, ...changes(form.trigger, base.trigger) }
  const ownText =
    current.kind === form.kind ? {} : Object.fromEntries(fieldsShown(draft).map((name) => [name, form[name]]))
  return { ...draft, base: current, form: { ...current, ...ownText, ...changes(form, base), kind: form.kind, trigger } }
}

function changes<Values extends object>(now: Values, before: Values) {
  const differs = ([name, value]: [string, unknown]) =>
    JSON.stringify(value) !== JSON.stringify(before[name as keyof Values])
  return Object.fromEntries(Object.entries(now).filter(differs)) as Partial<Values>
}
