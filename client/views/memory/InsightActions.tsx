import { useState } from 'react'
import type { InsightCard, Offer } from '../../protocol'
import { useAct, useQuery } from '../../state/data'
import { useText } from '../../text'
import { Button } from '../../ui/controls'
import { Question } from '../../ui/Question'
import { Loaded } from '../../ui/states'
import { needsReview } from './Anchors'
import { useChange } from './changes'

type Look = 'primary' | 'quiet' | 'danger'

/** The buttons of a card. The engine says which actions are possible. */
export function InsightActions({ card, onEdit }: { card: InsightCard; onEdit(): void }) {
  const [text, change, act] = [useText(), useChange(card), useAct()]
  const [asking, setAsking] = useState<'purge' | 'demote'>()
  const { common, insight: words } = text
  const { id, scope, digest, offers } = card
  const above = scope === 'task' ? 'project' : 'global'

  const share = () =>
    act('shareInsight', { id, digest }, ({ file, isIgnored }) =>
      isIgnored ? { text: text.sharing.ignored(file), failed: true } : { text: text.sharing.written(file) },
    )
  function promote() {
    // It could only be demoted to the current task, which need not be the one that it came from.
    const undo = above === 'global' ? ({ action: 'demote', scope: above } as const) : undefined
    return change('promote', words.moved(text.scopes[above]), undo)
  }
  function demote() {
    if (scope === 'global') return setAsking('demote')
    return change('demote', words.moved(text.scopes.task), { action: 'promote', scope: 'task' })
  }

  const button = (offer: Offer, label: string, onClick: () => unknown, look?: Look) =>
    offers.includes(offer) && (
      <Button look={look} onClick={onClick}>
        {label}
      </Button>
    )

  return (
    <>
      <div className="tl-actions">
        {button('confirm', words.confirm, () => change('confirm', words.done.confirm), 'primary')}
        {button('trust', common.trust, () => change('trust', words.done.trust), 'primary')}
        {card.state === 'active' && needsReview(card.checked) && (
          <Button look="primary" onClick={() => change('confirm', words.done.confirm)}>
            {text.anchors.confirm}
          </Button>
        )}
        {button('restore', common.restore, () => change('restore', words.done.restore))}
        {button('edit', words.edit, onEdit)}
        {button('share', card.shared ? text.sharing.again : text.sharing.share, share)}
        {button('archive', common.archive, () => change('archive', words.archived, { action: 'restore' }), 'quiet')}
        {button('delete', common.delete, () => change('delete', words.deleted, { action: 'restore' }), 'danger')}
        {button('purge', common.purge, () => setAsking('purge'), 'danger')}
        <div className="tl-actions">
          {button('promote', words.moveTo[above], promote, 'quiet')}
          {button('demote', scope === 'global' ? words.demoteToProject : words.moveTo.task, demote, 'quiet')}
        </div>
      </div>
      {asking === 'purge' && offers.includes('purge') && <Purge card={card} onCancel={() => setAsking(undefined)} />}
      {asking === 'demote' && scope === 'global' && <Demote card={card} onCancel={() => setAsking(undefined)} />}
    </>
  )
}

interface QuestionProps {
  card: InsightCard
  onCancel(): void
}

function Purge({ card, onCancel }: QuestionProps) {
  const [{ common, insight: words, sharing }, change] = [useText(), useChange(card)]
  const withFile = (said: string) => (card.heldBy ? `${said} ${sharing.comesBack(card.heldBy)}` : said)
  return (
    <Question question={withFile(words.purgeQuestion)} onCancel={onCancel}>
      <Button look="danger" onClick={() => change('purge', withFile(common.purged(card.form.title)))}>
        {common.purgeYes}
      </Button>
    </Question>
  )
}

/** A global insight can be seen from any project, and the one that is open need not be the one that it is about. */
function Demote({ card, onCancel }: QuestionProps) {
  const [words, change] = [useText().insight, useChange(card)]
  return (
    <Loaded query={useQuery('homes', { id: card.id })}>
      {({ here, cameFrom }) => (
        <Question question={words.demoteQuestion(cameFrom)} onCancel={onCancel}>
          {cameFrom && (
            <Button onClick={() => change('sendHome', words.movedTo(cameFrom))}>{words.backTo(cameFrom)}</Button>
          )}
          <Button onClick={() => change('demote', words.movedTo(here))}>{words.hereIn(here)}</Button>
        </Question>
      )}
    </Loaded>
  )
}
