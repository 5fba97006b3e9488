import { useContext, useState } from 'react'
import type { Failure } from './host/channel'
import type { Switch, SwitchState } from './protocol'
import { PlaceContext, usePulse, useQuery, useSend } from './state/data'
import { useText } from './text'
import { Button, Toggle } from './ui/controls'
import { Icon } from './ui/Icon'
import { Boundary, Callout, Loaded } from './ui/states'

/** For hosts that list a folding card for each plugin. */
export function SettingsCard() {
  const { settings } = useText()
  const [open, setOpen] = useState(false)
  return (
    <div className="tl-root tl-settings-card">
      <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
        <span>
          <strong>Throughline</strong>
          <span className="tl-muted">{settings.summary}</span>
        </span>
        <Icon name="down" />
      </button>
      {open && <SettingsPage />}
    </div>
  )
}

/** For hosts that give each plugin a page, and ask for a `summary` in their list. */
export function SettingsPage({ view }: { view?: string }) {
  const { settings } = useText()
  if (view === 'summary') return settings.summary
  return (
    <div className="tl-root tl-settings">
      <Boundary>
        <Switches />
      </Boundary>
    </div>
  )
}

function Switches() {
  const [text, send] = [useText(), useSend()]
  const [refused, setRefused] = useState<{ key: Switch; failure: Failure }>()
  usePulse(useContext(PlaceContext))
  const words = text.settings

  async function set(key: Switch, on: boolean | null) {
    const { error } = await send('setSwitch', { key, on })
    setRefused(error && { key, failure: error })
  }

  function setting({ key, on, chosen, needs, stoppedBy }: SwitchState) {
    const [label, help] = words.switches[key]
    const overruledBy = stoppedBy !== key && stoppedBy
    return (
      <div key={key} className="tl-setting" role="group" aria-label={label} data-needs={needs ?? undefined}>
        <Toggle on={on} overruled={Boolean(overruledBy)} onChange={(next) => set(key, next)}>
          <strong>{label}</strong>
          <span className="tl-muted">{help}</span>
          {overruledBy && <span className="tl-overruled">{words.notInForce(words.switches[overruledBy][0])}</span>}
        </Toggle>
        {chosen && (
          <Button look="quiet" aria-label={words.resetOne(label)} onClick={() => set(key, null)}>
            {words.reset}
          </Button>
        )}
        {refused?.key === key && <Callout tone="error">{text.failure(refused.failure)}</Callout>}
      </div>
    )
  }

  return (
    <>
      <Loaded query={useQuery('switches', {})}>{(switches) => switches.map(setting)}</Loaded>
      <p className="tl-muted">{words.help}</p>
    </>
  )
}
