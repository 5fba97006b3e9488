import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createSandbox } from '../support/sandbox.js'

test('the command line takes its arguments as the shell gave them', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project()
  const [{ id }] = (await sandbox.json(root, 'task', 'new', 'First')).tasks
  for (const [given, title] of [
    [['Two', 'words'], 'Two words'],
    [['"Quoted"'], '"Quoted"'],
    [['--', 'Add', '--all'], 'Add --all'],
  ]) {
    assert.equal((await sandbox.cli(root, 'task', 'ＲＥＮＡＭＥ', id, ...given)).code, 0)
    assert.equal((await sandbox.json(root, 'task', 'show', id)).title, title)
  }
  assert.equal((await sandbox.cli(root, 'task', 'rename', id, 'Stray', '--all')).code, 2)
  assert.equal((await sandbox.cli(root, 'task', `archive ${id}`)).code, 2)
  // As from a script whose variable for the id is not set. It must not mean "everything".
  assert.equal((await sandbox.cli(root, 'insight', 'trust', '')).code, 1)
})

test('a scope may be an option or a word, in any letter case', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project()
  await sandbox.json(root, 'insight', 'save', '{"title": "Only here"}')
  const saved = await sandbox.json(root, 'insight', 'save', '{"title": "Everywhere"}', '--scope', 'Global')
  assert.equal(saved.scope, 'global')
  for (const given of [
    ['--scope', 'GLOBAL', 'list'],
    ['List', '--all', 'ｇｌｏｂａｌ'],
  ]) {
    const { items } = await sandbox.json(root, 'insight', ...given)
    assert.deepEqual(
      items.map((item) => item.id),
      [saved.id],
    )
  }
})

test('a slash command ends in text as it was typed, or in a JSON string', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project()
  const talk = sandbox.open(root)
  const [{ id }] = (await sandbox.json(root, 'task', 'new', 'First')).tasks
  for (const [typed, title] of [
    ["Don't drop --all", "Don't drop --all"],
    ['"Two words"', 'Two words'],
  ]) {
    await talk.send('command', { name: 'task', input: ` Rename  ${id} ${typed}` })
    assert.equal((await sandbox.json(root, 'task', 'show', id)).title, title)
  }
})

test('the help for tasks has none of the options for insights', async (t) => {
  const sandbox = createSandbox(t)
  const { stdout } = await sandbox.cli(sandbox.project(), 'task', '--help')
  assert.match(stdout, /--all/)
  assert.doesNotMatch(stdout, /--scope|--always|insight/)
})
