import { useLayoutEffect, useRef } from 'react'

/**
 * For a list that a form takes the place of: the form starts at its top, and afterwards the list is where it was, with
 * the keyboard on the card that was edited. Call `leave` before the form shows, and give `list` to the list's element.
 */
export function useReturnToList(isAway: boolean) {
  const list = useRef<HTMLDivElement>(null)
  const left = useRef<{ top: number; id?: string }>()
  const view = () => list.current?.closest('.tl-view')

  useLayoutEffect(() => {
    if (!left.current) return
    const { top, id } = left.current
    view()?.scrollTo(0, isAway ? 0 : top)
    if (isAway) return
    left.current = undefined
    // After a slow save, the user may be typing somewhere else.
    if (id === undefined || document.activeElement !== document.body) return
    list.current?.querySelector<HTMLElement>(`[data-id="${CSS.escape(id)}"]`)?.focus({ preventScroll: true })
  }, [isAway])

  return { list, leave: (id?: string) => void (left.current = { top: id ? (view()?.scrollTop ?? 0) : 0, id }) }
}
