// Which hits an answer holds, in what order, and how much of each.
import assert from 'node:assert/strict'
import path from 'node:path'
import { test } from 'node:test'
import { parseHits } from '../../scripts/lib/hits.js'
import { assertCitationsHold } from '../support/citations.js'
import { writeFiles } from '../support/files.js'
import { bytesUnder, createSandbox, git } from '../support/sandbox.js'

const pathsIn = (answer) => parseHits(answer).map((hit) => hit.path)
const filesIn = (answer) => [...new Set(pathsIn(answer))].sort()
const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)))
const steps = (count) =>
  Array.from({ length: count }, (_, index) => `  order.step(${index}, 'of the long way')\n`).join('')

test('a report finds each function that it is about, however it was pasted', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({
    'src/cart.js': `export function applyCoupon(cart, coupon) {\n  cart.discount += coupon.amount\n}\n
export function emptyCart(cart) {\n  cart.items = []\n}\n
export function removeCoupon(cart, coupon) {\n  cart.coupons.delete(coupon)\n  cart.discount = 0\n}\n`,
    'src/platform.js': 'export function describeSystem() {\n  return [browser, operatingSystem, screenshot]\n}\n',
    'test/cart.test.js': 'applyCoupon(cart, coupon)\nremoveCoupon(cart, coupon)\nassert(cart.discount)\n',
  })
  const report = `A coupon's discount is applied twice
<!-- Describe your browser and operating system, and add a screenshot. -->
I add a coupon, remove the coupon and add it again, and my test then shows twice the discount.
It happens with every coupon that we tried, and has done so since the spring, as far as anyone here can tell.`
  const talk = sandbox.open(root)
  for (const pasted of [report, report.replaceAll('\n', '\r\n'), `\uFEFFPlease fix this:\n\n${report}`]) {
    const hits = assertCitationsHold(await talk.query(pasted), root)
    const firstTwo = hits.slice(0, 2).map((hit) => `${hit.path}:${hit.line}`)
    assert.deepEqual(firstTwo.sort(), ['src/cart.js:1', 'src/cart.js:9'])
    assert.ok(hits.every((hit) => hit.path !== 'src/platform.js'))
  }
})

test('a clear best hit is shown whole if it is small, and the others get less', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({
    'refund.js': `export function issueRefund(order) {\r\n${steps(60).replaceAll('\n', '\r\n')}}\r\n`,
    'ship.js': `export function shipOrder(order) {\n${steps(200)}}\n`,
    ...many(3, (index) => [`use${index}.js`, `function use${index}(order) {\n  issueRefund(order)\n${steps(9)}}\n`]),
  })
  const talk = sandbox.open(root)
  const [whole, ...rest] = assertCitationsHold(await talk.query('issueRefund'), root)
  assert.deepEqual([whole.path, whole.line, whole.endLine, whole.snippet.length], ['refund.js', 1, 62, 62])
  assert.deepEqual(
    rest.map((hit) => hit.snippet.length),
    [3, 3, 3],
  )
  const [long] = assertCitationsHold(await talk.query('shipOrder'), root)
  assert.deepEqual([long.line, long.endLine, long.snippet.length], [1, 202, 24])
  const alike = parseHits(await talk.query('issue refund order', { exclude: ['refund.js', 'ship.js'] }))
  assert.deepEqual(
    alike.map((hit) => hit.snippet.length),
    [6, 6, 6],
  )
})

test('code and documents are two groups, and the one that is asked about leads', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({
    ...many(12, (index) => [`src/pay${index}.js`, `export function retryPayment${index}() {\n  retry(payment)\n}\n`]),
    ...many(12, (index) => [`docs/pay${index}.md`, `# Case ${index}\n\nWe retry a payment once.\n`]),
    'docs/hosting.md': '# Hosting behind a proxy\n\nForward the payment callbacks.\n',
  })
  const talk = sandbox.open(root)
  const kinds = (answer) => pathsIn(answer).map((file) => file[0])
  const usual = await talk.query('retry payment')
  assert.equal(kinds(usual).join(''), 'ssssssdd')
  assert.match(usual, /^Documents:\n7\. docs/m)
  for (const query of ['documentation on payment retries', '支付重试的文档']) {
    const asked = await talk.query(query)
    assert.equal(kinds(asked).join(''), 'ddddddss', query)
    assert.match(asked, /^Code:\n7\. src/m)
  }
  assert.equal(pathsIn(await talk.query('hosting payments behind a proxy'))[0], 'docs/hosting.md')
  const { hits } = await sandbox.json(root, 'search', 'retry payment')
  assert.deepEqual(
    hits.map((hit) => hit.path),
    pathsIn(usual),
  )
})

test('the words of a commit find the files that it changed, and are not stored', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'a.js': 'export const round = 1\n', '金额 b.js': 'export const round = 2\n' })
  const talk = sandbox.open(root)
  const commit = async (file, message) => {
    writeFiles(root, { [file]: 'export const round = 3\n' })
    git(root, 'commit', '--quiet', '--all', '--message', message)
    await talk.tool('index_repo', {})
  }
  await commit('金额 b.js', 'Stop losing a penny on invoices')
  assert.deepEqual(pathsIn(await talk.query('lost penny on an invoice')), ['金额 b.js'])
  assert.deepEqual(pathsIn(await talk.query('round invoices')), ['金额 b.js', 'a.js'])
  assert.equal((await sandbox.json(root, 'search', 'penny')).hits[0].path, '金额 b.js')
  assert.ok(!bytesUnder(sandbox.cache).includes('penn'))

  git(root, 'reset', '--quiet', '--hard', 'HEAD~')
  await commit('a.js', 'Speed up the checkout')
  assert.deepEqual(pathsIn(await talk.query('checkout speed')), ['a.js'])
  assert.match(await talk.query('penny'), /^No match/)
})

