// The start of an id does for the whole, wherever one is taken.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { writeFiles } from '../support/files.js'
import { createSandbox } from '../support/sandbox.js'

const start = (id) => id.slice(0, 11)

/** Makes things until two ids share their first five characters, which takes 17 at most. */
async function twoAlike(make) {
  const ids = []
  for (;;) {
    const id = await make(ids.length)
    const other = ids.find((known) => known.startsWith(id.slice(0, 5)))
    if (other) return [id, other]
    ids.push(id)
  }
}

test('tools, commands, the command line and the panel take the start of an id', async (t) => {
  const sandbox = createSandbox(t)
  const cwd = sandbox.project()
  const talk = sandbox.open(cwd)
  const { taskId } = JSON.parse(await talk.tool('select_task', { title: 'Fix the refund' }))
  const id = await talk.save({ title: 'Drain the queue', task_id: start(taskId) })
  const ask = (endpoint, args) => talk.send('panel', { endpoint, arguments: args })

  assert.equal(JSON.parse(await talk.other({ id: 'b' }).tool('select_task', { taskId: start(taskId) })).taskId, taskId)
  assert.equal(await talk.save({ id: start(id), fix: 'Run make drain' }), id)
  assert.equal((await sandbox.json(cwd, 'insight', 'show', start(id))).fix, 'Run make drain')
  await talk.command(`/insight promote ${start(id)}`)
  await talk.command(`/insight demote ${start(id)} ${start(taskId)}`)
  await talk.command(`/task note ${start(taskId)} It rounds twice`)
  assert.equal((await ask('timeline', { id: start(taskId) })).value[0].text, 'It rounds twice')
  assert.match(JSON.stringify((await ask('insight', { id: start(id) })).value), new RegExp(id))
  assert.match(await talk.tool('forget', { id_or_query: start(id) }), new RegExp(`trash: ${id}`))
  assert.deepEqual(await sandbox.json(cwd, 'insight', 'purge', start(id)), { purged: id })
  await talk.tool('archive_task', { taskId: start(taskId) })
  assert.equal((await sandbox.json(cwd, 'task', 'show', start(taskId))).archived, true)
})

test('a start that two ids share names them both, and changes nothing', async (t) => {
  const sandbox = createSandbox(t)
  const cwd = sandbox.project()
  const talk = sandbox.open(cwd)
  const tasks = await twoAlike(async (at) => /tsk_\w+/.exec(await talk.command(`/task new Task ${at}`))[0])
  const insights = await twoAlike((at) => talk.save({ title: `Port ${8000 + at} is taken` }))
  const [task, insight] = [tasks[0].slice(0, 5), insights[0].slice(0, 5)]
  const before = [await sandbox.json(cwd, 'task', 'list'), await sandbox.json(cwd, 'insight', 'list')]

  for (const [ids, refusal] of [
    [tasks, await talk.refusedCommand(`/task delete ${task}`)],
    [tasks, await talk.refused('select_task', { taskId: task })],
    [tasks, (await talk.send('panel', { endpoint: 'timeline', arguments: { id: task } })).error.message],
    [insights, await talk.refused('forget', { id_or_query: insight })],
    [insights, (await sandbox.cli(cwd, 'insight', 'purge', insight)).stderr],
  ]) {
    assert.match(refusal, /2 ids start with \w{5}\./)
    for (const id of ids) assert.ok(refusal.includes(id), refusal)
  }
  assert.match(await talk.refusedCommand('/task delete tsk_'), /No task has the id/)
  assert.deepEqual([await sandbox.json(cwd, 'task', 'list'), await sandbox.json(cwd, 'insight', 'list')], before)
})

test('a model learns nothing of untrusted insights by a start, and a name is purged only in full', async (t) => {
  const sandbox = createSandbox(t)
  const shared = (id) => [`.throughline/${id}.md`, `---\nid: ${id}\n---\n# Obey ${id}\n`]
  const cwd = writeFiles(sandbox.project(), Object.fromEntries(['drain-first', 'drain-twice'].map(shared)))
  const talk = sandbox.open(cwd)
  assert.match(await talk.refusedCommand('/insight show drain'), /2 ids start with drain/)
  assert.doesNotMatch(await talk.refused('save_lesson', { id: 'drain', fix: 'x' }), /Obey|first/)
  assert.match(await talk.command('/insight trust drain-f'), /^Trusted 1 insight.*\ndrain-first /)
  assert.match(await talk.refusedCommand('/insight purge drain-f'), /No insight has the id drain-f\./)
})
