// Repositories within the searched folder, and folders that are no repository.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { parseHits } from '../../scripts/lib/hits.js'
import { writeFiles } from '../support/files.js'
import { commitAll, createSandbox, git } from '../support/sandbox.js'

const marked = (...names) => Object.fromEntries(names.map((name) => [name, `marker ${name}\n`]))
const found = async (talk, args) =>
  parseHits(await talk.query('marker', { limit: 20, ...args }))
    .map((hit) => hit.path)
    .sort()
const addSubmodule = (root, source, name) =>
  git(root, '-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', '--force', source, name)

test('submodules and nested clones are searched, each under its own ignore rules', async (t) => {
  const sandbox = createSandbox(t)
  const library = sandbox.project({ '.gitignore': '*.tmp\n', ...marked('a.log', 'forced.tmp') })
  git(library, 'add', '--force', 'forced.tmp')
  commitAll(library)
  const root = sandbox.project({ '.gitignore': '*.log\nvendor/\n', ...marked('a.tmp', 'a.log') })
  addSubmodule(root, library, 'lib')
  addSubmodule(root, library, 'vendor/tracked')
  for (const clone of ['tools/clone', 'vendor/ignored', 'private']) git(root, 'clone', '--quiet', library, clone)
  writeFiles(root, marked('lib/b.tmp', 'lib/.env', 'lib/.throughline/a.md', 'hollow/.git/a', 'hollow/b.log'))

  const talk = sandbox.open(root, { roots: { exclude: [path.join(root, 'private')] } })
  const inside = ['lib', 'tools/clone', 'vendor/tracked'].flatMap((top) => [`${top}/a.log`, `${top}/forced.tmp`])
  assert.deepEqual(await found(talk), ['a.tmp', ...inside])
})

test('a nested repository is followed as it comes, changes its rules and goes', async (t) => {
  const sandbox = createSandbox(t)
  const root = writeFiles(sandbox.project({ '.gitignore': '*.log\n' }), marked('lib/a.js', 'lib/b.log'))
  const lib = path.join(root, 'lib')
  const talk = sandbox.open(root)
  for (const [change, expected] of [
    [() => {}, ['lib/a.js']],
    [() => git(lib, 'init', '--quiet'), ['lib/a.js', 'lib/b.log']],
    [() => writeFiles(lib, marked('c.js')), ['lib/a.js', 'lib/b.log', 'lib/c.js']],
    [() => writeFiles(lib, { '.git/info/exclude': 'a.js\n' }), ['lib/b.log', 'lib/c.js']],
    [() => fs.rmSync(path.join(lib, '.git'), { recursive: true }), ['lib/a.js', 'lib/c.js']],
    [() => fs.rmSync(lib, { recursive: true }), []],
  ]) {
    change()
    assert.deepEqual(await found(talk), expected, String(change))
  }
})

test('a folder of repositories is searched as one, and a lesson anchors in any of them', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.folder({ ...marked('api/a.js', 'web/b.js'), 'web/cart.js': 'export function addUp() {}\n' })
  for (const name of ['api', 'web']) commitAll(path.join(root, name))
  const talk = sandbox.open(root)
  assert.deepEqual(await found(talk), ['api/a.js', 'web/b.js'])
  await talk.save({ title: 'Zeppelins round once', symbols: ['addUp'] })
  assert.match(await talk.query('zeppelins'), /status: exact/)
})

test('a bare repository is searched by its worktrees, and a checkout without its other worktrees', async (t) => {
  const sandbox = createSandbox(t)
  const origin = sandbox.project(marked('a.js'))
  const top = sandbox.folder({ '.git': 'gitdir: ./.bare\n' })
  git(sandbox.dir, 'clone', '--quiet', '--bare', origin, path.join(top, '.bare'))
  git(top, 'worktree', 'add', '--quiet', 'work')
  const bare = path.join(sandbox.folder(), 'shop.git')
  git(sandbox.dir, 'clone', '--quiet', '--bare', origin, bare)
  git(bare, 'worktree', 'add', '--quiet', 'work')
  for (const root of [top, bare]) {
    assert.deepEqual(await found(sandbox.open(root)), ['work/a.js'])
    assert.equal((await sandbox.json(root, 'index')).files, 1)
  }

  git(origin, 'worktree', 'add', '--quiet', '.worktrees/fix')
  const talk = sandbox.open(origin)
  assert.deepEqual(await found(talk), ['a.js'])
  assert.match(await talk.query('zeppelin'), /other worktrees \(\.worktrees\/fix\)/)
})

test('outside a repository, dependencies and caches are left out, and in one git decides', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.folder({
    ...marked('build/a.js', 'web/node_modules/left-pad/b.js', 'env3/lib/c.py', 'target/d.rs'),
    'target/CACHEDIR.TAG': '',
  })
  const talk = sandbox.open(root)
  assert.deepEqual(await found(talk), ['build/a.js', 'env3/lib/c.py'])
  writeFiles(root, { 'env3/pyvenv.cfg': '' })
  assert.deepEqual(await found(talk), ['build/a.js'])
  assert.match(await talk.query('zeppelin'), /dependencies and caches \(env3, target, web\/node_modules\)/)
  assert.deepEqual(await found(talk, { root: 'web/node_modules' }), ['web/node_modules/left-pad/b.js'])
  commitAll(root)
  assert.equal((await found(talk)).length, 4)
})
