import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import {
  after,
  CLIENTS,
  FAILING_COMMAND,
  isolate,
  LONG_RUN,
  ran,
  shopWith,
  switchShrinkingOn,
} from '../support/clients.js'

const skip = await isolate('claude-code')
const { shell, ours } = CLIENTS['claude-code']

function editJson(file, change) {
  const value = JSON.parse(fs.readFileSync(file, 'utf8'))
  change(value)
  fs.writeFileSync(file, JSON.stringify(value))
}

test('monitors are held, jobs fail, long output shrinks, and the person is shown why', { skip }, async (t) => {
  const { user, cwd, converse } = await shopWith(t, 'claude-code', LONG_RUN)
  switchShrinkingOn(user)
  const { results, added, stdout } = await converse({
    args: ['--output-format', 'stream-json', '--verbose'],
    script: [
      { tool: 'Monitor', args: { command: 'make deploy', description: 'Deploy', timeout_ms: 5000 } },
      shell('make test'),
      ours('forget', { id_or_query: 'Drain the queue first' }),
      { tool: 'Bash', args: { command: `trap 'touch ended' EXIT; ${FAILING_COMMAND}`, run_in_background: true } },
      shell('until [ -e ended ]; do sleep 0.1; done; sleep 1'),
      shell('true'),
    ],
  })
  assert.match(results[0], /Nothing ran.*Drain the queue first/s)
  assert.deepEqual(ran(cwd), [])
  assert.match(stdout, /Throughline held this call: [^"]*Drain the queue first/)
  assert.match(results[1], /not ok 2000.*Left out/s)
  assert.match(results[2], /permission/)
  assert.match(added.slice(4).join('\n'), /Start the database first/)
})

test('no hold is lost while the server starts, and a whole batch waits for it', { skip }, async (t) => {
  const { user, cwd, converse } = await shopWith(t, 'claude-code')
  editJson(path.join(user.home, '.claude.json'), ({ mcpServers: { throughline: server } }) => {
    Object.assign(server, { command: 'sh', args: ['-c', 'sleep 6; exec node "$@"', 'sh', ...server.args] })
  })
  const batch = { tools: [shell('make deploy'), shell('make deploy'), shell('make release')] }
  await converse({ script: [batch, after(cwd, [], batch)] })
  assert.deepEqual(ran(cwd), ['deploy', 'deploy', 'release'])
})

test('a subagent is held for itself, and a compaction makes the lesson unread', { skip }, async (t) => {
  const { cwd, converse } = await shopWith(t, 'claude-code')
  const delegate = { tool: 'Agent', args: { description: 'Deploy', prompt: 'Put it live', run_in_background: false } }
  const deploy = shell('make deploy')
  const { results } = await converse({ script: [deploy, delegate, deploy, 'It was held.', after(cwd, [], deploy)] })
  assert.match(results[2], /Nothing ran.*Drain the queue first/s)
  assert.deepEqual(ran(cwd), ['deploy'])
  await converse({ prompt: '/compact', args: ['--continue'], script: ['<summary>It was deployed.</summary>'] })
  await converse({ args: ['--continue'], script: [deploy] })
  assert.deepEqual(ran(cwd), ['deploy'])
})

test('without the hook for the end of a batch, nothing jams', { skip }, async (t) => {
  const { user, cwd, converse } = await shopWith(t, 'claude-code')
  editJson(path.join(user.home, '.claude/settings.json'), ({ hooks }) => delete hooks.PostToolBatch)
  await converse({ script: [shell('make deploy'), shell('make release'), shell('make deploy')] })
  assert.deepEqual(ran(cwd), ['release', 'deploy'])
})
