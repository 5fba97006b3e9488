// Runs every phase, and the peers, on a private copy of one corpus.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { filesAt } from '../scripts/lib/files.js'
import { planEdits, planReports, sourceFiles } from './edits.js'
import { timeCtags, timeRipgrep, timeSemble } from './peers.js'

/**
 * @import { Metric, Samples } from './samples.js'
 * @import { Job } from './worker.js'
 */

const WORKER = fileURLToPath(new URL('worker.js', import.meta.url))
const ROUNDS = 5
/** The other branch changes this many source files, if there are as many. */
const FILES_IN_BRANCH = 2000

/**
 * @param {import('./corpora.js').Corpus} corpus
 * @param {number} capMs
 */
export async function measure({ name, dir, queries, isLarge }, capMs) {
  const work = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'throughline-bench-')))
  const [root, home, second] = [path.join(work, name), path.join(work, '.home'), path.join(work, 'second')]
  const cache = path.join(home, 'cache')
  /** @type {Samples} */
  const samples = {}
  /** @param {Samples} more */
  const add = (more) => {
    for (const [metric, values] of Object.entries(more))
      (samples[/** @type {Metric} */ (metric)] ??= []).push(...values)
  }
  try {
    fs.mkdirSync(home)
    // Hidden folders at the top are no part of a corpus.
    const filter = (/** @type {string} */ file) =>
      path.dirname(file) !== dir || !/^\.(git|apt)$/.test(path.basename(file))
    fs.cpSync(dir, root, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true, filter })
    add({ sourceBytes: [totalSize(filesAt(root).filter((file) => !fs.readFileSync(file).includes(0)))] })
    const sources = sourceFiles(root)
    const inputs = { queries, reports: planReports(root, sources, queries), edits: planEdits(sources) }
    /** @param {Job['phase']} phase */
    const runPhase = (phase, folder = root) => {
      console.error(`${name}: ${phase}`)
      const jobFile = path.join(work, 'job.json')
      fs.writeFileSync(jobFile, JSON.stringify({ phase, root: folder, ...inputs }))
      const options = { cwd: folder, env: { ...process.env, THROUGHLINE_HOME: home }, timeout: capMs }
      add(JSON.parse(execFileSync(process.execPath, ['--expose-gc', WORKER, jobFile], options).toString()))
    }

    if (!isLarge) commitWithBranch(root, sources.slice(-FILES_IN_BRANCH), second)
    // Or the disk would still be busy with the copy.
    if (process.platform === 'linux') execFileSync('sync')
    for (let round = 0; round < (isLarge ? 1 : ROUNDS); round++) {
      add({ ctags: timeCtags(root) })
      fs.rmSync(cache, { recursive: true, force: true })
      runPhase('index')
      add({ indexBytes: [totalSize(filesAt(cache))] })
      if (!isLarge) runPhase('worktree', second)
    }
    for (let round = 0; round < 3; round++) runPhase('open')
    runPhase('serve')
    add({ ripgrep: timeRipgrep(root, queries) })
    if (!isLarge) {
      add(await timeSemble(root, queries))
      runPhase('branch')
    }
    runPhase('edit')
    runPhase('large')
    return samples
  } finally {
    fs.rmSync(work, { recursive: true, force: true })
  }
}

/**
 * Makes `root` a repository with the branches `main` and `other`, and a second worktree.
 * @param {string} root
 * @param {string[]} changed
 * @param {string} worktree
 */
function commitWithBranch(root, changed, worktree) {
  const settings = ['user.name=Benchmark', 'user.email=bench@example.com', 'commit.gpgSign=false', 'gc.auto=0']
  /** @param {string[]} args */
  const git = (...args) => execFileSync('git', [...settings.flatMap((it) => ['-c', it]), ...args], { cwd: root })
  git('init', '--quiet', '--initial-branch=main')
  git('add', '--all')
  git('commit', '--quiet', '--message=First')
  git('checkout', '--quiet', '-b', 'other')
  for (const file of changed) fs.appendFileSync(path.join(root, file), '\n')
  git('commit', '--quiet', '--all', '--message=Second')
  git('checkout', '--quiet', 'main')
  git('worktree', 'add', '--quiet', '--detach', worktree)
}

/** @param {string[]} files */
function totalSize(files) {
  return files.reduce((total, file) => total + fs.statSync(file).size, 0)
}
