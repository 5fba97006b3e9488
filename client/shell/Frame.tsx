import { type CSSProperties, type KeyboardEvent, type ReactNode, useContext, useRef } from 'react'
import { PlaceContext, usePulse } from '../state/data'
import { closePanel } from '../state/panel'
import { usePreference } from '../state/preferences'
import { useText } from '../text'
import { isComposing } from '../ui/controls'
import { useFocus } from './focus'

interface Props {
  shape: 'tab' | 'docked' | 'floating' | 'mini'
  rect?: CSSProperties
  children: ReactNode
}

/** What the panel is wherever it shows: its style, its keyboard and its live data. */
export function Frame({ shape, rect, children }: Props) {
  const [{ locale }, style] = [useText(), usePreference('theme')]
  const frame = useRef<HTMLElement>(null)
  useFocus(frame)
  usePulse(useContext(PlaceContext))

  function closeOnEscape(event: KeyboardEvent) {
    if (event.key !== 'Escape' || isComposing(event)) return
    // The host would take it as the wish to stop the agent.
    event.stopPropagation()
    closePanel()
  }

  return (
    <aside
      ref={frame}
      className="tl-panel"
      style={rect}
      lang={locale}
      tabIndex={-1}
      aria-label="Throughline"
      data-style={style}
      data-shape={shape}
      onKeyDown={closeOnEscape}
    >
      {children}
    </aside>
  )
}
