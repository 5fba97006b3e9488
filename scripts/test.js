// Runs every test. Arguments keep only the JavaScript test files whose path holds one of them.
// A `.slow.js` file takes ten minutes or more, and runs only when an argument is its name.
import path from 'node:path'
import { buildAddon } from './lib/build.js'
import { ensureChromium } from './lib/chromium.js'
import { buildClient } from './lib/client.js'
import { filesAt } from './lib/files.js'
import { ensureHost, HOSTS } from './lib/host.js'
import { ensureDevDependencies } from './lib/packages.js'
import { ROOT } from './lib/paths.js'
import { run, script } from './lib/run.js'
import { prepareForWheels } from './lib/wheel.js'

await script(async () => {
  const filters = process.argv.slice(2).map((filter) => path.normalize(filter))
  // Listed here because the test runner of Node 20 takes no globs.
  const files = filesAt(path.join(ROOT, '__test__'))
    .map((file) => path.relative(ROOT, file))
    .filter((file) =>
      file.endsWith('.test.js')
        ? filters.length === 0 || filters.some((filter) => file.includes(filter))
        : filters.some((filter) => path.basename(file) === `${filter}.slow.js`),
    )
  if (files.length === 0) throw new Error(`No test file matches ${filters.join(' or ')}`)

  await ensureDevDependencies()
  await prepareForWheels()
  for (const version of HOSTS) await ensureHost(version)
  if (files.some((file) => file.includes('browser'))) await ensureChromium()
  await buildClient()
  await buildAddon()
  if (filters.length === 0) await run('cargo', ['test', '--release', '--locked', '--workspace'])
  await run(process.execPath, ['--test', '--test-reporter=spec', ...files])
})
