import assert from 'node:assert/strict'
import { test } from 'node:test'
import { after, CLIENTS, isolate, LONG_RUN, ran, shopWith, switchShrinkingOn } from '../support/clients.js'

const skip = await isolate('opencode')
const { shell } = CLIENTS.opencode

test('batches and subagents are held, the todo list becomes the task, and long output shrinks', { skip }, async (t) => {
  const { user, cwd, converse } = await shopWith(t, 'opencode', LONG_RUN)
  switchShrinkingOn(user)
  const todo = (content, status) => ({ content, status, priority: 'high' })
  const { results } = await converse({
    prompt: 'Add coupons',
    script: [
      { tool: 'todowrite', args: { todos: [todo('Model', 'pending'), todo('Spare', 'cancelled')] } },
      { tools: [shell('make deploy'), shell('make release')] },
      after(cwd, [], shell('make test')),
      { tool: 'task', args: { description: 'Deploy', prompt: 'Put it live', subagent_type: 'general' } },
      shell('make deploy'),
      'It was held.',
    ],
  })
  assert.match(results[3], /not ok 2000.*Left out/s)
  assert.match(results[5], /Nothing ran.*Drain the queue first/s)
  assert.deepEqual(ran(cwd), [])
  const { tasks } = JSON.parse(await user.throughline(['--json', 'task', 'list'], cwd))
  assert.deepEqual(
    tasks.map(({ steps }) => steps),
    [[{ content: 'Model', status: 'pending' }]],
  )
})
