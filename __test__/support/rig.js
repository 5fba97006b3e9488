// Runs the packed plugin inside a real dsh, against a scripted model.
//
//   const rig = await createRig(t)
//   const cwd = rig.project({ 'src/parser.js': 'export function parse() {}' })
//   const { results } = await rig.converse({ cwd, script: [{ tool: 'query_memory', args: { query: 'parse' } }] })
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { ensureHost, envWithPrograms, NO_TELEMETRY } from '../../scripts/lib/host.js'
import { atEnd } from './cleanup.js'
import { writeFiles } from './files.js'
import { DEFAULT_HOST, offlinePatch } from './hosts.js'
import { installPlugins, THROUGHLINE } from './install.js'
import { judgeFilesUnder } from './judge.js'
import { startModel } from './model.js'
import { launch } from './process.js'
import { transcriptOf } from './transcript.js'
import { connectToWeb, waitFor } from './web.js'

const LAST_WORDS = 'The scripted turn is over.'
// Windows programs do not start without these. Nothing else is inherited, so no real key or endpoint reaches dsh.
const INHERITED = ['SystemRoot', 'ComSpec', 'PATHEXT']
// On Linux, dsh's sandbox gives the agent's shell an empty /tmp, where it would not see what a test has put there.
const SCRATCH = process.platform === 'linux' ? '/var/tmp' : os.tmpdir()

