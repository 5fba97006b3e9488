// Replays recorded runs of coding agents to their midpoints, and measures the card that would resume each.
//
//   node bench/handoff.js RUNS.jsonl [CARDS.jsonl]
//
// A run is {id, repo, request, steps: [{name, arguments, output, exitCode, text, user?, isError?}]}, made in
// /home/dev/project. Its commands are data and are never run, so each file that it names is stood in for by a stub.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { EngineClient } from '../plugin/engine.js'
import { ROOT } from '../scripts/lib/paths.js'
import { recordsOf, readRuns, RECORDED_ROOT } from './runs.js'

/** @import { Run, Step } from './runs.js' */

const FILE_NAME =
  /[\w@./-]*[\w-]\.(?:py|go|tsx?|[cm]?jsx?|cs|rs|java|json|md|ya?ml|toml|cfg|txt|sh|rst|html|css|sql)\b/g

const [runsFile, cardsFile] = process.argv.slice(2)
if (!runsFile) throw new Error('Usage: node bench/handoff.js RUNS.jsonl [CARDS.jsonl]')
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'throughline-handoff-')))
process.env.THROUGHLINE_HOME = path.join(scratch, 'home')
const engine = new EngineClient({ config: { lazyIndexing: false } })

const runs = readRuns(runsFile)
const writes = writesOfEachStep(runs)
/** @type {Awaited<ReturnType<typeof measure>>[]} */
const rows = []
for (const run of runs) rows.push(await measure(run))
await engine.close()
fs.rmSync(scratch, { recursive: true })

if (cardsFile) fs.writeFileSync(cardsFile, rows.map((row) => `${JSON.stringify(row)}\n`).join(''))
const groups = [...new Set(rows.map((row) => row.repo))].map((repo) =>
  summary(
    repo,
    rows.filter((row) => row.repo === repo),
  ),
)
console.table([...groups, summary('all', rows)])

/**
 * The project's files that each step writes, as `gate ops` reads it.
 * @param {Run[]} runs
 * @returns {Map<string, string[]>} by the run's id and the step's number
 */
function writesOfEachStep(runs) {
  const calls = runs.flatMap(({ id, steps }) =>
    steps.map((step, at) => ({ id: `${id} ${at}`, name: step.name, arguments: step.arguments })),
  )
  const input = calls.map((call) => JSON.stringify(call).replaceAll(RECORDED_ROOT, scratch)).join('\n')
  const cli = [path.join(ROOT, 'bin', 'throughline.js'), 'gate', 'ops']
  const output = execFileSync(process.execPath, cli, { input, cwd: scratch, encoding: 'utf8', maxBuffer: Infinity })
  const isProjectFile = (/** @type {string} */ file) => /^[\w@.][\w@./-]*\.\w+$/.test(file) && !file.startsWith('..')
  return new Map(recordsOf(output).map(({ id, writes }) => [id, (writes ?? []).filter(isProjectFile)]))
}

/** @param {Run} run */
async function measure(run) {
  const half = Math.floor(run.steps.length / 2)
  const writtenBy = (/** @type {Step} */ step, /** @type {number} */ at) =>
    step.isError || step.exitCode ? [] : (writes.get(`${run.id} ${at}`) ?? [])
  const written = run.steps.map(writtenBy)
  const said = [
    run.request,
    ...run.steps.slice(0, half).map((step) => `${step.user} ${step.text} ${JSON.stringify(step.arguments)}`),
  ].join('\n')
  const next = [...new Set(written.slice(half).flat())].filter((file) => said.includes(file))
  const card = await replay(run, half, said)
  const named = next.filter((file) => card?.includes(file))
  return { id: run.id, repo: run.repo, hasChanged: written.slice(0, half).flat().length > 0, next, named, card }
}

/**
 * @param {Run} run
 * @param {number} half
 * @param {string} said everything in the first half but the tools' output
 * @returns {Promise<string | undefined>} the reply of `select_task` in a new conversation, if the run has made a task
 */
async function replay(run, half, said) {
  const cwd = fs.mkdtempSync(path.join(scratch, 'project-'))
  execFileSync('git', ['init', '--quiet'], { cwd })
  for (const name of said.replaceAll('\\n', ' ').replaceAll(`${RECORDED_ROOT}/`, '').match(FILE_NAME) ?? [])
    stub(cwd, name)
  /** @type {(id: string, request: object) => Promise<any>} */
  const send = (id, request) =>
    engine.request({ ...JSON.parse(JSON.stringify(request).replaceAll(RECORDED_ROOT, cwd)), conversation: { id, cwd } })

  await send(run.id, { method: 'step', step: 1, humanText: run.request })
  for (const { name, arguments: args, output, exitCode, text, user, isError } of run.steps.slice(0, half)) {
    if (user) await send(run.id, { method: 'step', step: 1, humanText: user })
    if (text) await send(run.id, { method: 'agentSpoke', text })
    if (name === 'todo_write') await send(run.id, { method: 'todosWritten', todos: args.todos })
    const exit = exitCode === null ? undefined : { exitCode, stdout: output ?? '' }
    await send(run.id, { method: 'toolFinished', name, arguments: args, failed: Boolean(isError) && !exit, exit })
  }
  const reader = `reader of ${run.id}`
  const [taskId] = /tsk_\w+/.exec((await send(reader, { method: 'callTool', name: 'list_tasks' })).text) ?? []
  if (!taskId) return undefined
  const { text } = await send(reader, { method: 'callTool', name: 'select_task', arguments: { taskId } })
  return text.replaceAll(cwd, RECORDED_ROOT)
}

/**
 * @param {string} root
 * @param {string} name
 */
function stub(root, name) {
  if (path.isAbsolute(name) || name.includes('..')) return
  try {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true })
    fs.writeFileSync(path.join(root, name), name)
  } catch {
    // One name has been taken for a file and for a folder.
  }
}

/**
 * @param {string} name
 * @param {Awaited<ReturnType<typeof measure>>[]} rows
 */
function summary(name, rows) {
  const changed = rows.filter((row) => row.hasChanged)
  const withCard = rows.filter((row) => row.card)
  const share = (/** @type {typeof rows} */ some) =>
    `${some.flatMap((row) => row.named).length}/${some.flatMap((row) => row.next).length}`
  return {
    runs: `${name} (${rows.length})`,
    'changed a file and have a card': `${changed.filter((row) => row.card).length}/${changed.length}`,
    'next files named': share(rows),
    'in runs with a card': share(withCard),
    'longest reply': Math.max(0, ...withCard.map((row) => Array.from(row.card ?? '').length)),
  }
}
