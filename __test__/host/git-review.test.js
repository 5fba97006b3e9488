import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { writeFiles } from '../support/files.js'
import { bash, createRig } from '../support/rig.js'
import { commitAll, git } from '../support/sandbox.js'
import { converseTyping, typed } from '../support/typing.js'

const REVIEW = { tool: 'git_review' }
const ODD_NAME = process.platform === 'win32' ? "it's 退款.md" : 'tab\t"line\n退款".md'
const skip = process.platform === 'win32' && 'the repository is given a POSIX filter'

function changedProject(rig) {
  const root = commitAll(rig.project({ 'a.txt': '1\n', 'sub/b.txt': '1\n' }))
  writeFiles(root, { 'a.txt': '1\n2\n' })
  git(root, 'add', 'a.txt')
  return writeFiles(root, { 'a.txt': '1\ntwo\nthree\n', [ODD_NAME]: '', 'z.txt': '' })
}

test('git_review works alone, takes the old row’s config, matches the CLI and goes with its row', async (t) => {
  const rig = await createRig(t)
  const root = changedProject(rig)
  const cwd = path.join(root, 'sub')
  writeFiles(rig.dshHome, { 'cordis.patch.yml': '- id: community-git-review\n  config: {maxFiles: 2}\n' })
  const index = fs.readFileSync(path.join(root, '.git', 'index'))

  const run = await converseTyping(rig, {
    cwd,
    patch: [
      { id: 'throughline', disabled: true },
      { id: 'throughline-budget', disabled: true },
      { id: 'throughline-git', config: { timeoutMs: 5 } },
    ],
    script: [REVIEW, { tool: 'git_review', args: { path: '.' } }, typed('unload throughline-git')],
  })
  const { totals, files, omittedFiles } = JSON.parse(run.results[0])
  assert.deepEqual(totals, { files: 3, staged: 1, unstaged: 1, untracked: 2, conflicts: 0 })
  assert.deepEqual([...files.map((file) => file.path), omittedFiles], ['a.txt', ODD_NAME, 1])
  assert.deepEqual(files[0].unstagedLines, { added: 2, deleted: 1 })
  assert.match(run.results[1], /^Error: .*`path`/)
  assert.match(run.stderr, /throughline-git: timeoutMs is ignored/)
  assert.deepEqual(fs.readFileSync(path.join(root, '.git', 'index')), index)

  const offers = (step) => step.body.tools.some((tool) => tool.function.name === 'git_review')
  assert.deepEqual(run.steps.map(offers), [true, true, true, false])
  assert.ok(!run.tools.includes('query_memory') && run.budget === undefined)

  const { memory, ...overview } = JSON.parse((await rig.cli(['call', 'git_review'], { cwd })).stdout)
  assert.deepEqual([overview, memory.lessons], [JSON.parse(run.results[0]), []])
  const outside = await rig.cli(['call', 'git_review'], { cwd: rig.dshHome })
  assert.equal(outside.code, 1)
  assert.match(outside.stdout, /not a git repository/)
  const doctor = await rig.cli(['doctor'], { cwd })
  assert.match(doctor.stdout, /cordis\.patch\.yml:1: .*change `id: community-git-review` to `id: throughline-git`/)
})

test('a review of a branch names the changed function, its users, and that the tests ran before the edit', async (t) => {
  const rig = await createRig(t)
  const cwd = commitAll(
    rig.project({
      'cart.mjs': 'export const total = (cents) => cents\n',
      'till.mjs': "import { total } from './cart.mjs'\nconsole.log(total(1))\n",
      'cart.test.mjs': "import { total } from './cart.mjs'\ntotal(2)\n",
    }),
  )
  git(cwd, 'branch', 'release')
  commitAll(writeFiles(cwd, { 'tax.mjs': 'export function tax() {}\n' }))
  const [runTests, review] = [bash('node --test'), { tool: 'git_review', args: { base: 'release^{commit}' } }]
  const { results } = await rig.converse({
    cwd,
    script: [
      runTests,
      { tool: 'read', args: { file_path: 'cart.mjs' } },
      { tool: 'edit', args: { file_path: 'cart.mjs', old_string: '=> cents', new_string: '=> cents + 1' } },
      review,
      runTests,
      review,
    ],
  })
  const [before, after] = [results[3], results[5]].map((text) => JSON.parse(text))
  assert.deepEqual(before.symbols, [
    { name: 'total', change: 'changed', path: 'cart.mjs', line: 1, users: ['till.mjs:2'], tests: ['cart.test.mjs:2'] },
    { name: 'tax', change: 'added', path: 'tax.mjs', line: 1 },
  ])
  const run = { command: 'node --test', outcome: 'passed' }
  assert.deepEqual(before.checks, { sinceLastEdit: false, runs: [{ ...run, stale: true }] })
  assert.deepEqual(after.checks, { sinceLastEdit: true, runs: [run] })
})

test('git runs under the session’s sandbox, and within its limits', { skip }, async (t) => {
  const rig = await createRig(t)
  const cwd = changedProject(rig)
  // Git has to run a clean filter to compare a file, so this is a way for a repository to write.
  const written = path.join(cwd, '.git', 'written')
  git(cwd, 'config', 'filter.spy.clean', 'touch .git/written; test -e hang && sleep 60; cat')
  writeFiles(cwd, { '.git/info/attributes': 'a.txt filter=spy\n' })
  const after = (files) => () => writeFiles(cwd, files) && REVIEW
  const manyFiles = Object.fromEntries(Array.from({ length: 99 }, (_, n) => [`untracked-file-${n}`, '']))

  const { results } = await rig.converse({
    cwd,
    env: { DSH_PERMISSION_MODE: 'read-only' },
    patch: [{ id: 'throughline-git', config: { timeoutMs: 4000, outputBytes: 1024 } }],
    script: [REVIEW, after({ hang: '' }), () => fs.rmSync(path.join(cwd, 'hang')) ?? after(manyFiles)()],
  })
  assert.equal(JSON.parse(results[0]).totals.files, 3)
  assert.match(results[1], /^Error: git timed out after 4000 ms/)
  assert.match(results[2], /^Error: .*1024 bytes \(outputBytes\)/)
  assert.ok(!fs.existsSync(written))

  await rig.cli(['call', 'git_review'], { cwd })
  assert.ok(fs.existsSync(written), 'without a sandbox the filter does write')
})
