import { useEffect, useRef } from 'react'
import { ask } from '../host/channel'
import { useInView } from '../host/in-view'
import type { SlotProps } from '../host/types'
import { PlaceContext, poll } from '../state/data'
import { panel, revealTasks, show } from '../state/panel'
import { usePreference } from '../state/preferences'
import { useStore } from '../state/store'
import { Boundary } from '../ui/states'
import { Window } from './Window'

const SUMMONS_MS = 700
const HANDOVER_MS = 200

export function Overlay(props: SlotProps) {
  return (
    <div className="tl-root tl-overlay">
      <Boundary>
        <Following {...props} />
      </Boundary>
    </div>
  )
}

function Following(props: SlotProps) {
  const inView = useInView(props)
  const open = useStore(panel, (state) => state.open)
  useSummons(inView)
  useHandover(inView.place.sessionId)
  return <PlaceContext.Provider value={inView.place}>{open && <Window />}</PlaceContext.Provider>
}

/** Our window only stands in for the host's sidebar until a conversation has loaded, and so has one. */
function useHandover(sessionId: string | undefined) {
  const minimized = usePreference('minimized')
  const standsIn = useStore(panel, (state) => state.open && state.sidebar !== undefined) && !minimized
  useEffect(() => {
    if (standsIn && sessionId) return poll(async () => show(), HANDOVER_MS)
  }, [standsIn, sessionId])
}

/** Opens the panel when the model calls `show_task_panel` in the conversation in view, and never for an earlier call. */
function useSummons({ place, running, updatedAt }: ReturnType<typeof useInView>) {
  const since = useRef(0)
  useEffect(() => {
    since.current = performance.now()
  }, [place])

  useEffect(() => {
    if (!place.sessionId) return
    // An idle conversation is asked once, for a call made just before its turn ended.
    const stop = poll(async (signal) => {
      const askedAt = performance.now()
      const age = (await ask(place, 'summons', {}, signal)).value?.byToolMsAgo
      if (!signal.aborted && typeof age === 'number' && askedAt - age > since.current) {
        since.current = performance.now()
        revealTasks()
      }
      if (!running) stop()
    }, SUMMONS_MS)
    return stop
  }, [place, running, updatedAt])
}
