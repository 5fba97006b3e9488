// Replays recorded runs of coding agents under their own repositories' rules files, and times the reading of rules.
//
//   node bench/rules.js RUNS.jsonl CLONES [REMINDERS.jsonl]
//
// CLONES holds a git directory <owner>+<name>/repo for each repository. The recorded commands are data and are never run.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { EngineClient } from '../plugin/engine.js'
import { RECORDED_ROOT, readRuns } from './runs.js'

/** @import { Run } from './runs.js' */

const RULES_FILE = /(^|\/)((AGENTS|CLAUDE)\.md|\.cursorrules|copilot-instructions\.md|[^/]+\.mdc)$/
const CALLS = 300

const [runsFile, clones, remindersFile] = process.argv.slice(2)
if (!runsFile || !clones) throw new Error('Usage: node bench/rules.js RUNS.jsonl CLONES [REMINDERS.jsonl]')
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'throughline-rules-')))
process.env.THROUGHLINE_HOME = path.join(scratch, 'home')
const config = { lazyIndexing: false, tasklist: { enabled: false }, autoContext: { proposeDrafts: false } }
const engine = new EngineClient({ config })

const runs = readRuns(runsFile).filter((run) => ['claude-code', 'codex'].includes(run.source))
const rows = []
const reminders = []
for (const repo of new Set(runs.map((run) => run.repo))) {
  const root = withRulesOf(repo)
  const own = runs.filter((run) => run.repo === repo)
  const found = []
  for (const run of own) found.push(...(await replay(run, root)))
  const holds = found.filter((reminder) => reminder.held).length
  rows.push({ repo, steps: own.flatMap((run) => run.steps).length, holds, withResults: found.length - holds })
  reminders.push(...found)
}
console.table(rows)
if (remindersFile) fs.writeFileSync(remindersFile, reminders.map((it) => `${JSON.stringify(it)}\n`).join(''))

const times = []
for (const kilobytes of [0, 10, 100, 1000]) times.push(await timeFileOf(kilobytes))
console.table(times)
await engine.close()
fs.rmSync(scratch, { recursive: true })

/**
 * A repository that holds only the rules files of `repo`'s default branch.
 * @param {string} repo
 */
function withRulesOf(repo) {
  const name = repo.replace('/', '+')
  const git = (/** @type {string[]} */ ...args) =>
    execFileSync('git', ['-C', path.join(clones ?? '', name, 'repo'), ...args], { encoding: 'utf8' })
  const root = path.join(scratch, name)
  execFileSync('git', ['init', '--quiet', root])
  for (const file of git('ls-tree', '-r', '--name-only', 'HEAD').split('\n')) {
    if (!RULES_FILE.test(file)) continue
    fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true })
    fs.writeFileSync(path.join(root, file), git('show', `HEAD:${file}`))
  }
  return root
}

/**
 * What the agent would have been told, had it repeated each held call.
 * @param {Run} run
 * @param {string} root
 */
async function replay(run, root) {
  const conversation = { id: run.id, cwd: root }
  const found = []
  await engine.request({ method: 'step', conversation, step: 1, humanText: run.request })
  for (const [at, step] of run.steps.entries()) {
    const args = JSON.parse(JSON.stringify(step.arguments).replaceAll(RECORDED_ROOT, root))
    const call = { conversation, name: step.name, arguments: args }
    await engine.request({ method: 'step', conversation, step: step.user ? 1 : 2, humanText: step.user })
    const hold = (await engine.request({ method: 'toolStarting', ...call }))?.hold
    if (hold) await engine.request({ method: 'step', conversation, step: 2 })
    const exit = step.exitCode === null ? undefined : { exitCode: step.exitCode, stdout: step.output ?? '' }
    const told = (await engine.request({ method: 'toolFinished', ...call, exit, failed: !!step.isError }))?.message
      ?.text
    if (hold ?? told) found.push({ run: run.id, at, held: !!hold, call: step.arguments, text: hold ?? told })
  }
  return found
}

/**
 * The first call, which reads the file, and the median of the later ones. Every line is a rule, and all are different.
 * @param {number} kilobytes
 */
async function timeFileOf(kilobytes) {
  const root = path.join(scratch, `${kilobytes}`)
  execFileSync('git', ['init', '--quiet', root])
  let text = ''
  for (let at = 0; text.length < kilobytes * 1000; at++) {
    text += `- Never run \`make wipe${at}\`; use \`make clean${at}\`.\n- Do not edit \`gen${at}/\` by hand.\n`
    text += `- After changing \`api${at}/\`, run \`make gen${at}\`.\n- Avoid \`legacy${at}()\` in new code.\n`
  }
  if (text) fs.writeFileSync(path.join(root, 'AGENTS.md'), text)
  // A file that has only just been written is read again at each call.
  await new Promise((resolve) => setTimeout(resolve, 100))
  const conversation = { id: root, cwd: root }
  const time = async (/** @type {string} */ name, /** @type {object} */ args) => {
    const start = performance.now()
    await engine.request({ method: 'toolStarting', conversation, name, arguments: args })
    await engine.request({ method: 'toolFinished', conversation, name, arguments: args })
    return performance.now() - start
  }
  const median = async (/** @type {string} */ name, /** @type {object} */ args) => {
    const samples = []
    for (let call = 0; call < CALLS; call++) samples.push(await time(name, args))
    return samples.sort((a, b) => a - b)[CALLS / 2]?.toFixed(2)
  }
  return {
    kilobytes,
    firstMs: (await time('bash', { command: 'ls' })).toFixed(1),
    commandMs: await median('bash', { command: 'make test' }),
    editMs: await median('edit', { file_path: 'src/cart.js', old_string: 'a', new_string: 'total(items)' }),
    commitMs: await median('bash', { command: 'git commit -m Cart' }),
  }
}
