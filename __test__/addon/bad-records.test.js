// One bad row costs only itself, and a wrong clock costs no backup.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { lockStore, needsSql, sql } from '../support/faults.js'
import { writeFiles } from '../support/files.js'
import { projectWithLesson, starting, titlesIn } from '../support/lessons.js'
import { bytesUnder } from '../support/sandbox.js'

const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth)

for (const [kind, data] of Object.entries({
  'nested too deep': `{"title":"marzipan","history":[{"trigger":{"zz":${nested(125)}}}]}`,
  'cut short': '{"title":"marzipan',
  'of the wrong shape': '{"title":["marzipan"]}',
})) {
  test(`a row that is ${kind} is passed over, kept, reported and purged`, needsSql, async (t) => {
    const { sandbox, root } = await projectWithLesson(t)
    const { id } = await sandbox.json(root, 'insight', 'save', '{"title":"Spoilt"}')
    sql(sandbox.store, 'UPDATE insights SET data = ? WHERE id = ?', data, id)

    const talk = sandbox.open(root)
    assert.match((await starting(talk, 'make deploy')).hold, /Drain the queue/)
    await talk.save({ title: 'Saved afterwards' })
    assert.deepEqual(await titlesIn(sandbox, root), ['Saved afterwards', 'Drain the queue first'])
    assert.equal((await sandbox.json(root, 'project', 'list')).projects.length, 1)
    const { insights, unreadable } = await sandbox.json(root, 'export', path.join(sandbox.dir, 'out'))
    assert.deepEqual([insights, unreadable], [2, 1])
    assert.ok((await sandbox.cli(root, 'doctor')).stdout.includes(`insight purge ${id}`))
    const backups = bytesUnder(path.join(sandbox.data, 'backups'))
    assert.ok(backups.includes('Saved afterwards') && backups.includes('marzipan'))
    assert.ok(!fs.readdirSync(sandbox.data).some((name) => name.includes('.damaged-')))

    await talk.command(`/insight purge ${id}`)
    assert.ok(!bytesUnder(sandbox.data).includes('marzipan'))
    assert.equal((await sandbox.json(root, 'doctor')).ok, true)
  })
}

test('a bad task, place or wish costs no other', needsSql, async (t) => {
  const { sandbox, root } = await projectWithLesson(t)
  const talk = sandbox.open(root)
  const { taskId } = JSON.parse(await talk.tool('select_task', { title: 'Spoilt' }))
  await talk.tool('watch_repo', { watch: false })
  for (const table of ['tasks', 'checkouts']) sql(sandbox.store, `UPDATE ${table} SET data = '{'`)
  sql(sandbox.store, "INSERT INTO places (project, path, data) SELECT project, path, x'ff' FROM places")
  await talk.tool('select_task', { title: 'Sound' })
  assert.match(await talk.query('drain zeppelin'), /Drain the queue/)
  assert.equal((await sandbox.json(root, 'task', 'list')).tasks.length, 1)
  assert.ok((await sandbox.cli(root, 'doctor')).stdout.includes(`task purge ${taskId}`))
  await talk.command(`/task purge ${taskId}`)
  assert.equal((await sandbox.json(root, 'doctor')).ok, true)
})

test('no edit makes a record that cannot be read back', async (t) => {
  const { sandbox, root } = await projectWithLesson(t)
  for (const depth of [123, 124, 125]) {
    const fields = `{"title":"Deep ${depth}","trigger":{"zz":${nested(depth)}}}`
    const id = /ins_[\w-]+/.exec((await sandbox.cli(root, 'insight', 'save', fields)).stdout)?.[0]
    if (id) await sandbox.cli(root, 'insight', 'edit', id, '{"fix":"Changed"}')
    assert.equal((await sandbox.json(root, 'doctor')).ok, true)
  }
})

test('a record that the store refuses costs an import only that record', needsSql, async (t) => {
  const { sandbox, root, id } = await projectWithLesson(t)
  sql(sandbox.store, "UPDATE insights SET data = '{'")
  const items = [id, 'ins_other'].map((id) => ({ id, kind: 'lesson', title: `Imported as ${id}` }))
  const folder = writeFiles(sandbox.folder(), { 'insights.json': JSON.stringify({ version: 1, items }) })
  const [report] = (await sandbox.json(root, 'import', folder)).imports
  assert.deepEqual([report.insights, report.problems.length], [1, 1])
})

test('doctor does not say "ok" while a save would wait', needsSql, async (t) => {
  const { sandbox, root } = await projectWithLesson(t)
  const unlock = await lockStore(t, sandbox.store)
  assert.match((await sandbox.cli(root, 'doctor')).stdout, /Degraded: saving: .*another process/)
  await unlock()
})

for (const daysAhead of [1, 8]) {
  test(`the backup with the latest content wins over ${daysAhead} made while the clock was fast`, async (t) => {
    const { sandbox, root } = await projectWithLesson(t)
    const backups = path.join(sandbox.data, 'backups')
    const [today] = fs.readdirSync(backups).filter((name) => name.endsWith('.db'))
    for (let day = 1; day <= daysAhead; day++) {
      const then = new Date(Date.now() + day * 86_400_000)
      const file = path.join(backups, `memory-${then.toISOString().slice(0, 10)}.db`)
      fs.copyFileSync(path.join(backups, today), file)
      fs.utimesSync(file, then, then)
    }
    // A task, because saving one changes no insight.
    await sandbox.json(root, 'task', 'new', 'Saved with the clock right')
    fs.writeFileSync(sandbox.store, 'garbage'.repeat(1000))
    assert.equal((await sandbox.json(root, 'task', 'list')).tasks.length, 1)
    assert.equal(fs.readdirSync(backups).filter((name) => name.endsWith('.db')).length, Math.min(daysAhead + 1, 7))
  })
}
