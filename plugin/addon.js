import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { fileURLToPath } from 'node:url'
import { messageOf } from './failures.js'
import { packageFor, PLATFORMS } from './platforms.js'

/**
 * @typedef {object} Addon what `src/bindings` exports. The JSON that crosses it is typed in `contract.d.ts`
 * @property {(script: string) => void} setCliScript
 * @property {(args: string[], script: string, addon?: string) => number} runCli
 * @property {(file: string) => string} readPatch
 * @property {new () => NativeCancel} Cancel
 * @property {new (options: string) => NativeEngine} Engine
 *
 * @typedef {{ cancel(): void }} NativeCancel
 *
 * @typedef {object} NativeEngine
 * @property {(language?: string) => string} describe
 * @property {(question: string) => string} decide
 * @property {(request: string, cancel?: NativeCancel, others?: NativeEngine[]) => Promise<string>} request
 * @property {() => Promise<void>} close
 */

/** Where a build puts the addon. The package for all platforms has none, and depends on one for each. */
export const ADDON_FILE = fileURLToPath(new URL('../throughline.node', import.meta.url))
const CLI_SCRIPT = fileURLToPath(new URL('../bin/throughline.js', import.meta.url))

const require = createRequire(import.meta.url)

/**
 * Loads the native addon, or throws an error that tells the user what is wrong and what to do.
 * @returns {Addon}
 */
export function loadAddon() {
  let fault = `${ADDON_FILE} is missing`
  // Some package managers install both the glibc and the musl package, of which only one loads.
  for (const file of existsSync(ADDON_FILE) ? [ADDON_FILE] : platformAddons()) {
    try {
      const addon = require(file)
      addon.setCliScript(CLI_SCRIPT)
      return addon
    } catch (error) {
      fault = `${file} cannot be loaded (${messageOf(error)})`
    }
  }
  throw new Error(
    `The native addon ${fault}. Install the release for ${process.platform}-${process.arch}, or ` +
      'run `npm pack` in a clone of Throughline on this machine and add that tarball to dsh.',
  )
}

function platformAddons() {
  return PLATFORMS.filter(({ os, cpu }) => os === process.platform && cpu === process.arch).flatMap((platform) => {
    try {
      return require.resolve(packageFor(platform))
    } catch {
      return []
    }
  })
}
