// Who defines and uses a name: as the model is told, and as the command line prints it.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { writeFiles } from '../support/files.js'
import { createSandbox, SECRET } from '../support/sandbox.js'

const SHOP = {
  'shop/__init__.py': 'from .tax import add_tax as with_tax\n',
  'shop/tax.py': 'def add_tax(price):\n    """add_tax rounds once."""\n    return price * 1.2\n',
  'shop/cart.py':
    'from shop.tax import add_tax as taxed\n\nclass Cart:\n    def total(self):\n        return taxed(self.net)\n',
  'app.py': 'from shop import with_tax\n\nprices = map(with_tax, [1])\n',
  'other.py': 'def taxed(): pass\nwith_tax = taxed()\n',
  'tests/test_tax.py': 'from shop.tax import add_tax\n\ndef test_zero():\n    assert add_tax(0) == 0\n',
  'README.md': '# Shop\n\n调用add_tax即可。\n',
}

const places = ({ usages }) => usages.map(({ path, line, kind }) => `${path}:${line} ${kind}`)

test('every use is found, through aliases and re-exports, with tests marked and mentions apart', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project(SHOP)

  const printed = await sandbox.json(root, 'usages', 'add_tax')
  const row = (path, line, kind, within = null, test = false) => ({ path, line, kind, within, test })
  assert.deepEqual(printed, {
    total: 8,
    usages: [
      row('README.md', 3, 'text', 'Shop'),
      row('app.py', 1, 'import'),
      row('app.py', 3, 'reference', 'prices'),
      row('shop/__init__.py', 1, 'import'),
      row('shop/cart.py', 1, 'import'),
      row('shop/cart.py', 5, 'call', 'Cart.total'),
      row('shop/tax.py', 1, 'definition'),
      row('shop/tax.py', 2, 'text', 'add_tax'),
      row('tests/test_tax.py', 1, 'import', null, true),
      row('tests/test_tax.py', 4, 'call', 'test_zero', true),
    ],
  })

  const talk = sandbox.open(root)
  const answer = await talk.tool('find_usages', { symbol: 'add_tax' })
  assert.match(answer, /^add_tax: 8 usages in 5 files, 2 in tests; also 2 mentions/)
  assert.match(answer, /^ 1-3 definition\| def add_tax\(price\):$/m)
  assert.match(answer, /^ 5 Cart\.total\| return taxed\(self\.net\)$/m)
  assert.match(answer, /^tests\/test_tax\.py \[test\]$/m)
  assert.match(answer, /^Mentions: README\.md:3 shop\/tax\.py:2$/m)
  for (const symbol of ['`add_tax()`', 'ADD_TAX', 'ａｄｄ＿ｔａｘ', 'tax.add_tax']) {
    assert.equal(await talk.tool('find_usages', { symbol }), answer)
  }
  assert.match(
    await talk.tool('find_usages', { symbol: 'add_tax', path: 'tests/' }),
    /: 2 usages .* 6 outside this path/,
  )
})

test('a default export is followed under whatever name it is imported', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({
    'src/price.js': 'export default function formatPrice(cents) {}\n',
    'src/page.js': "import money from './price.js'\nmoney(1)\n",
    'src/other.js': "import money from 'other/price'\nmoney(1)\n",
  })
  const expected = ['src/page.js:1 import', 'src/page.js:2 call', 'src/price.js:1 definition']
  assert.deepEqual(places(await sandbox.json(root, 'usages', 'formatPrice')), expected)
})

