// Compares two trials of `call.js` on the issues that both have answered.
//
//   node bench/locate/score.js SHELL_TRIAL TOOLS_TRIAL
import fs from 'node:fs'
import path from 'node:path'
import { recordsOf } from '../runs.js'

/** @typedef {{ id: string, calls: number, characters: number, file: number, function: number }} Row */

const RESAMPLES = 2000

const trials = process.argv.slice(2)
if (trials.length !== 2) throw new Error('Usage: node bench/locate/score.js SHELL_TRIAL TOOLS_TRIAL')
const [shell = [], tools = []] = trials.map(rowsOf)
const pairs = shell.flatMap((row) => tools.filter(({ id }) => id === row.id).map((other) => ({ row, other })))
const measures = /** @type {const} */ (['calls', 'characters', 'file', 'function'])
console.log(`${pairs.length} issues`)
console.table(measures.map(summary))

/**
 * @param {string} trial
 * @returns {Row[]}
 */
function rowsOf(trial) {
  const read = (/** @type {string[]} */ ...parts) => fs.readFileSync(path.join(...parts), 'utf8')
  const calls = recordsOf(read(trial, 'calls.jsonl'))
  return recordsOf(read(JSON.parse(read(trial, 'trial.json')).corpora, 'issues.jsonl')).flatMap((issue) => {
    const own = calls.filter((call) => call.id === issue.id)
    const answer = own.find((call) => call.tool === 'answer')
    if (!answer) return []
    const [file, line] = answer.input.split(':')
    const looks = own.filter((call) => call.tool !== 'answer')
    const holdsLine = (/** @type {[number, number]} */ [from, to]) => from <= Number(line) && Number(line) <= to
    return {
      id: issue.id,
      calls: looks.length,
      characters: looks.reduce((sum, call) => sum + call.output.length, 0),
      file: Number(issue.relevant.includes(file)),
      function: Number((issue.functions[file] ?? []).some(holdsLine)),
    }
  })
}

/**
 * Both totals, and their ratio with a 95% interval from resampling the issues.
 * @param {(typeof measures)[number]} measure
 */
function summary(measure) {
  const totals = (/** @type {typeof pairs} */ some) => ({
    shell: some.reduce((sum, { row }) => sum + row[measure], 0),
    tools: some.reduce((sum, { other }) => sum + other[measure], 0),
  })
  const ratio = (/** @type {typeof pairs} */ some) => totals(some).tools / totals(some).shell
  const resample = () => pairs.flatMap(() => pairs[Math.floor(Math.random() * pairs.length)] ?? [])
  const ratios = Array.from({ length: RESAMPLES }, () => ratio(resample())).sort((a, b) => a - b)
  const interval = [0.025, 0.975].map((share) => ratios[Math.floor(share * RESAMPLES)]?.toFixed(2)).join(' to ')
  return { measure, ...totals(pairs), ratio: ratio(pairs).toFixed(2), interval }
}
