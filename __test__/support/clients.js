// Real Claude Code, Codex and OpenCode with a scripted model. They inherit no variable, get a home of their own and a
// made-up key, and start only where loopback is the sole network interface.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { ensurePackage } from '../../scripts/lib/packages.js'
import { atEnd } from './cleanup.js'
import { writeFiles } from './files.js'
import { startModel, textOf } from './model.js'
import { launch } from './process.js'
import { CLI, commitAll } from './sandbox.js'

const KEY = 'made-up-key'
const json = JSON.stringify

/** Codex's models call every tool from a program. */
export const program = (code) => ({ tool: 'exec', args: code })

/** `files` and `env` only point a client at the model and turn off its other traffic. */
export const CLIENTS = {
  'claude-code': {
    package: ['@anthropic-ai/claude-code', '2.1.358'],
    program: `../claude-code-linux-${process.arch}/claude`,
    files: () => ({
      '.claude.json': json({ hasCompletedOnboarding: true, customApiKeyResponses: { approved: [KEY] } }),
    }),
    env: (url, tmp) => ({
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_MAX_RETRIES: '0',
      CLAUDE_CODE_TMPDIR: tmp,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    }),
    args: (prompt) => ['-p', prompt, '--allowedTools', 'Bash,Monitor,Write'],
    shell: (command) => ({ tool: 'Bash', args: { command } }),
    write: (file, content) => ({ tool: 'Write', args: { file_path: file, content } }),
    ours: (tool, args) => ({ tool: `mcp__throughline__${tool}`, args }),
  },
  codex: {
    package: ['@openai/codex', '0.177.4'],
    program: `../codex-linux-${process.arch}/vendor/${os.machine()}-unknown-linux-musl/bin/codex`,
    files: (url) => ({
      '.codex/config.toml': `model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

# The model is on loopback.
[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "SCRIPTED_KEY"
request_max_retries = 0
stream_max_retries = 0

[features]
apps = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false
`,
    }),
    env: () => ({ SCRIPTED_KEY: KEY }),
    // Its sandbox cannot be had in every container, and plays no part here.
    args: (prompt) => ['exec', prompt, '--sandbox', 'danger-full-access'],
    shell: (cmd) => program(`text(await tools.exec_command(${json({ cmd })}))`),
    write: (file, content) =>
      program(
        `text(await tools.apply_patch(${json(`*** Begin Patch\n*** Add File: ${file}\n+${content}\n*** End Patch\n`)}))`,
      ),
    ours: (tool, args) => program(`text((await tools.mcp__throughline__${tool}(${json(args)})).content[0].text)`),
  },
  opencode: {
    package: ['opencode-ai', '1.19.5'],
    program: `../opencode-linux-${process.arch}/bin/opencode`,
    files: (url) => ({
      '.config/opencode/opencode.json': json({
        $schema: 'https://opencode.ai/config.json',
        model: 'scripted/scripted',
        autoupdate: false,
        share: 'disabled',
        enabled_providers: ['scripted'],
        provider: {
          scripted: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: KEY },
            models: { scripted: {} },
          },
        },
      }),
    }),
    env: () => ({
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      npm_config_offline: 'true',
    }),
    args: (prompt) => ['run', prompt],
    shell: (command) => ({ tool: 'bash', args: { command, description: 'Scripted' } }),
    write: (file, content) => ({ tool: 'write', args: { filePath: file, content } }),
    ours: (tool, args) => ({ tool: `throughline_${tool}`, args }),
  },
}

const programOf = async (name) => path.join(await ensurePackage(...CLIENTS[name].package), CLIENTS[name].program)

function isIsolated() {
  const interfaces = fs.readFileSync('/proc/net/dev', 'utf8').match(/^\s*[^\s:|]+:/gm)
  return interfaces.every((name) => name.trim() === 'lo:')
}

/**
 * Installs the clients `names`, and runs this script again with no network. It resolves only in there, to false, or
 * where that cannot be done, to the reason for skipping.
 */
