import { randomUUID } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { ADDON_FILE } from '../../plugin/addon.js'
import { capture } from './run.js'

const DEV_ADDON_FILE = ADDON_FILE.replace(/\.node$/, '.dev.node')
const REPLACED = '.replaced.node'

/**
 * Which build is in the package root, if any. The unoptimised one is only ever there as a symbolic link, and npm
 * packs no link, so it cannot be shipped even with scripts turned off.
 * @returns {'release' | 'dev' | undefined}
 */
export function builtAddon() {
  if (!fs.existsSync(ADDON_FILE)) return undefined
  return fs.lstatSync(ADDON_FILE).isSymbolicLink() ? 'dev' : 'release'
}

/**
 * Builds the addon into the package root. THROUGHLINE_SKIP_BUILD=1 keeps the one that is there.
 *
 * This calls cargo itself: `napi build` always passes `--target`, which would compile every dependency a second time,
 * apart from those of `cargo test`.
 * @param {'release' | 'dev'} [profile]
 */
export async function buildAddon(profile = 'release') {
  if (process.env.THROUGHLINE_SKIP_BUILD) {
    if (profile === 'release' && builtAddon() === 'dev') console.error('Keeping the unoptimised addon of a test run')
    return
  }
  const library = libraryAmong(await artifactsOf(['build', '--package', 'throughline', '--profile', profile]))
  if (profile === 'release') {
    replace(ADDON_FILE, (staged) => fs.copyFileSync(library, staged))
  } else {
    replace(DEV_ADDON_FILE, (staged) => fs.copyFileSync(library, staged))
    replace(ADDON_FILE, (staged) => fs.symlinkSync(path.basename(DEV_ADDON_FILE), staged))
  }
}

/**
 * Writing over a library in place crashes every process that has it loaded, so the new one is renamed over it.
 * @param {string} file
 * @param {(staged: string) => void} write
 */
export function replace(file, write) {
  const staged = `${file}.${process.pid}.node`
  write(staged)
  if (process.platform === 'win32') moveAside(file)
  fs.renameSync(staged, file)
}

/**
 * Windows lets a loaded library be moved, but neither replaced nor removed. A later build removes it.
 * @param {string} file
 */
function moveAside(file) {
  const folder = path.dirname(file)
  if (fs.existsSync(file)) fs.renameSync(file, `${file}.${randomUUID()}${REPLACED}`)
  for (const name of fs.readdirSync(folder).filter((name) => name.endsWith(REPLACED))) {
    try {
      fs.unlinkSync(path.join(folder, name))
    } catch {
      // It is still loaded.
    }
  }
}

/** @typedef {{ target: { name: string }, filenames: string[], executable: string | null, manifest_path: string }} Artifact */

/**
 * Runs cargo, and returns what it has built or found fresh.
 * @param {string[]} args
 * @param {import('./run.js').RunOptions} [options]
 * @returns {Promise<Artifact[]>}
 */
export async function artifactsOf(args, options) {
  const flags = ['--locked', '--message-format=json-render-diagnostics']
  const messages = await capture('cargo', [...args, ...flags], { ...options, stderr: 'inherit' })
  return messages
    .split('\n')
    .filter((line) => line.startsWith('{'))
    .map((line) => JSON.parse(line))
    .filter((message) => message.reason === 'compiler-artifact')
}

/** @param {Artifact[]} artifacts */
export function libraryAmong(artifacts) {
  const library = artifacts
    .filter((artifact) => artifact.target.name === 'throughline')
    .flatMap((artifact) => artifact.filenames)
    .find((file) => /\.(so|dylib|dll)$/.test(file))
  if (!library) throw new Error('cargo built no dynamic library')
  return library
}
