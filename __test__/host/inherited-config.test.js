// Overrides filed under the old plugin's row id, after that plugin is gone. The model of the expansion call shows
// which config the engine ended up with.
import assert from 'node:assert/strict'
import path from 'node:path'
import { test } from 'node:test'
import { assertCitationsHold } from '../support/citations.js'
import { writeFiles } from '../support/files.js'
import { createRig, query } from '../support/rig.js'

const override = (model, more = '') => `# mine
- id: project-memory
  config:
    llmQueryExpansion: true
    llm:
      model: ${model}
${more}`

test('overrides under the old row id go on applying, in the order dsh applies them', async (t) => {
  const rig = await createRig(t)
  const cwd = rig.project({ 'notes.md': '# Retries\n' })
  async function converse(options) {
    const run = await rig.converse({ cwd, script: [query('retries'), { tool: 'memory_stats' }], ...options })
    return { models: run.pluginCalls.map((call) => call.body.model), stats: run.results[1] }
  }

  await t.test('from the profile patch, whose line doctor shows', async () => {
    writeFiles(rig.profileDir, { 'cordis.patch.yml': override('from-profile') })
    assert.deepEqual((await converse()).models, ['from-profile'])
    assert.match((await rig.cli(['doctor'], { cwd })).stdout, /headless.cordis\.patch\.yml:2/)
  })

  await t.test('from the home patch, with !!js values evaluated and a broken one reported', async () => {
    const patch = override('!!js process.env.EXPANSION_MODEL', '    chunkChars: !!js nothing.here\n')
    writeFiles(rig.dshHome, { 'cordis.patch.yml': patch })
    const { models, stats } = await converse({ env: { EXPANSION_MODEL: 'from-home' } })
    assert.deepEqual(models, ['from-home'])
    assert.match(stats, /chunkChars under the row id project-memory is ignored/)
  })

  await t.test('from an overlay, below the keys of our own row', async () => {
    const patch = [{ id: 'project-memory', config: { llmQueryExpansion: true, llm: { model: 'from-overlay' } } }]
    assert.deepEqual((await converse({ patch })).models, ['from-overlay'])
    assert.deepEqual((await converse({ patch, config: { llm: { model: 'from-our-row' } } })).models, ['from-our-row'])
  })
})

test('a folder stays out of search and read_many, under whichever id it was excluded', async (t) => {
  const rig = await createRig(t)
  const cwd = rig.project({ 'payroll/a.md': '# Salaries\n', 'legal/b.md': '# Salaries\n', 'c.md': '# Salaries\n' })
  const excluding = (id, folder) => ({ id, config: { roots: { exclude: [path.join(cwd, folder)] } } })
  writeFiles(rig.dshHome, { 'cordis.patch.yml': JSON.stringify([excluding('project-memory', 'payroll')]) })
  writeFiles(rig.env.HOME, { '.kube/config': 'Salaries\n' })
  const files = ['payroll/a.md', path.join(rig.env.HOME, '.kube', 'config'), 'c.md'].map((file) => ({ path: file }))

  const { results } = await rig.converse({
    cwd,
    patch: [
      excluding('dsh-throughline', 'legal'),
      { id: 'throughline-budget', config: { readMany: { enabled: true } } },
    ],
    script: [query('salaries'), { tool: 'read_many', args: { files } }],
  })
  assert.deepEqual(
    assertCitationsHold(results[0], cwd).map((hit) => hit.path),
    ['c.md'],
  )
  assert.match(results[1], /a\.md \(error: [^]*config \(error: [^]*c\.md \(lines/)
  assert.equal(results[1].match(/Salaries/g).length, 1)
})
