// What a year of recorded work costs: a store with 5,000 conversations against one with a single conversation.
//
//   node bench/year.js [CONVERSATIONS]
import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { EngineClient } from '../plugin/engine.js'
import { filesAt } from '../scripts/lib/files.js'
import { ROOT } from '../scripts/lib/paths.js'
import { percentile } from './samples.js'

const CLI = path.join(ROOT, 'bin', 'throughline.js')
const ROUNDS = 31
/** As many conversations write a todo list as in the recorded runs of `handoff.js`. */
const ONE_LIST_IN = 6
const WORDS = filesAt(path.join(ROOT, 'docs'))
  .filter((file) => file.endsWith('.md'))
  .flatMap((file) => fs.readFileSync(file, 'utf8').match(/[a-z]{2,}/g) ?? [])

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'throughline-year-')))
let wordsUsed = 0
const sides = [await filled('day', 1), await filled('year', Number(process.argv[2] ?? 5000))]
// Both sides run in each round, so that a change in the machine's load meets them alike.
for (let round = 0; round < ROUNDS; round++) for (const side of sides) await playRound(side, round)
for (const side of sides) timeDailyBackup(side)

/** @type {(side: number, name: string) => number} */
const median = (side, name) => percentile(sides[side]?.times[name] ?? [], 50) ?? NaN
const rows = Object.keys(sides[0]?.times ?? {}).map((name) => ({
  name,
  'day, ms': median(0, name).toFixed(1),
  'year, ms': median(1, name).toFixed(1),
  ratio: (median(1, name) / median(0, name)).toFixed(2),
}))
console.table(rows)
for (const { home, engine } of sides) {
  await engine.close()
  const megabytes = (/** @type {string} */ file) => (fs.statSync(path.join(home, 'data', file)).size / 1e6).toFixed(1)
  console.log(`${path.basename(home)}: memory.db ${megabytes('memory.db')} MB, work.db ${megabytes('work/work.db')} MB`)
}
fs.rmSync(scratch, { recursive: true })

/** @param {number} count */
function words(count) {
  return Array.from({ length: count }, () => WORDS[wordsUsed++ % WORDS.length]).join(' ')
}

/**
 * @param {string} name
 * @param {number} conversations
 */
async function filled(name, conversations) {
  const [home, cwd] = [path.join(scratch, name), path.join(scratch, `${name}-project`)]
  execFileSync('git', ['init', '--quiet', cwd])
  fs.writeFileSync(path.join(cwd, 'a.js'), 'export const refund = 1\n')
  process.env.THROUGHLINE_HOME = home
  const engine = new EngineClient({ config: {} })
  /** @type {(id: string, request: any) => Promise<unknown>} */
  const send = (id, request) => engine.request({ ...request, conversation: { id, cwd } })
  for (let at = 0; at < 100; at++) await save(send)
  for (let at = 0; at < conversations; at++) {
    const id = `conversation ${at}`
    await send(id, { method: 'step', step: 1, humanText: words(120) })
    await send(id, { method: 'toolFinished', name: 'write', arguments: { file_path: 'a.js' } })
    if (at % ONE_LIST_IN === 1) {
      await send(id, {
        method: 'todosWritten',
        todos: [8, 9, 7, 6].map((n) => ({ content: words(n), status: 'completed' })),
      })
    }
    for (let said = 0; said < 6; said++) await send(id, { method: 'agentSpoke', text: words(60) })
    const exit = { exitCode: 1, stdout: `FAILED test_a.py::test_${at} - ${words(8)}\n1 failed\n` }
    await send(id, { method: 'toolFinished', name: 'bash', arguments: { command: 'pytest -q' }, exit })
  }
  /** @type {Record<string, number[]>} */
  const times = {}
  return { home, cwd, engine, send, times }
}

/** @typedef {Awaited<ReturnType<typeof filled>>} Side */

/** @param {(id: string, request: any) => Promise<unknown>} send */
function save(send) {
  return send('saver', { method: 'callTool', name: 'save_lesson', arguments: { title: words(8), fix: words(30) } })
}

/**
 * @param {Side} side
 * @param {number} round
 */
async function playRound(side, round) {
  /** @type {(name: string, work: () => Promise<unknown>) => Promise<void>} */
  const time = async (name, work) => {
    const began = performance.now()
    await work()
    ;(side.times[name] ??= []).push(performance.now() - began)
  }
  await time('save_lesson, with its backup', () => save(side.send))
  const query = { method: 'callTool', name: 'query_memory', arguments: { query: words(5) } }
  await time('query_memory', () => side.send('asker', query))
  await time('list_tasks', () => side.send('asker', { method: 'callTool', name: 'list_tasks' }))
  const write = { tool_name: 'Write', tool_input: { file_path: path.join(side.cwd, 'a.js') } }
  const events = {
    SessionStart: { source: 'startup' },
    UserPromptSubmit: { prompt: words(30) },
    PreToolUse: write,
    PostToolUse: { ...write, tool_response: {} },
    Stop: { last_assistant_message: words(60) },
  }
  for (const [name, fields] of Object.entries(events))
    hook(side, name, { session_id: `${round}`, hook_event_name: name, ...fields })
}

/**
 * The first turn that ends each day copies the record.
 * @param {Side} side
 */
function timeDailyBackup(side) {
  fs.rmSync(path.join(side.home, 'data', 'work', 'backups'), { recursive: true })
  hook(side, 'Stop, once a day', { session_id: '0', hook_event_name: 'Stop', last_assistant_message: words(60) })
}

/**
 * @param {Side} side
 * @param {string} name
 * @param {object} event
 */
function hook({ home, cwd, times }, name, event) {
  const env = { PATH: process.env.PATH, HOME: scratch, THROUGHLINE_HOME: home }
  const options = { cwd, env, input: JSON.stringify({ cwd, ...event }) }
  const began = performance.now()
  const { status, stderr } = spawnSync(process.execPath, [CLI, 'hook', 'claude-code'], options)
  ;(times[name] ??= []).push(performance.now() - began)
  if (status !== 0 || stderr.length > 0) throw new Error(`${name} failed: ${stderr}`)
}
