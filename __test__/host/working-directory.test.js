// From dsh 0.2 on, a conversation can leave the folder in which it started.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { CURRENT_HOST } from '../../scripts/lib/host.js'
import { assertCitationsHold } from '../support/citations.js'
import { writeFiles } from '../support/files.js'
import { bash, createRig, query, subagent } from '../support/rig.js'
import { commitAll, git } from '../support/sandbox.js'

const FILES = {
  'util.js': 'export const origin = "the root"\n',
  'pkg/util.js': 'export function packageHelper() {}\n',
  'pkg/db/old.sql': 'select 1;\n',
}
const cd = (folder) => ({ tool: 'working_directory', args: { cd: folder } })
const write = (file_path) => ({ tool: 'write', args: { file_path, content: 'select 2;\n' } })
const plan = (status) => ({ tool: 'todo_write', args: { todos: [{ content: 'Add the table', status }] } })
const HELD = /Nothing ran.*Number each migration/s

async function shop(t) {
  const rig = await createRig(t, { version: CURRENT_HOST })
  const cwd = commitAll(rig.project(FILES))
  await rig.save(cwd, 'Number each migration', { writes: ['pkg/db/**'] })
  async function tasks(folder = cwd) {
    const { tasks } = JSON.parse((await rig.cli(['task', 'list', '--all', '--json'], { cwd: folder })).stdout)
    return tasks.map(({ steps, files }) => [steps[0].status, ...files])
  }
  return { rig, cwd, tasks }
}

test('in a subfolder, reads, holds, citations and the files of a task follow', async (t) => {
  const { rig, cwd, tasks } = await shop(t)
  const { results } = await rig.converse({
    cwd,
    patch: [{ id: 'throughline-budget', config: { readMany: { enabled: true } } }],
    script: [
      plan('in_progress'),
      { tools: [cd('pkg'), write('db/new.sql')] },
      write('db/new.sql'),
      { tool: 'read_many', args: { files: [{ path: 'util.js' }] } },
      query('packageHelper'),
    ],
  })
  const [, , held, , read, found] = results
  assert.match(held, HELD)
  assert.match(read, /packageHelper/)
  assert.equal(assertCitationsHold(found, path.join(cwd, 'pkg'))[0].path, 'util.js')
  assert.deepEqual((await tasks())[0].slice(0, 2), ['in_progress', 'pkg/db/new.sql'])
  assert.ok(!(await tasks())[0].includes('util.js'))
})

test('in a worktree, search and git_review see its files, and the task and lessons go along', async (t) => {
  const { rig, cwd, tasks } = await shop(t)
  const worktree = path.join(cwd, '.worktrees', 'refunds')
  writeFiles(cwd, { '.worktrees/.gitignore': '*\n' })
  git(cwd, 'worktree', 'add', '--quiet', worktree)
  writeFiles(worktree, { 'refund.js': 'export function issueRefund() {}\n' })

  const [review, add] = [{ tool: 'git_review' }, write('pkg/db/new.sql')]
  const script = [plan('in_progress'), cd(worktree), add, add, query('issueRefund'), review, plan('completed')]
  const [, , held, , found, reviewed] = (await rig.converse({ cwd, script })).results
  assert.match(held, HELD)
  assert.equal(assertCitationsHold(found, worktree)[0].path, 'refund.js')
  const { files, memory } = JSON.parse(reviewed)
  assert.deepEqual(
    files.map((file) => file.path),
    ['pkg/db/new.sql', 'refund.js'],
  )
  assert.deepEqual([memory.lessons[0].title, memory.outsideTask], ['Number each migration', ['refund.js']])
  assert.deepEqual(await tasks(), [['completed', 'pkg/db/new.sql']])
})

test('a subagent is held, and its files are recorded, in the folder that it was given', async (t) => {
  const { rig, cwd, tasks } = await shop(t)
  const child = subagent('Add a migration.', [write('db/new.sql'), write('db/new.sql')], { cwd: 'pkg' })
  const { subagents } = await rig.converse({ cwd, script: [plan('in_progress'), child, write('notes.sql')] })
  assert.match(subagents.results[0], HELD)
  assert.deepEqual((await tasks())[0].sort(), ['in_progress', 'notes.sql', 'pkg/db/new.sql'])
})

test('in a scratch folder or another repository, the conversation keeps its own task and lessons', async (t) => {
  const { rig, cwd, tasks } = await shop(t)
  await rig.save(cwd, 'Drain the queue', { commands: ['make deploy'] })
  const scratch = fs.mkdtempSync(path.join(rig.dir, 'scratch-'))
  const library = writeFiles(commitAll(rig.project({ 'lib.js': 'export function borrowedHelper() {}\n' })), {
    'pkg/db/theirs.sql': '',
  })
  const { results } = await rig.converse({
    cwd,
    script: [
      plan('in_progress'),
      cd(scratch),
      write(path.join(cwd, 'pkg/db/new.sql')),
      cd(library),
      query('borrowedHelper'),
      { tool: 'git_review' },
      bash(`make deploy -C '${cwd}'`),
      plan('completed'),
    ],
  })
  const [, , heldWrite, , found, reviewed, heldCommand] = results
  assert.match(heldWrite, HELD)
  assert.match(heldCommand, /Nothing ran.*Drain the queue/s)
  assert.equal(assertCitationsHold(found, library)[0].path, 'lib.js')
  const { files, memory } = JSON.parse(reviewed)
  assert.deepEqual([files[0].path, memory.lessons], ['pkg/db/theirs.sql', []])
  assert.deepEqual([await tasks(), await tasks(library)], [[['completed']], []])
})
