// Nothing that was acknowledged is lost.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { atEnd } from '../support/cleanup.js'
import { titlesIn } from '../support/lessons.js'
import { launch } from '../support/process.js'
import { CLI, createSandbox, posixOnly } from '../support/sandbox.js'
import { waitFor } from '../support/web.js'

const SAVER = fileURLToPath(new URL('../support/saver.js', import.meta.url))
const acknowledged = (stdout) => stdout.split('\n').slice(0, -1)

test('four processes that save at once, from the very first save, lose nothing', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project()
  const runs = await Promise.all(
    ['a', 'b', 'c', 'd'].map((name) => launch(process.execPath, [SAVER, root, name, '50']).done),
  )
  assert.deepEqual(
    runs.map((run) => run.stderr),
    ['', '', '', ''],
  )
  assert.equal(new Set(await titlesIn(sandbox, root)).size, 200)
})

test('a save goes through while the index cannot be written', posixOnly, async (t) => {
  const sandbox = createSandbox(t)
  const files = Array.from({ length: 1500 }, (_, index) => [`m${index}.js`, 'export function work() {}\n'.repeat(50)])
  const root = sandbox.project(Object.fromEntries(files))
  const indexer = launch(process.execPath, [CLI, 'index'], { cwd: root })
  atEnd(t, () => indexer.child.kill('SIGKILL'))
  const isWriting = () =>
    fs.existsSync(sandbox.cache) &&
    fs.readdirSync(sandbox.cache, { recursive: true }).some((name) => name.endsWith('writer.lock'))
  await waitFor(indexer, isWriting)
  indexer.child.kill('SIGSTOP')
  const talk = sandbox.open(root)
  const indexing = talk.tool('index_repo')
  await talk.save({ title: 'Saved meanwhile' })
  // Its lock goes with it.
  indexer.child.kill('SIGKILL')
  assert.match(await indexing, /holds 1500 files/)
})

test('every save that was acknowledged outlives kill -9', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project()
  const saved = []
  for (let round = 0; round < 8; round++) {
    const saver = launch(process.execPath, [SAVER, root, `round${round}`, '100000'])
    await once(saver.child.stdout, 'data')
    setTimeout(() => saver.child.kill('SIGKILL'), round * 7)
    saved.push(...acknowledged((await saver.done).stdout))
  }
  const kept = new Set(await titlesIn(sandbox, root))
  assert.deepEqual(
    saved.filter((title) => !kept.has(title)),
    [],
  )
  assert.equal((await sandbox.json(root, 'doctor')).ok, true)
})

test('a disk that takes no more gives an error, never "saved"', posixOnly, async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project()
  const limited = ['-c', 'ulimit -f 600; exec "$@"', 'sh', process.execPath, SAVER, root, 'full', '100000']
  const { stdout, stderr } = await launch('sh', limited).done
  assert.match(stderr, /Nothing was written/)
  assert.deepEqual((await titlesIn(sandbox, root)).reverse(), acknowledged(stdout))

  fs.rmSync(sandbox.data, { recursive: true })
  fs.writeFileSync(sandbox.data, 'a file where the folder should be')
  assert.match(await sandbox.open(root).refused('save_lesson', { title: 'Nowhere to go' }), /Nothing was written/)
})

for (const [damage, spoil] of Object.entries({
  overwritten: (bytes) => bytes.fill('garbage'),
  'spoilt past its first page': (bytes) => bytes.fill(0xff, 4096),
  'cut short': (bytes) => bytes.subarray(0, bytes.length / 2),
  emptied: () => '',
})) {
  test(`a store that was ${damage} is set aside and restored, and the user is told`, async (t) => {
    const sandbox = createSandbox(t)
    const root = sandbox.project()
    await launch(process.execPath, [SAVER, root, 'kept', '50']).done
    fs.writeFileSync(sandbox.store, spoil(fs.readFileSync(sandbox.store)))

    const talk = sandbox.open(root)
    assert.match(
      await talk.query('kept 7'),
      /^Tell the user: .*restored from the backup.*may be missing.*Lesson 7 of kept/s,
    )
    assert.equal((await titlesIn(sandbox, root)).length, 50)
    assert.match((await sandbox.cli(root, 'doctor')).stdout, /Degraded: store: .*set aside/)
    assert.ok(fs.readdirSync(sandbox.data).some((name) => name.includes('.damaged-')))
  })
}

test('saves go on when the store, or its whole folder, is removed under a running process', posixOnly, async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project()
  const talk = sandbox.open(root)
  await talk.save({ title: 'Before' })
  fs.rmSync(sandbox.store)
  assert.match(await talk.tool('save_lesson', { title: 'Between' }), /was missing.*restored/)
  assert.deepEqual(await titlesIn(sandbox, root), ['Between', 'Before'])
  fs.rmSync(sandbox.data, { recursive: true })
  await talk.save({ title: 'After' })
  assert.deepEqual(await titlesIn(sandbox, root), ['After'])
})

test('processes that edit different fields of one task at once all get their way', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project()
  const steps = ['a', 'b', 'c', 'd']
  const { taskId } = JSON.parse(await sandbox.open(root).tool('select_task', { title: 'Old' }))
  await sandbox.open(root).command(`/task todos ${JSON.stringify(steps)}`)
  const edits = [`rename ${taskId} New`, ...steps.map((_, index) => `step ${index} completed`)]
  await Promise.all(edits.map((edit) => sandbox.open(root).command(`/task ${edit}`)))
  const [task] = (await sandbox.json(root, 'task', 'list')).tasks
  assert.deepEqual([task.title, task.steps], ['New', steps.map((content) => ({ content, status: 'completed' }))])
})

test('a store that needs a newer release is left untouched, and search goes on', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'a.js': 'zeppelin' })
  await launch(process.execPath, [SAVER, root, 'kept', '1']).done
  const bytes = fs.readFileSync(sandbox.store)
  const USER_VERSION_OFFSET = 60
  bytes.writeUInt32BE(9, USER_VERSION_OFFSET)
  fs.writeFileSync(sandbox.store, bytes)
  assert.equal((await titlesIn(sandbox, root)).length, 1, 'a later format that only adds is still used')

  fs.writeFileSync(sandbox.store, bytes.toString('latin1').replaceAll('oldest_reader', 'oldest_writer'), 'latin1')
  const before = fs.readFileSync(sandbox.store)
  const talk = sandbox.open(root)
  assert.match(await talk.refused('save_lesson', { title: 'x' }), /needs a newer release/)
  assert.match(await talk.query('zeppelin'), /needs a newer release.*a\.js:1/s)
  await talk.close()
  assert.ok(fs.readFileSync(sandbox.store).equals(before))
})

test('the store and its backups are private', posixOnly, async (t) => {
  const sandbox = createSandbox(t)
  await sandbox.open(sandbox.project()).save({ title: 'Private' })
  const databases = fs.readdirSync(sandbox.data, { recursive: true }).filter((name) => /\.db(-wal)?$/.test(name))
  assert.deepEqual(
    databases.map((name) => fs.statSync(path.join(sandbox.data, name)).mode & 0o777),
    [0o600, 0o600, 0o600],
  )
})
