import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { filesAt } from '../../scripts/lib/files.js'
import { parseHits } from '../../scripts/lib/hits.js'
import { ROOT } from '../../scripts/lib/paths.js'
import { assertCitationsHold } from '../support/citations.js'
import { createRig, query } from '../support/rig.js'

const TOOLS = ['query_memory', 'index_repo', 'index_doc', 'watch_repo', 'memory_stats', 'save_lesson']

test('the packed plugin cites the source of a real package, with no index_repo call first', async (t) => {
  const rig = await createRig(t)
  const cwd = rig.project()
  fs.cpSync(path.join(ROOT, 'node_modules', 'commander'), cwd, { recursive: true })
  const filesBefore = filesAt(cwd)
  const lineOf = (file, text) =>
    fs
      .readFileSync(path.join(cwd, file), 'utf8')
      .split('\n')
      .findIndex((line) => line.includes(text)) + 1

  const run = await rig.converse({
    cwd,
    script: [
      query('editDistance'),
      query('where is the help text wrapped to the terminal width'),
      query('negatable boolean options', { type: 'doc' }),
    ],
  })
  const [symbol, prose, doc] = run.results.map((answer) => assertCitationsHold(answer, cwd))

  await t.test('a name leads to its definition and signature', () => {
    assert.equal(symbol[0].path, 'lib/suggestSimilar.js')
    assert.equal(symbol[0].line, lineOf('lib/suggestSimilar.js', 'function editDistance('))
    assert.match(symbol[0].title, /editDistance\(a, b\)/)
  })
  await t.test('a question leads to the code that answers it', () => {
    assert.ok(
      prose.slice(0, 3).some((hit) => hit.path === 'lib/help.js'),
      run.results[1],
    )
  })
  await t.test('a document is cited under its heading', () => {
    assert.equal(doc[0].path, 'Readme.md')
    assert.match(doc[0].title, /negatable boolean/)
  })
  await t.test('the tools are there from the first step, and the prompt prefix never changes', () => {
    assert.deepEqual(
      TOOLS.filter((name) => !run.tools.includes(name)),
      [],
    )
    const prefixes = run.steps.map(({ body }) => JSON.stringify([body.tools, body.messages[0]]))
    assert.equal(new Set(prefixes).size, 1)
  })
  await t.test('nothing is printed, asked of a model or written into the project', () => {
    assert.equal(run.stderr, '')
    assert.deepEqual(run.pluginCalls, [])
    assert.deepEqual(filesAt(cwd), filesBefore)
  })
  // `prepare` runs for a git URL, never for a tarball.
  await t.test('the package has no install script', () => {
    const { scripts } = JSON.parse(fs.readFileSync(path.join(rig.packageDir, 'package.json'), 'utf8'))
    assert.deepEqual(
      Object.keys(scripts).filter((name) => name.endsWith('install')),
      [],
    )
  })
})

test('a pasted report shows the function to change, whole, in the first answer', async (t) => {
  const rig = await createRig(t)
  const cwd = rig.project()
  fs.cpSync(path.join(ROOT, 'node_modules', 'commander'), cwd, { recursive: true })
  const report = `"Did you mean" offers several options when one is clearly the most similar

<!-- Thanks for opening an issue! Please search the Readme and the examples first. -->

### Steps to reproduce

\`\`\`js
program.option('--color').option('--colour').parse()
\`\`\`

    $ node test.js --colr
    error: unknown option '--colr'
    (Did you mean one of --color, --colour?)

### Expected behavior

Only the candidate with the best similarity should be suggested.

### Environment

Node 20.11, macOS 14.2`

  const { results } = await rig.converse({ cwd, script: [query(report)] })
  const [best] = assertCitationsHold(results[0], cwd)
  assert.equal(best.path, 'lib/suggestSimilar.js', results[0])
  assert.match(best.title, /suggestSimilar\(word, candidates\)/)
  assert.deepEqual([best.snippet[0].line, best.snippet.at(-1).line], [best.line, best.endLine])
})

test('a query straight after a change cites the file as it is now', async (t) => {
  const rig = await createRig(t)
  const cwd = rig.project({
    'src/billing.js': 'export function chargeCard(card) {\n  return card.charge()\n}\n',
    'src/coupon.js': 'export function redeemVoucher(code) {\n  return code\n}\n',
  })
  const refund = 'export function issueRefund(order) {\n  return order.total\n}\n\nexport function chargeCard'

  const { results } = await rig.converse({
    cwd,
    script: [
      query('chargeCard redeemVoucher'),
      { tool: 'read', args: { file_path: 'src/billing.js' } },
      {
        tools: [
          {
            tool: 'edit',
            args: { file_path: 'src/billing.js', old_string: 'export function chargeCard', new_string: refund },
          },
          query('issueRefund'),
          query('chargeCard'),
          { tool: 'write', args: { file_path: '文档/发票 说明.md', content: '# 发票\n\n开具发票前必须核对税号。\n' } },
          query('核对税号'),
        ],
      },
      () => {
        fs.rmSync(path.join(cwd, 'src/coupon.js'))
        return query('redeemVoucher')
      },
    ],
  })
  const [before, , , added, moved, , written, deleted] = results
  const places = (hits) => hits.map((hit) => `${hit.path}:${hit.line}`)

  assert.deepEqual(places(parseHits(before)).sort(), ['src/billing.js:1', 'src/coupon.js:1'])
  assert.equal(places(assertCitationsHold(added, cwd))[0], 'src/billing.js:1')
  assert.equal(places(assertCitationsHold(moved, cwd))[0], 'src/billing.js:5')
  assert.equal(assertCitationsHold(written, cwd)[0].path, '文档/发票 说明.md')
  assert.deepEqual(parseHits(deleted), [])
})

test('a lesson saved in one conversation is found in the next, and only in its project', async (t) => {
  const rig = await createRig(t)
  const cwd = rig.project({ 'db/schema.sql': 'create table orders (id integer);\n' })
  const lesson = { title: 'Migrations deadlock while the worker runs', fix: 'Stop the queue worker before migrating.' }
  const recall = [query('migration deadlock')]

  const saved = await rig.converse({ cwd, script: [{ tool: 'save_lesson', args: lesson }] })
  assert.match(saved.results[0], /^Saved /)

  const later = await rig.converse({ cwd: path.join(cwd, 'db'), script: recall })
  assert.ok(later.results[0].includes(lesson.title) && later.results[0].includes(lesson.fix), later.results[0])

  const elsewhere = await rig.converse({ script: recall })
  assert.doesNotMatch(elsewhere.results[0], /^Error|queue worker/)
})
