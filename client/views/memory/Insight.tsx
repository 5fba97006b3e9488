import { useState } from 'react'
import type { InsightAction, InsightCard, Scope } from '../../protocol'
import { useKeptHere, useQuery, useSend } from '../../state/data'
import { notify } from '../../state/panel'
import { useText } from '../../text'
import { Ago } from '../../ui/Ago'
import { CopyPath } from '../../ui/CopyPath'
import { Badge, Button } from '../../ui/controls'
import { Icon } from '../../ui/Icon'
import { Callout } from '../../ui/states'
import { Anchors, needsReview, StatusBadge } from './Anchors'
import type { Draft } from './draft'
import { EarlierVersions, useTell, WaitingChange } from './Versions'
import { Fires, TriggerNotes, Wording } from './Wording'

const ABOVE: Partial<Record<Scope, Scope>> = { task: 'project', project: 'global' }

interface Props {
  card: InsightCard
  onEdit(draft: Draft): void
}

/** `alone` is for a card outside the list, which starts open and names its scope. */
export function Insight({ card, alone = false, onEdit }: Props & { alone?: boolean }) {
  const [text, change] = [useText(), useChange(card)]
  const [expanded, setExpanded] = useKeptHere(`insight ${card.id} ${alone}`, alone)
  const words = text.insight
  const { form, state, checked, shared, outcomes } = card
  const gist = form.fix || form.solution || form.choice || form.steps.join(' → ') || form.body
  const waitsFor = state === 'draft' ? words.draftHelp : state === 'untrusted' ? words.untrustedHelp : undefined
  const isOnlyHere = state === 'active' && !card.trusted

  return (
    <article className="tl-card" aria-label={form.title} tabIndex={-1}>
      <h3>
        <button type="button" className="tl-card-head" aria-expanded={expanded} onClick={() => setExpanded(!expanded)}>
          <span>{form.title}</span>
          <Icon name="down" />
        </button>
      </h3>
      {/* What can be approved without opening the card is shown in full. */}
      {expanded || state === 'draft' || !card.trusted || card.waiting ? (
        <Wording form={form} />
      ) : (
        gist && gist !== form.title && <p className="tl-gist tl-clipped">{gist}</p>
      )}
      {(card.fires || expanded) && <Fires fires={card.fires} kind={form.kind} />}
      {!expanded && state === 'untrusted' && <Anchors checked={checked} />}
      <WaitingChange card={card} onDecide={change} />
      <div className="tl-meta">
        <Badge>{text.kinds[form.kind] ?? form.kind}</Badge>
        {alone && <Badge>{text.scopes[card.scope]}</Badge>}
        {state === 'draft' && <Badge tone="warn">{words.draft}</Badge>}
        {state === 'draft' && card.occurrences > 1 && <Badge tone="accent">{words.recurs(card.occurrences)}</Badge>}
        <StatusBadge status={checked.status} />
        {shared && <Badge>{shared.outdated ? text.sharing.outdated : text.sharing.shared}</Badge>}
        {state === 'untrusted' && <Badge tone="warn">{text.common.untrusted}</Badge>}
        {isOnlyHere && <Badge tone="warn">{words.onlyHere}</Badge>}
        {state === 'archived' && <Badge>{words.archived}</Badge>}
        {state === 'trashed' && <Badge>{words.trashed}</Badge>}
        <span>
          {words.used(card.hits)}
          {card.lastHitAt && (
            <>
              {` · ${words.lastUsed} `}
              <Ago time={card.lastHitAt} />
            </>
          )}
          {!expanded && card.revisions > 0 && ` · ${words.revisions(card.revisions)}`}
        </span>
      </div>
      {card.taskTitle && <p className="tl-muted tl-clipped">{words.ofTask(card.taskTitle)}</p>}
      {state === 'draft' && !expanded && (
        <div className="tl-actions">
          <Button look="primary" onClick={() => change('confirm')}>
            {words.confirm}
          </Button>
        </div>
      )}
      {expanded && (
        <>
          <TriggerNotes notes={card.triggerNotes} />
          {(waitsFor || isOnlyHere) && <Callout tone="warn">{waitsFor ?? words.onlyHereHelp}</Callout>}
          {card.archivedBecause && <Callout>{words.archivedBecause(card.archivedBecause)}</Callout>}
          {state === 'active' && needsReview(checked) && (
            <Callout tone="warn">{checked.status === 'gone' ? text.anchors.goneHelp : text.anchors.help}</Callout>
          )}
          <Anchors checked={checked} />
          <div className="tl-section">
            <h4>{words.history}</h4>
            {card.revisions > 0 && <EarlierVersions card={card} />}
            <p className="tl-muted">
              {words.savedBy(card.source)} · <Ago time={card.createdAt} />
            </p>
            {outcomes.shown > 0 && <p className="tl-muted">{words.outcomes(outcomes.shown, outcomes.cameBack)}</p>}
            {shared && <CopyPath path={shared.file} />}
          </div>
          <Actions card={card} onEdit={onEdit} />
        </>
      )}
    </article>
  )
}

