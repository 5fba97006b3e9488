// The core flows on the releases of dsh before the one that the other tests use. ../browser has the panel's.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { assertCitationsHold } from '../support/citations.js'
import { writeFiles } from '../support/files.js'
import { EARLIER_HOSTS } from '../support/hosts.js'
import { textOf } from '../support/model.js'
import { bash, createRig, query } from '../support/rig.js'
import { converseTyping } from '../support/typing.js'

const FILES = {
  'src/queue.js': 'export function drainQueue(queue) {\n  queue.length = 0\n}\n',
  'deploy.sh': 'echo done >> deployed.txt\n',
}
const TODOS = [
  { content: 'Validate the amount', status: 'completed' },
  { content: 'Write the refund tests', status: 'in_progress' },
]

for (const version of EARLIER_HOSTS) {
  test(`on dsh ${version}`, async (t) => {
    const rig = await createRig(t, { version })
    const cwd = rig.project(FILES)
    await rig.save(cwd, 'Migrate before deploying', { commands: ['sh deploy.sh'] })
    writeFiles(rig.dshHome, { 'cordis.patch.yml': '- id: community-git-review\n  config: {maxFiles: 1}\n' })
    const first = await converseTyping(rig, {
      cwd,
      prompt: 'Add partial refunds',
      script: [
        query('where is the queue drained'),
        { tool: 'todo_write', args: { todos: TODOS } },
        bash('sh deploy.sh'),
        bash('sh deploy.sh'),
        { tool: 'git_review' },
        { tool: 'query_memory', args: '{"query": "drainQ' },
      ],
    })
    const [found, , held, , review, malformed] = first.results

    await t.test('a search cites the source', () => {
      assert.equal(assertCitationsHold(found, cwd)[0].path, 'src/queue.js')
    })
    await t.test('a lesson holds a command, and the retry runs', () => {
      assert.match(held, /Nothing ran.*Migrate before deploying/s)
      assert.equal(fs.readFileSync(path.join(cwd, 'deployed.txt'), 'utf8'), 'done\n')
    })
    await t.test('git_review runs in its shell, with the config under the old row id', () => {
      const { files, omittedFiles } = JSON.parse(review)
      assert.deepEqual([files.length, omittedFiles], [1, 2])
    })
    await t.test('the budget reads its log', () => {
      assert.match(first.budget, /1 turn, 7 steps, 6 tool calls/)
      assert.equal(first.stderr, '')
    })
    await t.test('no tool claims to load others, since none is deferred', () => {
      const loader = first.steps[0].body.tools.find((tool) => tool.function.name === 'memory_stats')
      assert.doesNotMatch(loader.function.description, /Loads/)
    })
    // Later hosts fail the request themselves.
    await t.test('arguments that are not JSON come back as an error', () => {
      assert.match(malformed, /^Error: .*(JSON|object)/)
    })
    await t.test('the next conversation resumes the task', async () => {
      const select = ({ body }) => ({
        tool: 'select_task',
        args: { taskId: /tsk_\w+/.exec(body.messages.map(textOf).join())[0] },
      })
      const { results } = await rig.converse({ cwd, prompt: 'Go on', script: [select] })
      assert.match(results[0], /Add partial refunds.*Write the refund tests/s)
    })
  })
}
