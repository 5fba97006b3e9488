import { useState } from 'react'
import type { Kind, Op, SampleKind, TriggerForm } from '../../protocol'
import { useKeptHere, useQuery, useSettled } from '../../state/data'
import { useText } from '../../text'
import { entriesOf, LineBox, Select, Toggle } from '../../ui/controls'
import { Icon } from '../../ui/Icon'
import { NotInForce, useStoppedBy } from '../../ui/InForce'
import { TextField } from './TextField'
import { Fires, TriggerNotes } from './Wording'

/** Too common to be worth offering, but shown when a trigger already names one. */
const COMMON_OPS: Op[] = ['file-write', 'index-doc', 'query-memory', 'read-image', 'shell-run']
const GUARDS = ['notCommands', 'unlessRan', 'afterChanging', 'paths', 'notPaths', 'branches', 'hosts', 'tags'] as const

interface Props {
  formName: string
  kind: Kind
  /** A rule of the repository is about calls alone. */
  forRule?: boolean
  trigger: TriggerForm
  onChange(trigger: TriggerForm): void
}

export function TriggerEditor({ formName, kind, forRule = false, trigger, onChange }: Props) {
  const text = useText()
  const words = text.trigger
  const [first] = useState(trigger)
  const [sample, setSample] = useKeptHere(`sample ${formName}`, '')
  const [sampleKind, setSampleKind] = useKeptHere<SampleKind>(`sample kind ${formName}`, 'command')
  const feature = forRule ? 'autoContext.rules' : 'autoContext.enabled'
  const [stoppedBy, holdStoppedBy] = [useStoppedBy(feature), useStoppedBy('autoContext.hold')]
  const asked = { trigger: useSettled(trigger), sample: useSettled(sample), sampleKind }
  const { value: trial, error } = useQuery('tryTrigger', asked)

  const list = (
    name: 'commands' | 'writes' | 'adds' | 'intents' | 'errors' | (typeof GUARDS)[number],
    example?: string,
  ) => (
    <TextField
      key={name}
      label={words[name]}
      value={trigger[name]}
      placeholder={example ? words.example(example) : text.form.onePerLine}
      onChange={(items) => onChange({ ...trigger, [name]: items })}
    />
  )
  const ops = new Map<string, string>(entriesOf(words.ops).filter(([op]) => !COMMON_OPS.includes(op)))
  for (const op of first.ops) ops.set(op, words.ops[op as Op] ?? op)
  const toggleOp = (op: string, on: boolean) =>
    onChange({ ...trigger, ops: on ? [...trigger.ops, op] : trigger.ops.filter((other) => other !== op) })
  const readAs = trial?.readAs ?? []

  return (
    <fieldset className="tl-stack tl-trigger">
      <legend>{text.fields.trigger}</legend>
      <p className="tl-muted">{words.help}</p>
      <NotInForce feature={feature} follows={words.noneFires} />
      {list('commands', 'make deploy')}
      {list('writes', 'db/migrations/*')}
      {list('adds', 'console.log')}
      {!forRule && list('intents', words.exampleIntent)}
      {!forRule && list('errors', 'EADDRINUSE')}
      <fieldset className="tl-field">
        <legend>{words.actions}</legend>
        <div className="tl-chips">
          {[...ops].map(([op, label]) => (
            <label key={op}>
              <input
                type="checkbox"
                checked={trigger.ops.includes(op)}
                onChange={(event) => toggleOp(op, event.target.checked)}
              />
              {label}
            </label>
          ))}
        </div>
      </fieldset>
      <Toggle
        on={trigger.hold}
        overruled={Boolean(stoppedBy ?? holdStoppedBy)}
        onChange={(hold) => onChange({ ...trigger, hold })}
      >
        {words.hold}
      </Toggle>
      {trigger.hold && !stoppedBy && <NotInForce feature="autoContext.hold" follows={words.noneHolds} />}
      {!forRule && (
        <Toggle
          on={trigger.always}
          overruled={Boolean(stoppedBy)}
          onChange={(always) => onChange({ ...trigger, always })}
        >
          {words.always}
        </Toggle>
      )}
      <details open={GUARDS.some((name) => first[name].length > 0) || first.unlessAsked || first.prevents !== ''}>
        <summary>{words.limits}</summary>
        <div className="tl-stack">
          {GUARDS.map((name) => list(name))}
          <Toggle on={trigger.unlessAsked} onChange={(unlessAsked) => onChange({ ...trigger, unlessAsked })}>
            {words.unlessAsked}
          </Toggle>
          <TextField
            label={words.prevents}
            value={trigger.prevents}
            onChange={(prevents) => onChange({ ...trigger, prevents })}
          />
        </div>
      </details>
      <div className="tl-trial tl-stack">
        {trial && <Fires fires={trial.fires} kind={kind} feature={feature} />}
        {trial && <TriggerNotes notes={trial.notes} />}
        <div className="tl-row">
          <Select label={words.sampleKind} value={sampleKind} options={words.samples} onChange={setSampleKind} />
          <LineBox
            aria-label={words.sample}
            placeholder={words.sample}
            spellCheck={false}
            value={sample}
            onChange={(event) => setSample(event.target.value)}
            // Enter would submit the form.
            onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
          />
        </div>
        <p className="tl-outcome" role="status" data-outcome={trial?.outcome}>
          {trial?.outcome && <Icon name={trial.outcome === 'quiet' ? 'pending' : 'completed'} />}
          <span>
            {error
              ? text.failure(error)
              : trial?.outcome
                ? (stoppedBy ? words.wouldBe : words.outcomes)[trial.outcome]
                : words.nothingRuns}{' '}
            {readAs.length > 0 && <span className="tl-muted">{words.readAs(readAs)}</span>}
          </span>
        </p>
      </div>
    </fieldset>
  )
}
