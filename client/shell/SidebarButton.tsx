import { type MouseEvent, useEffect, useState } from 'react'
import { ask } from '../host/channel'
import { useInView } from '../host/in-view'
import type { SlotProps } from '../host/types'
import type { Drafts } from '../protocol'
import { poll } from '../state/data'
import { closePanel, isShown, openPanel, panel } from '../state/panel'
import { useHint, usePreference } from '../state/preferences'
import { useStore } from '../state/store'
import { useText } from '../text'
import { Icon } from '../ui/Icon'
import { isRepeatedClick } from '../ui/pressing'

const DRAFTS_MS = { open: 1000, closed: 10_000 }

/** `wide` is false while the sidebar is a rail of icons. */
export function SidebarButton({ wide = true, ...slot }: SlotProps & { wide?: boolean }) {
  const [text, hint] = [useText(), useHint()]
  const minimized = usePreference('minimized')
  const shown = useStore(panel, (state) => isShown(state, minimized))
  const drafts = useDrafts(slot, shown)
  const waiting = drafts && text.memory.draftsWaiting(drafts.count)
  const label = [text.shell.sidebar, waiting].filter(Boolean).join(' · ')

  function toggle(event: MouseEvent) {
    if (isRepeatedClick(event)) return
    if (shown) closePanel()
    else openPanel()
  }
  function showDrafts(event: MouseEvent) {
    event.stopPropagation()
    if (drafts) openPanel('memory', { scope: drafts.scope, shelf: 'drafts' })
  }
  return (
    <button
      type="button"
      className="tl-root tl-sidebar-button"
      data-rail={!wide || undefined}
      aria-label={label}
      aria-expanded={shown}
      title={wide ? undefined : hint(label)}
      onClick={toggle}
    >
      <Icon name="logo" />
      {wide && text.shell.sidebar}
      {drafts && (
        // A short cut for the mouse. The Memory view leads to the same list.
        <span
          className="tl-waiting"
          data-count={drafts.count > 99 ? '99+' : drafts.count}
          aria-hidden
          title={waiting && hint(waiting)}
          onClick={showDrafts}
        />
      )}
    </button>
  )
}

/** The drafts of the project in view, if there are any. It asks again at once when a turn starts or ends. */
function useDrafts(slot: SlotProps, isPanelShown: boolean) {
  const { place, running } = useInView(slot)
  const [found, setFound] = useState<{ place: object; drafts?: Drafts }>()
  useEffect(() => {
    if (!place.sessionId && !place.workspaceId) return
    return poll(
      async (signal) => {
        const { value } = await ask(place, 'drafts', {}, signal)
        if (!signal.aborted) setFound({ place, drafts: value?.count ? value : undefined })
      },
      isPanelShown ? DRAFTS_MS.open : DRAFTS_MS.closed,
    )
  }, [place, running, isPanelShown])
  return found?.place === place ? found.drafts : undefined
}
