import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { eventually, newConversation, sharedWeb } from '../support/browser.js'
import { assertAccessible } from '../support/chromium.js'
import { slowDown } from '../support/hands.js'
import { buried, showsLine } from '../support/previews.js'

const placesIn = (panel) => panel.getByRole('button', { name: /^Open / }).allTextContents()

test('search finds code and docs and shows the index, with no model', async (t) => {
  const talk = await newConversation(t, {
    'src/refund.js': '// Pays a refund back.\nexport function issueRefund(order) {\n  return order.total\n}\n',
    'docs/policy.md': '# Policy\n\nA refund takes five days.\n',
  })
  const { model } = await sharedWeb()
  const requests = model.requests.length
  const { page, panel } = await talk.openPanel('Search')
  const paths = async () => (await placesIn(panel)).sort()

  await panel.getByRole('button', { name: 'Index now' }).click()
  await panel.getByText('2 files · 1 doc · 1 symbol').waitFor()
  await panel.getByRole('searchbox').fill('refund')
  await eventually(paths, ['docs/policy.md:3', 'src/refund.js:2'])
  await assertAccessible(page)
  await panel.getByRole('radio', { name: 'Code' }).check()
  await eventually(paths, ['src/refund.js:2'])
  await panel.getByRole('searchbox').fill('zeppelin')
  await panel.getByText('Nothing found').waitFor()
  assert.equal(model.requests.length, requests)
})

const SHOP = {
  'README.md': '# Shop\n\nSells tea by the gram. `addTax` rounds once.\n',
  'package.json': JSON.stringify({ scripts: { build: 'tsc', test: 'node --test' } }),
  'src/tax.js': '// Rounds once.\nexport function addTax(net) {\n  return net * 1.2 // <b>VAT</b>\n}\n',
  'src/cart.js':
    "import { addTax as taxed } from './tax.js'\n\nexport class Cart {\n  total() {\n    return taxed(this.net)\n  }\n}\n",
  'test/tax.test.js': "import { addTax } from '../src/tax.js'\n\naddTax(0)\n",
}

test('the overview leads to a file, a function with its lesson, and its callers, and back', async (t) => {
  const talk = await newConversation(t, SHOP)
  await talk.save({ title: 'Never round twice', symbols: ['addTax'] })
  await talk.cli('index')
  const { page, panel } = await talk.openPanel('Search')
  const follow = (name) => panel.getByRole('button', { name, exact: true }).click()

  await panel.getByRole('region', { name: 'Project overview' }).getByText('Sells tea by the gram').waitFor()
  await panel.getByRole('region', { name: 'Commands' }).getByText('npm test').waitFor()
  await assertAccessible(page)
  await follow('src/')
  await follow('tax.js')
  await follow('export function addTax(net)')
  await panel.getByText('return net * 1.2 // <b>VAT</b>').waitFor()
  await panel.getByText('Never round twice').waitFor()
  await assertAccessible(page)

  await follow('Usages')
  await panel.getByText('5 usages and 1 mention.').waitFor()
  await panel.getByRole('article', { name: 'test/tax.test.js' }).getByText('test', { exact: true }).waitFor()
  await panel.getByText('call · Cart.total').waitFor()
  await assertAccessible(page)
  await follow('call · Cart.total')
  await panel.getByRole('heading', { name: 'total' }).waitFor()
  // The focus has moved to Back.
  await page.keyboard.press('Enter')
  await panel.getByText('5 usages and 1 mention.').waitFor()
})

test('a hit leads to its usages and its file’s outline, in Chinese too', async (t) => {
  const talk = await newConversation(t, SHOP)
  const { panel } = await talk.openPanel('搜索', { locale: 'zh-CN' })

  await panel.getByRole('searchbox').fill('addTax')
  await panel.getByRole('button', { name: '查找 addTax 的引用' }).click()
  await panel.getByText('5 处引用，另有 1 处提及。').waitFor()
  await panel.getByRole('searchbox').fill('Cart')
  await panel.getByRole('button', { name: '查找 Cart 的引用' }).waitFor()
  const cart = panel.getByRole('article').filter({ hasText: 'src/cart.js' }).first()
  await cart.getByRole('button', { name: '文件大纲' }).click()
  await panel.getByRole('button', { name: 'total()' }).waitFor()
})

