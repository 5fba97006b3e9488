import { useState } from 'react'
import type { ChatProps } from '../host/types'
import type { Episode } from '../protocol'
import { EpisodeCard } from '../story/Episode'
import { useReminders } from '../story/reminders'
import { useText } from '../text'
import { InChat } from './InChat'
import { Row } from './Row'

const HOLDS_IN_SIGHT = 3

/** What Throughline did in a turn, which dsh's chat does not draw. The holds show unasked. */
export function TurnTail(props: ChatProps & { turn: { turn: number } }) {
  const words = useText().chat
  const [expanded, setExpanded] = useState(false)
  const episodes = useReminders(props.sessionId).filter(({ turn }) => turn === props.turn.turn)
  if (episodes.length === 0) return null

  const inSight = episodes.filter(({ held }) => held).slice(0, HOLDS_IN_SIGHT)
  const disclosure = inSight.length < episodes.length ? { expanded, toggle: () => setExpanded(!expanded) } : undefined
  return (
    <InChat of={props}>
      <section className="tl-stack tl-turn-tail" aria-label={words.turn}>
        <Row icon="logo" title="Throughline" summary={words.did(tally(episodes))} disclosure={disclosure} />
        {episodes.map(
          (episode, at) => (expanded || inSight.includes(episode)) && <EpisodeCard key={at} episode={episode} />,
        )}
      </section>
    </InChat>
  )
}

function tally(episodes: Episode[]) {
  const sent = episodes.flatMap((episode) => episode.sent)
  const rules = sent.filter(({ reminder }) => reminder.kind === 'rule' || reminder.kind === 'ruleGone').length
  return {
    held: episodes.flatMap(({ held, call, alsoHeld }) => (held ? [call, ...alsoHeld] : [])).length,
    lessons: sent.length - rules,
    rules,
    news: [...new Set(episodes.flatMap(({ news }) => news?.kind ?? []))],
  }
}
