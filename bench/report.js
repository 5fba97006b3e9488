// The figures of each corpus side by side, and their ratios.
import os from 'node:os'
import { megabytes, milliseconds, number, table } from './markdown.js'
import { percentile } from './samples.js'

/** @import { Metric, Result } from './samples.js' */

/** @type {[title: string, metric: Metric, shown?: (value: number) => string, percent?: number][]} */
const FIGURES = [
  ['Text', 'sourceBytes', megabytes],
  ['First index', 'index'],
  ['… in CPU time', 'indexCpu'],
  ['… longest stall of the event loop', 'stall'],
  ['… peak memory', 'memoryPeak', megabytes],
  ['… on disk', 'indexBytes', megabytes],
  ['A second worktree', 'worktree'],
  ['Back on a branch', 'branch'],
  ['Rescan with no change', 'rescan'],
  ['Open and first answer', 'open'],
  ['Query', 'query'],
  ['… 95th percentile', 'query', milliseconds, 95],
  ['… a report of 4 KB', 'report'],
  ['… after an edit', 'edit'],
  ['… after a 9 MB log grew', 'grownLog'],
  ['… after a 9 MB header was generated', 'generated'],
  ['Private memory, serving', 'memoryServing', megabytes],
  ['… after indexing', 'memoryAfterIndex', megabytes],
  ['Universal Ctags', 'ctags'],
  ['semble, index in CPU time', 'sembleIndexCpu'],
  ['semble, query', 'sembleQuery'],
  ['ripgrep, listing files with one word', 'ripgrep'],
]

/** @type {[title: string, above: Metric, below: Metric][]} */
const RATIOS = [
  ['First index ÷ Ctags', 'index', 'ctags'],
  ["semble's index ÷ ours, CPU time", 'sembleIndexCpu', 'indexCpu'],
  ["semble's query ÷ ours", 'sembleQuery', 'query'],
  ['ripgrep ÷ query', 'ripgrep', 'query'],
  ['Report ÷ query', 'report', 'query'],
  ['After an edit ÷ query', 'edit', 'query'],
  ['Second worktree ÷ first index', 'worktree', 'index'],
  ['Back on a branch ÷ first index', 'branch', 'index'],
]

/** @param {Result[]} results */
export function report(results) {
  /** @type {(result: Result | undefined, metric: Metric, percent?: number) => number} */
  const value = (result, metric, percent = 50) => percentile(result?.samples[metric], percent) ?? NaN
  /** @type {(title: string, of: (result: Result) => number, shown: (value: number) => string) => string[]} */
  const row = (title, of, shown) => [title, ...results.map(of).map((it) => (Number.isNaN(it) ? '–' : shown(it)))]
  const times = (/** @type {number} */ ratio) => `${number(ratio)}×`
  const django = results.find((result) => result.corpus.name === 'django')
  const rows = [
    ...FIGURES.map(([title, metric, shown = milliseconds, percent]) =>
      row(title, (result) => value(result, metric, percent), shown),
    ),
    ...RATIOS.map(([title, above, below]) => row(title, (it) => value(it, above) / value(it, below), times)),
    row("First index ÷ Django's", (result) => value(result, 'index') / value(django, 'index'), times),
  ]
  const machine = `${os.availableParallelism()} cores (${os.cpus()[0]?.model.trim()}), ${process.platform}-${process.arch}`
  return `${machine}, Node ${process.versions.node}.\n\n${table(['Median', ...results.map(({ corpus }) => corpus.name)], rows)}`
}
