import assert from 'node:assert/strict'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { OLDEST_HOST } from '../../scripts/lib/host.js'
import { OLD_PLUGIN } from '../../scripts/lib/old-plugin.js'
import { assertCitationsHold } from '../support/citations.js'
import { THROUGHLINE } from '../support/install.js'
import { createRig, query } from '../support/rig.js'

// dsh 0.2 refuses to install it.
const OLD = `${OLD_PLUGIN.name}@${OLD_PLUGIN.version}`
const NAME_OWNER = `file:${fileURLToPath(new URL('../support/plugins/name-owner', import.meta.url))}`
const FILES = { 'src/cache.js': 'export function evictOldest(cache) {\n  cache.shift()\n}\n' }

for (const [order, plugins] of [
  ['before', [NAME_OWNER, THROUGHLINE]],
  ['after', [THROUGHLINE, NAME_OWNER]],
]) {
  test(`a plugin installed ${order} ours keeps its tool names, and we keep the rest`, async (t) => {
    const rig = await createRig(t, { plugins })
    const cwd = rig.project(FILES)
    const run = await rig.converse({
      cwd,
      script: [
        { tools: [{ tool: 'memory_stats' }, { tool: 'watch_repo' }, query('evictOldest'), { tool: 'pm_stats' }] },
      ],
    })
    const [theirStats, theirWatch, answer, ourStats] = run.results

    assert.deepEqual([theirStats, theirWatch], ['memory_stats of the other plugin', 'watch_repo of the other plugin'])
    assert.equal(assertCitationsHold(answer, cwd)[0].path, 'src/cache.js')
    assert.match(ourStats, /memory_stats.*ours is called pm_stats/)
    assert.match(ourStats, /watch_repo.*another plugin owns this name/)
    assert.match(run.stderr, /^throughline: Not offering watch_repo\./)
    assert.match((await rig.cli(['doctor'], { cwd })).stdout, /watch_repo.*another plugin owns this name/)
  })
}

test('an earlier install of the old plugin is switched off, and hands over only what the user set', async (t) => {
  const rig = await createRig(t, { plugins: [OLD, THROUGHLINE], version: OLDEST_HOST })
  const cwd = rig.project({ ...FILES, 'guide.md': sections(60) })

  // The old package's own row caps a document at 40 chunks.
  const plain = await rig.converse({ cwd, script: [query('evictOldest'), query('landmark59')] })
  assert.ok(!plain.tools.includes('pm_stats'), 'the old plugin has taken none of our names')
  assert.equal(assertCitationsHold(plain.results[0], cwd)[0].path, 'src/cache.js')
  assert.match(assertCitationsHold(plain.results[1], cwd)[0].title, /Part 59/)
  assert.equal(plain.stderr, '')

  const patch = [{ id: 'project-memory', config: { llmQueryExpansion: true } }]
  const overridden = await rig.converse({ cwd, patch, script: [query('evictOldest')] })
  assert.equal(overridden.pluginCalls.length, 1)
})

test('the old plugin installed later keeps its tools, dsh boots, and the user is told', async (t) => {
  const rig = await createRig(t, { plugins: [THROUGHLINE, OLD], version: OLDEST_HOST })
  const run = await rig.converse({ script: [{ tool: 'pm_stats' }] })

  assert.ok(run.tools.includes('query_memory'))
  assert.match(run.stderr, /Not offering .*query_memory/)
  assert.match(run.results[0], /query_memory.*another plugin owns this name/)
})

function sections(count) {
  const filler = 'This paragraph only takes up room.\n'.repeat(60)
  return Array.from({ length: count }, (_, n) => `# Part ${n}\n\nIt mentions landmark${n}.\n${filler}\n`).join('')
}
