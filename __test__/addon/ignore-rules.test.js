// Ignore rules from git's config. The patterns themselves are compared with git's in Rust, on random ones.
import assert from 'node:assert/strict'
import path from 'node:path'
import { test } from 'node:test'
import { parseHits } from '../../scripts/lib/hits.js'
import { writeFiles } from '../support/files.js'
import { createSandbox, git } from '../support/sandbox.js'

const NAMES = ['a.tmp.js', 'b.{tmp,gen}.js', 'Notes.MD', 'local/c.js', 'd.js', 'e1.js']
const FILES = Object.fromEntries(NAMES.map((name) => [name, 'marker\n']))

async function assertSameAsGit(talk, root) {
  const listed = git(root, 'ls-files', '-co', '--exclude-standard').trim().split('\n')
  const found = parseHits(await talk.query('marker', { limit: 20 })).map((hit) => hit.path)
  assert.deepEqual(found.sort(), listed.filter((name) => NAMES.includes(name)).sort())
}

test('braces are literal, and named classes work', async (t) => {
  const sandbox = createSandbox(t)
  const root = writeFiles(sandbox.project({ '.gitignore': '*.{tmp,gen}.js\ne[[:digit:]].js\n' }), FILES)
  await assertSameAsGit(sandbox.open(root), root)
})

test('every level of git’s config counts, from the next query on, in a worktree too', async (t) => {
  const sandbox = createSandbox(t)
  const main = sandbox.project({ '.gitignore': '*.md\n' })
  const root = path.join(sandbox.dir, 'worktree')
  git(main, 'worktree', 'add', '--quiet', root)
  writeFiles(root, FILES)
  writeFiles(sandbox.home, { included: '[core]\nexcludesFile = ~/one\n', one: 'local/\n', two: 'd.js\n' })
  const talk = sandbox.open(root)
  for (const change of [
    () => {},
    () => git(root, 'config', 'core.ignorecase', 'true'),
    () => git(root, 'config', '--global', 'include.path', 'included'),
    () => git(root, 'config', 'core.excludesFile', '~/two'),
    () => writeFiles(sandbox.home, { two: 'E1.js\n' }),
    () => writeFiles(main, { '.git/info/exclude': 'a.*\n!e1.js\n' }),
  ]) {
    change()
    await assertSameAsGit(talk, root)
  }
})
