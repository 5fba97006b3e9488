import assert from 'node:assert/strict'
import { test } from 'node:test'
import { eventually, newConversation, sharedWeb } from '../support/browser.js'
import { assertAccessible } from '../support/chromium.js'

test('search finds code and docs and shows the index, with no model', async (t) => {
  const talk = await newConversation(t, {
    'src/refund.js': '// Pays a refund back.\nexport function issueRefund(order) {\n  return order.total\n}\n',
    'docs/policy.md': '# Policy\n\nA refund takes five days.\n',
  })
  const { model } = await sharedWeb()
  const requests = model.requests.length
  const { page, panel } = await talk.openPanel('Search')
  const paths = async () => (await panel.getByRole('button', { name: /^Copy / }).allTextContents()).sort()

  await panel.getByText('Not indexed yet').waitFor()
  await panel.getByRole('button', { name: 'Index now' }).click()
  await panel.getByText('2 files · 1 doc · 1 symbol').waitFor()
  await panel.getByRole('searchbox').fill('refund')
  await eventually(paths, ['docs/policy.md:3', 'src/refund.js:1'])
  await assertAccessible(page)
  await panel.getByRole('radio', { name: 'Code' }).check()
  await eventually(paths, ['src/refund.js:1'])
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
  await follow(/return taxed/)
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
  // The hits for the earlier query stay until these arrive.
  const cart = panel.getByRole('article').filter({ hasText: 'src/cart.js' }).first()
  await cart.getByRole('button', { name: '文件大纲' }).click()
  await panel.getByRole('button', { name: 'total()' }).waitFor()
})
