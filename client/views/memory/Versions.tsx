import type { MouseEvent } from 'react'
import type { InsightCard, Note, Wording as Said } from '../../protocol'
import { useQuery, useSend } from '../../state/data'
import { notify } from '../../state/panel'
import { useText } from '../../text'
import { Ago } from '../../ui/Ago'
import { Button } from '../../ui/controls'
import { Callout, Loaded } from '../../ui/states'
import { Fires, Wording } from './Wording'

/** For a button that may appear under the pointer after a click, where a double click would act on text not yet read. */
export const onFirstClick = (act: () => unknown) => (event: MouseEvent) => event.detail <= 1 && act()

/** A text of the insight other than the one that its card is headed by. */
export function OtherWording({ wording: { form, fires } }: { wording: Said }) {
  return (
    <>
      <p>{form.title}</p>
      <Wording form={form} />
      {fires && <Fires fires={fires} kind={form.kind} />}
    </>
  )
}

/** Gives a function that tells what an action did, and offers to undo it if it replaced an insight's text. */
export function useTell() {
  const [text, send] = [useText(), useSend()]

  function tell(said: string, notes: Note[]) {
    const replaced = notes.find((note) => note.kind === 'replaced')
    const version = replaced?.version
    notify({ text: said, notes, undo: replaced && version ? () => revert(replaced.id, version) : undefined })
  }
  async function revert(id: string, version: number) {
    const { value: notes, error } = await send('revertInsight', { id, version })
    if (error) notify({ text: text.failure(error), failed: true })
    else tell(text.insight.reverted(version), notes)
  }
  return { tell, revert }
}

export function EarlierVersions({ card: { id, state, form } }: { card: InsightCard }) {
  const [words, { revert }] = [useText().insight, useTell()]
  const mayChange = state === 'active' || state === 'draft'
  return (
    <Loaded query={useQuery('insight', { id })}>
      {({ history }) =>
        history.map(({ number, until, wording }) => (
          <div key={number} className="tl-earlier tl-stack" role="group" aria-label={words.version(number)}>
            <p className="tl-muted">
              {words.version(number)} · {words.until} <Ago time={until} />
            </p>
            <OtherWording wording={wording} />
            {mayChange && JSON.stringify(wording.form) !== JSON.stringify(form) && (
              <div className="tl-actions">
                <Button onClick={onFirstClick(() => revert(id, number))}>{words.revert}</Button>
              </div>
            )}
          </div>
        ))
      }
    </Loaded>
  )
}

interface WaitingProps {
  card: InsightCard
  onDecide(action: 'trust' | 'turnDown'): void
}

/** Both sides of a change that waits for approval. It shows on a closed card too, since "Trust all" covers it. */
export function WaitingChange({ card: { waiting, replaces }, onDecide }: WaitingProps) {
  const words = useText().insight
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
          <Button look="primary" onClick={onFirstClick(() => onDecide('trust'))}>
            {words.approve}
          </Button>
          <Button onClick={() => onDecide('turnDown')}>{words.turnDown}</Button>
        </div>
      </div>
    </Callout>
  )
}
