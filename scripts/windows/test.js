// `npm test -- windows`: builds for Windows, and runs the Rust and addon tests under Wine.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { withLock } from '../lib/cache.js'
import { CACHE } from '../lib/paths.js'
import { installWithApt, onPath } from '../lib/system.js'
import { buildForWindows, GCC } from './build.js'
import { copyClone } from './checkout.js'
import { SKIPPED } from './skipped.js'
import { openWine } from './wine.js'

const PACKAGES = ['gcc-mingw-w64-x86-64-win32', 'g++-mingw-w64-x86-64-win32', 'wine', 'wine64']
const SKIPPED_NAMES = Object.values(SKIPPED).flat()

/**
 * @typedef {{ name: string, program: string, args: string[], cwd: string }} Suite a crate's tests, or a file's
 * @typedef {Awaited<ReturnType<typeof openWine>>} Wine
 */

/** @param {string[]} filters keep the suites whose name, such as `rust/index` or `addon/search.test.js`, holds one */
export async function testUnderWine(filters) {
  if (process.platform !== 'linux' || process.arch !== 'x64') throw new Error('The tests under Wine need Linux on x64.')
  if (![GCC, 'wine'].every(onPath) && !(await installWithApt(PACKAGES))) {
    throw new Error(`The tests under Wine need MinGW and Wine. On Debian, install ${PACKAGES.join(' ')}.`)
  }
  const checkout = path.join(CACHE, 'windows', 'checkout')
  await withLock(`${checkout}.lock`, async () => {
    await copyClone(checkout)
    const crates = await buildForWindows(checkout)
    const wine = await openWine()
    try {
      const all = [...crates.map(rustSuite), ...addonSuites(checkout, wine.node)]
      const chosen = all.filter(({ name }) => filters.length === 0 || filters.some((filter) => name.includes(filter)))
      if (chosen.length === 0) throw new Error(`No suite matches ${filters.join(' or ')}`)
      await runAll(chosen, wine)
    } finally {
      await wine.close()
    }
  })
}

/**
 * @param {{ program: string, folder: string }} crate
 * @returns {Suite}
 */
function rustSuite({ program, folder }) {
  const name = `rust/${path.basename(program).replace(/^throughline_|-\w+\.exe$/g, '')}`
  return { name, program, args: ['--exact', ...SKIPPED_NAMES.flatMap((test) => ['--skip', test])], cwd: folder }
}

/**
 * @param {string} checkout
 * @param {string} node
 * @returns {Suite[]}
 */
function addonSuites(checkout, node) {
  const skips = SKIPPED_NAMES.map((test) => `--test-skip-pattern=^${test.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}$`)
  const files = fs.readdirSync(path.join(checkout, '__test__', 'addon')).filter((file) => file.endsWith('.test.js'))
  return files.map((file) => ({
    name: `addon/${file}`,
    program: node,
    args: ['--test-reporter=spec', ...skips, `__test__/addon/${file}`],
    cwd: checkout,
  }))
}

/**
 * @param {Suite[]} suites
 * @param {Wine} wine
 */
async function runAll(suites, wine) {
  const waiting = suites.values()
  /** @type {string[]} */
  const failed = []
  async function work() {
    for (const { name, program, args, cwd } of waiting) {
      const { passed, output } = await wine.execute(program, args, cwd)
      if (!passed) failed.push(name)
      console.log(`\n${passed ? 'PASSED' : 'FAILED'} ${name}\n${output.trim()}`)
    }
  }
  await Promise.all(Array.from({ length: os.availableParallelism() }, work))
  for (const [reason, names] of Object.entries(SKIPPED)) console.log(`\nSkipped: ${reason}\n  ${names.join('\n  ')}`)
  if (failed.length > 0) throw new Error(`\nTo run again what failed: npm test -- windows ${failed.join(' ')}`)
  console.log(`\nAll ${suites.length} suites passed under Wine.`)
}
