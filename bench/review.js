// Measures git_review against `git status` with `git diff --stat`, on a repository's last commits made uncommitted
// again, and then with 1,000 anchored files changed.
//
//   node bench/review.js REPOSITORY
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { EngineClient } from '../plugin/engine.js'

const [COMMITS, ANCHORED] = [20, 1000]

const [repository] = process.argv.slice(2)
if (!repository) throw new Error('Usage: node bench/review.js REPOSITORY')
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'throughline-review-')))
const cwd = path.join(scratch, 'clone')
process.env.THROUGHLINE_HOME = path.join(scratch, 'home')
execFileSync('git', ['clone', '--quiet', '--shared', path.resolve(repository), cwd])
const engine = new EngineClient({ config: {} })

/** @param {string[]} args */
const git = (...args) => execFileSync('git', args, { cwd, encoding: 'utf8', maxBuffer: Infinity })

/**
 * @param {string} name
 * @param {object} args
 */
async function tool(name, args = {}) {
  const reply = await engine.request({ method: 'callTool', conversation: { id: 'bench', cwd }, name, arguments: args })
  if (!('text' in reply) || reply.failed) throw new Error(JSON.stringify(reply))
  return reply.text
}

/** The first review brings the index up to date, and the second is timed. */
async function measure() {
  await tool('git_review')
  const started = performance.now()
  const ofGit = git('status') + git('diff', '--stat')
  const between = performance.now()
  const ours = await tool('git_review')
  const [gitMs, ms] = [between - started, performance.now() - between]
  const { branch, totals, files, omittedFiles } = JSON.parse(ours)
  const sameFacts = JSON.stringify({ branch, totals, files, omittedFiles })
  return { sameFacts: sameFacts.length / ofGit.length, whole: ours.length / ofGit.length, ms, gitMs }
}

/** @param {number} value */
function writeParts(value) {
  for (let n = 0; n < ANCHORED; n++) {
    fs.writeFileSync(path.join(cwd, `part${n}.py`), `def part${n}():\n    return ${value}\n`)
  }
}

try {
  /** @type {Record<string, number>[]} */
  const rows = []
  for (const commit of git('rev-list', '--no-merges', '--min-parents=1', `-${COMMITS}`, 'HEAD').trim().split('\n')) {
    git('reset', '--quiet', '--hard', commit)
    git('clean', '--quiet', '--force', '-d')
    git('reset', '--quiet', `${commit}^`)
    rows.push(await measure())
  }
  const median = (/** @type {string} */ key) => rows.map((row) => row[key] ?? 0).sort((a, b) => a - b)[rows.length >> 1]
  const medians = Object.fromEntries(['sameFacts', 'whole', 'ms', 'gitMs'].map((key) => [key, median(key)]))

  writeParts(1)
  git('add', '--all')
  git('-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', 'commit', '--quiet', '--message', 'Add parts')
  for (let n = 0; n < ANCHORED; n++) {
    await tool('save_lesson', { title: `About part${n}`, files: [`part${n}.py`], symbols: [`part${n}`] })
  }
  writeParts(2)
  const { ms, gitMs } = await measure()
  console.table({ [`Median of ${rows.length} commits`]: medians, [`${ANCHORED} anchored files`]: { ms, gitMs } })
} finally {
  await engine.close()
  fs.rmSync(scratch, { recursive: true, force: true })
}
