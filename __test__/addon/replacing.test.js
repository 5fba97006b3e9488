// When a save or a move may replace an insight's text, and how that is undone.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { writeFiles } from '../support/files.js'
import { fixesFor, holdOf, panelOf } from '../support/memory.js'
import { createSandbox } from '../support/sandbox.js'

const before = (command) => ({ when: { commands: [command] } })
const BACKUP = { title: 'Database migrations', fix: 'Take a backup first', trigger: before('make migrate') }
const NAMING = { title: 'Database migrations', fix: 'Name files by timestamp', trigger: { when: { writes: ['db/*'] } } }
const CART = { 'cart.js': 'export function total() {}\n', 'tax.js': 'export function rate() {}\n' }

function start(t, config) {
  const sandbox = createSandbox(t)
  const root = sandbox.project(CART)
  const talk = sandbox.open(root, config)
  const show = (id) => sandbox.json(root, 'insight', 'show', id)
  return { sandbox, root, talk, show }
}

test('a shared title makes two lessons that each keep their trigger, from any scope', async (t) => {
  const { talk } = start(t)
  await talk.tool('select_task', { title: 'Refunds' })
  const id = await talk.save(BACKUP)
  for (const scope of ['task', 'project']) {
    const reply = await talk.tool('save_lesson', { ...NAMING, scope })
    assert.doesNotMatch(reply, new RegExp(`^Saved insight ${id}`))
    if (scope === 'task') assert.match(reply, new RegExp(`Kept apart from the similar ${id}: .*Take a backup first`))
  }
  const hold = await holdOf(talk, 'make migrate')
  assert.match(hold, /Take a backup first/)
  assert.doesNotMatch(hold, /timestamp/)
  assert.deepEqual(await fixesFor(talk, 'database migrations'), [NAMING.fix, BACKUP.fix])
})

test('a shared title replaces nothing in any kind, language or way in', async (t) => {
  const { talk } = start(t)
  const ways = {
    tool: (fields) => talk.save(fields),
    command: (fields) => talk.command(`/insight save global ${JSON.stringify(fields)}`),
    service: (entry) => talk.send('service', { operation: 'remember', arguments: { entry } }),
  }
  const pairs = [
    ['tool', { title: '数据库迁移' }, { fix: '先备份数据库' }, { fix: '文件按时间戳命名' }],
    ['command', { title: 'Storage', kind: 'decision' }, { choice: 'Postgres' }, { choice: 'S3 for uploads' }],
    ['service', { title: 'Release', kind: 'procedure' }, { steps: ['Tag', 'Push'] }, { steps: ['Write notes'] }],
    ['service', { problem: 'The build fails' }, { solution: 'Clear the cache' }, { solution: 'Install libssl' }],
  ]
  for (const [way, shared, ...each] of pairs) for (const fields of each) await ways[way]({ ...shared, ...fields })
  for (const solution of ['清缓存', '升级依赖']) await talk.tool('remember', { problem: '构建失败', solution })
  assert.match(await talk.command('/insight list'), /^10 insights/)
})

test('a task does not correct the project, and advice that only adds a contrast is no conflict', async (t) => {
  const { talk } = start(t)
  await talk.tool('select_task', { title: 'Refunds' })
  const id = await talk.save({ title: 'Installing', fix: 'Use pnpm install' })
  const reply = await talk.tool('save_lesson', { title: 'Installing', fix: 'Use pnpm install, not npm' })
  assert.match(reply, new RegExp(`${id} .*merged\nReplaced fix "Use pnpm install"`))
  assert.doesNotMatch(reply, /Conflict/)

  const port = await talk.save({ title: 'Dev server', fix: 'Use port 3000' })
  assert.notEqual(await talk.save({ title: 'Dev server', fix: 'Use port 4000', scope: 'task' }), port)
  assert.deepEqual(await fixesFor(talk.other({ id: 'unbound' }), 'dev server'), ['Use port 3000'])
})

test('a move retires nothing, whether it meets a namesake, a cap or decay', async (t) => {
  const { sandbox, root, talk } = start(t, { insight: { maxGlobalProcedures: 1 } })
  const prettier = { title: 'Formatting', fix: 'Run prettier', trigger: before('npm publish') }
  const { id: kept } = await sandbox.json(root, 'insight', 'save', 'global', JSON.stringify(prettier))
  const moved = await talk.save({ title: 'Formatting', fix: 'Run gofmt', trigger: before('go build') })
  assert.match(await talk.command(`/insight promote ${moved}`), new RegExp(`similar ${kept}`))
  assert.match(await holdOf(talk, 'npm publish'), /Run prettier/)
  assert.match(await holdOf(talk, 'go build'), /Run gofmt/)

  await talk.save({ title: 'Idle note' })
  await sandbox.open(root, { insight: { decayDays: 1e-12 } }).command(`/insight demote ${moved}`)

  const learnt = { title: 'Prices drift when summed', fix: 'Store cents' }
  for (const title of ['One', 'Two']) {
    await talk.tool('select_task', { title })
    await talk.save(learnt)
  }
  assert.match(await talk.other({ id: 'b', cwd: sandbox.project() }).tool('save_lesson', learnt), /scope=global/)
  const { items } = await sandbox.json(root, 'insight', 'list', '--all')
  assert.deepEqual(
    items.map((item) => item.archived),
    [false, false, false, false, false],
  )
})

