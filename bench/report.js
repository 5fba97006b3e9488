import os from 'node:os'
import { OLD_PLUGIN } from '../scripts/lib/old-plugin.js'
import { MEGABYTE, megabytes, milliseconds, number, table } from './markdown.js'
import { peerSection } from './peer-report.js'
import { percentile } from './samples.js'

/** @import { Figures, Metric, Result } from './samples.js' */

/**
 * @typedef {object} Row
 * @property {string} title
 * @property {Metric} metric
 * @property {Metric} [oldMetric] what ours is compared with, when that is not the same metric
 * @property {number} [percent] which percentile of the samples stands for them; the median by default
 * @property {number} [ratio] the target, as how many times better than the old plugin
 * @property {number} [megabytes] the target, as a ceiling on memory
 */

/** @type {Row[]} */
const ROWS = [
  { title: 'Cold index, against `index_repo`', metric: 'index', ratio: 100 },
  { title: 'Cold index, against its bench script', metric: 'index', oldMetric: 'script', ratio: 2 },
  { title: 'Warm query, p50', metric: 'query', ratio: 40 },
  { title: 'Warm query, p95', metric: 'query', percent: 95, ratio: 20 },
  { title: 'Open and first answer', metric: 'open', ratio: 20 },
  { title: 'First query after an edit', metric: 'queryAfterEdit', ratio: 20 },
  { title: 'Edit, reindex and query', metric: 'editToAnswer' },
  { title: 'Longest event-loop stall while indexing', metric: 'stall', percent: 100, ratio: 1000 },
  { title: 'Memory added, freshly opened', metric: 'memoryServing', megabytes: 40 },
  { title: 'Memory added, after indexing', metric: 'memoryAfterIndex', megabytes: 40 },
]
const OLD = `dsh-project-memory ${OLD_PLUGIN.version}`
const NONE = '–'

/**
 * @param {Result[]} results
 * @param {number} capMs
 */
export function report(results, capMs) {
  const machine = `${os.availableParallelism()} cores (${os.cpus()[0]?.model.trim()}), ${process.platform}-${process.arch}`
  const labelled = results.filter((result) => result.corpus.labels)
  const django = results.find((result) => result.corpus.name === 'django')
  const notes = results.flatMap(({ corpus, ours, old }) => [
    ...(ours?.notes ?? []).map((note) => `- ${corpus.name}, Throughline: ${note}.`),
    ...(old?.notes ?? []).map((note) => `- ${corpus.name}, ${OLD}: ${note}.`),
  ])
  return [
    `${machine}, Node ${process.versions.node}. Time cap ${capMs / 1000} s; ≥ marks a figure that it cut short.`,
    ...(django ? [targetSection(django)] : []),
    ...results.filter(({ corpus, ours }) => ours && !corpus.labels).map((result) => peerSection(result, django)),
    ...(labelled.length > 0 ? [speedSection(labelled), rankingSection(labelled)] : []),
    ...(notes.length > 0 ? [notes.join('\n')] : []),
  ].join('\n\n')
}

/** @param {Result} result */
function targetSection(result) {
  const rows = ROWS.map((row) => {
    const { ours, old, ratio, met } = compare(row, result)
    const target = row.megabytes ? `≤ ${row.megabytes} MB` : row.ratio ? `≥ ${number(row.ratio)}×` : NONE
    return [row.title, ours, old, ratio, target, met]
  })
  return `## ${result.corpus.name}\n\n${table(['', 'Throughline', OLD, 'Ratio', 'Target', 'Met'], rows)}`
}

/** @param {Result[]} results */
function speedSection(results) {
  const rows = results.map((result) => [
    result.corpus.name,
    ...ROWS.map((row) => compare(row, result)).map(({ ours, old, ratio }) =>
      ratio === NONE ? `${ours} / ${old}` : `${ours} / ${old} (${ratio})`,
    ),
  ])
  const body = table(['Corpus', ...ROWS.map((row) => row.title)], rows)
  return `## Speed on the retrieval corpora\n\nThroughline / ${OLD} (ratio)\n\n${body}`
}

/** @param {Result[]} results */
function rankingSection(results) {
  const scored = results.flatMap(({ corpus, ours, old }) =>
    (corpus.labels ?? []).map((label, index) => ({
      label,
      ours: ours?.samples.ndcg?.[index],
      old: old?.samples.ndcg?.[index],
    })),
  )
  /**
   * @param {string} title
   * @param {typeof scored} slice
   */
  const row = (title, slice) => [
    title,
    String(slice.length),
    mean(slice.map((s) => s.ours)),
    mean(slice.map((s) => s.old)),
  ]
  /** @param {'category' | 'corpus'} field */
  const rowsBy = (field) =>
    [...new Set(scored.map(({ label }) => label[field]))].map((value) =>
      row(
        `${field}: ${value}`,
        scored.filter(({ label }) => label[field] === value),
      ),
    )
  const rows = [row('all', scored), ...rowsBy('category'), ...rowsBy('corpus')]
  const body = table(['Queries', 'n', 'Throughline', OLD], rows)
  return `## NDCG@10\n\nTargets: 0.80 on all (0.83 as an aim), 0.50 on docs-zh.\n\n${body}`
}

/**
 * @param {Row} row
 * @param {Result} result
 */
function compare(row, result) {
  const ours = figure(row, result.ours, row.metric)
  const old = figure(row, result.old, row.oldMetric ?? row.metric)
  const ratio = ours.value && old.value && !ours.capped ? old.value / ours.value : undefined
  let met = NONE
  if (row.megabytes && ours.value) met = ours.value <= row.megabytes * MEGABYTE ? 'yes' : 'no'
  if (row.ratio && ratio) met = ratio >= row.ratio ? 'yes' : old.capped ? 'unknown' : 'no'
  return { ours: ours.text, old: old.text, ratio: ratio ? `${old.capped ? '≥ ' : ''}${number(ratio)}×` : NONE, met }
}

/**
 * @param {Row} row
 * @param {Figures | undefined} figures
 * @param {Metric} metric
 */
function figure(row, figures, metric) {
  const value = percentile(figures?.samples[metric], row.percent ?? 50)
  if (value === undefined) return { text: NONE }
  const capped = figures?.capped.includes(metric)
  const time = milliseconds(value)
  return { value, capped, text: (capped ? '≥ ' : '') + (row.megabytes ? megabytes(value) : time) }
}

/**
 * A slice with an unanswered query has no mean: leaving it out would flatter the side that failed.
 * @param {(number | undefined)[]} scores
 */
function mean(scores) {
  const known = scores.filter((score) => score !== undefined)
  return known.length < scores.length ? NONE : (known.reduce((sum, score) => sum + score, 0) / known.length).toFixed(3)
}
