import type { RuleCard, RuleChange, RuleShelf, TriggerForm } from '../../protocol'
import { useAct, useKeptHere, useQuery, useSend, useSettled } from '../../state/data'
import { useNotices } from '../../state/notices'
import { openPanel } from '../../state/panel'
import { type Unsaved, useUnsaved } from '../../state/unsaved'
import { useText } from '../../text'
import { Ago } from '../../ui/Ago'
import { CopyPath } from '../../ui/CopyPath'
import { Badge, Button, SearchBox } from '../../ui/controls'
import { NotInForce } from '../../ui/InForce'
import { Callout, Empty, Loaded } from '../../ui/states'
import { TriggerEditor } from './TriggerEditor'
import { Fires } from './Wording'

const BATCH = 30
const TONES = { muted: 'warn', corrected: 'accent', learned: 'accent', unclear: undefined } as const
const LIST_MARK = /^\s*[-*+]\s+/

/** It is kept under the rule's key, which changes when the rule's line is reworded. */
interface Correction {
  /** Where the rule stood. */
  id: string
  trigger: TriggerForm
}

/** What was read from the repository's rules files. */
export function RulesShelf({ query, onQuery }: { query: string; onQuery(query: string): void }) {
  const text = useText()
  const words = text.rules
  const [limit, setLimit] = useKeptHere('rules shown', BATCH)
  const corrections = useUnsaved<Correction>('corrections')
  const shelf = useQuery('rules', { query: useSettled(query), limit })

  function correctionKey({ id, key }: RuleCard['rule']) {
    const listed = [...(shelf.value?.rules ?? []), ...(shelf.value?.unclear ?? [])].map((card) => card.rule.key)
    return corrections.entries.find((entry) => entry.value.id === id && !listed.includes(entry.key))?.key ?? key
  }

  const cards = (shown: RuleCard[], total: number) => (
    <div className="tl-stack" aria-busy={shelf.outdated}>
      {shown.map((card) => (
        <Rule key={card.rule.id} card={card} corrections={corrections} at={correctionKey(card.rule)} />
      ))}
      {total > shown.length && (
        <Button look="quiet" onClick={() => setLimit(limit + BATCH)}>
          {text.common.showMore(Math.min(BATCH, total - shown.length))}
        </Button>
      )}
    </div>
  )

  function contents({ files, unread, rules, ruleCount, unclear, unclearCount }: RuleShelf) {
    return (
      <>
        {unread.map((path) => (
          <Callout key={path} tone="warn">
            {words.unread(path)}
          </Callout>
        ))}
        {files.length === 0 && <Empty icon="bookmark" title={words.empty} help={words.emptyHelp} />}
        {files.length > 0 && <p className="tl-muted">{words.readFrom(files)}</p>}
        {files.length > 0 && ruleCount + unclearCount === 0 && (
          <Empty icon="search" title={query.trim() ? words.noMatch : words.none} help={words.noneHelp} />
        )}
        {cards(rules, ruleCount)}
        {unclearCount > 0 && (
          <>
            <h3>{words.unclear(unclearCount)}</h3>
            <p className="tl-muted">{words.unclearHelp}</p>
            {cards(unclear, unclearCount)}
          </>
        )}
      </>
    )
  }

  return (
    <>
      <div className="tl-row">
        <SearchBox label={words.search} value={query} onChange={onQuery} />
      </div>
      <NotInForce feature="autoContext.rules" follows={words.off} />
      <Loaded query={shelf}>{contents}</Loaded>
    </>
  )
}

