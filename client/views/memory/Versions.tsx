import type { InsightCard, Wording as Said } from '../../protocol'
import { useQuery } from '../../state/data'
import { useText } from '../../text'
import { Ago } from '../../ui/Ago'
import { Button } from '../../ui/controls'
import { Callout, Loaded } from '../../ui/states'
import { useChange, useVersions } from './changes'
import { Fires, Wording } from './Wording'

/** A text of the insight other than the one that its card is headed by. */
export function OtherWording({ wording: { form, fires } }: { wording: Said }) {
  return (
    <>
      <p>{form.title}</p>
      <Wording form={form} />
      {fires && <Fires fires={fires} kind={form.kind} idle />}
    </>
  )
}

export function EarlierVersions({ card: { id, offers, form } }: { card: InsightCard }) {
  const [words, { revert }] = [useText().insight, useVersions()]
  const mayChange = offers.includes('edit')
  return (
    <Loaded query={useQuery('insight', { id })}>
      {(found) =>
        found?.history.map(({ number, until, wording }) => (
          <div key={number} className="tl-earlier tl-stack" role="group" aria-label={words.version(number)}>
            <p className="tl-muted">
              {words.version(number)} · {words.until} <Ago time={until} />
            </p>
            <OtherWording wording={wording} />
            {mayChange && JSON.stringify(wording.form) !== JSON.stringify(form) && (
              <div className="tl-actions">
                <Button onClick={() => revert(id, number)}>{words.revert}</Button>
              </div>
            )}
          </div>
        ))
      }
    </Loaded>
  )
}

/** Both sides of a change that waits for approval. It shows on a closed card too, since "Trust all" covers it. */
export function WaitingChange({ card }: { card: InsightCard }) {
  const [words, change] = [useText().insight, useChange(card)]
  const { waiting, replaces } = card
  if (replaces) {
    return (
      <div className="tl-earlier tl-stack" role="group" aria-label={words.staysInUse}>
        <p className="tl-muted">{words.staysInUse}</p>
        <OtherWording wording={replaces} />
      </div>
    )
  }
  if (!waiting) return null
  return (
    <Callout tone="warn">
      <div className="tl-stack" role="group" aria-label={words.changeWaits}>
        <p>{(waiting.wording ? words.changedBy : words.forgottenBy)[waiting.from]}</p>
        {waiting.wording && (
          <div className="tl-earlier tl-stack">
            <OtherWording wording={waiting.wording} />
          </div>
        )}
        <div className="tl-actions">
          <Button look="primary" onClick={() => change('trust', words.done.trust)}>
            {words.approve}
          </Button>
          <Button onClick={() => change('turnDown', words.done.turnDown)}>{words.turnDown}</Button>
        </div>
      </div>
    </Callout>
  )
}
