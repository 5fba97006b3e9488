import type { ComponentType } from 'react'
import type { Services, ToolProps } from '../host/types'
import { EpisodeCard } from '../story/Episode'
import { useReminders } from '../story/reminders'
import { useText } from '../text'
import { firstArgument, resultOf } from './call'
import { InChat } from './InChat'
import { Row } from './Row'

const SLOT = 'tool.call.toolview'
/** The host's tools that lessons and rules hold. A hold of any other shows at the end of its turn. */
const HELD_TOOLS = ['bash', 'pwsh', 'write', 'edit']

/** plugin/loop.js gives a hold this code. */
export const isHeld = ({ block }: ToolProps) => block.error?.code === 'THROUGHLINE_HOLD'

/**
 * dsh draws a held call as a failure. This stands in front of its rows, and passes every other call on to them.
 * Should it ever throw, dsh drops it and draws its own row again. Returns what undoes it.
 */
export function showHolds(slots: Services['slots']) {
  const undo = new Map<string, () => void>()
  function standInFront() {
    for (const { options, locale, component, inject, store, children } of slots.entries(SLOT)) {
      const { key = '', priority } = options
      // A row that is given more than the usual props could not get them from us.
      if (!HELD_TOOLS.includes(key) || undo.has(key) || priority || inject || store || children) continue
      const HostRow = component as ComponentType<ToolProps>
      const Either = (props: ToolProps) => (isHeld(props) ? <HeldRow {...props} /> : <HostRow {...props} />)
      // Not -1, which another plugin would choose, and then fail on.
      undo.set(key, slots.register({ name: SLOT, key, locale, priority: -0.5 }, Either))
    }
  }
  standInFront()
  const unsubscribe = slots.subscribe(SLOT, standInFront)
  return () => {
    unsubscribe()
    for (const unregister of undo.values()) unregister()
  }
}

export function HeldRow(props: ToolProps) {
  const [words, disclosure] = [useText().activity, props.useDisclosure()]
  const episode = useReminders(props.sessionId).findLast(({ subagent, call, alsoHeld }) =>
    [call, ...alsoHeld].some((held) => subagent === null && held?.held && held.id === props.callId),
  )
  const summary = firstArgument(props, ['command', 'file_path']) ?? props.toolName
  // The log has no record for a turn that came with a branch, or for a very old one.
  const asTheAgentReadIt = <pre className="tl-output">{resultOf(props).replace(/^Error: /, '')}</pre>
  return (
    <InChat of={props}>
      <Row icon="pause" title={words.episodes.held} summary={summary} state="held" disclosure={disclosure} />
      {disclosure.expanded && (episode ? <EpisodeCard episode={episode} /> : asTheAgentReadIt)}
    </InChat>
  )
}
