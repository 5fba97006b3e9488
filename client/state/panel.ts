import type { Scope, Shelf } from '../protocol'
import type { Text } from '../text'
import { prefer, preferences } from './preferences'
import { createStore } from './store'

export type ViewId = keyof Text['views']

/** Where the Memory view is to go next. */
export type Destination = { scope: Scope; shelf?: Shelf } | { insightId: string } | { rules: true; query: string }

/** On a narrower screen the panel covers the page, in the host's sidebar as in our own window. */
export const SIDE_BY_SIDE_WIDTH = 768

interface PanelState {
  /** Our own window is open. Never saved: a page always loads with it closed. */
  open: boolean
  /** On a host whose right sidebar takes the panel. `openTab` tells whether it could. */
  sidebar?: { openTab(): boolean; showConversation(): void }
  /** Present while the panel shows in that sidebar. */
  tab?: { close(): void }
  /** The user asked for the panel, so it takes the keyboard. One that the model opens leaves it in the composer. */
  wantsFocus: boolean
  destination?: Destination
}

export const panel = createStore<PanelState>({ open: false, wantsFocus: false })

export function openPanel(view?: ViewId, destination?: Destination) {
  prefer({ minimized: false, ...(view && { view }) })
  panel.set({ wantsFocus: true, destination })
  if (!panel.get().tab) panel.get().sidebar?.showConversation()
  show()
}

/** For the model, which must not take the composer away from the user. With no room, it gets the mini bar. */
export function revealTasks() {
  const minimized = innerWidth < SIDE_BY_SIDE_WIDTH && !isShown(panel.get(), preferences.get().minimized)
  prefer({ minimized, view: 'tasks' })
  if (minimized) panel.set({ open: true })
  else show()
}

/** In the host's sidebar if that can be, and otherwise in our own window. */
export function show() {
  const { tab, sidebar } = panel.get()
  panel.set({ open: !tab && !sidebar?.openTab() })
}

export function isShown({ open, tab }: PanelState, minimized: boolean) {
  return tab !== undefined || (open && !minimized)
}

export function closePanel() {
  panel.get().tab?.close()
  panel.set({ open: false })
}
