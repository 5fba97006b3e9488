// Installs the releases of dsh that `npm start`, the tests and the benchmark share.
import fs from 'node:fs'
import path from 'node:path'
import { cached, fingerprint } from './cache.js'
import { ensurePackage, programOf } from './packages.js'
import { CACHE } from './paths.js'
import { capture } from './run.js'
import { unpackWheel } from './wheel.js'

/** The only one that comes from npm, and so needs nothing else on the machine. */
export const OLDEST_HOST = '0.1.0-rc.8'
export const CURRENT_HOST = '0.2.1-rc.2'
/** Oldest first. Each has its own format for a conversation's log. */
export const HOSTS = [OLDEST_HOST, '0.1.5-rc.1', CURRENT_HOST]

export const NO_TELEMETRY = { DSH_TELEMETRY_DISABLED: '1', DSH_TELEMETRY_MODE: 'DISABLED' }

const OLDEST_MANIFEST = JSON.stringify({
  private: true,
  dependencies: { '@deepseek-ai/dsh': OLDEST_HOST },
  // dsh asks for its framework by caret range, and dies at boot on the newest releases. It shipped with these.
  pnpm: {
    overrides: {
      '@deepseek-ai/cordis': '4.0.1',
      '@deepseek-ai/cordis-plugin-group': '1.0.1',
      '@deepseek-ai/cordis-plugin-hmr': '1.0.16',
      '@deepseek-ai/cordis-plugin-include': '1.0.6',
      '@deepseek-ai/cordis-plugin-loader': '1.0.2',
      '@deepseek-ai/cordis-plugin-timer': '1.1.3',
      '@deepseek-ai/cosmokit': '1.8.2',
      '@deepseek-ai/schemastery': '3.18.1',
    },
  },
})

/**
 * A way to run dsh.
 * @typedef {object} Launcher
 * @property {string} program
 * @property {string[]} args those that come before dsh's own
 * @property {string[]} programDirs the folders to put first on its search path
 */

/**
 * @typedef {object} Release
 * @property {string} version
 * @property {string} modules a `node_modules` folder with every package of the host
 * @typedef {Launcher & Release} Host
 */

/**
 * @param {string} version one of `HOSTS`
 * @returns {Promise<Host>}
 */
export async function ensureHost(version) {
  if (!HOSTS.includes(version)) throw new Error(`There is no dsh ${version} here. Choose from ${HOSTS.join(', ')}.`)
  const node = await ensureNode()
  const programDirs = [await ensurePnpmDir(), path.dirname(node)]
  const fromNpm = version === OLDEST_HOST
  const dir = await cached(`dsh-${fromNpm ? fingerprint([OLDEST_MANIFEST]) : version}`, async (cwd) => {
    console.error(`Installing dsh ${version}`)
    await (fromNpm ? installOldest(node, programDirs, cwd) : unpackWheel(version, cwd))
  })
  const dsh = fs.realpathSync(path.join(dir, 'node_modules', '@deepseek-ai', 'dsh'))
  const modules = path.join(dir, 'node_modules', fromNpm ? '.pnpm/node_modules' : '')
  return { version, program: node, args: [programOf(dsh, 'dsh')], modules, programDirs }
}

/** The folder of the pnpm with which dsh installs plugins. */
export async function ensurePnpmDir() {
  return path.join(await ensurePnpm(), '..', '.bin')
}

function ensurePnpm() {
  return ensurePackage('pnpm', '10')
}

/**
 * With pnpm, because npm takes many minutes to resolve the host's peer dependencies.
 * @param {string} node
 * @param {string[]} programDirs
 * @param {string} cwd
 */
async function installOldest(node, programDirs, cwd) {
  fs.writeFileSync(path.join(cwd, 'package.json'), OLDEST_MANIFEST)
  const args = ['install', '--ignore-workspace', '--no-frozen-lockfile', '--store-dir', path.join(CACHE, 'pnpm-store')]
  await capture(node, [programOf(await ensurePnpm(), 'pnpm'), ...args], { cwd, env: envWithPrograms(programDirs) })
}

/**
 * Runs `dsh plugin add`.
 * @param {Launcher} host
 * @param {{ dshHome: string, profile: string, spec: string, store: string }} install
 */
export async function addPlugin(host, { dshHome, profile, spec, store }) {
  // On Windows dsh starts pnpm through a shell and does not quote its arguments.
  const target = process.platform === 'win32' ? `"${spec}"` : spec
  const args = [...host.args, 'plugin', '--profile', profile, 'add', target, '--workspace-root', '--prefer-offline']
  const env = { ...envWithPrograms(host.programDirs), ...NO_TELEMETRY, DSH_HOME: dshHome, npm_config_store_dir: store }
  await capture(host.program, args, { cwd: dshHome, env })
}

/**
 * This process's environment, with some folders first on the search path.
 * @param {string[]} programDirs
 * @returns {NodeJS.ProcessEnv}
 */
export function envWithPrograms(programDirs) {
  // Windows spells it `Path`, and a second spelling would shadow or be shadowed.
  const others = Object.entries(process.env).filter(([name]) => name.toUpperCase() !== 'PATH')
  const PATH = [...programDirs, process.env.PATH].join(path.delimiter)
  return { ...Object.fromEntries(others), PATH, npm_config_update_notifier: 'false' }
}

/** The wheels are made for Node 24, and the oldest dsh accepts it too. */
async function ensureNode() {
  if (parseInt(process.versions.node) >= 24) return process.execPath
  // The package `node` picks one of these in an install script, which npm may be set not to run.
  const platform = `${process.platform === 'win32' ? 'win' : process.platform}-${process.arch}`
  const name = platform === 'darwin-arm64' ? `node-bin-${platform}` : `node-${platform}`
  return programOf(await ensurePackage(name, '24'), 'node')
}
