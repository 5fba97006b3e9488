// From the packed tarball and a home that holds nothing of ours.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { packPlugin } from '../../scripts/lib/pack.js'
import { npm } from '../../scripts/lib/run.js'
import { CLIENTS, createUser, DEPLOY_LESSON, isolate, ran, SHOP } from '../support/clients.js'

const NAMES = Object.keys(CLIENTS)
const skip = await isolate(...NAMES)

async function userWithTarball(t, names) {
  const user = await createUser(t, names)
  const prefix = path.join(user.dir, 'global')
  await npm([
    'install',
    '--global',
    '--prefix',
    prefix,
    '--offline',
    '--cache',
    path.join(user.dir, 'npm'),
    await packPlugin(),
  ])
  user.cli = path.join(prefix, 'bin', 'throughline')
  return { user, cwd: user.project(SHOP), installed: path.join(prefix, 'lib', 'node_modules', 'dsh-throughline') }
}

test('one command makes each client hold a command under a lesson that another saved', { skip }, async (t) => {
  const { user, cwd } = await userWithTarball(t, NAMES)
  const read = (file) => fs.readFileSync(path.join(user.home, file), 'utf8')
  const files = NAMES.flatMap((name) => Object.keys(CLIENTS[name].files('')))
  const before = files.map(read)
  await user.throughline(['setup', '--write'])

  const saving = (name) =>
    CLIENTS[name].ours('save_lesson', { title: `Ask ${name} first`, trigger: { when: { commands: [`make ${name}`] } } })
  const heldFor = async (name, author, script = []) => {
    const { results } = await user.converse(name, { cwd, script: [CLIENTS[name].shell(`make ${author}`), ...script] })
    assert.match(results[0], new RegExp(`Nothing ran.*Ask ${author} first`, 's'))
  }
  await user.converse('codex', { cwd, script: [saving('codex')] })
  await heldFor('claude-code', 'codex', [saving('claude-code')])
  await heldFor('opencode', 'claude-code', [saving('opencode')])
  await heldFor('codex', 'opencode')

  await user.throughline(['setup', '--remove'])
  // Claude Code and Codex keep notes of their own in these files.
  const [claude, codex, opencode] = files.map(read)
  assert.doesNotMatch(claude, /mcpServers": \{\s+"throughline|throughline\.cjs/)
  assert.equal(codex.replace(/\n\[projects\..*\]\ntrust_level = .*\n/, ''), before[1])
  assert.equal(opencode, before[2])
  for (const file of ['.claude/settings.json', '.codex/hooks.json', '.config/opencode/plugins/throughline.js']) {
    assert.ok(!fs.existsSync(path.join(user.home, file)), file)
  }
})

test('the package is a plugin for Claude Code', { skip }, async (t) => {
  const { user, cwd, installed } = await userWithTarball(t, ['claude-code'])
  await user.client('claude-code', ['plugin', 'marketplace', 'add', installed])
  await user.client('claude-code', ['plugin', 'install', 'throughline@throughline'])
  await user.throughline(['call', 'save_lesson', JSON.stringify(DEPLOY_LESSON)], cwd)
  await user.throughline(['setup', 'claude-code', '--write'])
  assert.doesNotMatch(fs.readFileSync(path.join(user.home, '.claude/settings.json'), 'utf8'), /"hooks"/)

  const deploy = CLIENTS['claude-code'].shell('make deploy')
  const search = { tool: 'mcp__plugin_throughline_throughline__query_memory', args: { query: 'drainQueue' } }
  const { results } = await user.converse('claude-code', { cwd, script: [deploy, deploy, search] })
  assert.match(results[0], /Nothing ran.*Drain the queue first/s)
  assert.deepEqual(ran(cwd), ['deploy'])
  assert.match(results[2], /src\/queue\.js:1/)
})
