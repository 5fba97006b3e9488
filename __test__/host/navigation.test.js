import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { ROOT } from '../../scripts/lib/paths.js'
import { createRig } from '../support/rig.js'
import { commitAll } from '../support/sandbox.js'

const FILE = 'lib/suggestSimilar.js'

test('from an overview to a function, its callers and a review of its change, with no file read whole', async (t) => {
  const rig = await createRig(t)
  const cwd = rig.project()
  fs.cpSync(path.join(ROOT, 'node_modules', 'commander'), cwd, { recursive: true })
  commitAll(cwd)
  const lines = fs.readFileSync(path.join(cwd, FILE), 'utf8').split('\n')
  const line = lines.findIndex((text) => text.includes('function suggestSimilar(')) + 1
  const guard = lines[line]

  const run = await rig.converse({
    cwd,
    script: [
      { tool: 'outline', args: {} },
      { tool: 'outline', args: { path: 'lib' } },
      { tool: 'outline', args: { path: FILE } },
      { tool: 'outline', args: { symbol: 'suggestSimilar' } },
      { tool: 'find_usages', args: { symbol: 'suggestSimilar' } },
      // dsh lets a file be edited only after a read, of however little.
      { tool: 'read', args: { file_path: FILE, offset: line + 1, limit: 1 } },
      { tool: 'edit', args: { file_path: FILE, old_string: guard, new_string: `  if (!word) return '';\n${guard}` } },
      { tool: 'outline', args: { symbol: 'suggestSimilar' } },
      { tool: 'git_review' },
    ],
  })
  const [overview, folder, file, source, usages, , , edited, review] = run.results

  assert.match(overview, /command-line[^]*^ lib\/ \d+[^]*^To test: `npm test`/m)
  assert.ok(overview.length <= 2000)
  assert.match(folder, /^suggestSimilar\.js: .*suggestSimilar/m)
  assert.match(file, new RegExp(`^${line}-\\d+ .*suggestSimilar\\(word, candidates\\)`, 'm'))
  assert.ok(source.includes(`\n${line + 1}|${guard}\n`), source)
  assert.doesNotMatch(source, /function editDistance/)
  assert.match(
    usages,
    /^lib\/command\.js\n \d+ import\n \d+ Command\.unknownOption\|.*\n \d+ Command\.unknownCommand\|/m,
  )
  assert.ok(edited.includes(`\n${line + 1}|  if (!word) return '';\n`), edited)
  const [changed, ...others] = JSON.parse(review).symbols
  assert.deepEqual([changed.name, changed.change, changed.path, others], ['suggestSimilar', 'changed', FILE, []])
  assert.match(changed.users.join(), /lib\/command\.js:\d+/)
  const whole = [FILE, 'lib/command.js'].map((name) => fs.statSync(path.join(cwd, name)).size)
  assert.ok(run.results.join('').length < (whole[0] + whole[1]) / 5)
})