export async function isolate(...names) {
  if (!process.report.getReport().header.glibcVersionRuntime) return 'the real clients are run only on Linux with glibc'
  if (isIsolated()) return false
  const unshare = [process.getuid() === 0 ? '-n' : '-rn', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh']
  if (spawnSync('unshare', [...unshare, 'true']).status !== 0) {
    return 'the network cannot be isolated here, which needs `unshare -n` and `ip`'
  }
  for (const name of names) await programOf(name)
  const again = [process.execPath, ...process.execArgv, ...process.argv.slice(1)]
  process.exit(spawnSync('unshare', [...unshare, ...again], { stdio: 'inherit' }).status ?? 1)
}

/** One user's home, in which the clients `names` have their model and nothing else. `cli` is our command's script. */
export async function createUser(t, names, { cli = CLI } = {}) {
  assert.ok(isIsolated(), 'isolate() comes first')
  const dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'throughline-clients-')))
  atEnd(t, () => fs.rmSync(dir, { recursive: true, force: true, maxRetries: 5 }))
  const model = await startModel()
  atEnd(t, () => model.close())
  // Codex sets up its helpers only if the home is outside the temporary folder.
  const [home, tmp, bin] = ['home', 'tmp', 'bin'].map((name) => path.join(dir, name))
  for (const folder of [home, tmp, bin]) fs.mkdirSync(folder)
  // Node alone, and not its folder, which may hold another copy of a client.
  fs.symlinkSync(process.execPath, path.join(bin, 'node'))
  const env = { LANG: 'C.UTF-8', SHELL: '/bin/bash', PATH: `${bin}:/usr/bin:/bin`, HOME: home, TMPDIR: tmp }
  // Codex does not pass this to a server unless it is told to.
  env.XDG_DATA_HOME = path.join(dir, "it's my 数据")
  for (const name of names) {
    writeFiles(home, CLIENTS[name].files(model.url))
    Object.assign(env, CLIENTS[name].env(model.url, tmp))
  }

  async function succeed(command, args, cwd = dir) {
    const { code, stdout, stderr } = await launch(command, args, { cwd, env: { ...env, PWD: cwd } }).done
    assert.equal(code, 0, stdout + stderr)
    return stdout
  }

  const user = {
    dir,
    home,
    env,
    cli,
    project: (files) => commitAll(writeFiles(fs.mkdtempSync(path.join(dir, 'project-')), files)),
    throughline: (args, cwd) => succeed(process.execPath, [user.cli, ...args], cwd),
    client: async (name, args, cwd) => succeed(await programOf(name), args, cwd),

    /**
     * One conversation. Resolves to the `results` of the script's calls, the text that was `added` to the request
     * after each step (the first being all of the first request), the `requests` and the client's `stdout`.
     */
    async converse(name, { cwd, prompt = 'Carry on', script, args = [] }) {
      const from = model.requests.length
      model.follow([...script, 'Done.'])
      const stdout = await user.client(name, [...CLIENTS[name].args(prompt), ...args], cwd)
      assert.deepEqual(model.errors, [])
      const requests = model.requests.slice(from).filter(({ kind }) => kind === 'agent')
      const read = requests.map(({ body }) => body.messages.filter(({ role }) => role !== 'assistant'))
      const resultOf = ({ id }) => textOf(read.flat().find((message) => message.tool_call_id === id))
      const added = read.map((messages, at) =>
        messages
          .slice(read[at - 1]?.length)
          .map(textOf)
          .join('\n'),
      )
      return { results: requests.flatMap(({ calls }) => calls).map(resultOf), added, requests, stdout }
    },
  }
  return user
}

/** A project whose `make deploy` and `make release` each add a line to the file `ran`. */
export const SHOP = {
  Makefile: 'deploy release:\n\t@echo $@ >> ran\n',
  'src/queue.js': 'export function drainQueue(queue) {\n  queue.length = 0\n}\n',
}
export const DEPLOY_LESSON = { title: 'Drain the queue first', trigger: { when: { commands: ['make deploy'] } } }
const ERROR_LESSON = { title: 'Start the database first', trigger: { when: { errors: ['ECONNREFUSED 5432'] } } }
export const FAILING_COMMAND = `node -e "console.error('connect ECONNREFUSED', 5431 + 1); process.exit(3)"`

/** The targets that have really run in `cwd`. */
export function ran(cwd) {
  const file = path.join(cwd, 'ran')
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8').trim().split('\n') : []
}

/** A user of the one client, set up by `setup --write`, and a shop with both lessons. */
export async function shopWith(t, name, files) {
  const user = await createUser(t, [name])
  const cwd = user.project({ ...SHOP, ...files })
  await user.throughline(['setup', name, '--write'])
  for (const lesson of [DEPLOY_LESSON, ERROR_LESSON]) await user.throughline(['call', 'save_lesson', json(lesson)], cwd)
  return { user, cwd, converse: (options) => user.converse(name, { cwd, ...options }) }
}

/** A step that first asserts what has run so far. */
export const after = (cwd, targets, step) => () => {
  assert.deepEqual(ran(cwd), targets)
  return step
}

/** `make test` prints a long run with one failure in its middle, and exits 0. `make check` prints a fifth of it. */
export const LONG_RUN = {
  Makefile: `${SHOP.Makefile}test:\n\t@node run.js\ncheck:\n\t@node run.js | sed -n 1600,2400p\n`,
  'run.js': `for (let n = 1; n <= 4000; n++) console.log(n === 2000 ? 'not ok 2000 - refunds the fee' : 'ok ' + n + ' - totals basket ' + n)\n`,
}

export function switchShrinkingOn(user) {
  writeFiles(user.home, {
    '.dsh/cordis.patch.yml': '- id: throughline-budget\n  config: { tail: { enabled: true } }\n',
  })
}
