// Holds and reads wait for no writer. Each answer here comes while the lock is still held.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { setTimeout } from 'node:timers/promises'
import { connectMcp, hookedSession } from '../support/agents.js'
import { lockStore, needsSql } from '../support/faults.js'
import { writeFiles } from '../support/files.js'
import { projectWithLesson, SHARED_LESSON, starting, titlesIn } from '../support/lessons.js'
import { git } from '../support/sandbox.js'

const hitsOf = async (sandbox, root, id) => (await sandbox.json(root, 'insight', 'show', id)).hitCount

test('holds and reads pass a save that waits for another process, and are counted afterwards', needsSql, async (t) => {
  const { sandbox, root, id } = await projectWithLesson(t)
  const talk = sandbox.open(root)
  const unlock = await lockStore(t, sandbox.store)
  // A save gives up after a while, so it succeeds only if nothing below has waited for as long.
  const saved = talk.other({ id: 'saver' }).save({ title: 'Saved once the lock is gone' })

  assert.match((await starting(talk, 'make deploy')).hold, /Drain the queue/)
  assert.match(await talk.other({ id: 'reader' }).query('drain the queue'), /Drain the queue/)
  assert.match(await hookedSession({ cwd: root }).bash('make deploy'), /Drain the queue/)
  assert.match((await sandbox.cli(root, 'export', path.join(sandbox.dir, 'out'))).stdout, /1 insight/)

  await unlock()
  await saved
  assert.equal(await hitsOf(sandbox, root, id), 3)
  assert.equal((await sandbox.json(root, 'doctor')).ok, true)
})

test('a hook holds while another hook of its conversation waits to save', needsSql, async (t) => {
  const { sandbox, root } = await projectWithLesson(t)
  const hooks = hookedSession({ cwd: root })
  const unlock = await lockStore(t, sandbox.store)
  const todos = [{ content: 'Ship it', status: 'pending' }]
  const saved = hooks.send('PostToolUse', { tool_name: 'TodoWrite', tool_input: { todos } })
  // The first hook has begun once it has made the conversation's file.
  while (!fs.existsSync(path.join(sandbox.cache, 'sessions'))) await setTimeout(10)
  assert.match((await hooks.bash('make deploy')) ?? '', /Drain the queue/)

  await unlock()
  await saved
  assert.equal((await sandbox.json(root, 'task', 'list')).tasks.length, 1)
  assert.equal(await hooks.bash('make deploy'), undefined)
})

test('what a read has to catch up on is served at once, and stored later', needsSql, async (t) => {
  const { sandbox, root } = await projectWithLesson(t)
  await sandbox.json(root, 'insight', 'trust', '--always')
  const clone = path.join(sandbox.dir, 'clone')
  git(sandbox.dir, 'clone', '--quiet', root, clone)
  const old = {
    id: 'ins_old',
    kind: 'lesson',
    title: 'Stop the workers',
    trigger: { when: { commands: ['make stop'] } },
  }
  writeFiles(clone, {
    '.throughline/seed.md': SHARED_LESSON,
    '.dsh-project-memory/insights.json': JSON.stringify({ version: 1, items: [old] }),
  })
  const stranger = sandbox.project()
  const talk = sandbox.open(clone)
  const unlock = await lockStore(t, sandbox.store)
  const saved = talk.other({ id: 'saver', cwd: root }).save({ title: 'Saved once the lock is gone' })

  const { hold } = await starting(talk, 'make deploy && make seed && make stop')
  for (const title of ['Drain the queue', 'Seed only a copy', 'Stop the workers'])
    assert.ok(hold?.includes(title), title)
  const mcp = await connectMcp(t, { args: ['--root', stranger] })
  assert.doesNotMatch(await mcp.tool('query_memory', { query: 'drain', type: 'insight' }), /Drain the queue/)

  await unlock()
  await saved
  const { items } = await sandbox.json(clone, 'insight', 'list')
  assert.deepEqual(items.map((item) => item.hitCount).sort(), [0, 1, 1, 1])
  assert.deepEqual(await titlesIn(sandbox, stranger), [])
})

test('a draft and the files of a task outlast the lock and the process that met them', needsSql, async (t) => {
  const { sandbox, root } = await projectWithLesson(t)
  const talk = sandbox.open(root)
  await talk.tool('select_task', { title: 'Ship it' })
  const unlock = await lockStore(t, sandbox.store)
  const ran = (command, exitCode, stderr) =>
    talk.send('toolFinished', { name: 'bash', arguments: { command }, exit: { exitCode, stdout: '', stderr } })
  await ran('make release', 1, 'error: the variable BOARD is missing')
  await ran('BOARD=x2 make release', 0, '')
  await talk.send('toolFinished', { name: 'edit', arguments: { file_path: path.join(root, 'a.js') } })
  await talk.close()
  await unlock()

  assert.match((await sandbox.json(root, 'insight', 'drafts')).items[0]?.fix, /BOARD=x2/)
  assert.match(JSON.stringify((await sandbox.json(root, 'task', 'list')).tasks[0].files), /a\.js/)
})

test('a hold is read, logged and counted only once the host has delivered it', async (t) => {
  const { sandbox, root, id } = await projectWithLesson(t)
  const talk = sandbox.open(root)
  const log = path.join(sandbox.data, 'logs', 'injection-audit.jsonl')
  const logged = () => (fs.existsSync(log) ? fs.readFileSync(log, 'utf8').trim().split('\n').length : 0)
  const deploy = () => starting(talk, 'make deploy', { confirms: true })

  const late = await deploy()
  assert.deepEqual([logged(), await hitsOf(sandbox, root, id)], [0, 0])
  await talk.send('settled', { receipt: late.receipt, delivered: false })
  assert.equal((await starting(talk, 'touch after')).hold, undefined, 'the rest of the batch follows no hold')
  await talk.step()

  const { hold, receipt } = await deploy()
  assert.match(hold, /Drain the queue/)
  for (const delivered of [true, true, false]) await talk.send('settled', { receipt, delivered })
  await talk.step()
  assert.deepEqual(await deploy(), {})
  assert.deepEqual([logged(), await hitsOf(sandbox, root, id)], [1, 1])
})
