import type { Note, Scope, Shelf } from '../protocol'
import type { Text } from '../text'
import { prefer } from './preferences'
import { createStore } from './store'

export type ViewId = keyof Text['views']

/** Where the Memory view is to go next. */
export type Destination = { scope: Scope; shelf?: Shelf } | { insightId: string } | { rules: true; query: string }

export interface Notice {
  text: string
  /** What else the action did. */
  notes?: Note[]
  failed?: boolean
  undo?(): void
}

interface PanelState {
  /** Never saved: a page always loads with the panel closed. */
  open: boolean
  /** The user asked for the panel, so it takes the keyboard. One that the model opens leaves it in the composer. */
  wantsFocus: boolean
  destination?: Destination
  notice?: Notice
}

export const panel = createStore<PanelState>({ open: false, wantsFocus: false })

export function openPanel(view?: ViewId, destination?: Destination) {
  prefer({ minimized: false, ...(view && { view }) })
  panel.set({ open: true, wantsFocus: true, destination })
}

export function revealTasks() {
  prefer({ minimized: false, view: 'tasks' })
  panel.set({ open: true })
}

export function closePanel() {
  panel.set({ open: false, notice: undefined })
}

export function notify(notice: Notice | undefined) {
  panel.set({ notice })
}