test('things that share a name are split by imports and containers, and the rest is called unresolved', async (t) => {
  const sandbox = createSandbox(t)
  const talk = sandbox.open(
    sandbox.project({
      'cart.py': 'class Cart:\n    def save(self): pass\n    def close(self):\n        self.save()\n',
      'user.py': 'class User:\n    def save(self): pass\n',
      'disk.py': 'def save(data): pass\n',
      'login.py': 'from user import User\nUser().save()\n',
      'backup.py': 'from disk import save\nsave(1)\n',
      'any.py': 'def flush(thing):\n    thing.save()\n',
    }),
  )
  const sections = (answer) =>
    answer
      .split(/^# /m)
      .slice(1)
      .map((section) => [section.split(/[ :]/)[0], ...section.match(/^\w+\.py/gm)].join(' '))

  const answer = await talk.tool('find_usages', { symbol: 'save' })
  assert.match(answer, /3 things have this name.*types were not resolved/)
  assert.deepEqual(sections(answer), [
    'Cart.save cart.py',
    'save disk.py backup.py',
    'User.save user.py login.py',
    'Unresolved any.py',
  ])
  const ofUser = await talk.tool('find_usages', { symbol: 'User.save' })
  assert.deepEqual(sections(ofUser), ['User.save user.py login.py', 'Unresolved any.py'])
})

test('a long list is cut with an exact total and a way to narrow it, and the command line has it all', async (t) => {
  const sandbox = createSandbox(t)
  const caller = (at) => [`${at % 3 ? 'api' : 'web'}/handler_${at}.go`, `package p\nfunc h${at}() { audit() }\n`]
  const root = sandbox.project(Object.fromEntries(Array.from({ length: 300 }, (_, at) => caller(at))))
  const talk = sandbox.open(root)

  const answer = await talk.tool('find_usages', { symbol: 'audit' })
  assert.match(answer, /^audit: 300 usages in 300 files/)
  const [, leftOut] = /\[Cut: (\d+) more not listed\. Narrow it with path: api \(200\), web \(100\)\.\]$/.exec(answer)
  assert.equal(answer.match(/\.go/g).length + Number(leftOut), 300)
  assert.equal((await talk.tool('find_usages', { symbol: 'audit', path: 'web' })).match(/^web/gm).length, 100)
  assert.equal((await sandbox.json(root, 'usages', 'audit')).usages.length, 300)
})

test('100 other names are followed, and the answer says when there are more', async (t) => {
  const sandbox = createSandbox(t)
  const caller = (_, at) => [`use_${at}.py`, `from log import audit as note_${at}\nnote_${at}()\n`]
  for (const count of [100, 101]) {
    const root = sandbox.project(Object.fromEntries(Array.from({ length: count }, caller)))
    const { usages, notes = [] } = await sandbox.json(root, 'usages', 'audit')
    assert.equal(usages.filter(({ kind }) => kind === 'call').length, 100)
    assert.equal(/over 100 other names/.test(notes.join()), count > 100)
  }
})

test('an answer follows edits at once, in any encoding, and shows nothing secret or ignored', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'a.js': 'export function is() {}\n', '.gitignore': 'out/\n', 'out/b.js': 'is()\n' })
  const talk = sandbox.open(root)
  assert.match(await talk.tool('find_usages', { symbol: 'is' }), /^is: 1 usage /)

  writeFiles(root, { 'c.js': Buffer.from(`\ufeff// 退款\r\nis('${SECRET}')\r\n`, 'utf16le') })
  const answer = await talk.tool('find_usages', { symbol: 'is' })
  assert.match(answer, /^c\.js\n 2\| is\(/m)
  assert.ok(!answer.includes(SECRET))
  fs.rmSync(path.join(root, 'c.js'))
  assert.match(await talk.tool('find_usages', { symbol: 'is' }), /^is: 1 usage /)
  assert.equal(await talk.tool('find_usages', { symbol: 'nowhere' }), 'nowhere: 0 usages.')
})

test('what is no name, or no path of the project, is refused with the reason', async (t) => {
  const sandbox = createSandbox(t)
  const talk = sandbox.open(sandbox.project(SHOP))
  assert.match(await talk.refused('find_usages', { symbol: ' ' }), /blank/)
  assert.match(await talk.refused('find_usages', { symbol: 'who adds tax' }), /not a name.*query_memory/)
  assert.match(await talk.refused('find_usages', { symbol: 'add_tax', path: 'gone' }), /gone does not exist/)
  assert.match(await talk.refused('find_usages', { symbol: 'add_tax', path: '..' }), /outside the project/)
})
