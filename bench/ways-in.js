// Times every tool, command, hook and panel request on a small and a large project. Prints Markdown.
//
//   node bench/ways-in.js SMALL LARGE
import fs from 'node:fs'
import path from 'node:path'
import { milliseconds, table } from './markdown.js'
import { CLI, inScratch, Place, Samples } from './scratch.js'

const INSIGHTS = 100
const [REQUEST_ROUNDS, PROCESS_ROUNDS] = [11, 5]
const QUESTION = 'how is a request with an invalid header rejected'
const OUTPUT = 'test passes ... ok\n'.repeat(2000)

const folders = process.argv.slice(2).map((folder) => path.resolve(folder))
if (folders.length !== 2) throw new Error('Usage: node bench/ways-in.js SMALL LARGE')

/** @type {Samples[]} */
const columns = []
for (const folder of folders) columns.push(await inScratch((dir) => measure(new Place(dir, folder).fill(INSIGHTS))))
const rows = (columns[0]?.names ?? []).map((name) => [name, ...columns.map((it) => milliseconds(it.median(name)))])
console.log(`Medians, with ${INSIGHTS} insights, a rules file and one changed file.\n`)
console.log(table(['', ...folders.map((folder) => path.basename(folder))], rows))

/** @typedef {{ file: string, symbol: string, document: string }} Subjects what the requests are about */

/** @param {Place} place */
async function measure(place) {
  const samples = new Samples()
  fs.writeFileSync(path.join(place.cwd, 'AGENTS.md'), '- Never run `git push --force`.\n- Do not edit `vendor/`.\n')
  await samples.time('Command `index`, the first time', () => place.node([CLI, 'index']))
  const [hit] = JSON.parse(place.node([CLI, 'search', '--json', '--type', 'symbol', QUESTION])).hits
  const subjects = { file: hit.path, symbol: /\w+/.exec(hit.symbol ?? hit.title)?.[0] ?? '', document: 'AGENTS.md' }
  fs.appendFileSync(path.join(place.cwd, hit.path), '\n')

  const engine = place.open()
  for (let round = 0; round < REQUEST_ROUNDS; round++) {
    /** @type {Ask} */
    const ask = async (name, request) => {
      const conversation = { id: `bench-${round}`, cwd: place.cwd }
      /** @type {any} */
      const reply = await samples.time(name, () => engine.request({ ...request, conversation }))
      if (reply.failed || reply.error) throw new Error(`${name}: ${JSON.stringify(reply)}`)
      return reply
    }
    await timeLoop(ask, subjects)
    await timePanel(ask, subjects, await timeTools(ask, subjects, round))
  }
  await engine.close()
  for (let round = 0; round < PROCESS_ROUNDS; round++) await timeProcesses(place, samples, subjects, round)
  return samples
}

/** @typedef {(name: string, request: any) => Promise<any>} Ask */

/**
 * @param {Ask} ask
 * @param {Subjects} subjects
 */
async function timeLoop(ask, { file }) {
  const command = { name: 'bash', arguments: { command: `make check && touch ${file}` } }
  const edit = { name: 'edit', arguments: { file_path: file, old_string: 'a', new_string: 'b' } }
  await ask('Loop: a step with a message', { method: 'step', step: 1, humanText: `Explain ${QUESTION}.` })
  await ask('Loop: before an edit', { method: 'toolStarting', ...edit })
  await ask('Loop: after an edit', { method: 'toolFinished', ...edit })
  await ask('Loop: a later step', { method: 'step', step: 2 })
  await ask('Loop: before a command', { method: 'toolStarting', ...command })
  await ask('Loop: after a command', { method: 'toolFinished', ...command, exit: { exitCode: 0, stdout: OUTPUT } })
  await ask('Loop: a held command', { method: 'toolStarting', name: 'bash', arguments: { command: 'git push -f' } })
  await ask('Loop: the agent speaks', { method: 'agentSpoke', text: `The check is in ${file}.` })
  await ask('Loop: a todo list', { method: 'todosWritten', todos: [{ content: 'Read it', status: 'pending' }] })
  await ask('Loop: the end of a turn', { method: 'turnEnded' })
}

/**
 * Returns the ids of a task and an insight that it has made.
 * @param {Ask} ask
 * @param {Subjects} subjects
 * @param {number} round
 */
