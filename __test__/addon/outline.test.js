// The four forms of an outline: the project, a folder, a file and a symbol.
import assert from 'node:assert/strict'
import path from 'node:path'
import { test } from 'node:test'
import { writeFiles } from '../support/files.js'
import { docxOf } from '../support/office.js'
import { pdfOf } from '../support/pdf.js'
import { createSandbox, SECRET } from '../support/sandbox.js'

const CART = `import { addTax } from './tax.js'

/** What the customer has picked. */
export class Cart {
  total(items) {
    return addTax(items.length)
  }

  clear() {}
}
`
const SHOP = {
  'README.md':
    '# Shop\n\n[![CI](ci.svg)](ci)\n\nSells [tea](tea.md) by the gram.\n\n## Refunds\n\nFive days.\n\n## Tax\n\nOnce.\n',
  'AGENTS.md':
    'Run `pnpm run test:unit` first. Never run `npm test`.\n\n```sh\npip install pytest\nmake lint # fast\n```\n',
  'package.json': JSON.stringify({ scripts: { build: 'tsc', 'build:watch': 'tsc -w', start: 'node .' } }),
  'pnpm-lock.yaml': '',
  '.github/workflows/ci.yml':
    'jobs:\n  test:\n    steps:\n      - run: pnpm install\n      - run: npx playwright test\n',
  'src/cart.js': CART,
  'src/tax.js': 'export function addTax(net) {\n  return net * 1.2\n}\n',
  'src/pay/card.js': "import { addTax } from '../tax.js'\nexport const charge = (net) => addTax(net)\n",
  'test/cart.test.js': "import { Cart } from '../src/cart.js'\n",
}

test('with no arguments it says what the project is, how it is laid out and how it is checked', async (t) => {
  const sandbox = createSandbox(t)
  assert.equal(
    await sandbox.open(sandbox.project(SHOP)).tool('outline', {}),
    `shop: Sells tea by the gram.
Layout, 9 files (4 .js):
 src/ 3: pay
 test/ 1
 .github/workflows/ 1
 package.json, AGENTS.md, README.md, pnpm-lock.yaml
Most used, by importing files:
 src/tax.js 2: addTax
To build: \`pnpm run build\` (package.json)
To test: \`pnpm run test:unit\` (AGENTS.md), \`npx playwright test\` (.github/workflows/ci.yml)
To lint: \`make lint\` (AGENTS.md)`,
  )
})

test('a folder gives its files’ main symbols, and a file its signatures or headings with their lines', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project(SHOP)
  const outline = (path) => sandbox.open(root).tool('outline', { path })

  assert.equal(await outline('src/'), 'src/ (2 files)\npay/ 1\ncart.js: Cart, total, clear\ntax.js: addTax')
  const cart = 'src/cart.js (10 lines)\n4-10 export class Cart\n 5-7 total(items)\n 9 clear()'
  for (const typed of ['src/cart.js', './src\\cart.js', 'cart.js', path.join(root, 'src', 'cart.js')]) {
    assert.equal(await outline(typed), cart)
  }
  assert.equal(await outline('README.md'), 'README.md (13 lines)\n1-13 Shop\n 7-10 Refunds\n 11-13 Tax')
  assert.equal((await sandbox.cli(root, 'outline', 'src/cart.js')).stdout.trim(), cart)
  const { outline: printed } = await sandbox.json(root, 'outline', 'src/tax.js')
  assert.deepEqual([printed.form, printed.entries[0].name, printed.entries[0].endLine], ['file', 'addTax', 3])
})

test('a symbol gives its source as it is now, with the lessons anchored to it', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project(SHOP)
  const talk = sandbox.open(root)
  const total = 'src/cart.js:5-7 Cart.total\n5|  total(items) {\n6|    return addTax(items.length)\n7|  }'

  for (const args of [{ symbol: 'total' }, { symbol: 'cart.TOTAL()' }, { path: 'src/cart.js:6' }]) {
    assert.equal(await talk.tool('outline', args), total)
  }
  assert.equal((await sandbox.cli(root, 'outline', 'Cart.total')).stdout.trim(), total)
  assert.match(await talk.tool('outline', { symbol: 'addTax, Cart.clear' }), /^2\| {2}return net[^]*^9\| {2}clear/m)
  assert.equal(await talk.tool('outline', { path: 'src/tax.js:2-3' }), 'src/tax.js:2-3\n2|  return net * 1.2\n3|}')
  assert.match(await talk.tool('outline', { path: 'README.md', symbol: 'refunds' }), /^9\|Five days\.$/m)

  const id = await talk.save({ title: 'Round only once', fix: 'Round in addTax', symbols: ['addTax'] })
  assert.match(await talk.tool('outline', { symbol: 'addTax' }), new RegExp(`^Lesson ${id}: Round only once`, 'm'))
  assert.equal(await talk.tool('outline', { symbol: 'total' }), total)
  writeFiles(root, { 'src/tax.js': `\nexport function addTax(net) {\n  return rate('${SECRET}') * net\n}\n` })
  const edited = await talk.tool('outline', { symbol: 'addTax' })
  assert.match(edited, /^src\/tax\.js:2-4 addTax[^]*\(the code has changed since\)/)
  assert.ok(!edited.includes(SECRET))
})

