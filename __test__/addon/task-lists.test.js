// No write of a todo list destroys work.
import assert from 'node:assert/strict'
import path from 'node:path'
import { test } from 'node:test'
import { hookedSession } from '../support/agents.js'
import { bytesUnder, createSandbox, git } from '../support/sandbox.js'

/** A leading `x ` completes a step. */
const steps = (...lines) =>
  lines.map((line) => ({ content: line.replace(/^x /, ''), status: line.startsWith('x ') ? 'completed' : 'pending' }))
const REFUNDS = ['x Map the gateway calls', 'x Validate the amount', 'Store the refund', 'Run the tests']
const LINTER = ['Bump eslint', 'Migrate the flat config', 'Run the tests']

async function start(t, first = REFUNDS) {
  const sandbox = createSandbox(t)
  const root = sandbox.project()
  const talk = sandbox.open(root)
  const tasks = async () => (await sandbox.json(root, 'task', 'list', '--all')).tasks
  await talk.step('Add partial refunds')
  await write(talk, first)
  await talk.step()
  const [{ id }] = await tasks()
  const plans = async () => Object.fromEntries((await tasks()).map((task) => [task.title, task.steps]))
  return { sandbox, root, talk, id, tasks, plans }
}

const write = (talk, lines) => talk.send('todosWritten', { todos: steps(...lines) })

async function inPanel(talk, change) {
  const { error } = await talk.send('panel', { endpoint: 'changeTask', arguments: change })
  assert.ifError(error)
}

for (const [state, first] of Object.entries({
  unfinished: REFUNDS,
  finished: ['x Store the refund', 'x Run the tests'],
})) {
  test(`other work after a new request leaves the ${state} task as it is`, async (t) => {
    const { talk, tasks, plans } = await start(t, first)
    await talk.step('Upgrade the linter')
    await talk.send('toolFinished', { name: 'read', arguments: { file_path: 'eslint.config.js' } })
    await talk.step('Yes, go ahead')
    await write(talk, LINTER)
    assert.deepEqual(await plans(), { 'Upgrade the linter': steps(...LINTER), 'Add partial refunds': steps(...first) })
    assert.deepEqual(
      (await tasks()).map((task) => task.files),
      [['eslint.config.js'], []],
    )
  })
}

test('the steps of a finished task, all to do again, are a new task', async (t) => {
  const { talk, tasks } = await start(t, ['x Bump the version', 'x Publish the package'])
  await talk.step('Release the next version')
  await write(talk, ['Bump the version', 'Publish the package'])
  assert.equal((await tasks()).length, 2)
})

test('a revised plan stays one task, and each earlier plan can be brought back', async (t) => {
  const { talk, id, plans, sandbox, root } = await start(t)
  await talk.step('Keep them in Redis instead')
  const revised = ['x Map the gateway calls', 'x Validate the amount', 'Put the refund in Redis', 'Expire old keys']
  await write(talk, revised)
  await write(talk, ['Start afresh with the ledger'])
  assert.deepEqual(await plans(), { 'Add partial refunds': steps('Start afresh with the ledger') })
  const { history } = await sandbox.json(root, 'task', 'show', id)
  assert.deepEqual(
    history.map((version) => version.steps),
    [steps(...REFUNDS), steps(...revised)],
  )

  await talk.command(`/task revert ${id} 1`)
  assert.deepEqual(await plans(), { 'Add partial refunds': steps(...REFUNDS) })
  await talk.command(`/task undo ${id}`)
  assert.deepEqual(await plans(), { 'Add partial refunds': steps('Start afresh with the ledger') })
  assert.match(await talk.refusedCommand(`/task revert ${id} 9`), /from 1 to 4/)
})

test('going back to earlier work goes back to its task, after a restart too', async (t) => {
  const { sandbox, root, talk, id, plans } = await start(t)
  await talk.step('Upgrade the linter')
  await write(talk, LINTER)
  await talk.close()
  const restarted = sandbox.open(root)
  await restarted.step('Back to the refunds please')
  const further = REFUNDS.with(2, 'x Store the refund')
  await write(restarted, further)
  assert.deepEqual(await plans(), { 'Add partial refunds': steps(...further), 'Upgrade the linter': steps(...LINTER) })
  assert.equal((await sandbox.json(root, 'task', 'list', '--session', 'first')).boundId, id)
})

test("an empty list clears the host's view, and no more", async (t) => {
  const { talk, plans } = await start(t)
  assert.equal((await write(talk, [])).todos, undefined)
  assert.equal((await talk.send('step', { step: 2 })).todos, undefined)
  assert.deepEqual(await plans(), { 'Add partial refunds': steps(...REFUNDS) })
})

test("a person's edits are merged with a list that was on its way, and the model is told", async (t) => {
  const { talk, id, plans } = await start(t)
  const edit = (edit) => inPanel(talk, { action: 'steps', id, edit })
  await edit({ kind: 'text', step: { at: 2 }, text: 'Persist it twice' })
  await edit({ kind: 'remove', step: { at: 3 } })
  await edit({ kind: 'add', text: 'Tell support' })
  const { todos } = await write(talk, REFUNDS.with(2, 'x Store the refund'))
  const merged = steps(...REFUNDS.slice(0, 2), 'x Persist it twice', 'Tell support')
  assert.deepEqual(await plans(), { 'Add partial refunds': merged })
  assert.deepEqual(todos, merged)
  assert.match(await talk.step(), /\[x\] Persist it twice\n\[ \] Tell support.*merged/s)
  assert.equal(await talk.step(), undefined)

  await write(talk, [...REFUNDS.slice(0, 2), 'x Persist it twice'])
  assert.equal((await plans())['Add partial refunds'].length, 3, 'a model that knows a step may drop it')
})

