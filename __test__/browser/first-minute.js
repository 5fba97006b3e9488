// What someone meets who has just installed the plugin, and has no key for a model.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { eventually, newConversation, startWeb } from '../support/browser.js'
import { assertAccessible } from '../support/chromium.js'

const FILES = {
  'AGENTS.md': '# Rules\n\nNever force-push.\n\nRun `npm test` before committing.\n\nAlways be kind.\n',
  'src/cart.js': 'export function total() {}\n',
}

const declineToSignIn = (page) => page.getByRole('dialog').getByRole('button', { name: 'Close' }).click()

test('with no key, the panel shows the index, the rules in force and unfinished work', async (t) => {
  const web = await startWeb(undefined, { keyless: true, lifetime: t })
  const talk = await newConversation(t, FILES, web)
  // Begun with another agent.
  await web.rig.cli(['task', 'new', 'Round the cart total'], { cwd: talk.cwd })
  const { page, panel, button, show } = await talk.visit()
  await declineToSignIn(page)
  await button.click()

  const glance = panel.getByRole('region', { name: 'What Throughline knows here' })
  const fact = (name) => glance.getByRole('button', { name })
  await fact('Index 2 files · 1 doc · 1 symbol').waitFor()
  await fact('Rules in force 2 rules from AGENTS.md').waitFor()
  assert.deepEqual(await glance.getByRole('blockquote').allTextContents(), [
    'Never force-push.',
    'Run `npm test` before committing.',
  ])
  await glance.getByText('1 task to resume').waitFor()
  assert.equal(await panel.getByRole('tab').count(), 5)
  await assertAccessible(page)

  await fact(/^Rules/).click()
  await panel.getByRole('article', { name: 'AGENTS.md:3' }).getByRole('button', { name: 'Mute' }).click()
  await show('Tasks')
  await fact('Rules in force 1 rule from AGENTS.md').waitFor()
  await web.askAsPanel({ endpoint: 'setSwitch', arguments: { key: 'autoContext.rules', on: false } })
  await fact(/^Rules in force None, because/).waitFor()
  await panel.getByRole('article', { name: 'Round the cart total' }).getByRole('button', { name: 'Resume' }).click()
  await glance.waitFor({ state: 'detached' })

  // With indexing in the background switched off, looking makes no index.
  await web.askAsPanel({ endpoint: 'setSwitch', arguments: { key: 'lazyIndexing', on: false } })
  const other = await (await newConversation(t, FILES, web)).visit()
  await declineToSignIn(other.page)
  await other.button.click()
  await other.panel.getByRole('button', { name: 'Index Not indexed yet' }).click()
  await other.panel.getByRole('button', { name: 'Index now' }).click()
  await other.panel.getByText('2 files · 1 doc · 1 symbol').waitFor()
  assert.deepEqual(web.model.requests, [])
})

test('each row has a name and an icon in the Plugins page, in both languages', async (t) => {
  const talk = await newConversation(t)
  for (const [locale, plugins, view, rows] of [
    ['en', 'Plugins', 'View Throughline', ['', ' budget', ' judge', ' git review']],
    ['zh-CN', '插件', '查看 Throughline', ['', ' 预算', ' 判定', ' Git 审查']],
  ]) {
    const { page } = await talk.visit({ locale })
    await page.getByRole('button', { name: plugins }).click()
    await page.getByRole('button', { name: view }).click()
    const icons = new Set()
    for (const name of rows) {
      const row = page.getByRole('listitem').filter({ has: page.getByText(`Throughline${name}`, { exact: true }) })
      await eventually(() => row.locator('img').evaluate((image) => image.naturalWidth > 0), true)
      assert.equal(/\p{Script=Han}.*。/u.test(await row.innerText()), locale === 'zh-CN')
      icons.add(await row.locator('img').getAttribute('src'))
    }
    assert.equal(icons.size, 4)
  }
})