async function timeTools(ask, { file, symbol, document }, round) {
  /** @type {(name: string, args?: object, label?: string) => Promise<string>} */
  const tool = async (name, args = {}, label = '') =>
    (await ask(`Tool \`${name}\`${label}`, { method: 'callTool', name, arguments: args })).text
  const idIn = (/** @type {string} */ text) => /(?:ins|tsk)_[\w-]+/.exec(text)?.[0] ?? ''
  await tool('query_memory', { query: QUESTION }, ', after a change')
  await tool('query_memory', { query: QUESTION })
  await tool('query_memory', { query: QUESTION, type: 'symbol' }, ', code alone')
  await tool('find_usages', { symbol })
  await tool('outline', {}, ', the project')
  await tool('outline', { path: file }, ', a file')
  await tool('outline', { path: file, symbol }, ', a symbol')
  const insight = idIn(await tool('save_lesson', { title: `Mind case${round}`, files: [file], symbols: [symbol] }))
  await tool('forget', { id_or_query: idIn(await tool('remember', { problem: `Fault${round}`, solution: 'Retry' })) })
  const task = idIn(await tool('select_task', { title: `Chore${round}`, create: true }))
  for (const name of ['list_tasks', 'show_task_panel', 'git_review', 'memory_stats', 'index_repo']) await tool(name)
  await tool('index_doc', { file_path: document })
  await tool('watch_repo', { watch: true })
  await tool('archive_task', { taskId: task })
  for (const line of ['tasks', 'insight list', 'insight review', 'insight rules', 'insight learn']) {
    const [name, input = ''] = line.split(' ')
    await ask(`\`/${line}\``, { method: 'command', name, input })
  }
  return { task, insight }
}

/**
 * The panel's changes are those of the tools and commands, so one of each kind is timed.
 * @param {Ask} ask
 * @param {Subjects} subjects
 * @param {{ task: string, insight: string }} ids
 */
async function timePanel(ask, { file, symbol }, { task, insight }) {
  const plain = ['pulse', 'summons', 'drafts', 'index', 'reminders', 'glance', 'budget', 'switches', 'outline']
  const requests = {
    ...Object.fromEntries(plain.map((endpoint) => [endpoint, {}])),
    tasks: { archived: false, limit: 20 },
    timeline: { id: task },
    earlierSteps: { id: task },
    changeTask: { action: 'restore', id: task },
    insights: { scope: 'project', shelf: 'current', kind: null, query: '', order: 'newest', page: 0 },
    insight: { id: insight },
    muteLesson: { id: insight, muted: true },
    rules: { query: '', limit: 20 },
    search: { query: QUESTION, within: 'all' },
    usages: { symbol },
    stamp: { files: [file] },
    activity: { limit: 20 },
    verdicts: { limit: 20, all: false },
  }
  for (const [endpoint, args] of Object.entries(requests)) {
    await ask(`Panel \`${endpoint}\``, { method: 'panel', endpoint, arguments: args })
  }
}

/**
 * @param {Place} place
 * @param {Samples} samples
 * @param {Subjects} subjects
 * @param {number} round
 */
async function timeProcesses(place, samples, { file, symbol }, round) {
  await samples.time('`node -e 0`', () => place.node(['-e', '0']))
  const commands = {
    index: [],
    search: [QUESTION],
    usages: [symbol],
    outline: [file],
    'call git_review': [],
    'task list': [],
    'insight list': [],
    'insight save': [JSON.stringify({ title: `Check part${round}`, symbols: [symbol] })],
    rules: [],
    'gate check': [],
    'project list': [],
    export: [path.join(place.dir, `out-${round}`)],
    doctor: [],
  }
  for (const [name, args] of Object.entries(commands)) {
    await samples.time(`Command \`${name}\``, () => place.node([CLI, ...name.split(' '), ...args]))
  }
  const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'bench', version: '1' } }
  const greeting = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params: hello })}\n`
  await samples.time('Command `mcp`, to its first reply', () => place.node([CLI, 'mcp'], greeting))
  await samples.time('Command `shrink`', () => place.node([CLI, 'shrink'], OUTPUT))

  const command = { tool_name: 'Bash', tool_input: { command: 'make check' } }
  const write = { tool_name: 'Write', tool_input: { file_path: path.join(place.cwd, file), content: '' } }
  const events = {
    SessionStart: { source: 'startup' },
    UserPromptSubmit: { prompt: `Explain ${QUESTION}.` },
    'PreToolUse, a command': command,
    'PostToolUse, a command': { ...command, tool_response: { stdout: OUTPUT, stderr: '' } },
    'PreToolUse, a write': write,
    'PostToolUse, a write': { ...write, tool_response: {} },
    'PreToolUse, held': { tool_name: 'Bash', tool_input: { command: 'git push -f' } },
    PostToolBatch: {},
    Stop: { last_assistant_message: `The check is in ${file}.` },
    PreCompact: {},
  }
  for (const [name, fields] of Object.entries(events)) {
    const event = { session_id: `hooks-${round}`, ...fields }
    await samples.time(`Hook ${name}`, () => place.hook(name.replace(/,.*/, ''), event))
  }
}
