// What release 0.1.0 stored opens whole, whatever migrations have been added since.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { hookedSession } from '../support/agents.js'
import { lockStore, needsMounts, needsSql, privateMounts, sql } from '../support/faults.js'
import { starting } from '../support/lessons.js'
import { createSandbox } from '../support/sandbox.js'
import { makeShop } from '../support/shop.js'

const FIXTURE = fileURLToPath(new URL('../fixtures/store-format-1', import.meta.url))
const WHEN_AND_WHERE_EXPORTED = ['migratedAt', 'projectRoot', 'projectHash']
const readJson = (...parts) => JSON.parse(fs.readFileSync(path.join(...parts), 'utf8'))

function upgrade(t) {
  const sandbox = createSandbox(t)
  const root = makeShop(sandbox.folder())
  fs.cpSync(path.join(FIXTURE, 'data'), sandbox.data, { recursive: true })
  fs.cpSync(path.join(FIXTURE, 'shared'), path.join(root, '.throughline'), { recursive: true })
  return { sandbox, root }
}

/** `now` without the members that `then` lacks, since later releases may add some. */
function asMuchAs(then, now) {
  if (!then || !now || typeof then !== 'object' || typeof now !== 'object') return now
  if (Array.isArray(now)) return now.map((item, at) => asMuchAs(then[at], item))
  return Object.fromEntries(Object.keys(then).map((key) => [key, asMuchAs(then[key], now[key])]))
}

async function assertExportsAsThen(sandbox, root, { except = [] } = {}) {
  const local = [...WHEN_AND_WHERE_EXPORTED, ...except]
  const withoutLocal = (key, value) => (local.includes(key) ? undefined : value)
  const out = path.join(sandbox.dir, 'out')
  await sandbox.json(root, 'export', out)
  for (const name of fs.readdirSync(path.join(FIXTURE, 'export'))) {
    const then = JSON.parse(fs.readFileSync(path.join(FIXTURE, 'export', name), 'utf8'), withoutLocal)
    assert.deepEqual(asMuchAs(then, readJson(out, name)), then, name)
  }
}

test('every task and insight is listed and exported as it was', async (t) => {
  const { sandbox, root } = upgrade(t)
  assert.match((await sandbox.cli(root, 'project', 'list')).stderr, /\.throughline\/ has 1 new or changed insight/)
  for (const [line, then] of Object.entries(readJson(FIXTURE, 'listed.json'))) {
    if (then.root) then.root = root
    assert.deepEqual(asMuchAs(then, await sandbox.json(root, ...line.split(' '))), then, line)
  }
  await assertExportsAsThen(sandbox, root)
  assert.equal((await sandbox.json(root, 'project', 'list')).projects.length, 3)
  assert.equal((await sandbox.json(root, 'doctor')).ok, true)
})

test('its triggers, trust, bindings, imports and switches still work', async (t) => {
  const { sandbox, root } = upgrade(t)
  const talk = sandbox.open(root)
  assert.match(await talk.step('go on'), /Add gift cards.*兑换礼品卡.*Gift cards never expire/s)
  const holds = async (command) => (await starting(talk.other({ id: command }), command)).hold
  assert.match(await holds('make deploy'), /Run make drain/)
  assert.match(await holds('make tag'), /Sign every tag/)
  assert.match(await holds('make seed'), /Ask the team/)
  assert.equal(await holds('make wipe'), undefined)
  assert.match(await talk.query('a model prefers', { type: 'insight' }), /^(?!.*limericks).*prefers tabs/s)

  const [report] = (await sandbox.json(root, 'import', path.join(FIXTURE, '..', 'legacy-store', 'store'))).imports
  assert.deepEqual([report.tasks, report.insights, report.known > 0], [0, 0, true])
  assert.match(await talk.tool('memory_stats'), /\(reflection\.enabled\) is on.*\(lazyIndexing\) is off/s)
})

test('no table loses a row or a column', needsSql, async (t) => {
  const { sandbox } = upgrade(t)
  const tables = sql(sandbox.store, "SELECT name FROM sqlite_master WHERE type = 'table'").flat()
  const kept = tables.filter((table) => !['meta', 'notices', 'sqlite_sequence'].includes(table))
  const before = kept.map((table) => {
    const columns = sql(sandbox.store, 'SELECT name FROM pragma_table_info(?)', table).map(([name]) => `"${name}"`)
    const select = `SELECT ${columns} FROM ${table} ORDER BY rowid`
    return { select, rows: sql(sandbox.store, select) }
  })
  await sandbox.json(sandbox.project(), 'insight', 'save', '{"title":"Saved by this release"}')
  for (const { select, rows } of before) {
    assert.ok(rows.length > 0, select)
    assert.deepEqual(sql(sandbox.store, select).slice(0, rows.length), rows)
  }
})

test('its export is imported whole', async (t) => {
  const sandbox = createSandbox(t)
  const root = makeShop(sandbox.folder())
  await sandbox.json(root, 'import', path.join(FIXTURE, 'export'))
  // These two mean something only in the store that wrote them.
  await assertExportsAsThen(sandbox, root, { except: ['anchoredIn', 'published'] })
})

test('it holds before it can be migrated, being locked', needsSql, async (t) => {
  const { sandbox, root } = upgrade(t)
  const unlock = await lockStore(t, sandbox.store)
  assert.match(await hookedSession({ cwd: root }).bash('make deploy'), /Run make drain/)
  await unlock()
})

test('it holds before it can be migrated, being read-only', needsMounts, async (t) => {
  const { sandbox, root } = upgrade(t)
  const machine = await privateMounts(t, sandbox)
  machine.freeze(sandbox.data)
  assert.match(await hookedSession({ cwd: root }, machine.options).bash('make deploy'), /Run make drain/)
})
