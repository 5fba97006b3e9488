import { createContext, type ReactNode, useContext } from 'react'
import type { Switch, SwitchState } from '../protocol'
import { useAct, useQuery } from '../state/data'
import { useText } from '../text'
import { Button } from './controls'
import { Callout } from './states'

const SwitchesContext = createContext<SwitchState[] | undefined>(undefined)

/** Asks the engine which switches are in force, once for all that is drawn inside. */
export function WithSwitches({ children }: { children: ReactNode }) {
  return <SwitchesContext.Provider value={useQuery('switches', {}).value}>{children}</SwitchesContext.Provider>
}

/** The switch that keeps `feature` from having its effect, if one does. */
export function useStoppedBy(feature: Switch) {
  return useContext(SwitchesContext)?.find(({ key }) => key === feature)?.stoppedBy ?? undefined
}

/** Says which switch is off and what `follows` from that, wherever the effect of `feature` is promised. */
export function NotInForce({ feature, follows }: { feature: Switch; follows: string }) {
  const [{ settings }, act, stoppedBy] = [useText(), useAct(), useStoppedBy(feature)]
  if (!stoppedBy) return null
  const [label] = settings.switches[stoppedBy]
  const turnOn = () => act('setSwitch', { key: stoppedBy, on: true }, { text: settings.turnedOn(label) })
  return (
    <Callout tone="warn">
      <div className="tl-row tl-spread">
        <span>{settings.isOff(label, follows)}</span>
        <Button onClick={turnOn}>{settings.turnOn}</Button>
      </div>
    </Callout>
  )
}
