import type { ReactNode } from 'react'
import type { Explanation, Form, Kind, Switch } from '../../protocol'
import { useText } from '../../text'
import { CopyPath } from '../../ui/CopyPath'
import { Icon } from '../../ui/Icon'
import { useStoppedBy } from '../../ui/InForce'
import { Callout } from '../../ui/states'
import { COMMON_FIELDS, type Field, FIELDS_OF_KINDS } from './draft'

/** Everything an insight says besides its title. */
export function Wording({ form }: { form: Form }) {
  const text = useText()
  const filled = [...FIELDS_OF_KINDS, ...COMMON_FIELDS].filter(
    (name) => form[name].length > 0 && form[name] !== form.title,
  )

  function valueOf(name: Field) {
    if (name === 'files') return form.files.map((path, at) => <CopyPath key={at} path={path} />)
    if (name !== 'steps') return [form[name]].flat().join(', ')
    return (
      <ol>
        {form.steps.map((step, at) => (
          <li key={at}>{step}</li>
        ))}
      </ol>
    )
  }

  const pair = (label: string, value: ReactNode) => (
    <div key={label}>
      <dt>{label}</dt>
      <dd>{value}</dd>
    </div>
  )
  if (filled.length === 0 && !form.trigger.prevents) return null
  return (
    <dl className="tl-wording">
      {filled.map((name) => pair(text.fields[name], valueOf(name)))}
      {form.trigger.prevents && pair(text.trigger.prevents, form.trigger.prevents)}
    </dl>
  )
}

interface FiresProps {
  fires: Explanation | null
  kind: Kind
  /** The switch that it depends on. */
  feature?: Switch
  /** It is not in use, as a draft or an earlier version is not. */
  idle?: boolean
}

/** When an insight reaches the agent, in plain words. */
export function Fires({ fires, kind, feature = 'autoContext.enabled', idle }: FiresProps) {
  const [{ trigger: words, settings, locale }, stoppedBy] = [useText(), useStoppedBy(feature)]
  if (!fires && idle) return null
  if (!fires) return <p className="tl-muted">{kind === 'procedure' || stoppedBy ? words.onlyBySearch : words.none}</p>
  const sentence = <Item,>(items: Item[], say: (items: Item[]) => string) => (items.length > 0 ? [say(items)] : [])
  const sentences = [
    fires.always ? [words.comesAlways] : [],
    sentence(fires.holds, words.holds),
    sentence(fires.accompanies, words.accompanies),
    sentence(fires.adds, words.onAdded),
    sentence(fires.intents, words.onWords),
    sentence(fires.errors, words.onErrors),
    sentence(fires.afterChanging, words.onlyAfter),
    sentence(fires.unlessRan, words.notIfRan),
    sentence(fires.branches, words.onlyOnBranch),
    sentence(fires.notCommands, words.except),
    sentence(fires.paths, words.onlyFor),
    sentence(fires.notPaths, words.notFor),
    sentence(fires.hosts, words.onlyOn),
    sentence(fires.tags, words.onlyWith),
    fires.unlessAsked ? [words.notIfAsked] : [],
  ]
  return (
    <p className="tl-fires" data-idle={idle || stoppedBy !== undefined || undefined}>
      <Icon name="bolt" />
      <span>
        {sentences.flat().join(locale === 'en' ? ' ' : '')}
        {stoppedBy && !idle && (
          <span className="tl-overruled">{settings.notInForce(settings.switches[stoppedBy][0])}</span>
        )}
      </span>
    </p>
  )
}

export function TriggerNotes({ notes }: { notes: string[] }) {
  const text = useText()
  if (notes.length === 0) return null
  return (
    <Callout tone="warn">
      {text.trigger.flawed} <span>{notes.join(' ')}</span>
    </Callout>
  )
}
