import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { textOf } from '../support/model.js'
import { bash, createRig, subagent } from '../support/rig.js'

const todos = (status) => ({ tool: 'todo_write', args: { todos: [{ content: 'Ship it', status }] } })
const lesson = (title, when) => ({ tool: 'save_lesson', args: { title, trigger: { when } } })
const UNSANDBOXED = { DSH_PERMISSION_MODE: 'danger-full-access' }

test('a lesson saved in the middle of a task stops the matching command in the next conversation', async (t) => {
  const rig = await createRig(t)
  const cwd = rig.project({ 'deploy.sh': 'echo done >> deployed.txt\n' })
  const exists = (name) => fs.existsSync(path.join(cwd, name))
  const first = await rig.converse({
    cwd,
    script: [
      todos('in_progress'),
      lesson('Migrate before deploying', { commands: ['sh deploy.sh'] }),
      lesson('Mind the {{quota}}', { ops: ['read-image'], intents: ['回滚'] }),
      todos('completed'),
    ],
  })
  assert.match(textOf(first.steps[0].body.messages[0]), /save_lesson with the mistake/)

  await t.test('before it has any effect, with the rest of its batch; the retry runs', async () => {
    const seen = []
    const retry = () => {
      seen.push(exists('deployed.txt'), exists('after.txt'))
      return bash('cd . && sh deploy.sh')
    }
    const { steps, results, injected } = await rig.converse({
      cwd,
      env: UNSANDBOXED,
      prompt: '先回滚上一个版本',
      script: [
        { tools: [bash('cd . && sh deploy.sh'), bash('touch after.txt'), bash('cat deploy.sh')] },
        retry,
        bash('ls'),
      ],
    })
    assert.match(injected[0].join(), /Mind the \{\{quota\}\}/)
    assert.match(results[0], /Nothing ran.*Migrate before deploying.*repeat it/s)
    assert.match(results[1], /Nothing ran/)
    assert.match(results[2], /echo done/)
    assert.deepEqual(seen, [false, false])
    assert.equal(fs.readFileSync(path.join(cwd, 'deployed.txt'), 'utf8'), 'done\n')
    steps.reduce((before, { body }) => {
      const sent = JSON.stringify([body.tools, body.messages])
      assert.ok(sent.startsWith(before), 'each request extends the one before')
      return sent.slice(0, -2)
    }, '')
  })

  await t.test('in a subagent too, and a read-only op delivers with its result', async () => {
    const { subagents, injected } = await rig.converse({
      cwd,
      env: UNSANDBOXED,
      script: [subagent('请回滚', [bash('sh deploy.sh')]), { tool: 'read_image', args: { file_path: 'missing.png' } }],
    })
    assert.deepEqual(subagents.injected.flat(), [], "a subagent's prompt is not a person's intent")
    assert.match(subagents.results[0], /Nothing ran.*Migrate before deploying/s)
    assert.match(injected.at(-1).join(), /Mind the/)
  })

  await t.test('an unrelated conversation gets nothing', async () => {
    const { results, injected } = await rig.converse({
      cwd,
      env: UNSANDBOXED,
      prompt: 'How many files are there?',
      script: [bash('echo "sh deploy.sh"')],
    })
    assert.match(results[0], /^sh deploy\.sh/)
    assert.deepEqual(injected.flat(), [])
  })
})
