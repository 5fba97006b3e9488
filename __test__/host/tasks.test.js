import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { test } from 'node:test'
import { textOf } from '../support/model.js'
import { createRig, query, subagent } from '../support/rig.js'

const CALLER = [{ insert: [{ id: 'caller', name: new URL('../support/plugins/caller.js', import.meta.url).href }] }]
const caller = (action, args) => ({ tool: 'caller', args: { action, ...args } })
const STEPS = [
  { content: 'Validate the amount', status: 'completed' },
  { content: 'Write the refund tests', status: 'in_progress' },
]
const plan = (todos = STEPS) => ({ tool: 'todo_write', args: { todos } })
const write = (file_path) => ({ tool: 'write', args: { file_path, content: 'export {}\n' } })
const CARD =
  /\[x\] Validate the amount.*\[\*\] Write the refund tests.*Edited: child\.js, refund\.js.*Read: README\.md.*Zero cents/s

test('one conversation starts a task, and after a restart others resume it', async (t) => {
  const rig = await createRig(t)
  const cwd = rig.project({ 'README.md': '# Shop\n' })
  const first = await rig.converse({
    cwd,
    prompt: 'Add partial refunds to checkout',
    script: [
      { tool: 'read', args: { file_path: 'README.md' } },
      plan(),
      write('refund.js'),
      { tool: 'save_lesson', args: { title: 'Zero cents are refused by {{gateway}}', scope: 'task' } },
      subagent('Do a part.', [plan([{ content: "The subagent's own list", status: 'pending' }]), write('child.js')]),
    ],
  })
  assert.deepEqual(first.injected.slice(0, 4).flat(), [], "the model's own list is not echoed")
  const { tasks } = JSON.parse((await rig.cli(['task', 'list', '--json'], { cwd })).stdout)
  assert.deepEqual(
    tasks.map(({ title, steps, files }) => ({ title, steps, files })),
    [{ title: 'Add partial refunds to checkout', steps: STEPS, files: ['child.js', 'refund.js', 'README.md'] }],
  )

  await t.test('by select_task, with the id that the first request names', async () => {
    const select = ({ body }) => ({
      tool: 'select_task',
      args: { taskId: /tsk_\w+/.exec(body.messages.map(textOf).join())[0] },
    })
    const { injected, results } = await rig.converse({
      cwd,
      prompt: 'go on',
      patch: CALLER,
      script: [select, caller('todos')],
    })
    assert.match(
      injected.at(-1).join('\n'),
      /^\[Memory Inject\] Open tasks: "Add partial refunds to checkout" \(1\/2[^\n]*$/,
    )
    assert.match(results[0], /Write the refund tests.*refund\.js.*Zero cents/s)
    assert.deepEqual(JSON.parse(results[1]), STEPS, "the host's todo list shows the steps")
  })

  await t.test('by /task switch, and again after a compaction', async () => {
    const compaction = { id: 'compaction-basic', config: { thresholdRatio: 0.02, retainTokens: 50 } }
    const { steps, injected, results } = await rig.converse({
      cwd,
      patch: [...CALLER, compaction],
      script: [
        caller('type', { line: `/task switch ${tasks[0].id}` }),
        caller('type', { line: '/tasks' }),
        { ...caller('type', { line: '/insight list' }), promptTokens: 30_000 },
      ],
    })
    assert.match(injected[1].at(-1), CARD)
    assert.deepEqual(injected[2], injected[1], 'an unchanged card is not sent again')
    assert.match(JSON.parse(results[1]).text, /^1 task\. Current: "Add partial refunds to checkout"/)
    assert.equal(injected[3].length, 1, 'the compaction took the earlier messages')
    assert.match(textOf(steps[3].body.messages.at(-1)), CARD)
  })

  await t.test('and in the retry of a request that overflowed the context', async () => {
    const { injected } = await rig.converse({
      cwd,
      patch: CALLER,
      script: [
        caller('type', { line: `/task switch ${tasks[0].id}` }),
        caller('type', { line: '/tasks' }),
        { status: 400, error: 'context length exceeded' },
        caller('type', { line: '/tasks' }),
      ],
    })
    assert.equal(injected[3].length, 1, 'the compaction took the earlier messages')
    assert.match(injected[3][0], CARD)
    assert.deepEqual(injected[4], injected[3], 'the next step does not repeat it')
  })
})

test('in read-only mode memory works, the service too, and the project is not touched', async (t) => {
  const rig = await createRig(t)
  const cwd = rig.project({ 'kettle.py': 'def descale():\n    pass\n' })
  const service = (operation, ...args) => caller('service', { operation, args })
  const { results, pluginCalls } = await rig.converse({
    cwd,
    patch: CALLER,
    env: { DSH_PERMISSION_MODE: 'read-only' },
    config: { reflection: { enabled: true } },
    script: [
      plan(),
      service('remember', { problem: 'Descale fails', solution: 'Use vinegar' }, { root: cwd }),
      service('recall', 'descale', { root: cwd }),
      query('vinegar'),
      service('forget', 'vinegar', { root: cwd }),
      service('stats', { root: cwd }),
    ],
    pluginScript: [JSON.stringify({ lessons: [{ pattern: 'Learnt at the end' }] })],
  })
  assert.equal(JSON.parse(results[1]).action, 'created')
  assert.deepEqual(
    JSON.parse(results[2]).results.map((result) => result.title),
    ['Descale fails', 'def descale()'],
  )
  assert.match(results[3], /Use vinegar/)
  assert.equal(JSON.parse(results[4]).deleted, 1)
  assert.equal(JSON.parse(results[5]).memory.tasks, 1)
  assert.equal(execFileSync('git', ['status', '--porcelain', '--ignored'], { cwd, encoding: 'utf8' }), '?? kettle.py\n')
  assert.equal(pluginCalls.length, 1, 'reflection ran when the conversation ended')
  assert.match((await rig.cli(['insight', 'list', '--all'], { cwd })).stdout, /draft\] Learnt at the end/)
})

