// A citation is true when it is shown, whatever happened a moment before.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { parseHits } from '../../scripts/lib/hits.js'
import { assertCitationsHold } from '../support/citations.js'
import { writeFiles } from '../support/files.js'
import { bytesUnder, commitAll, createSandbox, git } from '../support/sandbox.js'

const DEFINITION = 'export function zeppelin() {}\n'
const many = (count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`src/m${index}.js`, `export const item${index} = 'common'\n`]),
  )

for (const watch of [true, false]) {
  // Elsewhere events come a few milliseconds late, which can delay a new file but never spoil a citation.
  const skip = watch && process.platform !== 'linux'

  test(`edits, moves, ignore rules and branch switches show at once (watch: ${watch})`, { skip }, async (t) => {
    const sandbox = createSandbox(t)
    const root = sandbox.project({ 'a.js': DEFINITION })
    const talk = sandbox.open(root, { watch })
    const at = (name) => path.join(root, name)
    const expect = async (...places) => {
      assert.deepEqual(
        parseHits(await talk.query('zeppelin')).map((hit) => `${hit.path}:${hit.line}`),
        places,
      )
    }
    await expect('a.js:1')
    await expect('a.js:1')
    writeFiles(root, { 'a.js': `\n\n${DEFINITION}` })
    await expect('a.js:3')

    const { atime, mtime } = fs.statSync(at('a.js'))
    writeFiles(root, { 'a.js': `\n${DEFINITION}\n` })
    fs.utimesSync(at('a.js'), atime, mtime)
    await expect('a.js:2')

    git(root, 'checkout', '--quiet', '-b', 'other')
    fs.rmSync(at('a.js'))
    await expect()
    writeFiles(root, { 'new/deep/b.js': DEFINITION })
    await expect('new/deep/b.js:1')
    fs.renameSync(at('new'), at('moved'))
    await expect('moved/deep/b.js:1')
    writeFiles(root, { 'moved/deep/c.js': DEFINITION })
    await expect('moved/deep/b.js:1', 'moved/deep/c.js:1')
    writeFiles(root, { '.gitignore': 'c.js\n' })
    await expect('moved/deep/b.js:1')

    fs.chmodSync(at('moved'), 0o700)
    await expect('moved/deep/b.js:1')
    writeFiles(root, { 'moved/deep/d.js': DEFINITION })
    await expect('moved/deep/b.js:1', 'moved/deep/d.js:1')

    fs.rmSync(at('moved/deep/c.js'))
    commitAll(root)
    git(root, 'checkout', '--quiet', '-')
    await expect('a.js:1')

    fs.rmSync(root, { recursive: true })
    writeFiles(root, { 'z.js': DEFINITION })
    await expect('z.js:1')
    writeFiles(root, { 'y.js': DEFINITION })
    await expect('y.js:1', 'z.js:1')
  })
}

test('a change that no event announces is caught when its hit is checked', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'a.js': DEFINITION })
  const twin = path.join(sandbox.dir, 'twin.js')
  fs.linkSync(path.join(root, 'a.js'), twin)
  const talk = sandbox.open(root)
  await talk.query('zeppelin')
  await talk.query('zeppelin')
  fs.writeFileSync(twin, `\n\n\n${DEFINITION}`)
  assert.equal(assertCitationsHold(await talk.query('zeppelin'), root)[0].line, 4)
})

test('"no match" is said only after a look at every file', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'a.js': DEFINITION, 'b.js': '' })
  const twin = path.join(sandbox.dir, 'twin.js')
  fs.linkSync(path.join(root, 'b.js'), twin)
  const talk = sandbox.open(root)
  // The second one finds the watch in place, and waits for the scan that follows it.
  await talk.tool('index_repo')
  await talk.tool('index_repo')
  // A part of the second name is in another file, so its answer would not even be empty.
  for (const name of ['blimp', 'zeppelinHangar']) {
    await talk.query('zeppelin')
    fs.writeFileSync(twin, `export function ${name}() {}\n`)
    assert.equal(parseHits(await talk.query(name))[0]?.path, 'b.js')
  }
})

