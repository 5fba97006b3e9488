// What git_review adds to git's overview. The overview itself is tested in Rust.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { atEnd } from '../support/cleanup.js'
import { writeFiles } from '../support/files.js'
import { createSandbox, git } from '../support/sandbox.js'

const CART = `class Cart:
    def total(self):
        return 1

    def clear(self):
        pass


def discount(cart):
    return 0
`
const SHOP = {
  'shop/cart.py': CART,
  'shop/till.py': 'from shop.cart import Cart, discount\n\ndiscount(Cart().total())\n',
  'blog/post.py': 'def discount():\n    pass\n\n\ndiscount()\n',
  'tests/test_cart.py': 'from shop.cart import Cart\n\n\ndef test_total():\n    assert Cart().total()\n',
}

function setUp(t, files = SHOP, config = {}) {
  const sandbox = createSandbox(t)
  const root = sandbox.project(files)
  const talk = sandbox.open(root, config)
  return { sandbox, root, talk, review: async (args = {}) => JSON.parse(await talk.tool('git_review', args)) }
}

test('a changed or removed symbol comes with its own users and tests', async (t) => {
  const { root, review } = setUp(t)
  const cart = CART.replace('return 1', 'return 2').replace(
    /def discount[^]*/,
    'class Coupon:\n    def use(self): ...\n',
  )
  writeFiles(root, { 'shop/cart.py': cart })
  const path = 'shop/cart.py'
  assert.deepEqual((await review()).symbols, [
    { name: 'discount', change: 'removed', path, users: ['shop/till.py:3'] },
    {
      name: 'Cart.total',
      change: 'changed',
      path,
      line: 2,
      users: ['shop/till.py:3'],
      tests: ['tests/test_cart.py:5'],
    },
    { name: 'Coupon', change: 'added', path, line: 9 },
  ])
})

test('comments, line ends, a new name for a file and excluded code change no symbol', async (t) => {
  const { sandbox, root } = setUp(t, { ...SHOP, 'private/keys.py': 'def unlock():\n    pass\n' })
  writeFiles(root, { 'shop/cart.py': `\ufeff# 购物车\n${CART}`.replaceAll('\n', '\r\n') })
  fs.rmSync(path.join(root, 'private', 'keys.py'))
  git(root, 'mv', 'blog/post.py', 'blog/文章.py')
  const talk = sandbox.open(root, { roots: { exclude: [path.join(root, 'private')] } })
  const { totals, symbols } = JSON.parse(await talk.tool('git_review', {}))
  assert.deepEqual([totals.files, symbols], [3, undefined])
})

test('checks count as stale after any edit or deletion, also for a caller outside the conversation', async (t) => {
  const { sandbox, root, talk, review } = setUp(t)
  const run = (command, exitCode) =>
    talk.send('toolFinished', { name: 'bash', arguments: { command }, exit: { exitCode, stdout: '' } })
  writeFiles(root, { 'shop/cart.py': `${CART}# more\n` })
  assert.equal((await review()).checks, undefined, 'nothing is known without a record')

  await talk.step('Mend the cart')
  await talk.send('toolFinished', { name: 'edit', arguments: { file_path: 'shop/cart.py' } })
  assert.deepEqual((await review()).checks, { sinceLastEdit: false })
  await run('pytest', 1)
  assert.deepEqual((await review()).checks, { sinceLastEdit: true, runs: [{ command: 'pytest', outcome: 'failed' }] })

  const elsewhere = async () => JSON.parse((await sandbox.cli(root, 'call', 'git_review')).stdout).checks
  assert.equal((await elsewhere()).sinceLastEdit, true)
  fs.rmSync(path.join(root, 'blog'), { recursive: true })
  assert.equal((await elsewhere()).sinceLastEdit, false)
})

test('only the rules that concern the change are quoted', async (t) => {
  const rules = '- Never edit files in `shop/`.\n- Never edit files in `blog/`.\n- Run `pytest` before committing.\n'
  const { root, review } = setUp(t, { ...SHOP, 'AGENTS.md': rules })
  assert.equal((await review()).rules, undefined)
  writeFiles(root, { 'shop/cart.py': '' })
  const quoted = (await review()).rules
  assert.deepEqual(quoted.map(({ id }) => id).sort(), ['AGENTS.md:1', 'AGENTS.md:3'])
  assert.match(quoted.find(({ id }) => id === 'AGENTS.md:1').text, /Never edit files in `shop\/`/)
})

test('many anchored files are compared with few processes, and the cut is stated', async (t) => {
  const names = Array.from({ length: 30 }, (_, n) => `part${n}`)
  const parts = (value) =>
    Object.fromEntries(names.map((name) => [`${name}.py`, `def ${name}():\n    return ${value}\n`]))
  const { sandbox, root, talk, review } = setUp(t, parts(1))
  for (const name of names) await talk.save({ title: `About ${name}`, files: [`${name}.py`], symbols: [name] })
  writeFiles(root, parts(2))
  process.env.GIT_TRACE = path.join(sandbox.dir, 'trace')
  atEnd(t, () => delete process.env.GIT_TRACE)
  const { symbols, omittedSymbols, memory } = await review()
  assert.deepEqual([symbols.length, omittedSymbols, memory.stale.length, memory.omitted], [20, 10, 20, 20])
  assert.equal(fs.readFileSync(process.env.GIT_TRACE, 'utf8').match(/git cat-file --batch/g).length, 2)
})

test('20 symbols from 200 files are listed, and those past either are counted', async (t) => {
  const sandbox = createSandbox(t)
  const reviewed = async (files, symbols) => {
    const file = (edition) => (_, at) => [
      `m${at}.py`,
      `def f${at}():\n    return ${at < symbols ? edition : 0} # ${edition}\n`,
    ]
    const [before, after] = [1, 2].map((edition) => Object.fromEntries(Array.from({ length: files }, file(edition))))
    const root = writeFiles(sandbox.project(before), after)
    const review = JSON.parse((await sandbox.cli(root, 'call', 'git_review')).stdout)
    return [review.symbols.length, review.omittedSymbols, review.symbolNotes]
  }
  assert.deepEqual(await reviewed(200, 20), [20, undefined, undefined])
  assert.deepEqual(await reviewed(201, 21), [20, 1, ['1 more file not read for symbols.']])
})

test('the facts of git status and git diff --stat take about as many characters', async (t) => {
  const notes = (text) => Object.fromEntries([1, 2, 3, 4].map((n) => [`docs/guides/chapter-${n}.md`, text]))
  const { root, talk } = setUp(t, notes('old\n'))
  writeFiles(root, { ...notes('new\nlines\n'), 'docs/draft.md': '' })
  const ofGit = git(root, 'status') + git(root, 'diff', '--stat')
  const ours = await talk.tool('git_review', {})
  assert.ok(ours.length < 1.3 * ofGit.length, `${ours}\n${ofGit}`)
})
