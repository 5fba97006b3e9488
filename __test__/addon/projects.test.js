// Which folders are one project.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { writeFiles } from '../support/files.js'
import { launch } from '../support/process.js'
import { CLI, commitAll, createSandbox, git } from '../support/sandbox.js'

/** Saves a lesson in `root`, and returns a function that tells whether a folder recalls it. */
async function learn(sandbox, root) {
  const talk = sandbox.open(root)
  await talk.save({ title: 'Zeppelins need helium' })
  return async (cwd) => (await talk.other({ cwd }).query('zeppelin', { type: 'insight' })).includes('helium')
}

test('a worktree, a subfolder, a cleaned and a moved checkout share lessons; a namesake does not', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'packages/ui/package.json': '{}' })
  const knows = await learn(sandbox, root)
  assert.equal(git(root, 'status', '--porcelain', '--ignored'), '')
  const worktree = path.join(sandbox.dir, 'feature')
  git(root, 'worktree', 'add', '--quiet', worktree)
  git(root, 'clean', '-fdx')
  assert.ok(await knows(worktree))
  assert.ok(await knows(path.join(root, 'packages/ui')))
  assert.ok(!(await knows(sandbox.project())))

  const moved = path.join(sandbox.dir, 'renamed')
  fs.renameSync(root, moved)
  fs.mkdirSync(root)
  assert.ok(!(await knows(commitAll(root))), 'an unrelated repository at the old path')
  assert.ok(await knows(moved))
})

test('a fresh clone in the same place is recognised, shallow or deepened; an unrelated repository is not', async (t) => {
  const sandbox = createSandbox(t)
  const origin = pathToFileURL(commitAll(commitAll(sandbox.project()))).href
  const root = path.join(sandbox.dir, 'clone')
  const cloneAgain = (...options) => {
    fs.rmSync(root, { recursive: true, force: true })
    git(sandbox.dir, 'clone', '--quiet', ...options, origin, root)
    return root
  }
  const knows = await learn(sandbox, cloneAgain('--depth', '1'))
  git(root, 'fetch', '--quiet', '--unshallow')
  assert.ok(await knows(root))
  assert.ok(await knows(cloneAgain()))
  assert.ok(await knows(cloneAgain('--depth', '1')))
  fs.rmSync(root, { recursive: true })
  assert.ok(!(await knows(commitAll(writeFiles(root, { 'a.txt': 'unrelated' })))))
  assert.ok(await knows(cloneAgain()))
})

test('a late git init keeps the memory, also above the manifest', async (t) => {
  const sandbox = createSandbox(t)
  const plain = sandbox.folder()
  const knows = await learn(sandbox, plain)
  git(plain, 'init', '--quiet')
  assert.ok(await knows(plain))
  assert.ok(await knows(commitAll(plain)))

  const top = sandbox.folder({ 'app/package.json': '{}' })
  await learn(sandbox, path.join(top, 'app'))
  assert.ok(await knows(commitAll(top)))
})

test('project link joins what could not be told, keeping both memories', async (t) => {
  const sandbox = createSandbox(t)
  const [first, second] = [sandbox.project(), sandbox.project()]
  const knows = await learn(sandbox, first)
  const talk = sandbox.open(second)
  await talk.save({ title: 'Saved before the link' })
  await talk.save({ title: 'Blimps work only here until approved', scope: 'global' })
  assert.ok(!(await knows(second)))
  const { projects } = await sandbox.json(second, 'project', 'list')
  const linked = await sandbox.json(
    second,
    'project',
    'link',
    String(projects.find((project) => project.paths.includes(first)).id),
  )
  assert.deepEqual(
    linked.projects.map((project) => project.insights),
    [2],
  )
  assert.ok(await knows(second))
  assert.match(await talk.query('blimps', { type: 'insight' }), /work only here/)
})

test("a tool's root reaches another folder's code, never its memory", async (t) => {
  const sandbox = createSandbox(t)
  const other = sandbox.project({ 'a.js': 'zeppelin' })
  await learn(sandbox, other)
  const talk = sandbox.open(sandbox.project())
  const answer = await talk.query('zeppelin', { root: other })
  assert.ok(answer.includes(path.join(other, 'a.js')) && !answer.includes('helium'))
  assert.match(await talk.tool('save_lesson', { title: 'Planted', root: other }), /`root` was ignored/)
  assert.equal((await sandbox.json(other, 'insight', 'list')).total, 1)
})

const BROKEN_GIT = {
  refuses: { GIT_TEST_ASSUME_DIFFERENT_OWNER: '1', GIT_CONFIG_NOSYSTEM: '1' },
  'is missing': { PATH: '' },
}

for (const [fault, broken] of Object.entries(BROKEN_GIT)) {
  const withBrokenGit = (cwd, ...args) =>
    launch(process.execPath, [CLI, ...args], { cwd, env: { ...process.env, ...broken } }).done

  test(`a clone that is first seen while git ${fault} belongs to its project, and doctor says why`, async (t) => {
    const sandbox = createSandbox(t)
    const origin = pathToFileURL(commitAll(sandbox.project())).href
    const [first, second] = ['first', 'second'].map((name) => path.join(sandbox.dir, name))
    for (const clone of [first, second]) git(sandbox.dir, 'clone', '--quiet', origin, clone)
    await learn(sandbox, first)
    await withBrokenGit(second, 'insight', 'save', '{"title":"Saved meanwhile"}')
    assert.match((await withBrokenGit(second, 'insight', 'list')).stdout, /^2 insights/)
    assert.match((await withBrokenGit(second, 'doctor')).stdout, /Degraded: git: .*(dubious ownership|missing)/)
    assert.equal((await sandbox.json(second, 'project', 'list')).projects.length, 1)

    const pretender = sandbox.project()
    git(pretender, 'remote', 'add', 'origin', origin)
    assert.match((await withBrokenGit(pretender, 'insight', 'list')).stdout, /^0 insights/)
  })

  test(`a clone that cannot be told while git ${fault} joins its project afterwards`, async (t) => {
    const sandbox = createSandbox(t)
    const origin = sandbox.project()
    const knows = await learn(sandbox, origin)
    // It borrows its history, so its own files do not show it.
    const clone = path.join(sandbox.dir, 'clone')
    git(sandbox.dir, 'clone', '--quiet', '--shared', origin, clone)
    await withBrokenGit(clone, 'insight', 'save', '{"title":"Saved meanwhile"}')
    assert.ok(await knows(clone))
    assert.deepEqual(
      (await sandbox.json(origin, 'project', 'list')).projects.map((project) => project.insights),
      [2],
    )
  })
}
