// Replays recorded runs of coding agents, and scores the drafts against `labels.jsonl`. No recorded command is run.
// Usage: node bench/drafts/main.js RUNS.jsonl [--cli PATH/TO/throughline.js] [--details]
//
// A label gives a run's `fixes`: for each, the steps that failed for a reason of environment or usage that the agent then
// mended. `found` are those that the labelling missed and a draft brought up. They count for precision and not for recall.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { parseArgs, stripVTControlCharacters } from 'node:util'
import { ROOT } from '../../scripts/lib/paths.js'
import { recordsOf, readRuns, RECORDED_ROOT } from '../runs.js'

/** @import { Run } from '../runs.js' */
/** @typedef {{ id: string, fixes: number[][], found?: number[][] }} Label */
/** @typedef {{ title: string, fix: string, trigger: { when: { errors: string[] } } }} Draft */

/** The rules were first written from these repositories alone. */
const FIRST_HALF = [
  'ASRagab/optimize-anything',
  'PackmindHub/context-evaluator',
  'django/django',
  'entireio/cli',
  'sphinx-doc/sphinx',
]

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { cli: { type: 'string', default: path.join(ROOT, 'bin', 'throughline.js') }, details: { type: 'boolean' } },
})
if (!positionals[0]) throw new Error('Give the path of the recorded runs.')

/**
 * @param {Run[]} runs
 * @returns {{ drafts?: Draft[] }[]}
 */
function replay(runs) {
  const scenarios = runs.map(({ id, steps }) => {
    const calls = steps.map(({ output, exitCode, ...call }) => ({
      name: call.name,
      arguments: call.arguments,
      exit: exitCode === null ? null : { exitCode, stdout: output },
    }))
    return JSON.stringify({ id, calls, project_tags: [] })
  })
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'throughline-drafts-'))
  try {
    const [pool, file] = [path.join(home, 'pool.json'), path.join(home, 'scenarios.jsonl')]
    fs.writeFileSync(file, scenarios.join('\n'))
    fs.writeFileSync(pool, '[]')
    const args = [values.cli, 'gate', 'replay', '--pool', pool, '--root', RECORDED_ROOT, file]
    const options = { env: { THROUGHLINE_HOME: home }, maxBuffer: Infinity }
    return recordsOf(String(execFileSync(process.execPath, args, options)))
  } finally {
    fs.rmSync(home, { recursive: true })
  }
}

/**
 * Whether one of the `steps` prints the error that `draft` is triggered by.
 * @param {Run} run
 * @param {number[]} steps
 * @param {Draft} draft
 */
function prints(run, steps, draft) {
  const error = String(draft.trigger.when.errors[0]).slice(0, 40)
  const flat = (/** @type {number} */ at) => stripVTControlCharacters(run.steps[at]?.output ?? '').replace(/\s+/g, ' ')
  return steps.some((at) => flat(at).includes(error))
}

const runs = readRuns(positionals[0])
/** @type {Label[]} */
const labels = recordsOf(fs.readFileSync(path.join(import.meta.dirname, 'labels.jsonl'), 'utf8'))
const answers = replay(runs)
const [first, second] = [1, 2].map((half) => ({ half, drafts: 0, 'for a real fix': 0, fixes: 0, caught: 0 }))
for (const [at, run] of runs.entries()) {
  const score = /** @type {NonNullable<typeof first>} */ (FIRST_HALF.includes(run.repo) ? first : second)
  const { fixes = [], found = [] } = labels.find((label) => label.id === run.id) ?? {}
  const caught = new Set()
  for (const draft of answers[at]?.drafts ?? []) {
    const matching = fixes.filter((steps) => prints(run, steps, draft))
    const isReal = matching.length > 0 || found.some((steps) => prints(run, steps, draft))
    const fresh = matching.find((steps) => !caught.has(steps))
    if (fresh) caught.add(fresh)
    score.drafts++
    score['for a real fix'] += Number(isReal)
    if (values.details) console.log(JSON.stringify({ run: run.id, isReal, ...draft.trigger.when, fix: draft.fix }))
  }
  score.fixes += fixes.length
  score.caught += caught.size
}
console.table([first, second])
