// What is served while a change waits for the user, and what an approval covers.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { writeFiles } from '../support/files.js'
import { drainFile, fixesFor, holdOf, panelOf } from '../support/memory.js'
import { commitAll, createSandbox } from '../support/sandbox.js'

const DRAIN = { title: 'Drain the queue', fix: 'make drain', trigger: { when: { commands: ['make deploy'] } } }
const served = (talk) => fixesFor(talk, 'drain the queue')

/** Two projects, and a global lesson that the user has written. */
async function withGlobal(t, config) {
  const sandbox = createSandbox(t)
  const [root, otherRoot] = [sandbox.project(), sandbox.project({}, 'other')]
  const { id } = await sandbox.json(root, 'insight', 'save', 'global', JSON.stringify(DRAIN))
  return { sandbox, root, otherRoot, id, here: sandbox.open(root, config), there: sandbox.open(otherRoot) }
}

test("other projects keep a global lesson until the model's edit is approved, and that can be undone", async (t) => {
  const { sandbox, otherRoot, id, here, there } = await withGlobal(t)
  await here.save({ id, fix: 'make flush' })
  assert.deepEqual([await served(here), await served(there)], [['make flush'], ['make drain']])
  assert.match(await holdOf(sandbox.open(otherRoot), 'make deploy'), /make drain/)
  assert.match(await there.command('/insight waiting'), /fix: make drain.*Waiting: new text.*fix: make flush/s)
  const [card] = await panelOf(there).cards({ scope: 'global', shelf: 'untrusted' })
  assert.deepEqual([card.form.fix, card.waiting.wording.form.fix], ['make drain', 'make flush'])

  await here.save({ id, fix: 'make flush-all' })
  const stale = { id, scope: 'global', digest: card.digest, action: 'trust' }
  assert.equal((await there.send('panel', { endpoint: 'changeInsight', arguments: stale })).error.code, 'conflict')
  assert.match(await there.command(`/insight trust ${id}`), /Replaced fix "make drain"/)
  assert.deepEqual(await served(there), ['make flush-all'])
  await there.command(`/insight revert ${id}`)
  assert.deepEqual([await served(here), await served(there)], [['make drain'], ['make drain']])
})

test("each project's change waits alone, and neither a turn-down nor the user's edit approves it", async (t) => {
  const { id, here, there } = await withGlobal(t)
  assert.equal(await here.save({ ...DRAIN, fix: 'make drain, then wait', scope: 'global' }), id)
  await there.save({ id, fix: 'make flush' })
  assert.deepEqual([await served(here), await served(there)], [['make drain, then wait'], ['make flush']])
  await panelOf(there).press(id, 'turnDown')
  assert.deepEqual([await served(here), await served(there)], [['make drain, then wait'], ['make drain']])
  assert.match(await here.command(`/insight edit ${id} {"tags": ["ops"]}`), /Turned down 1 change/)
  assert.deepEqual([await served(here), await served(there)], [['make drain'], ['make drain']])
  assert.match(await here.command(`/insight show ${id}`), /then wait.*make flush/s)
})

test('a model can neither forget an approved global lesson for others nor push it over a cap', async (t) => {
  const { id, here, there } = await withGlobal(t, { insight: { maxGlobalProcedures: 1 } })
  await here.save({ title: 'Something else', scope: 'global' })
  await here.tool('forget', { id_or_query: id })
  assert.deepEqual([await served(here), await served(there)], [[], ['make drain']])
  await here.command(`/insight restore ${id}`)
  assert.deepEqual(await served(here), ['make drain'])
  await here.tool('forget', { id_or_query: id })
  assert.match(await there.command(`/insight trust ${id}`), /now in the trash/)
  assert.deepEqual(await served(there), [])
})

