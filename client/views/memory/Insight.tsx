import type { InsightCard } from '../../protocol'
import { useKeptHere } from '../../state/data'
import { useText } from '../../text'
import { Ago } from '../../ui/Ago'
import { CopyPath } from '../../ui/CopyPath'
import { Badge, Button } from '../../ui/controls'
import { Icon } from '../../ui/Icon'
import { Callout } from '../../ui/states'
import { Anchors, needsReview, StatusBadge } from './Anchors'
import { useChange } from './changes'
import { InsightActions } from './InsightActions'
import { EarlierVersions, WaitingChange } from './Versions'
import { Fires, TriggerNotes, Wording } from './Wording'

interface Props {
  card: InsightCard
  onEdit(card: InsightCard): void
}

/** `alone` is for a card outside the list, which starts open and names its scope. */
export function Insight({ card, alone = false, onEdit }: Props & { alone?: boolean }) {
  const [text, change] = [useText(), useChange(card)]
  const [expanded, setExpanded] = useKeptHere(`insight ${card.id} ${alone}`, alone)
  const words = text.insight
  const { form, state, checked, shared, outcomes } = card
  const gist = form.fix || form.solution || form.choice || form.steps.join(' → ') || form.body
  const untrustedHelp = card.heldBy ? text.sharing.untrustedHelp(card.heldBy) : words.untrustedHelp
  const waitsFor = state === 'draft' ? words.draftHelp : state === 'untrusted' ? untrustedHelp : undefined
  const isOnlyHere = state === 'active' && !card.trusted

  return (
    <article className="tl-card" aria-label={form.title} data-id={card.id} tabIndex={-1}>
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
      {(card.fires || expanded) && <Fires fires={card.fires} kind={form.kind} idle={state !== 'active'} />}
      {!expanded && state === 'untrusted' && <Anchors checked={checked} />}
      <WaitingChange card={card} />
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
        <CopyPath path={card.shortId} />
      </div>
      {card.taskTitle && <p className="tl-muted tl-clipped">{words.ofTask(card.taskTitle)}</p>}
      {state === 'draft' && !expanded && (
        <div className="tl-actions">
          <Button look="primary" onClick={() => change('confirm', words.done.confirm)}>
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
          <InsightActions card={card} onEdit={() => onEdit(card)} />
        </>
      )}
    </article>
  )
}
