// What our tools cost in each of dsh's requests.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createRig } from '../support/rig.js'

const HOUSEKEEPING = [
  'remember',
  'forget',
  'list_tasks',
  'archive_task',
  'show_task_panel',
  'index_repo',
  'index_doc',
  'watch_repo',
]
const CORE = ['query_memory', 'find_usages', 'outline', 'git_review', 'save_lesson', 'select_task', 'memory_stats']

const sizeOf = (tools) => tools.reduce((sum, tool) => sum + JSON.stringify(tool.function).length, 0)
const namesOf = (tools) => tools.map((tool) => tool.function.name).sort()

/** The tools that a request's history adds. */
function addedIn({ body }) {
  return Array.from(JSON.stringify(body.messages).matchAll(/tool_addition.*?name\W+(\w+)/g), ([, name]) => name).sort()
}

test('housekeeping tools are deferred until memory_stats loads them, also across a restart', async (t) => {
  const rig = await createRig(t, { profile: 'web' })
  const web = await rig.serve()
  const { workspace } = await web.call('workspace.create', { path: rig.project({ 'a.js': 'let a\n' }) })
  const { sessionId } = await web.call('session.create', { workspaceId: workspace.workspaceId })
  const run = await web.say(sessionId, 'Tidy up.', [
    { tool: 'outline' },
    { tool: 'memory_stats' },
    { tool: 'index_repo' },
  ])

  const ours = run.steps[0].body.tools.filter((tool) => [...CORE, ...HOUSEKEEPING].includes(tool.function.name))
  const loaded = ours.filter((tool) => !tool.deferred)
  assert.deepEqual([namesOf(loaded), ours.length], [CORE.toSorted(), CORE.length + HOUSEKEEPING.length])
  assert.ok(sizeOf(ours) <= 5500 && sizeOf(loaded) <= 3500, `${sizeOf(ours)}, ${sizeOf(loaded)}`)
  const loader = ours.find((tool) => tool.function.name === 'memory_stats').function
  assert.deepEqual(/Loads (.*)\./.exec(loader.description)[1].split(', ').sort(), HOUSEKEEPING.toSorted())
  assert.deepEqual(run.steps.map(addedIn), [[], [], HOUSEKEEPING.toSorted(), HOUSEKEEPING.toSorted()])
  assert.equal(new Set(run.steps.map(({ body }) => JSON.stringify(body.tools))).size, 1)
  assert.match(run.results[2], /^Indexed /)

  await web.stop()
  const later = await (await rig.serve()).say(sessionId, 'Go on.', [{ tool: 'list_tasks' }])
  assert.deepEqual(addedIn(later.steps.at(-1)), HOUSEKEEPING.toSorted())
})
