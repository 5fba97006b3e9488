// Serves `dsh web` with a fresh build of the plugin. Arguments go to dsh.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { buildAddon } from './lib/build.js'
import { addPlugin, CURRENT_HOST, ensureHost, ensurePnpmDir, envWithPrograms, OLDEST_HOST } from './lib/host.js'
import { packPlugin } from './lib/pack.js'
import { CACHE } from './lib/paths.js'
import { capture, script } from './lib/run.js'
import { onPath } from './lib/system.js'
import { canRunWheels } from './lib/wheel.js'

// A whole home, not a profile in the user's: at each boot dsh relinks a folder that all profiles of a home share.
const dshHome = path.resolve(process.env.THROUGHLINE_START_HOME || path.join(CACHE, 'dsh-home'))

await script(async () => {
  const host = await chooseHost()
  await buildAddon()
  await install(host, await packPlugin())

  console.error(`Starting dsh with its settings and conversations in ${dshHome}`)
  const dsh = spawn(host.program, [...host.args, '--profile', 'web', ...overlayFor(host), ...process.argv.slice(2)], {
    // npm runs scripts in the package root, wherever the user typed the command.
    cwd: process.env.INIT_CWD,
    env: { DSH_TELEMETRY_DISABLED: '1', ...envWithPrograms(host.programDirs), DSH_HOME: dshHome },
    stdio: 'inherit',
  })
  // A terminal sends Ctrl-C to dsh as well, and a second signal would cut its shutdown short.
  process.on('SIGINT', () => process.stdin.isTTY || dsh.kill('SIGINT'))
  process.on('SIGTERM', () => dsh.kill('SIGTERM'))
  const [code] = await once(dsh, 'exit')
  process.exitCode = code ?? 1
})

/**
 * The user's own dsh, or else the latest that this machine can run.
 * @returns {Promise<import('./lib/host.js').Launcher>}
 */
async function chooseHost() {
  const own = onPath(process.platform === 'win32' ? 'dsh.cmd' : 'dsh')
  if (own) {
    // A batch file can only be started by a shell.
    const [program, args] = process.platform === 'win32' ? ['cmd.exe', ['/d', '/c', own]] : [own, []]
    const env = { ...process.env, DSH_HOME: dshHome }
    const version = (await capture(program, [...args, '--version'], { env }).catch(() => '')).trim()
    // Linux distributions have another program of that name, the distributed shell.
    if (/^\d+\.\d+\.\d+\S*$/.test(version)) {
      console.error(`Using your dsh ${version} at ${own}`)
      return { program, args, programDirs: onPath('pnpm') ? [] : [await ensurePnpmDir()] }
    }
    console.error(`Not using ${own}, which does not report a version of DeepSeek Harness`)
  }
  return ensureHost(canRunWheels() ? CURRENT_HOST : OLDEST_HOST)
}

/**
 * The wheel lacks a package that one of dsh's rows imports, and dsh would print that row's stack at each start.
 * @param {import('./lib/host.js').Launcher} host
 */
function overlayFor(host) {
  if (!('version' in host) || host.version !== CURRENT_HOST) return []
  const file = path.join(dshHome, 'throughline-start.yml')
  fs.writeFileSync(file, JSON.stringify([{ id: 'office-to-pdf', disabled: true }]))
  return ['--patch', file]
}

/**
 * Adds the tarball to the private profile, unless it is the one installed.
 * @param {import('./lib/host.js').Launcher} host
 * @param {string} tarball
 */
async function install(host, tarball) {
  // The profile goes on referring to the tarball, so it gets a copy that outlives the pack cache.
  const dir = path.join(dshHome, 'throughline-package')
  const spec = path.join(dir, path.basename(tarball))
  const installed = `${spec}.installed`
  if (fs.existsSync(installed)) return
  console.error('Installing the plugin')
  fs.mkdirSync(dir, { recursive: true })
  const earlier = fs.readdirSync(dir).map((name) => path.join(dir, name))
  fs.copyFileSync(tarball, spec)
  await addPlugin(host, { dshHome, profile: 'web', spec, store: path.join(dshHome, 'pnpm-store') })
  for (const file of earlier) if (file !== spec) fs.rmSync(file)
  fs.writeFileSync(installed, '')
}