test('any earlier version comes back with its trigger, files and anchors, and that can be undone too', async (t) => {
  const { root, talk, show } = start(t)
  const id = await talk.save({ ...BACKUP, files: ['cart.js'], symbols: ['total'] })
  const change = { fix: 'Ask first', trigger: before('make seed'), files: ['tax.js'], symbols: ['rate'] }
  assert.match(
    await talk.tool('save_lesson', { id, ...change }),
    new RegExp(`Replaced fix "Take a backup first", files "cart.js".*make migrate.*/insight revert ${id} 1`),
  )
  await talk.save({ id, fix: 'Ask twice' })
  writeFiles(root, { 'cart.js': 'export function total() { return 1 }\n' })

  assert.match(await talk.command(`/insight revert ${id} 1`), /^Reverted.*Replaced fix "Ask twice"/s)
  const { files, anchors } = await show(id)
  assert.deepEqual(
    [files, anchors.map(({ symbol, status }) => [symbol, status])],
    [['cart.js'], [['total', 'changed']]],
  )
  assert.match(await holdOf(talk, 'make migrate'), /Take a backup first/)

  await talk.command(`/insight revert ${id}`)
  assert.match(await holdOf(talk, 'make seed'), /Ask twice/)
  await panelOf(talk).ask('revertInsight', { id, version: 2 })
  assert.deepEqual(await fixesFor(talk, 'database migrations'), ['Ask first'])
  for (const words of ['0', '99', 'last']) await talk.refusedCommand(`/insight revert ${id} ${words}`)
  assert.equal((await show(id)).history.length, 5)
})

test('an import says which text it replaced, and that can be undone', async (t) => {
  const { sandbox, root, talk } = start(t)
  const folder = sandbox.folder()
  function importWith(fix, updatedAt) {
    const items = [{ id: 'ins_old', title: 'Drain the queue', fix, updatedAt }]
    writeFiles(folder, { 'insights.json': JSON.stringify({ version: 1, items }) })
    return sandbox.cli(root, 'import', folder)
  }
  await importWith('make drain', '2024-01-01T00:00:00Z')
  const { stdout } = await importWith('make flush', '2024-02-01T00:00:00Z')
  assert.match(stdout, /Replaced fix "make drain".*revert ins_old 1/)
  await talk.command('/insight revert ins_old 1')
  assert.deepEqual(await fixesFor(talk, 'drain the queue'), ['make drain'])
})

test("an edit from another project keeps a global lesson's anchors", async (t) => {
  const { sandbox, root, show } = start(t)
  const lesson = { title: 'Totals are cents', files: ['cart.js'], symbols: ['total'] }
  const { id } = await sandbox.json(root, 'insight', 'save', 'global', JSON.stringify(lesson))
  const elsewhere = sandbox.open(sandbox.project({ 'cart.js': 'export const other = 1\n' }))
  await elsewhere.command(`/insight edit ${id} {"fix": "Divide for display"}`)
  await elsewhere.command(`/insight confirm ${id}`)
  await elsewhere.save({ id, fix: 'Divide by 100 for display' })
  await elsewhere.command(`/insight trust ${id}`)
  assert.deepEqual(
    (await show(id)).anchors.map(({ symbol, status }) => [symbol, status]),
    [['total', 'exact']],
  )
})

test('confirming or editing a lesson whose symbol was renamed says so, and keeps it under review', async (t) => {
  const { root, talk, show } = start(t)
  const id = await talk.save({ title: 'Totals are cents', files: ['cart.js'], symbols: ['total'] })
  writeFiles(root, { 'cart.js': 'export function sum() {}\n' })
  assert.deepEqual(await panelOf(talk).press(id, 'confirm'), [{ kind: 'codeGone', names: ['total'] }])
  assert.match(await talk.tool('save_lesson', { id, fix: 'Divide for display' }), /Gone from the code: total/)
  assert.equal((await show(id)).status, 'gone')
  await talk.save({ id, symbols: ['sum'] })
  assert.equal((await show(id)).status, 'exact')
})

test('what could not be stored whole is refused by name, through every way in', async (t) => {
  const { talk } = start(t)
  const id = await talk.save({ title: 'Kept' })
  const deep = { zz: JSON.parse('['.repeat(100) + ']'.repeat(100)) }
  for (const [fields, name] of [
    [{ title: 'Use ruff', content: 'It replaces flake8' }, /`content`/],
    [{ title: 'Deep', trigger: deep }, /`trigger\.zz`/],
    [{ title: 'Deep', trigger: { when: deep } }, /`trigger\.when`/],
  ]) {
    assert.match(await talk.refused('save_lesson', fields), name)
    assert.match(await talk.refused('save_lesson', { id, ...fields }), name)
    assert.match(await talk.refusedCommand(`/insight save ${JSON.stringify(fields)}`), name)
    assert.match(await talk.refusedCommand(`/insight edit ${id} ${JSON.stringify(fields)}`), name)
    assert.match((await talk.send('service', { operation: 'remember', arguments: { entry: fields } })).error, name)
  }
  assert.match(await talk.refused('remember', { problem: 'a', solution: 'b', details: 'c' }), /`details`/)
  assert.match(await talk.refusedCommand('/insight save {"title": "Badger", "scope": "global"}'), /`scope`/)
  assert.match(await talk.command('/insight list'), /^1 insight\.\n.*Kept$/)
})
