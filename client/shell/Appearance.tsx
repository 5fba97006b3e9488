import { prefer, usePreference } from '../state/preferences'
import { useText } from '../text'
import { Segments, Toggle } from '../ui/controls'

export function Appearance() {
  const { shell } = useText()
  const [theme, showHints] = [usePreference('theme'), usePreference('showHints')]
  return (
    <div className="tl-appearance tl-stack">
      <Segments label={shell.style} value={theme} options={shell.styles} onChange={(theme) => prefer({ theme })} />
      <Toggle on={showHints} onChange={(showHints) => prefer({ showHints })}>
        {shell.hints}
      </Toggle>
    </div>
  )
}
