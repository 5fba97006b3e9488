import assert from 'node:assert/strict'
import { test } from 'node:test'
import { parseHits } from '../../scripts/lib/hits.js'
import { writeFiles } from '../support/files.js'
import { CELLS, notebookOf } from '../support/notebook.js'
import { createRig, query } from '../support/rig.js'

test("dsh's read reaches the function that a notebook's citation names, past megabytes of pictures", async (t) => {
  const rig = await createRig(t)
  const cwd = writeFiles(rig.project(), { 'churn.ipynb': notebookOf(CELLS, { imageBytes: 6 << 20 }) })
  const search = await rig.converse({ cwd, script: [query('churn_rate')] })
  const [{ path, line, endLine }] = parseHits(search.results[0])

  const args = { file_path: path, offset: line, limit: endLine - line + 1 }
  const [read] = (await rig.converse({ cwd, script: [{ tool: 'read', args }] })).results
  assert.match(read, /def churn_rate\(frame\).*\n.*Share of.*\n.*return frame\.gone\.mean/)
  assert.doesNotMatch(read, /iVBORw0K|import pandas/)
})