test('an answer that cannot wait for the index says so, and the work goes on', async (t) => {
  const sandbox = createSandbox(t)
  const talk = sandbox.open(sandbox.project(many(300)), { indexWaitMs: 0, watch: false })
  assert.match(await talk.query('item7'), /^Partial index/)
  assert.match(await talk.tool('index_repo'), /holds 300 files/)
})

test('several processes build and use one index at once', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project(many(300))
  const answers = await Promise.all([1, 2, 3, 4].map((index) => sandbox.json(root, 'search', `item${index}`)))
  assert.deepEqual(
    answers.map(({ hits }) => hits.map((hit) => hit.path)),
    [1, 2, 3, 4].map((index) => [`src/m${index}.js`]),
  )
  const { files, updated } = await sandbox.json(root, 'index')
  assert.deepEqual([files, updated, fs.readdirSync(path.join(sandbox.cache, 'indexes')).length], [300, 0, 1])
})

test('processes that rebuild one index at once neither fail nor hide a hit from another', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project(many(300))
  const talk = sandbox.open(root, { indexWaitMs: 600_000 })
  async function rebuild() {
    for (let round = 0; round < 3; round++) await sandbox.json(root, 'index', '--reindex')
  }
  let isRebuilding = true
  async function search() {
    while (isRebuilding) assert.equal(assertCitationsHold(await talk.query('item7'), root)[0]?.path, 'src/m7.js')
  }
  await Promise.all([Promise.all([rebuild(), rebuild()]).finally(() => (isRebuilding = false)), search()])
})

test('a damaged or deleted index is rebuilt, and that of a vanished checkout is removed', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'a.js': DEFINITION })
  const indexes = path.join(sandbox.cache, 'indexes')
  await sandbox.json(root, 'index')
  const data = path.join(indexes, fs.readdirSync(indexes)[0], 'data')
  for (const damaged of [/manifest/, /\.segment$/, /\.segment$|manifest/]) {
    for (const name of fs.readdirSync(data).filter((name) => damaged.test(name)))
      fs.writeFileSync(path.join(data, name), 'garbage')
    assert.equal((await sandbox.json(root, 'search', 'zeppelin')).hits.length, 1, String(damaged))
  }

  const talk = sandbox.open(root)
  await talk.query('zeppelin')
  await talk.query('zeppelin')
  fs.rmSync(sandbox.cache, { recursive: true })
  assertCitationsHold(await talk.query('zeppelin'), root)
  await talk.close()

  fs.rmSync(root, { recursive: true })
  await sandbox.json(sandbox.project({ 'b.js': DEFINITION }, 'other'), 'index')
  assert.match(fs.readdirSync(indexes).join(), /^other-\w+$/)
})

test('a scan that finds nothing new writes nothing', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ ...many(5), 'broken.pdf': '%PDF-1.4' })
  // Older than the tick in which a file could still change unseen.
  for (const name of [...Object.keys(many(5)), 'broken.pdf']) fs.utimesSync(path.join(root, name), 1, 1)
  const written = async () => {
    await sandbox.json(root, 'index')
    return bytesUnder(sandbox.cache)
  }
  assert.ok((await written()).equals(await written()))
})

const hasInotify = process.platform === 'linux'

test('a change shows at once after a flood of events', { skip: !hasInotify }, async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'a.js': DEFINITION, 'one.txt': '', 'two.txt': '' })
  const talk = sandbox.open(root)
  await talk.tool('index_repo')
  await talk.tool('index_repo')
  // In turn, because the system merges an event with an equal one before it.
  for (let round = 0; round < 40_000; round++) fs.utimesSync(path.join(root, round % 2 ? 'one.txt' : 'two.txt'), 1, 1)
  writeFiles(root, { 'b.js': DEFINITION })
  assert.equal(parseHits(await talk.query('zeppelin')).length, 2)
})