test('two interleaved tasks, and an edit made while a list was on its way, last through a restart', async (t) => {
  const rig = await createRig(t, { profile: 'web' })
  const cwd = rig.project()
  const tasks = async () => JSON.parse((await rig.cli(['task', 'list', '--json'], { cwd })).stdout).tasks
  const list = (steps) => plan(Object.entries(steps).map(([content, status]) => ({ content, status })))
  const refunds = { 'Validate the amount': 'completed', 'Store the refund': 'pending', 'Run the tests': 'pending' }
  const linter = { 'Bump eslint': 'pending', 'Run the tests': 'pending' }

  const web = await rig.serve()
  const { workspace } = await web.call('workspace.create', { path: cwd })
  const { sessionId } = await web.call('session.create', { workspaceId: workspace.workspaceId })
  await web.say(sessionId, 'Add partial refunds', [list(refunds)])
  async function whileTheUserEdits() {
    const [{ id }] = await tasks()
    const edit = { action: 'steps', id, edit: { kind: 'add', text: 'Tell the team' } }
    assert.ifError((await web.askAsPanel({ endpoint: 'changeTask', arguments: edit, sessionId })).error)
    return list({ ...linter, 'Bump eslint': 'completed' })
  }
  const { injected } = await web.say(sessionId, 'Upgrade the linter', [list(linter), whileTheUserEdits])
  assert.match(injected.at(-1).at(-1), /\[x\] Bump eslint.*Tell the team.*merged/s)
  await web.stop()

  const restarted = await rig.serve()
  const further = { ...refunds, 'Store the refund': 'completed' }
  await restarted.say(sessionId, 'Back to the refunds', [list(further), list({})])
  assert.deepEqual(
    (await tasks()).map(({ title, steps }) => [title, steps]),
    [
      ['Add partial refunds', list(further).args.todos],
      ['Upgrade the linter', list({ ...linter, 'Bump eslint': 'completed', 'Tell the team': 'pending' }).args.todos],
    ],
  )
})
