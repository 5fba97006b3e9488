import { useContext } from 'react'
import { ask } from '../host/channel'
import type { Note, Subject } from '../protocol'
import { PlaceContext, usePlaceKey } from './place'
import { createStore, useStore } from './store'

/** What the last action did. */
export interface Notice {
  text: string
  /** What else the action did. */
  notes?: Note[]
  failed?: boolean
  undo?(): unknown
  /** What the action changed. The notice ends when that changes again, by anyone's hand. */
  about?: Subject
  /** The box whose discarded text `undo` brings back. The notice ends when that box is used again. */
  box?: string
}

export interface Posted extends Notice {
  serial: number
  /** How `about` stood once the action was done. */
  standing?: Promise<string | undefined>
}

/** One for each conversation, which is where it stays. */
const notices = createStore<Record<string, Posted | undefined>>({})

let posted = 0

export function useNotice() {
  const key = usePlaceKey()
  return useStore(notices, (all) => all[key])
}

/** `notify` shows a notice in the conversation that was in view when the action began. */
export function useNotices() {
  const [place, key] = [useContext(PlaceContext), usePlaceKey()]
  return {
    notify(notice: Notice) {
      const standing = notice.about && ask(place, 'standing', notice.about).then(({ value }) => value)
      notices.set({ [key]: { ...notice, standing, serial: ++posted } })
    },
    /** Ends the notice that is showing, if it is one that `matches`. */
    dismiss(matches: (notice: Notice) => boolean = () => true) {
      const notice = notices.get()[key]
      if (notice && matches(notice)) notices.set({ [key]: undefined })
    },
  }
}
