// Programs that come from the operating system and not from npm.
import fs from 'node:fs'
import path from 'node:path'
import { run } from './run.js'

/** @param {string} program */
export function onPath(program) {
  const folders = process.env.PATH?.split(path.delimiter) ?? []
  return folders.map((folder) => path.join(folder, program)).find(fs.existsSync)
}

/**
 * Installs Debian packages, where that needs no password.
 * @param {string[]} packages
 * @returns {Promise<boolean>} false if this machine has no such way
 */
export async function installWithApt(packages) {
  if (process.getuid?.() !== 0 || !onPath('apt-get')) return false
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' }
  await run('apt-get', ['update', '-qq'], { env })
  await run('apt-get', ['install', '-y', '-qq', '--no-install-recommends', ...packages], { env })
  return true
}
