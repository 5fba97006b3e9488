// dsh drops a patch entry whose id is no row's. The folders that it lists must stay out all the same.
import assert from 'node:assert/strict'
import path from 'node:path'
import { test } from 'node:test'
import { writeFiles } from '../support/files.js'
import { createRig, query } from '../support/rig.js'

test('a folder that is excluded under a mistaken row id is not searched', async (t) => {
  const rig = await createRig(t)
  const cwd = rig.project({ 'a.md': 'marker\n', 'one/b.md': 'marker zeppelin\n', 'two/c.md': 'marker zeppelin\n' })
  const excluding = (id, folder) => JSON.stringify([{ id, config: { roots: { exclude: [path.join(cwd, folder)] } } }])
  writeFiles(rig.profileDir, { 'cordis.patch.yml': excluding('dsh-throughline', 'one') })
  writeFiles(rig.dshHome, { 'cordis.patch.yml': excluding('Throughline', 'two') })
  const { results } = await rig.converse({ cwd, script: [query('marker')] })
  assert.match(results[0], /a\.md/)
  assert.doesNotMatch(results[0], /zeppelin/)
})
