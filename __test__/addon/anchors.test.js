// Anchors in real checkouts. What counts as the same code in each language is tested in Rust.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { writeFiles } from '../support/files.js'
import { commitAll, createSandbox, git } from '../support/sandbox.js'

const TOTAL =
  'export function total(items) {\n  return items.reduce((sum, item) => sum + item.price * item.count, 0)\n}\n'
const OTHER = 'export function clear() {}\n'
const LESSON = { title: 'Totals are in cents', files: ['src/cart.js'], symbols: ['total()'] }

async function setUp(t, files, lesson = LESSON) {
  const sandbox = createSandbox(t)
  const root = sandbox.project(files)
  const talk = sandbox.open(root)
  const id = await talk.save(lesson)
  const status = async () => /status: (.*)/.exec(await talk.query(lesson.title, { type: 'insight' }))[1]
  return { sandbox, root, talk, id, status }
}

test('code may be named as a search cites it or as its language writes it', async (t) => {
  const files = {
    'a.yml': 'a: 1\n',
    'cart.go': 'package a\nfunc (c *Cart) Total() {}\n',
    'p.php': '<?php class P { function go() {} }\n',
  }
  const { status } = await setUp(t, files, {
    title: 'Cents',
    files: ['a.yml:1-2'],
    symbols: ['(*Cart).Total', 'P->go()'],
  })
  assert.equal(await status(), 'exact (Cart.Total at cart.go:2; P.go at p.php:1; a.yml)')
})

test('a symbol is followed through edits, a move and its removal, and a branch brings it back', async (t) => {
  const { sandbox, root, talk, id, status } = await setUp(t, { 'src/cart.js': TOTAL + OTHER })
  assert.equal(await status(), 'exact (total at src/cart.js:1-3)')
  git(root, 'checkout', '--quiet', '-b', 'rework')

  writeFiles(root, {
    'src/cart.js': `// Cart\nconst TAX = 1\n${TOTAL.replace('0)', '/* start */ 0,\n  );')}`.replaceAll('\n', '\r\n'),
  })
  assert.equal(await status(), 'exact (total at src/cart.js:3-6)')
  writeFiles(root, { 'src/cart.js': OTHER, 'src/money.js': `\n${TOTAL}` })
  assert.equal(await status(), 'moved (total is now at src/money.js:2-4)')
  writeFiles(root, { 'src/money.js': TOTAL.replace(' * ', ' / ') })
  assert.match(await status(), /^changed \(total at src\/money.js:1-3 has changed\). It may be out of date/)
  writeFiles(root, {
    'src/money.js': 'export const total = await db.query(`SELECT COUNT(*) FROM orders WHERE paid AND NOT refunded`)\n',
  })
  assert.match(await status(), /^gone \(total is no longer in src\/cart.js\)/)
  assert.match(await talk.command('/insight review'), new RegExp(`^1 insight.*\n${id} \\[project lesson, gone\\]`))
  const { hits } = await sandbox.json(root, 'search', LESSON.title, '--type', 'insight')
  assert.equal(hits[0].status, 'gone')

  commitAll(root)
  git(root, 'checkout', '--quiet', '-')
  assert.equal(await status(), 'exact (total at src/cart.js:1-3)')
  const worktree = path.join(sandbox.dir, 'second')
  git(root, 'worktree', 'add', '--quiet', worktree, 'rework')
  assert.equal((await sandbox.json(worktree, 'insight', 'show', id)).status, 'gone')
})

test('confirming or saving again anchors it to the code as it is now', async (t) => {
  const { sandbox, root, talk, id, status } = await setUp(t, { 'src/cart.js': TOTAL + OTHER })
  for (const [operator, vouch] of [
    ['/', () => talk.command(`/insight confirm ${id}`)],
    ['-', () => talk.save(LESSON)],
  ]) {
    writeFiles(root, { 'src/cart.js': TOTAL.replace('*', operator) + OTHER })
    assert.match(await status(), /^changed/)
    await vouch()
    assert.match(await status(), /^exact/)
  }
  writeFiles(root, { 'src/cart.js': OTHER, 'src/money.js': TOTAL })
  await talk.command(`/insight confirm ${id}`)
  await talk.command(`/insight confirm ${id}`)
  const { anchors } = await sandbox.json(root, 'insight', 'show', id)
  assert.deepEqual(
    anchors.map(({ status, file }) => [status, file]),
    [['exact', 'src/money.js']],
  )
})

