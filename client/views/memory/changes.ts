import type { InsightAction, InsightCard, Note } from '../../protocol'
import { useAct } from '../../state/data'
import type { Notice } from '../../state/notices'
import { useText } from '../../text'

/** Going back to an earlier version, which is also how any replacement of an insight's text is undone. */
export function useVersions() {
  const [text, act] = [useText(), useAct()]

  /** Tells what an action did, and offers to undo it if it replaced an insight's text. */
  function telling(said: string, notes: Note[]): Notice {
    const replaced = notes.find((note) => note.kind === 'replaced')
    if (!replaced?.version) return { text: said, notes }
    const { id, version } = replaced
    return { text: said, notes, about: { of: 'insight', id }, undo: () => revert(id, version) }
  }
  const revert = (id: string, version: number) =>
    act('revertInsight', { id, version }, (notes) => telling(text.insight.reverted(version), notes))

  return { telling, revert }
}

/** Gives a function that acts on an insight as its card shows it, and tells what came of that. */
export function useChange({ id, scope, digest }: InsightCard) {
  const [act, { telling }] = [useAct(), useVersions()]
  /** `undo` is the action that reverses it, with the scope that the insight has by then. */
  return (
    action: InsightAction,
    said: string,
    undo?: Partial<Pick<InsightCard, 'scope'>> & { action: InsightAction },
  ) =>
    act('changeInsight', { id, scope, digest, action }, (notes) => ({
      ...telling(said, notes),
      ...(undo && { about: { of: 'insight', id }, undo: () => act('changeInsight', { id, scope, digest, ...undo }) }),
    }))
}