/** A private home with `plugins` installed in that order. State lasts across conversations, until the test `t` ends. */
export async function createRig(t, { plugins = [THROUGHLINE], profile = 'headless', version = DEFAULT_HOST } = {}) {
  const dir = fs.realpathSync(fs.mkdtempSync(path.join(SCRATCH, 'throughline-host-')))
  atEnd(t, () => fs.rmSync(dir, { recursive: true, force: true, maxRetries: 3 }))
  const [home, dshHome, tmp] = ['home', 'dsh', 'tmp'].map((name) => path.join(dir, name))
  for (const folder of [home, tmp]) fs.mkdirSync(folder)
  const host = await ensureHost(version)
  await installPlugins(host, dshHome, profile, plugins)
  const profileDir = path.join(dshHome, 'profiles', profile)
  const packageDir = path.join(profileDir, 'node_modules', 'dsh-throughline')

  const env = {
    ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
    PATH: envWithPrograms(host.programDirs).PATH,
    LANG: 'C.UTF-8',
    HOME: home,
    USERPROFILE: home,
    TMPDIR: tmp,
    TEMP: tmp,
    DSH_HOME: dshHome,
    ...judgeFilesUnder(home),
    ...NO_TELEMETRY,
    THROUGHLINE_HOME: path.join(dir, 'throughline'),
  }

  let served = 0
  const rig = {
    dir,
    env,
    host,
    dshHome,
    profileDir,
    packageDir,

    /** A new git repository that holds `files`. */
    project(files = {}) {
      const root = writeFiles(fs.mkdtempSync(path.join(dir, 'project-')), files)
      execFileSync('git', ['init', '--quiet'], { cwd: root, env })
      return root
    },

    /** Runs the installed package's command line. */
    cli(args, { cwd = rig.project() } = {}) {
      return launch(process.execPath, [path.join(packageDir, 'bin', 'throughline.js'), ...args], { cwd, env }).done
    },

    /** Saves a lesson in the project at `cwd`, from the command line. */
    async save(cwd, title, when) {
      const { code, stdout, stderr } = await rig.cli(
        ['insight', 'save', JSON.stringify({ title, trigger: { when } })],
        { cwd },
      )
      assert.equal(code, 0, stdout + stderr)
    },

    /** From now on, another release of dsh runs in this home. */
    async upgrade(version) {
      rig.host = await ensureHost(version)
    },

    /** Writes a `--patch` overlay of `patch` and of what keeps dsh offline, and returns the arguments that name it. */
    overlay(model, patch = []) {
      const file = path.join(fs.mkdtempSync(path.join(dir, 'overlay-')), 'patch.yml')
      fs.writeFileSync(file, JSON.stringify([...patch, ...offlinePatch(rig.host.version, model)]))
      return ['--patch', file]
    },

    /** Launches dsh against `model`. The other options are those of `spawn`. */
    boot(model, args, { patch, env: extraEnv, ...options }) {
      const allArgs = [...rig.host.args, '--profile', profile, ...rig.overlay(model, patch), ...args]
      return launch(rig.host.program, allArgs, { ...options, env: { ...env, ...extraEnv, ...model.env } })
    },

    /**
     * Serves `dsh web` until `stop` or the end of the test. The rig's profile has to be `web`.
     * Resolves to what `connectToWeb` gives, with `model`, `dsh`, `say` and `stop`.
     */
    async serve({ cwd = rig.project(), keyless, ...options } = {}) {
      const model = await startModel({ idPrefix: `call${++served}` })
      if (keyless) delete model.env.DEEPSEEK_API_KEY
      const dsh = rig.boot(model, ['--no-open', '--port', '0'], { cwd, timeout: 0, ...options })
      let stopping
      const stop = () => (stopping ??= stopWeb(dsh, model))
      atEnd(t, stop)
      const web = { ...(await connectToWeb(dsh)), model, dsh, stop }
      return { ...web, say: (...turn) => say(web, ...turn) }
    },

    /**
     * Boots dsh for one conversation, and asserts that the turn ran to the end of its script and dsh exited cleanly.
     * `patch` is a `--patch` overlay, and `config` is short for one that configures our row.
     * Resolves to the transcript, with `stderr`.
     */
    async converse({
      cwd = rig.project(),
      prompt = 'Follow the script.',
      script = [],
      pluginScript,
      config,
      patch = [],
      env: extraEnv,
    } = {}) {
      const entries = [...patch, ...(config ? [{ id: 'throughline', config }] : [])]
      const model = await startModel({ script: [...script, LAST_WORDS], pluginScript })
      try {
        const dsh = rig.boot(model, [prompt], { cwd, patch: entries, env: extraEnv })
        const { code, signal, stdout, stderr } = await dsh.done
        assert.ifError(model.errors[0])
        assert.equal(code, 0, `dsh ended with ${signal ?? code}:\n${stderr}`)
        assert.equal(stdout.trim(), LAST_WORDS)
        return { stderr, ...transcriptOf(model.requests) }
      } finally {
        await model.close()
      }
    },
  }
  return rig
}

async function stopWeb(dsh, model) {
  dsh.child.kill()
  await dsh.done
  await model.close()
}

/** Runs a turn of `dsh web` in which the model follows `script`, and resolves to its transcript. */
async function say({ model, dsh, call, idle }, sessionId, text, script = [], lastWords = 'Done.') {
  const earlier = model.requests.length
  let ended = false
  const end = () => {
    ended = true
    return lastWords
  }
  model.follow([...script, end], sessionId)
  await call('session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text }] })
  await waitFor(dsh, () => ended || model.errors.length > 0)
  assert.ifError(model.errors[0])
  await idle(sessionId)
  const isOurs = (request) => request.kind !== 'agent' || request.ofSubagent || request.sessionId === sessionId
  return transcriptOf(model.requests.slice(earlier).filter(isOurs))
}

/** The script step that runs a command. */
export function bash(command, args) {
  return { tool: 'bash', args: { command, description: 'Run it', ...args } }
}

/** The script step that starts a subagent, which follows `script`. No other message may hold its `prompt`. */
export function subagent(prompt, script, args) {
  return { tool: 'subagent', args: { description: 'Part', prompt, run_in_background: false, ...args }, script }
}

/** The script step that calls `query_memory`. */
export function query(text, args) {
  return { tool: 'query_memory', args: { query: text, ...args } }
}
