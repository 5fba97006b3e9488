// Jupyter notebooks, and the scripts of components: code inside a file of another kind.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { writeFiles } from '../support/files.js'
import { CELLS, notebookOf } from '../support/notebook.js'
import { bytesUnder, createSandbox, SECRET } from '../support/sandbox.js'

const lineOf = (file, text) => file.split('\n').findIndex((line) => line.includes(text)) + 1

test('a notebook is read as cells and cited by the lines of its file, however it was saved', async (t) => {
  const sandbox = createSandbox(t)
  const usual = notebookOf(CELLS)
  for (const saved of [
    usual,
    `\ufeff${usual.replaceAll('\n', '\r\n').replace('分析', '\\u5206\\u6790')}`,
    notebookOf(CELLS, { imageBytes: 6 << 20 }),
    notebookOf(CELLS, { source: (text) => text }),
    notebookOf(CELLS, { indent: 0 }),
  ]) {
    const root = sandbox.folder({ 'churn.ipynb': saved })
    const first = async (query) => (await sandbox.json(root, 'search', query)).hits[0]
    const { symbol, line, endLine, cell, snippet } = await first('churn_rate')
    assert.deepEqual(
      { symbol, line, endLine, cell },
      { symbol: 'churn_rate', line: lineOf(saved, 'def churn_rate'), endLine: lineOf(saved, 'gone.mean'), cell: 3 },
    )
    assert.match(snippet, /Share of "lapsed" rows/)
    const prose = await first('customers')
    assert.deepEqual([prose.title, prose.cell, prose.line], ['Churn 分析', 1, lineOf(saved, 'customers')])
    assert.equal(await first('iVBORw0K'), undefined)
  }
})

test('a secret in a cell is masked, and a notebook in a merge conflict is still searched', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({
    'a.ipynb': notebookOf([`import os\npassword = "Tr0ub4dor-and-3"\nconnect("${SECRET}")`]),
    'b.ipynb': notebookOf(CELLS).replace('\n', '\n<<<<<<< HEAD\n'),
  })
  const talk = sandbox.open(root)
  assert.match(await talk.query('password'), /password = "\[secret\]"/)
  assert.match(await talk.query('connect'), /connect\("\[secret\]"\)/)
  assert.ok(!bytesUnder(sandbox.cache).includes(SECRET.slice(4)))
  assert.match(await talk.query('churn_rate'), /^1\. b\.ipynb:\d+/)
})

test('a lesson anchors to a function of a notebook or a component, whatever changes around it', async (t) => {
  const sandbox = createSandbox(t)
  const component = (text, body) =>
    `<p>${text}</p>\n<script lang="ts">\n  function clearCart() { ${body} }\n</script>\n`
  const root = sandbox.project({ 'a.ipynb': notebookOf(CELLS), 'Cart.svelte': component('Cart', 'items = []') })
  const talk = sandbox.open(root)
  await talk.save({ title: 'Zeppelin one', symbols: ['churn_rate'] })
  await talk.save({ title: 'Zeppelin two', symbols: ['clearCart'] })
  const statuses = async () =>
    (await sandbox.json(root, 'search', '--type', 'insight', 'zeppelin')).hits.map((hit) => hit.status)

  writeFiles(root, {
    'a.ipynb': notebookOf(['import os', ...CELLS], { imageBytes: 80 }),
    'Cart.svelte': component('购物车', 'items = [];'),
  })
  assert.deepEqual(await statuses(), ['exact', 'exact'])
  writeFiles(root, {
    'a.ipynb': notebookOf(CELLS).replace('mean', 'sum'),
    'Cart.svelte': component('Cart', 'items = null'),
  })
  assert.deepEqual(await statuses(), ['changed', 'changed'])
})

test('a call in a later cell is a usage', async (t) => {
  const sandbox = createSandbox(t)
  const saved = notebookOf([...CELLS, 'print(churn_rate(rows))'])
  const answer = await sandbox.open(sandbox.project({ 'a.ipynb': saved })).tool('find_usages', { symbol: 'churn_rate' })
  assert.match(answer, /: 2 usages/)
  assert.match(answer, new RegExp(`${lineOf(saved, 'print(')}.*print\\(churn_rate`))
})
