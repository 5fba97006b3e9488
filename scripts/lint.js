// Runs every linter, or only those named: rustfmt, prettier, eslint, tsc, client, clippy.
import path from 'node:path'
import { messageOf } from '../plugin/failures.js'
import { ensureDevDependencies, programOf } from './lib/packages.js'
import { ROOT } from './lib/paths.js'
import { run, script } from './lib/run.js'

/**
 * @param {string} packageName
 * @param {string} program
 * @param {string[]} args
 */
function runInstalled(packageName, program, args) {
  return run(process.execPath, [programOf(path.join(ROOT, 'node_modules', packageName), program), ...args])
}

/** @type {Record<string, () => Promise<void>>} */
const LINTERS = {
  rustfmt: () => run('cargo', ['fmt', '--all', '--check']),
  prettier: () => runInstalled('prettier', 'prettier', ['--check', '**/*.{js,ts,tsx,css}']),
  eslint: () => runInstalled('eslint', 'eslint', ['--max-warnings=0', '.']),
  tsc: () => runInstalled('typescript', 'tsc', ['--project', '.']),
  // typescript-eslint does not run on TypeScript 7, so the client has a linter of its own.
  client: async () => {
    await runInstalled('typescript', 'tsc', ['--project', 'client'])
    await runInstalled('oxlint', 'oxlint', ['--deny-warnings', '--config', 'client/.oxlintrc.json', 'client'])
  },
  clippy: () => run('cargo', ['clippy', '--locked', '--all-targets', '--', '-D', 'warnings']),
}

await script(async () => {
  const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(LINTERS)
  await ensureDevDependencies()
  /** @type {string[]} */
  const failures = []
  for (const name of names) {
    const lint = LINTERS[name]
    if (!lint) throw new Error(`Unknown linter ${name}. Choose from ${Object.keys(LINTERS).join(', ')}.`)
    await lint().catch((error) => failures.push(`${name}: ${messageOf(error)}`))
  }
  if (failures.length > 0) throw new Error(failures.join('\n'))
})
