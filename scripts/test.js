// Runs every test, the JavaScript ones on the release addon.
// Arguments keep only the JavaScript test files whose path holds one of them. These run on an unoptimised addon, which
// is rebuilt in seconds, unless `--release` is given.
// A `.slow.js` file takes ten minutes or more. It runs only when an argument is its name, and on the release addon.
// `windows`, as the first argument, runs the Rust and addon tests under Wine instead.
import fs from 'node:fs'
import path from 'node:path'
import { messageOf } from '../plugin/failures.js'
import { buildAddon } from './lib/build.js'
import { buildBundles } from './lib/bundles.js'
import { ensureChromium } from './lib/chromium.js'
import { filesAt } from './lib/files.js'
import { ensureHost, HOSTS } from './lib/host.js'
import { ensureDevDependencies } from './lib/packages.js'
import { ROOT } from './lib/paths.js'
import { run, script } from './lib/run.js'
import { installWithApt, onPath } from './lib/system.js'
import { prepareForWheels } from './lib/wheel.js'
import { testUnderWine } from './windows/test.js'

await script(async () => {
  const args = process.argv.slice(2)
  if (args[0] === 'windows') {
    await ensureDevDependencies()
    return testUnderWine(args.slice(1))
  }
  const filters = args.filter((arg) => arg !== '--release').map((filter) => path.normalize(filter))
  // Listed here because the test runner of Node 20 takes no globs.
  const files = filesAt(path.join(ROOT, '__test__'))
    .map((file) => path.relative(ROOT, file))
    .filter((file) =>
      file.endsWith('.test.js')
        ? filters.length === 0 || filters.some((filter) => file.includes(filter))
        : filters.some((filter) => path.basename(file) === `${filter}.slow.js`),
    )
    .filter((file) => process.platform !== 'win32' || !needsDsh(file))
  if (files.length === 0) throw new Error(`No test file matches ${filters.join(' or ')}`)

  await ensureDevDependencies()
  if (process.platform === 'win32') console.error('Leaving out the tests in dsh, which need Linux or macOS')
  if (files.some(needsDsh)) {
    await prepareForWheels()
    for (const version of HOSTS) await ensureHost(version)
  }
  if (files.some((file) => file.includes('browser'))) await ensureChromium()
  if (files.some((file) => file.includes('faulty-disks'))) await offerBindfs()
  // Packing builds them too, but tests that pack side by side must find nothing to write.
  await buildBundles()
  // First, because they fail minutes sooner than the release addon is built.
  if (filters.length === 0) await run('cargo', ['test', '--locked'])
  const needsRelease =
    filters.length === 0 || args.includes('--release') || files.some((file) => file.endsWith('.slow.js'))
  await buildAddon(needsRelease ? 'release' : 'dev')
  await run(process.execPath, ['--test', '--test-reporter=spec', ...files])
})

/** @param {string} file */
function needsDsh(file) {
  return !['__test__', path.join('__test__', 'addon')].includes(path.dirname(file)) || file.endsWith('.slow.js')
}

/** The test of a file system without locks needs bindfs, and is skipped where that cannot be had. */
async function offerBindfs() {
  if (onPath('bindfs') || !fs.existsSync('/dev/fuse')) return
  await installWithApt(['bindfs']).catch((error) => console.error(`Going on without bindfs: ${messageOf(error)}`))
}
