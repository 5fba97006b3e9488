import type { BudgetFeature, BudgetPage, BudgetReport } from '../../protocol'
import { useAct, useQuery } from '../../state/data'
import { useHint } from '../../state/preferences'
import { useText } from '../../text'
import { Button, Toggle } from '../../ui/controls'
import { Callout, Empty, Loaded } from '../../ui/states'
import { Chart } from './Chart'
import { type Figures, useFigures } from './figures'

export function BudgetView() {
  const words = useText().budget
  const act = useAct()
  return (
    <Loaded query={useQuery('budget', {})}>
      {(page) => {
        if (!page) return <Empty icon="chart" title={words.absent} help={words.absentHelp} />
        if (page.report.enabled) return <Report {...page} />
        return (
          <Empty icon="chart" title={words.off} help={words.offHelp}>
            <Button onClick={() => act('switchBudget', { feature: null, on: true })}>{words.switchOn}</Button>
          </Empty>
        )
      }}
    </Loaded>
  )
}

interface Props {
  report: BudgetReport
  figures: Figures
}

function Report({ report, overruled }: BudgetPage) {
  const words = useText().budget
  const figures = useFigures(report.charsPerToken)
  const isRecorded = report.history.length > 0
  return (
    <>
      {report.remarks.map((remark) => (
        <Callout key={remark} tone="warn">
          <p>{remark}</p>
        </Callout>
      ))}
      {isRecorded ? (
        <>
          <Headline report={report} figures={figures} />
          <h3>{words.chart}</h3>
          <Chart steps={report.history} figures={figures} />
        </>
      ) : (
        <Empty icon="chart" title={words.empty} help={words.emptyHelp} />
      )}
      <h3>{words.switches}</h3>
      {report.features.map((feature) => (
        <Feature
          key={feature.name}
          feature={feature}
          overruledBy={overruled.find((one) => one.feature === feature.name)?.by}
          figures={isRecorded ? figures : undefined}
        />
      ))}
      {isRecorded && <Details report={report} figures={figures} />}
    </>
  )
}

function Headline({ report: { history, cacheHitShare, savings, prefix }, figures }: Props) {
  const words = useText().budget
  const last = history.at(-1)
  if (!last) return null
  const tiles = [
    [words.context, figures.counted(last) ?? figures.about(last.chars)],
    [words.cacheHits, cacheHitShare === null ? '–' : figures.percent(cacheHitShare)],
    savings.unmeasured > 0
      ? [words.netSaving, words.unknown]
      : [savings.net < 0 ? words.netCost : words.netSaving, figures.about(Math.abs(savings.net))],
  ]
  return (
    <>
      <dl className="tl-tiles">
        {tiles.map(([name, figure]) => (
          <div key={name}>
            <dt className="tl-muted">{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
      <p className="tl-muted">
        {words.net(figures.about(savings.saved), figures.about(savings.rereads), figures.about(savings.ownCost))}
        {savings.unmeasured > 0 && words.unmeasured(savings.unmeasured)}
      </p>
      {prefix.tooLarge && <Callout tone="warn">{words.largePrefix(figures.about(prefix.chars))}</Callout>}
    </>
  )
}

interface FeatureProps {
  feature: BudgetFeature
  /** The config key that keeps it from having any effect here. */
  overruledBy?: string
  /** Without them there is nothing to tell of savings. */
  figures?: Figures
}

function Feature({ feature, overruledBy, figures }: FeatureProps) {
  const words = useText().budget
  const act = useAct()
  const { name, enabled, applies, saved, wouldHaveSaved } = feature
  const [title, help] = words.features[name]
  const wouldHave = name === 'readMany' ? words.wouldHaveSavedAtMost : words.wouldHaveSaved
  const outcomes = figures && [
    saved.total > 0 && words.saved(figures.about(saved.total)),
    wouldHaveSaved.total > 0 && wouldHave(figures.about(wouldHaveSaved.total)),
    !enabled && !overruledBy && saved.total <= 0 && wouldHaveSaved.total <= 0 && words.wouldSaveNothing,
  ]
  return (
    <section className="tl-card" aria-label={title}>
      <Toggle
        on={enabled}
        overruled={overruledBy !== undefined}
        onChange={(on) => act('switchBudget', { feature: name, on })}
      >
        <strong>{title}</strong>
      </Toggle>
      <p className="tl-muted">
        {help}
        {words.applies[applies]}
      </p>
      {overruledBy && <p className="tl-overruled">{words.overruled(overruledBy)}</p>}
      {outcomes?.some(Boolean) && <p className="tl-saving">{outcomes.filter(Boolean).join(' · ')}</p>}
    </section>
  )
}

function Details({ report: { tools, largestResults, charsPerToken }, figures }: Props) {
  const words = useText().budget
  return (
    <>
      <Ranking
        title={words.largestResults}
        figures={figures}
        rows={largestResults.map(({ tool, label, step, chars }) => ({
          name: `${tool} ${label}`,
          note: words.step(step),
          chars,
        }))}
      />
      <Ranking
        title={words.largestTools(tools.count, figures.about(tools.chars))}
        figures={figures}
        rows={tools.largest}
      />
      {tools.hidden.length > 0 && <p className="tl-muted">{words.hidden(tools.hidden.map((tool) => tool.name))}</p>}
      <p className="tl-muted">{words.estimate(charsPerToken)}</p>
    </>
  )
}

interface RankingProps {
  title: string
  /** The largest first. */
  rows: { name: string; note?: string; chars: number }[]
  figures: Figures
}

function Ranking({ title, rows, figures }: RankingProps) {
  const hint = useHint()
  if (!rows[0]) return null
  const largest = Math.max(rows[0].chars, 1)
  return (
    <>
      <h3>{title}</h3>
      <ol className="tl-ranking" aria-label={title}>
        {rows.map(({ name, note, chars }, at) => (
          <li key={at} className="tl-row" style={{ backgroundSize: `${(100 * chars) / largest}% 2px` }}>
            <code title={hint(name)}>{name}</code>
            {note && <span className="tl-count">{note}</span>}
            <span className="tl-figure">{figures.about(chars)}</span>
          </li>
        ))}
      </ol>
    </>
  )
}
