import type { ReactNode } from 'react'
import type { Glance as Known } from '../protocol'
import { useQuery } from '../state/data'
import { openPanel } from '../state/panel'
import { useText } from '../text'
import { Icon, type IconName } from '../ui/Icon'
import { indexInWords, useIndex } from './search/IndexStatus'

/** What is known of the project, under the tasks of a conversation that has none yet. */
export function Glance() {
  // The Tasks view reports what fails here.
  const { value } = useQuery('glance', {})
  return value ? <Facts known={value} /> : null
}

function Facts({ known: { unfinished, insights, rules, ruleCount, ruleFiles, rulesOff } }: { known: Known }) {
  const [text, index] = [useText(), useIndex()]
  const words = text.glance
  const noRules = rulesOff ? words.rulesOff : words.noRules
  return (
    <section className="tl-glance" aria-label={words.title}>
      <h3>{words.title}</h3>
      <p className="tl-muted">{words.local}</p>
      <Fact icon="search" name={words.index} onOpen={() => openPanel('search')}>
        {index.error ? text.failure(index.error) : indexInWords(index.value, text)}
      </Fact>
      <Fact icon="pause" name={words.rules} onOpen={() => openPanel('memory', { rules: true, query: '' })}>
        {ruleCount > 0 ? words.rulesFrom(ruleCount, ruleFiles) : noRules}
      </Fact>
      {rules.map((rule) => (
        <blockquote key={rule.id} className="tl-quote tl-clipped">
          {rule.text}
        </blockquote>
      ))}
      <Fact icon="list" name={words.work}>
        {words.tasks(unfinished)}
      </Fact>
      <Fact icon="bookmark" name={text.views.memory} onOpen={() => openPanel('memory', { scope: 'project' })}>
        {words.insights(insights)}
      </Fact>
    </section>
  )
}

function Fact({
  icon,
  name,
  onOpen,
  children,
}: {
  icon: IconName
  name: string
  onOpen?(): void
  children: ReactNode
}) {
  const fact = (
    <>
      <Icon name={icon} />
      <span>
        <strong>{name}</strong> <span className="tl-muted">{children}</span>
      </span>
    </>
  )
  if (!onOpen) return <div className="tl-fact">{fact}</div>
  return (
    <button type="button" className="tl-fact" onClick={onOpen}>
      {fact}
      <Icon name="right" />
    </button>
  )
}
