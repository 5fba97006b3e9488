// The addon and the command line on folders of a test's own, with no dsh.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { EngineClient } from '../../plugin/engine.js'
import { ROOT } from '../../scripts/lib/paths.js'
import { atEnd } from './cleanup.js'
import { writeFiles } from './files.js'
import { judgeFilesUnder } from './judge.js'
import { launch } from './process.js'

export const CLI = path.join(ROOT, 'bin', 'throughline.js')
const GIT_IDENTITY = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com']

export const posixOnly = { skip: process.platform === 'win32' }

export function git(cwd, ...args) {
  return execFileSync('git', [...GIT_IDENTITY, ...args], { cwd, encoding: 'utf8', stdio: 'pipe' })
}

/** Commits everything in a folder, making it a repository first if need be. */
export function commitAll(root) {
  git(root, 'init', '--quiet')
  git(root, 'add', '--all')
  git(root, 'commit', '--quiet', '--allow-empty', '--message', `Change ${Math.random()}`)
  return root
}

/** Points this process's home folders into a new temporary one, so the tests of a file must run one at a time. */
export function createSandbox(t) {
  const dir = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'throughline-addon-')))
  const [home, ours] = [path.join(dir, 'home'), path.join(dir, 'throughline')]
  fs.mkdirSync(home)
  Object.assign(process.env, {
    HOME: home,
    USERPROFILE: home,
    THROUGHLINE_HOME: ours,
    DSH_HOME: path.join(home, '.dsh'),
  })
  Object.assign(process.env, judgeFilesUnder(home))
  // These would lead `setup` and `doctor` to the developer's own agents.
  for (const name of ['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'XDG_CONFIG_HOME']) delete process.env[name]
  const engines = []
  atEnd(t, async () => {
    await Promise.all(engines.map((engine) => engine.close()))
    fs.rmSync(dir, { recursive: true, force: true, maxRetries: 3 })
  })

  const sandbox = {
    dir,
    home,
    data: path.join(ours, 'data'),
    cache: path.join(ours, 'cache'),
    store: path.join(ours, 'data', 'memory.db'),

    /** A folder that holds `files` and is no repository. */
    folder(files = {}, name = 'shop') {
      const root = path.join(fs.mkdtempSync(path.join(dir, 'work-')), name)
      fs.mkdirSync(root)
      return writeFiles(root, files)
    },

    /** A repository with `files` committed. */
    project: (files, name) => commitAll(sandbox.folder(files, name)),

    /** A conversation in `cwd`, served by an engine of its own, as a new process would. */
    open(cwd, config = {}, id = 'first') {
      const engine = new EngineClient({ config })
      engines.push(engine)
      return conversationIn(engine, { id, cwd })
    },

    cli: (cwd, ...args) => launch(process.execPath, [CLI, ...args], { cwd }).done,

    /** Runs a command that has to succeed, and parses what it prints with `--json`. */
    async json(cwd, ...args) {
      const { code, stdout, stderr } = await sandbox.cli(cwd, '--json', ...args)
      assert.equal(code, 0, stdout + stderr)
      return JSON.parse(stdout)
    },
  }
  return sandbox
}

function conversationIn(engine, conversation) {
  const send = async (method, fields) => (await engine.request({ method, conversation, ...fields })) ?? {}
  const expecting = (failed) => (reply) => {
    assert.equal(reply.failed, failed, reply.text)
    return reply.text
  }
  const typed = (line) => {
    const [, name, input] = /^\/(\S+)(.*)$/s.exec(line)
    return send('command', { name, input })
  }
  const talk = {
    send,
    close: () => engine.close(),
    describe: () => engine.describe(),
    /** Another conversation in the same process. */
    other: (fields) => conversationIn(engine, { cwd: conversation.cwd, ...fields }),
    tool: (name, args) => send('callTool', { name, arguments: args }).then(expecting(false)),
    refused: (name, args) => send('callTool', { name, arguments: args }).then(expecting(true)),
    command: (line) => typed(line).then(expecting(false)),
    refusedCommand: (line) => typed(line).then(expecting(true)),
    query: (query, args) => talk.tool('query_memory', { query, ...args }),
    /** Saves a lesson and returns its id. */
    save: async (args) => /ins_\S+/.exec(await talk.tool('save_lesson', args))[0],
    /** What is injected before a step; human text starts a turn. */
    step: async (humanText) => (await send('step', { step: humanText === undefined ? 2 : 1, humanText })).message?.text,
  }
  return talk
}

/** Every byte under a folder, for asking whether some text is anywhere in it. */
export function bytesUnder(folder) {
  const files = fs.readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name))
  return Buffer.concat(files.filter((file) => fs.statSync(file).isFile()).map((file) => fs.readFileSync(file)))
}

/** Shaped like a GitHub token, and put together here so that no scanner flags this file. */
export const SECRET = ['ghp', 'Zq8Lw3Vx7Rt2Ny6Bm4Kc9Hd5Jf1Gs0PaEuXo'].join('_')
