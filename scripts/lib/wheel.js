// Gets a dsh release from its makers' Python wheel, which holds the whole program and its locked dependencies in one
// executable. That executable cannot create a conversation in its web app, so its packages are unpacked and run on Node.
import fs from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { capture } from './run.js'
import { installWithApt, onPath } from './system.js'

const WHEEL = 'deepseek-harness-runtime-bin'
const UNPACKING_ROW = fileURLToPath(new URL('wheel-row.js', import.meta.url))

/** On Linux, a dsh from a wheel runs commands only inside bubblewrap. */
function hasSandbox() {
  return process.platform !== 'linux' || Boolean(onPath('bwrap'))
}

/** Whether this machine, as it is, can fetch and run a dsh from a wheel. */
export function canRunWheels() {
  return process.platform !== 'win32' && Boolean(onPath('python3')) && hasSandbox()
}

/** Installs what `canRunWheels` finds missing, or says what to install. */
export async function prepareForWheels() {
  if (canRunWheels()) return
  console.error('Installing what dsh needs from the system')
  if (await installWithApt(onPath('python3') ? ['bubblewrap'] : ['bubblewrap', 'python3-pip'])) return
  throw new Error('The tests need Linux or macOS, python3 with pip, and on Linux bubblewrap (bwrap).')
}

/**
 * Makes `dir/node_modules` hold that release, as npm would have left it.
 * @param {string} version such as 0.2.1-rc.2
 * @param {string} dir
 */
export async function unpackWheel(version, dir) {
  const [work, modules] = [path.join(dir, 'wheel'), path.join(dir, 'node_modules')]
  const requirement = `${WHEEL}==${version.replace('-rc.', 'rc')}`
  const pipFlags = ['--quiet', '--no-deps', '--no-compile', '--only-binary', ':all:', '--target', work]
  await capture('python3', ['-m', 'pip', 'install', ...pipFlags, requirement], { cwd: dir })

  const runtime = path.join(work, 'deepseek_harness_runtime', 'runtime')
  const name = fs.readdirSync(runtime).find((file) => /^deepseek-.*-(x64|arm64)$/.test(file))
  if (!name) throw new Error(`${requirement} holds no dsh executable`)
  const executable = path.join(runtime, name)

  // Without its runner dsh starts no conversation, so it calls no model.
  const rows = [
    { id: 'headless-runner', disabled: true },
    { id: 'session-telemetry-otel', disabled: true },
    { insert: [{ id: 'unpack', name: UNPACKING_ROW }] },
  ]
  const patch = path.join(work, 'unpack.yml')
  fs.writeFileSync(patch, JSON.stringify(rows))
  const folders = { HOME: work, TMPDIR: work, DSH_HOME: path.join(work, 'dsh'), UNPACK_TO: modules }
  const env = { ...folders, DSH_TELEMETRY_DISABLED: '1', DSH_TELEMETRY_MODE: 'DISABLED' }
  await capture(executable, ['--profile', 'headless', '--patch', patch, 'unpack'], { cwd: work, env })

  hoistNestedPackages(modules)
  // The wheel keeps ripgrep beside the executable, and the packages look for it among themselves.
  const ripgrep = path.join(modules, '@vscode', `ripgrep-${process.platform}-${process.arch}`, 'bin', 'rg')
  fs.cpSync(`${executable}-rg`, ripgrep, { force: false })
  fs.rmSync(work, { recursive: true, force: true })
}

/**
 * Some of dsh's packages are nested where others that import them cannot find them, so each gets a link at the top.
 * @param {string} modules
 */
function hoistNestedPackages(modules) {
  const topScope = path.join(modules, '@deepseek-ai')
  const scopes = [topScope]
  for (const scope of scopes) {
    for (const name of fs.readdirSync(scope)) {
      const [found, link] = [path.join(scope, name), path.join(topScope, name)]
      if (!fs.existsSync(link)) fs.symlinkSync(path.relative(topScope, found), link)
      const nestedScope = path.join(found, 'node_modules', '@deepseek-ai')
      if (fs.existsSync(nestedScope)) scopes.push(nestedScope)
    }
  }
}
