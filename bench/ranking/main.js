// Asks labelled queries through query_memory, and prints how well and how fast they were answered.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { parseHits } from '../../scripts/lib/hits.js'
import { script } from '../../scripts/lib/run.js'
import { readLabels } from '../corpora.js'
import { ndcg } from '../ndcg.js'
import { open } from '../driver.js'

const USAGE = `Usage: node bench/ranking/main.js CORPORA QUERIES.jsonl...

CORPORA has a folder for each corpus that the queries name. The addon must have been built.
Set THROUGHLINE_HOME to keep the indexes for another run.`
const JUDGED_HITS = 10

/** @typedef {{ set: string, ndcg: number, hasFunction?: boolean, ms: number, chars: number }} Grade */

await script(async () => {
  const [corpora, ...files] = process.argv.slice(2)
  if (!corpora || files.length === 0) throw new Error(USAGE)
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'throughline-ranking-'))
  process.env.THROUGHLINE_HOME ??= scratch
  const labels = files.flatMap((file) => readLabels(file).map((label) => ({ ...label, set: path.basename(file) })))
  /** @type {Grade[]} */
  const grades = []
  try {
    for (const corpus of new Set(labels.map((label) => label.corpus))) {
      const root = fs.realpathSync(path.join(corpora, corpus))
      const side = open(root)
      await side.call('index_repo', {})
      for (const label of labels.filter((label) => label.corpus === corpus)) {
        const hits = parseHits(await side.call('query_memory', { query: label.query, limit: 20 }))
        const started = performance.now()
        const usual = await side.call('query_memory', { query: label.query })
        const ms = performance.now() - started
        const paths = hits.map((hit) => hit.path)
        const grade = { ndcg: ndcg(paths, label), hasFunction: hasFunction(hits, label), ms, chars: usual.length }
        grades.push({ set: label.set, ...grade })
        if (label.category.startsWith('docs-')) grades.push({ set: `${label.set}, ${label.category}`, ...grade })
      }
      await side.close()
    }
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true })
  }
  console.log('| Queries | Number | NDCG@10 | Changed function in ten hits | Median ms | Median characters |')
  console.log('|---|---:|---:|---:|---:|---:|')
  for (const set of new Set(grades.map((grade) => grade.set))) {
    console.log(`| ${set} | ${summary(grades.filter((grade) => grade.set === set)).join(' | ')} |`)
  }
})

/**
 * Whether one of the first hits cites lines of a changed function, without being far longer than it.
 * @param {import('../../scripts/lib/hits.js').Hit[]} hits
 * @param {import('../corpora.js').Label} label
 */
function hasFunction(hits, { functions = {} }) {
  if (Object.keys(functions).length === 0) return undefined
  return hits
    .slice(0, JUDGED_HITS)
    .some(({ path, line, endLine }) =>
      functions[path]?.some(
        ([first, last]) => line <= last && endLine >= first && endLine - line <= Math.max(100, last - first + 10),
      ),
    )
}

/** @param {Grade[]} grades */
function summary(grades) {
  /** @param {number[]} values */
  const median = (values) => values.sort((a, b) => a - b)[Math.floor(values.length / 2)] ?? 0
  const judged = grades.filter((grade) => grade.hasFunction !== undefined)
  const found = judged.filter((grade) => grade.hasFunction)
  return [
    grades.length,
    (grades.reduce((sum, grade) => sum + grade.ndcg, 0) / grades.length).toFixed(3),
    judged.length > 0 ? `${((100 * found.length) / judged.length).toFixed(1)}%` : '',
    median(grades.map((grade) => grade.ms)).toFixed(1),
    median(grades.map((grade) => grade.chars)),
  ]
}
