// Other programs on the same tree: Universal Ctags, ripgrep and semble.
import { spawnSync } from 'node:child_process'
import os from 'node:os'
import { fileURLToPath } from 'node:url'
import { cached } from '../scripts/lib/cache.js'
import { capture } from '../scripts/lib/run.js'

/** @import { Samples } from './samples.js' */

const SEMBLE = '0.7.0'
const MAX_RIPGREP_RUNS = 30

/** @param {string} root */
export function timeCtags(root) {
  return timeEach('ctags', root, [['--recurse', '--sort=no', '-f', os.devNull, '.']])
}

/**
 * Its cheapest useful search: one literal word, and only the names of the files.
 * @param {string} root
 * @param {string[]} queries
 */
export function timeRipgrep(root, queries) {
  const options = ['--files-with-matches', '--ignore-case', '--fixed-strings', '--regexp']
  const runs = queries.slice(0, MAX_RIPGREP_RUNS).map((query) => [...options, longestWord(query), '.'])
  return timeEach('rg', root, runs)
}

/**
 * @param {string} root
 * @param {string[]} queries
 * @returns {Promise<Samples>}
 */
export async function timeSemble(root, queries) {
  const install = (/** @type {string} */ dir) =>
    capture('python3', ['-m', 'pip', 'install', '--quiet', '--target', dir, `semble==${SEMBLE}`])
  const packages = await cached(`semble-${SEMBLE}`, install).catch(() => undefined)
  if (!packages) {
    console.error('Going on without semble, which pip could not install')
    return {}
  }
  const script = fileURLToPath(new URL('time_semble.py', import.meta.url))
  const env = { ...process.env, PYTHONPATH: packages, HF_HUB_OFFLINE: '1' }
  const ran = spawnSync('python3', [script, root], { env, input: JSON.stringify(queries), encoding: 'utf8' })
  if (ran.status !== 0) throw new Error(`semble failed:\n${ran.stderr}`)
  return JSON.parse(ran.stdout)
}

/**
 * Empty if the program is not installed.
 * @param {string} program
 * @param {string} cwd
 * @param {string[][]} runs
 */
function timeEach(program, cwd, runs) {
  if (spawnSync(program, ['--version']).error) return []
  return runs.map((args) => {
    const started = performance.now()
    spawnSync(program, args, { cwd, stdio: ['ignore', 'pipe', 'ignore'], maxBuffer: Infinity })
    return performance.now() - started
  })
}

/** @param {string} query */
function longestWord(query) {
  return query.split(/\s+/).reduce((longest, word) => (word.length > longest.length ? word : longest))
}