test('path and exclude take files, folders and globs, and an unknown argument is named', async (t) => {
  const sandbox = createSandbox(t)
  const all = ['app/[id]/page.ts', 'docs-old/b.md', 'docs/a.md', 'src/cart.js', 'src/docs/c.md', 'src/tax.ts']
  const root = sandbox.project(Object.fromEntries(all.map((file, index) => [file, `refund ${index}\n`])))
  const talk = sandbox.open(root)
  for (const [args, expected] of [
    [{ path: 'docs' }, ['docs/a.md']],
    [{ path: '.\\docs\\' }, ['docs/a.md']],
    [{ path: path.join(root, 'docs') }, ['docs/a.md']],
    [{ path: 'app/[id]' }, ['app/[id]/page.ts']],
    [{ path: '*.ts' }, ['app/[id]/page.ts', 'src/tax.ts']],
    [{ path: 'src/*.{js,ts}' }, ['src/cart.js', 'src/tax.ts']],
    [{ path: '**/docs/**' }, ['docs/a.md', 'src/docs/c.md']],
    [{ path: ['docs', 'src/cart.js'] }, ['docs/a.md', 'src/cart.js']],
    [{ path: 'src', exclude: '*.md' }, ['src/cart.js', 'src/tax.ts']],
    [{ exclude: ['src', 'docs*'] }, ['app/[id]/page.ts']],
    [{ path: '', exclude: null }, all],
  ]) {
    assert.deepEqual(filesIn(await talk.query('refund', args)), expected, JSON.stringify(args))
  }
  const below = sandbox.open(path.join(root, 'src'))
  assert.deepEqual(filesIn(await below.query('refund', { path: 'docs' })), ['docs/c.md'])
  const { hits } = await sandbox.json(
    root,
    'search',
    'refund',
    '--path',
    'src',
    '--exclude',
    '*.md',
    '--exclude',
    '*.js',
  )
  assert.deepEqual(
    hits.map((hit) => hit.path),
    ['src/tax.ts'],
  )

  assert.match(await talk.query('refund', { path: 'dcos' }), /No indexed file is at the path `dcos`/)
  assert.match(await talk.query('refund', { folder: 'docs' }), /Unknown and not used: `folder`/)
  assert.match(await talk.query('refund', { type: 'task', path: 'docs' }), /`path` and `exclude` were not used/)
  for (const [given, reason] of [
    [sandbox.home, /lies outside/],
    ['src/{a', /valid glob/],
    ['!docs', /`exclude`/],
    [7, /`path`.*folder or a glob/],
  ]) {
    assert.match(await talk.refused('query_memory', { query: 'refund', path: given }), reason)
  }
})

test('a query that is a path finds that file, and with a line that place', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({
    'lib/core/Cart.js': 'function open() {\n  return 1\n}\n\nfunction close() {\n  return 2\n}\n',
    'test/core/Cart.js': "import Cart from 'lib/core/Cart.js'\n",
    'docs/购物 车.md': '# Basket\n\nSee lib/core/Cart.js, the core Cart of the lib.\n',
    ...many(5, (index) => [`lib/cart${index}.js`, "import Cart from '../lib/core/Cart.js'\n"]),
  })
  const talk = sandbox.open(root)
  for (const typed of [
    'lib/core/Cart.js',
    './lib/core/cart.js',
    'lib\\core\\Cart.js',
    '/srv/shop/lib/core/Cart.js',
    'lib/core/Cart',
    '`Cart.js`',
  ]) {
    assert.equal(assertCitationsHold(await talk.query(typed), root)[0].path, 'lib/core/Cart.js', typed)
  }
  assert.equal(pathsIn(await talk.query('test/core/Cart.js'))[0], 'test/core/Cart.js')
  assert.equal(pathsIn(await talk.query('docs/购物 车.md'))[0], 'docs/购物 车.md')
  assert.match(await talk.query('lib/core/Cart.js:6'), /^1\. lib\/core\/Cart\.js:5-7 function/)
})

test('copies of a page are one hit: the current one, unless only another answers', async (t) => {
  const sandbox = createSandbox(t)
  const page = (more) => `# Webhooks\n\nSign each webhook with the shared key. ${more}\n`
  const root = sandbox.project({
    'docs/v1/webhooks.md': page('Or send a carrier pigeon.'),
    'docs/v2/webhooks.md': page(''),
    'docs/v10/webhooks.md': page('Rotate it every year, and keep the last one for a day.'),
    'notes/refunds.md': '# Refunds\n',
    'site/refunds.md': '# Refunds\n',
  })
  const talk = sandbox.open(root)
  const answer = await talk.query('sign a webhook')
  assert.deepEqual(pathsIn(answer), ['docs/v10/webhooks.md'])
  assert.match(answer, /^ {2}other versions: /m)
  assert.deepEqual(pathsIn(await talk.query('refunds')), ['notes/refunds.md'])
  assert.deepEqual(pathsIn(await talk.query('carrier pigeon')), ['docs/v1/webhooks.md'])
  assert.deepEqual(pathsIn(await talk.query('sign a webhook in v2')), ['docs/v2/webhooks.md'])
})
