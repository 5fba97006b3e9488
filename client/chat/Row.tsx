import { Icon, type IconName } from '../ui/Icon'

interface Props {
  icon: IconName
  title: string
  summary: string
  state?: 'running' | 'failed' | 'held'
  /** Absent if there is nothing to unfold. */
  disclosure?: { expanded: boolean; toggle(): void }
}

/** One line of the chat, like the host's own for a tool. */
export function Row({ icon, title, summary, state, disclosure }: Props) {
  const line = (
    <>
      <Icon name={icon} />
      <span>{title}</span>
      {summary && <span className="tl-chat-summary">{summary}</span>}
    </>
  )
  if (!disclosure) {
    return (
      <div className="tl-chat-row" data-state={state}>
        {line}
      </div>
    )
  }
  return (
    <button
      type="button"
      className="tl-chat-row"
      data-state={state}
      aria-expanded={disclosure.expanded}
      onClick={disclosure.toggle}
    >
      {line}
      <Icon name="down" />
    </button>
  )
}
