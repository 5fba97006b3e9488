// Every `converse` also asserts that dsh booted, finished its turn and exited cleanly.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { assertCitationsHold } from '../support/citations.js'
import { createRig, query } from '../support/rig.js'

const FILES = { 'src/queue.js': 'export function drainQueue(queue) {\n  queue.length = 0\n}\n' }

for (const [fault, damage, reason] of [
  ['missing', (file) => fs.rmSync(file), /throughline\.node is missing/],
  ['unloadable', (file) => fs.writeFileSync(file, 'not a library'), /throughline\.node cannot be loaded \(.+\)/s],
]) {
  test(`when the addon is ${fault}, dsh runs and the user, the model and doctor are told why`, async (t) => {
    const rig = await createRig(t)
    damage(path.join(rig.packageDir, 'throughline.node'))

    const run = await rig.converse({
      cwd: rig.project(FILES),
      script: [{ tool: 'memory_stats' }, { tool: 'read', args: { file_path: 'src/queue.js' } }],
    })
    assert.match(run.stderr, reason)
    assert.match(run.results[0], reason)
    assert.match(run.results[1], /drainQueue/)
    assert.ok(!run.tools.includes('query_memory'))

    const [doctor, doctorJson] = [await rig.cli(['doctor']), await rig.cli(['doctor', '--json'])]
    assert.deepEqual([doctor.code, doctorJson.code], [1, 1])
    assert.match(doctor.stderr, reason)
    assert.match(JSON.parse(doctorJson.stdout).degraded[0].problem, reason)
  })
}

test('bad arguments come back as errors, and the turn goes on', async (t) => {
  const rig = await createRig(t)
  const cwd = rig.project(FILES)
  const refused = [
    [{ tool: 'query_memory', args: {} }, /query/],
    [query(42), /query/],
    [query('   '), /query/],
    [query('drainQueue', { type: 'poem' }), /type/],
    [query('drainQueue', { limit: 'many' }), /limit/],
    [{ tool: 'index_repo', args: { root: 'no/such/folder' } }, /no.such.folder/],
    [{ tool: 'index_doc', args: { file_path: 'absent.md' } }, /absent\.md/],
    [{ tool: 'save_lesson', args: {} }, /title/],
    // Too deep for the addon's JSON parser, so the request itself is rejected.
    [{ tool: 'query_memory', args: `{"query":${'['.repeat(200)}${']'.repeat(200)}}` }, /inside Throughline/],
  ]

  const { results } = await rig.converse({
    cwd,
    script: [{ tools: refused.map(([call]) => call) }, query('drainQueue \ud83d \\ud83d \0'), { tool: 'memory_stats' }],
  })
  refused.forEach(([, reason], index) => {
    assert.match(results[index], /^Error: /)
    assert.match(results[index], reason)
  })
  const [oddQuery, stats] = results.slice(refused.length)
  assert.equal(assertCitationsHold(oddQuery, cwd)[0].path, 'src/queue.js')
  assert.match(stats, /recursion limit/)
})

test('bad config is named in memory_stats, and the tools still work', async (t) => {
  const rig = await createRig(t)
  const cwd = rig.project(FILES)
  for (const [config, named] of [
    [{ maxOutputChars: 'plenty', watchInterval: -1, roots: 7 }, /maxOutputChars/],
    ['not a mapping', /config/],
  ]) {
    const { results } = await rig.converse({ cwd, config, script: [query('drainQueue'), { tool: 'memory_stats' }] })
    assert.equal(assertCitationsHold(results[0], cwd)[0].path, 'src/queue.js')
    assert.match(results[1], named)
  }
})

test('a data folder that cannot be created fails the save, not the turn', async (t) => {
  const rig = await createRig(t)
  const cwd = rig.project(FILES)
  const { results } = await rig.converse({
    cwd,
    env: { THROUGHLINE_HOME: path.join(cwd, 'src', 'queue.js', 'data') },
    script: [
      { tool: 'read', args: { file_path: 'src/queue.js' } },
      { tool: 'save_lesson', args: { title: 'Drain the queue before a deploy' } },
    ],
  })
  assert.match(results[0], /drainQueue/)
  assert.match(results[1], /^Error: /)
})
