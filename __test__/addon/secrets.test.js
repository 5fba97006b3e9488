// Passwords, whatever they look like, on their way from files and notes to a model.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { needsSql, sql } from '../support/faults.js'
import { bytesUnder, createSandbox } from '../support/sandbox.js'

const encoded = (text) => Buffer.from(text).toString('base64')

test('a literal in a password’s place is neither shown nor searchable', async (t) => {
  const sandbox = createSandbox(t)
  const cases = {
    'compose.yml': ['Swordfish', 'marker:\n  DB_PASSWORD: §\n'],
    'database.md': ['Bluebottle', 'marker postgres://app:§@db/app\n'],
    'db.php': ['Tr0mb0ne82x', "<?php $marker = new PDO('mysql:host=db', 'root', '§');\n"],
    'mail.py': ['Kingfisher', 'marker.login("bob@example.com", "§")\n'],
    'notes.md': ['marzipanotter', 'marker 测试账号：admin / §\n'],
    'shop.yaml': [encoded('plain words'), 'apiVersion: v1\ndata:\n  marker: §\nkind: Secret\n'],
  }
  const files = Object.entries(cases).map(([name, [secret, text]]) => [name, text.replace('§', secret)])
  const talk = sandbox.open(sandbox.project(Object.fromEntries(files)))
  const answer = await talk.query('marker', { limit: 20 })
  for (const [name, [secret]] of Object.entries(cases)) {
    assert.ok(answer.includes(name) && !answer.includes(secret), answer)
    assert.match(await talk.query(secret), /^No match/)
    assert.ok(!bytesUnder(sandbox.cache).includes(secret))
  }
})

test('a note with a password is refused', async (t) => {
  const sandbox = createSandbox(t)
  const talk = sandbox.open(sandbox.project())
  for (const fix of [
    'db password: marzipanotter',
    'Log in with admin / Tr0mb0ne!77x',
    'The staging password is Swordfish.',
    '数据库密码是 marzipanotter，不要外传',
    'Use postgres://postgres:postgres@db.shop.io/live',
  ]) {
    assert.match(await talk.refused('save_lesson', { title: 'Staging', fix }), /`fix` holds a secret/)
  }
})

test('a note about passwords, or with a stock local one, is saved as written', async (t) => {
  const sandbox = createSandbox(t)
  const talk = sandbox.open(sandbox.project())
  for (const [title, fix] of Object.entries({
    Database: 'Use postgres://postgres:postgres@localhost/dev',
    Queue: 'amqp://guest:guest@rabbitmq:5672 works in compose',
    Forms: 'the password field must be hashed',
    Deploys: 'token: see the vault',
    Hashing: '密码用 bcrypt 加密后保存',
  })) {
    await talk.save({ title, fix })
    assert.ok((await talk.query(title)).includes(fix))
  }
})

test('a password that an earlier release stored comes out masked, and can be edited', needsSql, async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project()
  const first = sandbox.open(root)
  const id = await first.save({ title: 'Staging', fix: 'NOTE', trigger: { when: { commands: ['make deploy'] } } })
  await first.send('todosWritten', { todos: [{ content: 'Staging NOTE', status: 'pending' }] })
  await first.close()
  for (const table of ['insights', 'tasks'])
    sql(sandbox.store, `UPDATE ${table} SET data = replace(data, 'NOTE', 'db password: marzipanotter')`)

  const talk = sandbox.open(root)
  const shown = [await talk.query('staging', { type: 'insight' }), await talk.query('staging', { type: 'task' })]
  shown.push(
    (await sandbox.open(root).send('toolStarting', { name: 'bash', arguments: { command: 'make deploy' } })).hold,
  )
  for (const text of shown) assert.ok(text.includes('db password: [secret]') && !text.includes('marzipan'), text)
  await talk.tool('save_lesson', { id, title: 'Staging database' })
  await talk.command('/task step 0 in_progress')
  assert.match(await talk.query('staging'), /Staging database/)
})