test('a whole file is followed through a rename', async (t) => {
  const { sandbox, root, id, status } = await setUp(
    t,
    { 'ci.yml': 'jobs: 4\n' },
    { title: 'Keep four jobs', files: ['ci.yml'] },
  )
  fs.renameSync(path.join(root, 'ci.yml'), path.join(root, 'build.yml'))
  assert.equal(await status(), 'moved (ci.yml is now at build.yml)')
  assert.deepEqual((await sandbox.json(root, 'insight', 'confirm', id)).files, ['build.yml'])
  writeFiles(root, { 'build.yml': 'jobs: 8\n' })
  assert.match(await status(), /^changed/)
})

test('a symbol needs no file, and what cannot be anchored is said', async (t) => {
  const twins = Object.fromEntries(['a', 'b', 'c', 'd'].map((name) => [`${name}.py`, 'def main():\n    pass\n']))
  const files = { 'src/cart.js': TOTAL, 'test/cart.test.js': TOTAL, '.env': 'A=1\n', ...twins }
  const { talk, status } = await setUp(t, files, { title: 'Totals are in cents', symbols: ['total'] })
  assert.equal(await status(), 'exact (total at src/cart.js:1-3)')
  const reply = await talk.tool('save_lesson', {
    title: 'Loose ends',
    symbols: ['main', 'nowhere'],
    files: ['lost.js', '.env', 'src'],
  })
  assert.deepEqual(reply.match(/`\S+` is not anchored: \w+/g), [
    '`main` is not anchored: many',
    '`nowhere` is not anchored: no',
    '`lost.js` is not anchored: there',
    '`.env` is not anchored: it',
  ])
  assert.match(await talk.query('Loose ends', { type: 'insight' }), /status: unanchored/)
})

test('a global insight is checked only in the project where it was saved', async (t) => {
  const { sandbox, talk, id, status } = await setUp(t, { 'src/cart.js': TOTAL }, { ...LESSON, scope: 'global' })
  await talk.command('/insight trust')
  assert.equal((await sandbox.json(sandbox.project({}, 'other'), 'insight', 'confirm', id)).status, 'unanchored')
  assert.match(await status(), /^exact/)
})

test('the task card flags its insights too', async (t) => {
  const { root, talk } = await setUp(t, { 'src/cart.js': TOTAL })
  const { taskId } = JSON.parse(await talk.tool('select_task', { title: 'Taxes' }))
  const id = await talk.save({ title: 'Add tax after summing', symbols: ['total'], scope: 'task' })
  writeFiles(root, { 'src/cart.js': TOTAL.replace('*', '/') })
  assert.match(await talk.step('Go on'), new RegExp(`lesson ${id}: Add tax.*Status of ${id}: changed`, 's'))
  assert.equal(JSON.parse(await talk.tool('select_task', { taskId })).insights[0].status, 'changed')
})

test('git_review names the lessons about a change, those it makes stale, and the files outside the task', async (t) => {
  const files = { 'src/cart.js': TOTAL + OTHER, 'db/001.sql': '', 'docs/a.md': 'a', 'old.js': OTHER + TOTAL }
  const { root, talk, id } = await setUp(t, files)
  const untouched = await talk.save({ title: 'Clearing keeps coupons', files: ['src/cart.js'], symbols: ['clear'] })
  const triggered = await talk.save({ title: 'Never edit a migration', trigger: { when: { writes: ['db/*.sql'] } } })
  const staleBefore = await talk.save({ title: 'The old sum is slow', files: ['old.js'], symbols: ['total'] })
  await talk.save({ title: 'Docs are in English', files: ['docs'] })
  commitAll(writeFiles(root, { 'old.js': TOTAL.replace('*', '-') }))
  writeFiles(root, {
    'src/cart.js': TOTAL.replace('*', '/') + OTHER,
    'db/001.sql': 'x',
    'docs.txt': '',
    'old.js': `${TOTAL.replace('*', '-')}// end\n`,
  })
  const review = async () => JSON.parse(await talk.tool('git_review', {})).memory

  const memory = await review()
  assert.deepEqual(
    memory.lessons.map((lesson) => [lesson.id, lesson.status, lesson.files]),
    [
      [staleBefore, 'changed', ['old.js']],
      [triggered, 'unanchored', ['db/001.sql']],
      [untouched, 'exact', ['src/cart.js']],
      [id, 'changed', ['src/cart.js']],
    ],
  )
  assert.deepEqual([memory.stale.map((lesson) => lesson.id), memory.outsideTask], [[id], undefined])
  await talk.tool('select_task', { title: 'Taxes' })
  await talk.send('toolFinished', { name: 'edit', arguments: { file_path: 'src/cart.js' } })
  assert.deepEqual((await review()).outsideTask, ['db/001.sql', 'docs.txt', 'old.js'])
})