test('what is too long is shortened, and says how to get the rest', async (t) => {
  const sandbox = createSandbox(t)
  const many = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join('')
  const talk = sandbox.open(
    sandbox.project({
      'big.py': `class Big:\n${many(60, (at) => `    def step_${at}(self):\n        return ${at}\n`)}`,
      'long.py': `def migrate():\n${many(900, (at) => `    apply_change(${at})\n`)}`,
      'overloads.py': many(2000, () => 'def pick(): pass\n'),
      'views.py': many(5, (at) => `class View${at}:\n    def render(self): pass\n`),
    }),
  )
  const big = await talk.tool('outline', { symbol: 'Big' })
  assert.match(big, /^ 120-121 def step_59\(self\)$/m)
  assert.doesNotMatch(big, /return/)
  assert.match(await talk.tool('outline', { symbol: 'pick' }), /\n30\|def pick.*\nAlso defined: .*and 1965 more$/)

  const [, last, rest] = /^(\d+)\|.*\n\[Cut\. The rest is path (\S+)\]$/m.exec(
    await talk.tool('outline', { symbol: 'migrate' }),
  )
  assert.match(await talk.tool('outline', { path: rest }), new RegExp(`^.*\\n${Number(last) + 1}\\|`))
  assert.match(
    await talk.tool('outline', { symbol: 'render' }),
    /^5 definitions of render[^]*views\.py:10 View4\.render$/,
  )
})

test('what has no outline gets the reason', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ ...SHOP, '.env': 'A=1\n', '.gitignore': 'out/\n', 'out/a.js': '' })
  const talk = sandbox.open(root)
  assert.match(await talk.refused('outline', { path: '.env:1-5' }), /may hold secrets/)
  assert.match(await talk.refused('outline', { path: 'out' }), /ignored or excluded/)
  assert.match(await talk.refused('outline', { path: 'lib/cart.js' }), /Files of that name: src\/cart\.js/)
  assert.match(await talk.refused('outline', { path: '../..' }), /outside the project/)
  assert.match(await talk.tool('outline', { symbol: 'nowhere' }), /^No definition of nowhere/)
  assert.match(await talk.tool('outline', { path: 'src/tax.js:90-99' }), /nothing at line 90/)
  assert.match(await talk.tool('outline', { path: 'src/tax.js:4294967295-4294967295' }), /nothing at line/)
  assert.match(await talk.tool('outline', { path: 'src/tax.js:3-2' }), /^src\/tax\.js:2-3\n/)
  assert.equal((await sandbox.cli(root, 'outline', 'nowhere')).code, 1)
})

test('a name that nothing has gets the near ones that are defined now', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project(SHOP)
  const talk = sandbox.open(root)
  for (const symbol of ['add_tax', 'addTxa', 'addTaxe', 'addT']) {
    assert.match(await talk.tool('outline', { symbol }), /Near names: addTax\.$/, symbol)
  }
  const { code, stderr } = await sandbox.cli(root, 'outline', 'totl')
  assert.deepEqual([code, /Near names: total/.test(stderr)], [1, true])
  writeFiles(root, { 'src/tax.js': 'export const rate = 1\n' })
  assert.doesNotMatch(await talk.tool('outline', { symbol: 'add_tax' }), /Near/)
})

test('a document without lines gives its pages or sections, as they are now', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({
    'a.pdf': pdfOf(['one', '', 'three']),
    'b.docx': docxOf(['# Shop', 'Tea.', '## 退款', 'Five days.']),
  })
  const talk = sandbox.open(root)
  for (const args of [{ path: 'a.pdf' }, { path: 'a.pdf:3' }, { path: 'a.pdf', symbol: 'three' }]) {
    assert.match(await talk.tool('outline', args), /^a\.pdf \(text in 2 pages; query_memory[^\n]*$/)
  }
  assert.match(await talk.tool('outline', { path: 'b.docx' }), /\nsection 1 Shop\nsection 2 Shop › 退款$/)
  writeFiles(root, { 'b.docx': docxOf(['# Store', 'Tea.']) })
  assert.match(await talk.tool('outline', { path: 'b.docx' }), /text in 1 section;.*\nsection 1 Store$/)
})
