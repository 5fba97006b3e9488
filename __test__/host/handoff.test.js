import assert from 'node:assert/strict'
import { test } from 'node:test'
import { textOf } from '../support/protocols.js'
import { bash, createRig } from '../support/rig.js'
import { waitFor } from '../support/web.js'

const FILES = {
  'refund.js': 'module.exports = (yen) => Math.floor(yen * 1.1)\n',
  'refund.test.js': `require('node:test')('rounds yen up', () => require('node:assert').equal(require('./refund')(5), 6))\n`,
}
const FINDING = 'The cause is that the tax is floored.'
const resume = ({ body }) => ({
  tool: 'select_task',
  args: { taskId: /tsk_\w+/.exec(body.messages.map(textOf).join())[0] },
})

test('dsh is killed in the middle of a fix, and a new conversation reaches it all with one call', async (t) => {
  const rig = await createRig(t, { profile: 'web' })
  const cwd = rig.project(FILES)
  const web = await rig.serve()
  const { workspaceId } = (await web.call('workspace.create', { path: cwd })).workspace
  const { sessionId } = await web.call('session.create', { workspaceId })
  let isStuck = false
  const getStuck = () => {
    isStuck = true
    return { hang: true }
  }
  web.model.follow(
    [
      { tool: 'read', args: { file_path: 'refund.js' } },
      { text: FINDING, tool: 'edit', args: { file_path: 'refund.js', old_string: 'floor', new_string: 'trunc' } },
      bash('node --test 2>&1 | tail -40'),
      getStuck,
    ],
    sessionId,
  )
  const content = [{ type: 'text', text: "Fix the rounding of refunds. Don't push." }]
  await web.call('session.prompt', { sessionId, mode: 'queue', content })
  await waitFor(web.dsh, () => isStuck)
  web.dsh.child.kill('SIGKILL')
  await web.stop()

  const restarted = await rig.serve()
  const next = await restarted.call('session.create', { workspaceId })
  const { results } = await restarted.say(next.sessionId, 'Carry on', [resume])
  assert.match(
    JSON.parse(results[0]).card,
    /Don't push.*tax is floored.*FAILED: node --test.*rounds yen up.*Edited: refund\.js/s,
  )

  const fork = await restarted.call('session.fork', { sessionId: next.sessionId })
  const { injected } = await restarted.say(fork.sessionId, 'Try another way')
  assert.match(injected[0].at(-1), /Current task: Fix the rounding of refunds/)
})

test('a note is asked for once when a compaction is near', async (t) => {
  const rig = await createRig(t)
  const write = { tool: 'write', args: { file_path: 'a.js', content: '' } }
  const full = { ...bash('true'), promptTokens: 750_000 }
  const { injected } = await rig.converse({ script: [write, full, full] })
  assert.deepEqual(injected[1], [])
  assert.match(injected.at(-1).join('\0'), /^[^\0]*soon be compacted[^\0]*$/)
})