/** Gives a function that acts on the insight as its card shows it, and tells what else came of that. */
function useChange({ id, scope, digest }: InsightCard) {
  const [text, send, { tell }] = [useText(), useSend(), useTell()]
  const said: Partial<Record<InsightAction, string>> = text.insight.done
  return async (action: InsightAction, always?: string) => {
    const { value: notes, error } = await send('changeInsight', { id, scope, digest, action })
    if (error) notify({ text: text.failure(error), failed: true })
    else if (always || notes.length > 0) tell(always ?? said[action] ?? text.form.saved, notes)
    return !error
  }
}

function Actions({ card, onEdit }: Props) {
  const [text, change, send] = [useText(), useChange(card), useSend()]
  const [purging, setPurging] = useState(false)
  const hasTask = useQuery('tasks', { archived: false, limit: 1 }).value?.tasks.some((task) => task.bound)
  const words = text.insight
  const { id, scope, digest, state, form } = card
  const above = ABOVE[scope]

  async function putAway(action: InsightAction, said: string) {
    if (await change(action)) notify({ text: said, undo: () => change('restore') })
  }
  async function move(action: InsightAction, to: Scope) {
    if (to === 'task' && hasTask === false) return notify({ text: words.needsTask, failed: true })
    await change(action, words.moved(text.scopes[to]))
  }
  async function share() {
    const { value, error } = await send('shareInsight', { id, digest })
    if (error) notify({ text: text.failure(error), failed: true })
    else if (value.isIgnored) notify({ text: text.sharing.ignored(value.file), failed: true })
    else notify({ text: text.sharing.written(value.file) })
  }
  const button = (label: string, onClick: () => unknown, look?: 'primary' | 'quiet' | 'danger') => (
    <Button look={look} onClick={onClick}>
      {label}
    </Button>
  )

  const restore = button(text.common.restore, () => change('restore'))
  const remove = button(words.delete, () => putAway('delete', words.deleted), 'danger')
  // Only a model has put it in the trash, and the change that waits has its own buttons.
  if (state === 'trashed' && card.waiting && !card.waiting.wording) return null
  if (state === 'trashed') {
    return (
      <div className="tl-actions" onBlur={() => setPurging(false)}>
        {restore}
        {button(
          purging ? words.purgeAgain : words.purge,
          () => (purging ? change('purge') : setPurging(true)),
          'danger',
        )}
      </div>
    )
  }
  if (state === 'archived') {
    return (
      <div className="tl-actions">
        {restore}
        {remove}
      </div>
    )
  }
  return (
    <div className="tl-actions">
      {state === 'draft' && button(words.confirm, () => change('confirm'), 'primary')}
      {state !== 'draft' && !card.trusted && button(text.common.trust, () => change('trust'), 'primary')}
      {state === 'active' &&
        needsReview(card.checked) &&
        button(text.anchors.confirm, () => change('confirm'), 'primary')}
      {button(words.edit, () => onEdit({ id, scope, base: form, form }))}
      {state === 'active' &&
        (card.shared?.outdated ?? true) &&
        button(card.shared ? text.sharing.again : text.sharing.share, share)}
      {button(text.common.archive, () => putAway('archive', words.archived), 'quiet')}
      {remove}
      <div className="tl-actions">
        {above && state !== 'draft' && button(words.moveTo[above], () => move('promote', above), 'quiet')}
        {scope === 'global' && button(words.demoteToProject, () => move('demote', 'project'), 'quiet')}
        {scope === 'project' && button(words.moveTo.task, () => move('demote', 'task'), 'quiet')}
      </div>
    </div>
  )
}
