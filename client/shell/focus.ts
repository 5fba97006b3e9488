import { type RefObject, useEffect } from 'react'
import { panel } from '../state/panel'
import { useStore } from '../state/store'

/** Takes the keyboard when the user opens the panel, never drops it while rows come and go, and hands it back. */
export function useFocus(frame: RefObject<HTMLElement>) {
  useEffect(() => {
    const root = frame.current
    if (!root) return
    const listening = new AbortController()
    let outside = document.activeElement
    /** The focused element and those around it. Empty while the focus is elsewhere. */
    let path: HTMLElement[] = []

    const track = (event: Event) => {
      const isInside = event.composedPath().includes(root)
      path = isInside ? event.composedPath().filter((node) => node instanceof HTMLElement) : []
      if (!isInside && event.type === 'focusin') outside = document.activeElement
    }
    document.addEventListener('focusin', track, listening)
    document.addEventListener('pointerdown', track, listening)
    const isDropped = () => path.length > 0 && document.activeElement === document.body
    const changes = new MutationObserver(() => {
      if (isDropped())
        path.find((node) => node.isConnected && node.matches('button, [tabindex]'))?.focus({ preventScroll: true })
    })
    changes.observe(root, { childList: true, subtree: true })

    return () => {
      listening.abort()
      changes.disconnect()
      if (isDropped() && outside instanceof HTMLElement) outside.focus()
    }
  }, [frame])

  // A panel behind another tab of the host's sidebar cannot take the focus until it has come forward.
  const wanted = useStore(panel, (state) => state.wantsFocus && (state.open || state.tab !== undefined))
  useEffect(() => {
    if (!wanted) return
    frame.current?.querySelector<HTMLElement>('[role=tab][aria-selected=true]')?.focus()
    panel.set({ wantsFocus: false })
  }, [frame, wanted])
}