test('a list goes to the task that the model was asked with', async (t) => {
  const { sandbox, root, talk, id, tasks, plans } = await start(t)
  const other = talk.other({ id: 'other' })
  await other.step('Upgrade the linter')
  await write(other, LINTER)
  const [linter] = await tasks()

  await inPanel(talk, { action: 'resume', id: linter.id })
  const further = REFUNDS.with(2, 'x Store the refund')
  assert.deepEqual((await write(talk, further)).todos, steps(...LINTER))
  await talk.step()
  const done = further.with(3, 'x Run the tests')
  await write(talk, done)
  assert.deepEqual(await plans(), { 'Add partial refunds': steps(...done), 'Upgrade the linter': steps(...LINTER) })
  assert.equal((await sandbox.json(root, 'task', 'list', '--session', 'first')).boundId, linter.id)

  await inPanel(other, { action: 'archive', id: linter.id })
  await write(other, LINTER.with(0, 'x Bump eslint'))
  await other.step()
  await write(other, LINTER.with(1, 'x Migrate the flat config'))
  assert.deepEqual(
    (await tasks()).map((task) => [task.id, task.archived]),
    [
      [linter.id, true],
      [id, false],
    ],
  )
})

test('a task that was resumed and left is not overwritten by the next request', async (t) => {
  const { talk, id, plans } = await start(t)
  const reused = talk.other({ id: 'reused' })
  await inPanel(reused, { action: 'resume', id })
  await reused.step('升级代码检查工具')
  await write(reused, ['升级 eslint', '运行测试'])
  assert.deepEqual(await plans(), {
    升级代码检查工具: steps('升级 eslint', '运行测试'),
    'Add partial refunds': steps(...REFUNDS),
  })
})

test('steps that are made one at a time go to the right task too', async (t) => {
  const sandbox = createSandbox(t)
  const cwd = sandbox.project()
  const session = hookedSession({ cwd })
  const call = async (tool_name, tool_input, tool_response = {}) => {
    await session.send('PreToolUse', { tool_name, tool_input })
    await session.send('PostToolUse', { tool_name, tool_input, tool_response })
  }
  const create = (id, subject) => call('TaskCreate', { subject }, { task: { id } })
  await session.send('UserPromptSubmit', { prompt: 'Add partial refunds' })
  await create('1', 'Validate the amount')
  await create('2', 'Run the tests')
  await session.send('UserPromptSubmit', { prompt: 'Upgrade the linter' })
  await create('3', 'Bump eslint')
  await create('4', 'Migrate the flat config')
  await call('TaskUpdate', { taskId: '1', status: 'completed' })
  assert.deepEqual(
    (await sandbox.json(cwd, 'task', 'list')).tasks.map((task) => [task.title, task.steps]),
    [
      ['Add partial refunds', steps('x Validate the amount', 'Run the tests')],
      ['Upgrade the linter', steps('Bump eslint', 'Migrate the flat config')],
    ],
  )
})

test('a deleted task waits in the trash, unseen by the model, until it is restored or purged', async (t) => {
  const { sandbox, root, talk, id, tasks } = await start(t)
  const lesson = await talk.save({ title: 'Zero cents are refused', task_id: id })
  assert.match(await talk.refusedCommand(`/task purge ${id}`), /1 insight/)
  await talk.command(`/task delete ${id}`)
  assert.deepEqual(await tasks(), [])
  assert.equal(await talk.tool('list_tasks'), 'No tasks yet.')
  assert.match(await talk.refused('select_task', { taskId: id }), /in the trash/)
  assert.equal((await sandbox.json(root, 'task', 'trash')).tasks[0].id, id)

  await talk.command(`/task restore ${id}`)
  assert.deepEqual((await tasks())[0].steps, steps(...REFUNDS))
  await talk.command(`/insight delete ${lesson}`)
  assert.match(await talk.refusedCommand(`/task purge ${id}`), /not in the trash/)
  await talk.command(`/task delete ${id}`)
  await talk.command(`/task purge ${id}`)
  assert.ok(!bytesUnder(sandbox.data).includes('Map the gateway calls'))
})

test('earlier steps and the trash go through an export', async (t) => {
  const { sandbox, root, talk, id } = await start(t)
  await write(talk, ['Start afresh with the ledger'])
  await talk.command(`/task delete ${id}`)
  const [exported, elsewhere] = [path.join(sandbox.dir, 'export'), sandbox.project({}, 'other')]
  await sandbox.json(root, 'export', exported)
  await sandbox.json(elsewhere, 'import', exported)
  const { trashed, history } = await sandbox.json(elsewhere, 'task', 'show', id)
  assert.deepEqual([trashed, history[0].steps], [true, steps(...REFUNDS)])
})

test('the command line has a current task for each checkout', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'src/a.js': '' })
  const worktree = path.join(sandbox.dir, 'worktree')
  git(root, 'worktree', 'add', '--quiet', worktree)
  await sandbox.json(root, 'task', 'new', 'Here')
  await sandbox.json(worktree, 'task', 'new', 'There')
  assert.equal((await sandbox.json(path.join(root, 'src'), 'task', 'show')).title, 'Here')
  assert.equal((await sandbox.json(worktree, 'task', 'show')).title, 'There')
})
