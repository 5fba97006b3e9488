// New processes start from the catalog in the cache. Whatever has become of that or of the store, they answer the same.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { needsSql, sql } from '../support/faults.js'
import { writeFiles } from '../support/files.js'
import { starting } from '../support/lessons.js'
import { bytesUnder, createSandbox, posixOnly } from '../support/sandbox.js'

const COUNT = 60

const lesson = (n, when = { commands: [`make deploy${n}`] }) => ({
  id: `ins_${n}`,
  kind: 'lesson',
  title: `Drain marzipan${n} first`,
  trigger: { when },
})

/** A project with enough lessons for its catalog to be saved. Each use of what it returns is as in a new process. */
async function filled(t, extra = []) {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'a.js': '' })
  const folder = path.join(sandbox.cache, 'catalogs')
  const once = async (use) => {
    const talk = sandbox.open(root)
    return use(talk).finally(() => talk.close())
  }
  const add = async (items) => {
    const files = { 'insights.json': JSON.stringify({ version: 1, items }) }
    await sandbox.json(root, 'import', writeFiles(sandbox.folder(), files))
    await once((talk) => talk.command('/insight list'))
  }
  await add([...Array.from({ length: COUNT }, (_, n) => lesson(n)), ...extra])
  const [file, ...others] = fs.readdirSync(folder).map((name) => path.join(folder, name))
  assert.deepEqual(others, [])
  const held = (command) => once(async (talk) => /marzipan\w+/.exec((await starting(talk, command)).hold)?.[0])
  return { sandbox, root, file, once, add, held }
}

test('changes since the catalog was saved count, before and after it is saved again', async (t) => {
  const { file, once, add, held } = await filled(t)
  const saved = fs.readFileSync(file)
  await once(async (talk) => {
    await talk.command('/insight edit ins_1 {"title":"Mind marzipanova","trigger":{"when":{"commands":["make ship"]}}}')
    await talk.command('/insight archive ins_2')
  })
  const check = async (total) => {
    const commands = ['make deploy1', 'make ship', 'make deploy2', 'make deploy3']
    const lessons = []
    for (const command of commands) lessons.push(await held(command))
    assert.deepEqual(lessons, [undefined, 'marzipanova', undefined, 'marzipan3'])
    assert.match(await once((talk) => talk.query('marzipanova', { type: 'insight' })), /^1\. ins_1 /)
    assert.match(await once((talk) => talk.command('/insight list')), new RegExp(`^${total} insights.* 1 archived`))
  }
  assert.deepEqual(fs.readFileSync(file), saved)
  await check(COUNT - 1)
  await add(Array.from({ length: 20 }, (_, n) => lesson(100 + n)))
  assert.notDeepEqual(fs.readFileSync(file), saved)
  await check(COUNT + 19)
})

test('a row that a release without the catalog has written is taken in', needsSql, async (t) => {
  const { sandbox, held } = await filled(t)
  // The two statements with which 0.1.0 stores an insight.
  sql(sandbox.store, "UPDATE meta SET value = value + 1 WHERE key = 'revision'")
  const revision = "(SELECT value FROM meta WHERE key = 'revision')"
  const change = `revision = ${revision}, data = replace(data, 'make deploy5', 'make ship')`
  sql(sandbox.store, `UPDATE insights SET ${change} WHERE id = 'ins_5'`)
  assert.deepEqual([await held('make deploy5'), await held('make ship')], [undefined, 'marzipan5'])
})

test('a damaged catalog is made again, and a cache that takes none costs no lesson', async (t) => {
  const { file, held } = await filled(t)
  const saved = fs.readFileSync(file)
  const flipped = Buffer.from(saved)
  flipped[saved.length >> 1] ^= 1
  for (const bytes of [flipped, saved.subarray(0, 100), Buffer.alloc(0)]) {
    fs.writeFileSync(file, bytes)
    assert.equal(await held('make deploy7'), 'marzipan7')
    assert.ok(fs.statSync(file).size > saved.length / 2 && !fs.readFileSync(file).equals(flipped))
  }
  fs.rmSync(path.dirname(file), { recursive: true })
  fs.writeFileSync(path.dirname(file), '')
  assert.equal(await held('make deploy7'), 'marzipan7')
})

test('a store that was put back by hand and has gone on differently is not taken for the same', async (t) => {
  const { sandbox, file, add, held } = await filled(t)
  const earlier = fs.readFileSync(sandbox.store)
  await add(Array.from({ length: 20 }, (_, n) => lesson(100 + n)))
  const ofTheLostHistory = fs.readFileSync(file)
  fs.writeFileSync(sandbox.store, earlier)
  await add(Array.from({ length: 30 }, (_, n) => lesson(200 + n)))
  fs.writeFileSync(file, ofTheLostHistory)
  assert.deepEqual([await held('make deploy100'), await held('make deploy200')], [undefined, 'marzipan200'])
})

test('the catalog holds no text, and goes with a purge', async (t) => {
  const { sandbox, file, once, held } = await filled(t)
  assert.ok(!bytesUnder(sandbox.cache).includes('marzipan'))
  await once((talk) => talk.command('/insight purge ins_4'))
  assert.ok(!fs.existsSync(file))
  assert.deepEqual([await held('make deploy4'), await held('make deploy5')], [undefined, 'marzipan5'])
})

test('a path holds from above, by a glob, and through a link that is made later', posixOnly, async (t) => {
  const { root, held } = await filled(t, [lesson('db', { writes: ['Apps/db/schema/*.sql'] })])
  const throughLink = 'touch store/schema/a.sql'
  assert.equal(await held(throughLink), undefined)
  execFileSync('sh', ['-c', 'mkdir -p Apps store/schema && ln -s ../store Apps/db'], { cwd: root })
  for (const command of [throughLink, 'rm -r Apps', 'rm -r Apps/d*']) assert.equal(await held(command), 'marzipandb')
})

test('a person gets a page of the list, and a program all of it', async (t) => {
  const { sandbox, root } = await filled(t)
  const { stdout } = await sandbox.cli(root, 'insight', 'list')
  assert.equal(stdout.match(/^ins_/gm).length, 50)
  assert.match(stdout, /`list 50`/)
  assert.equal((await sandbox.json(root, 'insight', 'list')).items.length, COUNT)
  const { items, total } = await sandbox.json(root, 'insight', 'list', '58', '5')
  assert.deepEqual([items.map((item) => item.id), total], [['ins_1', 'ins_0'], COUNT])
})