function Rule({ card, corrections, at }: { card: RuleCard; corrections: Unsaved<Correction>; at: string }) {
  const [text, act, send, { notify }] = [useText(), useAct(), useSend(), useNotices()]
  const words = text.rules
  const { rule, form } = card
  const { id, key, state, does } = rule
  const correction = corrections.find(at)

  const steer = (change: RuleChange) => act('steerRule', { key, change })
  const undoable = (said: string, undo: () => unknown) => ({ text: said, undo, about: { of: 'rule' as const, key } })
  const change = (to: RuleChange, said: string, back: RuleChange) =>
    act(
      'steerRule',
      { key, change: to },
      undoable(said, () => steer(back)),
    )
  const asItWas: RuleChange = rule.isCorrected ? { to: 'corrected', trigger: form } : { to: 'asRead' }

  function save(trigger: TriggerForm) {
    // A correction also unmutes.
    const undo = async () => (await steer(asItWas)) && state === 'muted' && steer({ to: 'muted' })
    return corrections.save(at, async () => {
      const { error } = await send('steerRule', { key, change: { to: 'corrected', trigger } })
      if (error) return error
      // The form stays open for someone who has gone on typing.
      if (corrections.find(at)?.value.trigger === trigger) corrections.remove(at)
      notify(undoable(words.correctedNotice(id), undo))
    })
  }
  const cancel = () =>
    JSON.stringify(correction?.value.trigger) === JSON.stringify(form)
      ? corrections.remove(at)
      : corrections.discard(at)

  return (
    <article className="tl-card" aria-label={id} data-muted={state === 'muted' || undefined} tabIndex={-1}>
      <h3 className="tl-rule">{rule.text.replace(LIST_MARK, '')}</h3>
      {!correction &&
        does.map((fires, place) => (
          <Fires key={place} fires={fires} kind="lesson" feature="autoContext.rules" idle={state === 'muted'} />
        ))}
      <div className="tl-meta">
        {state !== 'understood' && <Badge tone={TONES[state]}>{words.states[state]}</Badge>}
        {rule.folder && <Badge>{words.forFolder(rule.folder)}</Badge>}
        {does.length > 0 && (
          <span>
            {words.fired(rule.fired)}
            {rule.lastFiredAt && (
              <>
                {' · '}
                <Ago time={rule.lastFiredAt} />
              </>
            )}
          </span>
        )}
        <CopyPath path={id} />
      </div>
      {correction ? (
        <form
          className="tl-stack"
          aria-label={words.correct}
          onSubmit={(event) => {
            event.preventDefault()
            void save(correction.value.trigger)
          }}
        >
          {does.length > 1 && <Callout>{words.replacesAll}</Callout>}
          <TriggerEditor
            formName={at}
            kind="lesson"
            forRule
            trigger={correction.value.trigger}
            onChange={(trigger) => corrections.put(at, { id, trigger })}
          />
          <div className="tl-form-foot tl-stack">
            {correction.failure && <Callout tone="error">{text.failure(correction.failure)}</Callout>}
            <div className="tl-row">
              <Button onClick={cancel}>{text.common.cancel}</Button>
              <Button look="primary" type="submit" aria-disabled={corrections.isSaving(at)}>
                {text.common.save}
              </Button>
            </div>
          </div>
        </form>
      ) : (
        <div className="tl-actions">
          {state === 'muted' && <Button onClick={() => steer({ to: 'unmuted' })}>{words.unmute}</Button>}
          {state !== 'muted' && does.length > 0 && (
            <Button onClick={() => change({ to: 'muted' }, words.mutedNotice(id), { to: 'unmuted' })}>
              {words.mute}
            </Button>
          )}
          <Button
            look={does.length > 0 ? 'quiet' : undefined}
            onClick={() => corrections.put(at, { id, trigger: form })}
          >
            {does.length > 0 ? words.correct : words.giveTrigger}
          </Button>
          {state === 'corrected' && (
            <Button look="quiet" onClick={() => change({ to: 'asRead' }, words.resetNotice(id), asItWas)}>
              {words.reset}
            </Button>
          )}
          {rule.lessons.map((insightId) => (
            <Button key={insightId} look="quiet" onClick={() => openPanel('memory', { insightId })}>
              {words.showLesson}
            </Button>
          ))}
        </div>
      )}
    </article>
  )
}