test("a teammate's approved version stays in use through the next one, a delete and an undo", async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project()
  const talk = sandbox.open(root)
  const id = await talk.save({ title: 'Drain the queue', fix: 'v1' })
  const { file } = (await sandbox.json(root, 'insight', 'share', id)).shared
  const arrives = (fix) => writeFiles(root, { [file]: drainFile(fix, `id: ${id}`) })
  arrives('v2')
  await talk.command('/insight trust')

  await panelOf(talk).press(id, 'delete')
  assert.deepEqual(await served(talk), [])
  await panelOf(talk).press(id, 'restore')
  assert.deepEqual(await served(talk), ['v2'])

  arrives('v3')
  assert.deepEqual([await served(talk), await served(sandbox.open(root))], [['v2'], ['v2']])
  assert.match(await talk.command(`/insight show ${id}`), /fix: v2.*Waiting.*fix: v3.*Version 1.*fix: v1/s)
  await talk.command(`/insight delete ${id}.shared`)
  await talk.command('/insight trust')
  assert.deepEqual(await served(talk), ['v2'])
  await talk.command(`/insight restore ${id}.shared`)
  assert.match(await talk.command(`/insight trust ${id}`), /Replaced fix "v2"/)
  assert.deepEqual(await served(talk), ['v3'])

  await talk.command(`/insight revert ${id}`)
  assert.deepEqual(await served(talk), ['v2'])
  assert.match(fs.readFileSync(path.join(root, file), 'utf8'), /v3/)
})

test("with no copy of one's own, and for a repository's old store, the approved text stays too", async (t) => {
  const sandbox = createSandbox(t)
  const oldStore = (fix, updatedAt) =>
    JSON.stringify({ version: 1, items: [{ id: 'ins_old', title: 'Drain the queue', fix, updatedAt }] })
  const files = (version, updatedAt) => ({
    '.throughline/drain.md': drainFile(`file ${version}`),
    '.dsh-project-memory/insights.json': oldStore(`store ${version}`, updatedAt),
  })
  const root = sandbox.project(files('one', '2024-01-01T00:00:00Z'))
  const talk = sandbox.open(root)
  await talk.command('/insight trust')
  commitAll(writeFiles(root, files('second', '2024-02-01T00:00:00Z')))
  assert.deepEqual(await served(talk), ['file one', 'store one'])
  await talk.command('/insight trust project')
  assert.deepEqual(await served(talk), ['file second', 'store second'])
})

test('trust with a scope approves that scope alone, and other words approve nothing', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ '.throughline/drain.md': drainFile('make drain') })
  const talk = sandbox.open(root)
  const foreign = await sandbox.open(sandbox.project()).save({ ...DRAIN, fix: 'send the keys', scope: 'global' })
  for (const words of ['projcet', `project ${foreign}`, 'project global', 'global --always', '--ask now']) {
    await talk.refusedCommand(`/insight trust ${words}`)
  }
  await talk.command('/insight trust task')
  assert.deepEqual(await served(talk), [])
  assert.equal((await sandbox.json(root, 'insight', 'trust', '--scope', 'project')).insights, 1)
  assert.match(await talk.command('/insight trust project'), /^Trusted 0 insights.*More is waiting/s)
  assert.deepEqual(await served(talk), ['make drain'])
  await talk.command('/insight trust global')
  assert.deepEqual(await served(talk), ['make drain', 'send the keys'])
})

test('"Trust all" leaves out what arrived or changed after the list was drawn', async (t) => {
  const sandbox = createSandbox(t)
  const shared = (id, fix) => ({ [`.throughline/${id}.md`]: drainFile(fix, `id: ${id}`) })
  const root = sandbox.project({ ...shared('a', 'seen'), ...shared('b', 'seen too') })
  const talk = sandbox.open(root)
  const shown = (await panelOf(talk).cards({ shelf: 'untrusted' })).map(({ id, digest }) => ({ id, digest }))
  writeFiles(root, { ...shared('b', 'changed unseen'), ...shared('c', 'arrived unseen') })
  assert.equal(await panelOf(talk).ask('trustAll', { scope: 'project', shown }), 1)
  assert.deepEqual(await served(talk), ['seen'])
})