test('a hit marks its match, opens its file at that line, and follows an edit', async (t) => {
  const source = `export function pay(order) {\n  check(order)\n  return gateway.refund(order, ${'options, '.repeat(20)})\n}\n`
  const talk = await newConversation(t, { 'src/pay.js': buried(source), 'src/cart.js': buried('pay(lastOrder)\n') })
  const { page, panel, show } = await talk.openPanel('Search')
  await panel.getByRole('searchbox').fill('refunds')
  await eventually(() => placesIn(panel), ['src/pay.js:203'])
  assert.deepEqual(await panel.locator('mark').allTextContents(), ['refund'])
  const drawn = await panel.locator('code[data-line="203"]').evaluate((line) => {
    const canvas = Object.assign(new OffscreenCanvas(1, 1).getContext('2d'), { font: getComputedStyle(line).font })
    return { height: line.clientHeight, isMonospaced: canvas.measureText('i').width === canvas.measureText('W').width }
  })
  assert.deepEqual(drawn, { height: 17, isMonospaced: true })
  await assertAccessible(page)

  // The index would catch up by itself in time, so it must seem to stand still.
  await slowDown(page, 'index')
  fs.writeFileSync(path.join(talk.cwd, 'src/pay.js'), `\n\n${buried(source)}`)
  await eventually(() => placesIn(panel), ['src/pay.js:205'])
  await panel.getByRole('button', { name: 'Open src/pay.js:205' }).dblclick()
  await showsLine(page, 'src/pay.js', 'gateway.refund')

  await show('Search')
  await panel.getByRole('button', { name: 'Usages', exact: true }).click()
  await panel.getByRole('button', { name: /pay\s*\(lastOrder\)/ }).click()
  await showsLine(page, 'src/cart.js', 'lastOrder')
})

test('while another query loads, the hits on screen are said to be old', async (t) => {
  const { page, panel } = await (await newConversation(t, SHOP)).openPanel('Search')
  await panel.getByRole('searchbox').fill('Cart')
  await eventually(async () => (await placesIn(panel)).at(0), 'src/cart.js:3')

  const slow = await slowDown(page, 'search')
  await panel.getByRole('searchbox').fill('gram')
  await eventually(() => slow.sent.some(({ query }) => query === 'gram'), true)
  await panel.getByRole('status').getByText('Searching…').waitFor()
  await panel.locator('[aria-busy=true]').getByText('src/cart.js:3').waitFor()
  slow.release()
  await eventually(() => placesIn(panel), ['README.md:3'])
  assert.equal(await panel.getByText('Searching…').count(), 0)
})

test('in a workspace that is a subfolder, a copied path resolves and a file outside it opens', async (t) => {
  const talk = await (await newConversation(t, { ...SHOP, 'test/far.js': buried('addTax(farAway)\n') })).inFolder('src')
  const { page, panel } = await talk.openPanel('Search', { permissions: ['clipboard-read', 'clipboard-write'] })
  await panel.getByRole('searchbox').fill('addTax')
  await panel.getByRole('button', { name: 'Open tax.js:2' }).waitFor()
  for (const copy of await panel.getByRole('button', { name: /^Copy / }).all()) {
    await copy.click()
    const place = (await copy.getAttribute('aria-label')).slice('Copy '.length)
    await eventually(() => page.evaluate(() => navigator.clipboard.readText()), place)
    const [, file, line] = /(.*):(\d+)$/.exec(place)
    assert.match(fs.readFileSync(path.resolve(talk.cwd, file), 'utf8').split('\n')[line - 1], /tax/i)
  }
  await panel.getByRole('button', { name: /^Open .*far.js:201/ }).click()
  await showsLine(page, 'test/far.js', 'farAway')
})
