import fs from 'node:fs'
import path from 'node:path'
import { ADDON_FILE } from '../../plugin/addon.js'
import { capture } from './run.js'

const DEV_ADDON_FILE = ADDON_FILE.replace(/\.node$/, '.dev.node')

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
  const args = ['build', '--package', 'throughline', '--profile', profile, '--locked']
  const messages = await capture('cargo', [...args, '--message-format=json-render-diagnostics'], { stderr: 'inherit' })
  const library = builtLibrary(messages)
  if (profile === 'release') {
    // Windows cannot replace a library that is loaded, so one that has not changed is left alone.
    if (builtAddon() === 'release' && fs.readFileSync(ADDON_FILE).equals(fs.readFileSync(library))) return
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
function replace(file, write) {
  const staged = `${file}.${process.pid}.node`
  write(staged)
  fs.renameSync(staged, file)
}

/**
 * @param {string} cargoMessages one JSON object a line
 * @returns {string}
 */
function builtLibrary(cargoMessages) {
  const library = cargoMessages
    .split('\n')
    .filter((line) => line.startsWith('{'))
    .map((line) => JSON.parse(line))
    .filter((message) => message.reason === 'compiler-artifact' && message.target.name === 'throughline')
    .flatMap((artifact) => artifact.filenames)
    .find((file) => /\.(so|dylib|dll)$/.test(file))
  if (!library) throw new Error('cargo built no dynamic library')
  return library
}
