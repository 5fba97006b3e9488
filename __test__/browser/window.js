// The frame around the views: its place, its looks and its keyboard.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { eventually, newConversation, startWeb, todos } from '../support/browser.js'
import { assertAccessible } from '../support/chromium.js'
import { OLDEST_HOST } from '../../scripts/lib/host.js'

async function drag(page, handle, by) {
  const { x, y } = await handle.boundingBox()
  await page.mouse.move(x + 3, y + 3)
  await page.mouse.down()
  await page.mouse.move(x + 3 + by.x, y + 3 + by.y, { steps: 3 })
  await page.mouse.up()
}

const NARROW = { viewport: { width: 683, height: 768 } }

/** Fails unless a click on the composer would reach it. */
const assertReachable = (composer) => composer.click({ trial: true })

test("it is a tab of dsh's right sidebar, which survives a double click and a reload", async (t) => {
  const talk = await newConversation(t)
  await talk.say('Round the total', [todos({ Read: 'completed', Fix: 'pending' })])
  const { page, panel, button, composer } = await talk.visit()
  const inSidebar = page.locator('[data-sidebar-right-open]').locator(panel)
  const folded = await button.boundingBox()

  await button.dblclick()
  await inSidebar.getByText('1/2').waitFor()
  await page.getByRole('tab', { name: /^Throughline/ }).waitFor()
  await assertReachable(composer)
  assert.deepEqual(await button.boundingBox(), folded)

  await page.reload()
  await inSidebar.getByText('1/2').waitFor()
  await button.click()
  await panel.waitFor({ state: 'detached' })

  // From the sidebar's own start page, and from a page that has no sidebar.
  await page.locator('[data-sidebar-right-expand]').click()
  await page
    .locator('[data-sidebar-right-guide]')
    .getByRole('button', { name: /^Throughline/ })
    .click()
  await inSidebar.waitFor()
  await page.getByRole('button', { name: 'Plugins' }).click()
  await panel.waitFor({ state: 'hidden' })
  await button.click()
  await inSidebar.waitFor()
})

test('on a narrow screen, show_task_panel leaves the composer free', async (t) => {
  const talk = await newConversation(t)
  const { page, panel, composer } = await talk.visit(NARROW)
  await talk.say('Round the total', [todos({ Read: 'completed', Fix: 'pending' }), { tool: 'show_task_panel' }])
  await panel.getByText('1/2').waitFor()
  await assertReachable(composer)
  await panel.getByRole('button', { name: 'Unfold the panel' }).click()
  await page.locator('[data-sidebar-right-open]').getByText('1/2').waitFor()
  assert.equal(await panel.count(), 1)
})

test('on an earlier dsh it covers nothing at first, moves, resizes and folds, and stays on screen', async (t) => {
  const talk = await newConversation(t, {}, await startWeb(undefined, { version: OLDEST_HOST, lifetime: t }))
  await talk.say('Round the total', [todos({ Read: 'completed', Fix: 'pending' })], 'A long answer. '.repeat(30))
  const [profile, missing] = [await talk.newProfile(), []]
  profile.on('response', (response) => response.status() >= 400 && missing.push(response.url()))
  const { page, panel, composer } = await talk.openPanel('Tasks', { profile })
  const isLeftOfPanel = (part) => async () => {
    const [{ x, width }, ours] = [await part.boundingBox(), await panel.boundingBox()]
    return x + width <= ours.x
  }
  const isOnScreen = async () => {
    const [{ x, y, width, height }, screen] = [await panel.boundingBox(), page.viewportSize()]
    return x >= 0 && y >= 0 && x + width <= screen.width && y + height <= screen.height
  }
  await eventually(isLeftOfPanel(composer), true)
  await eventually(isLeftOfPanel(page.getByText('A long answer.').first()), true)

  const edge = panel.getByRole('button', { name: /^Resize/ })
  await drag(page, edge, { x: -800, y: 0 })
  await eventually(isLeftOfPanel(composer), true)
  const widest = (await panel.boundingBox()).width
  assert.ok(widest > 500 && (await composer.boundingBox()).width > 400)
  await drag(page, edge, { x: widest - 380, y: 0 })

  const docked = await panel.boundingBox()
  await drag(page, panel.getByRole('heading', { name: 'Throughline' }), { x: -300, y: 50 })
  await eventually(() => panel.boundingBox(), { x: docked.x - 300, y: 50, width: 380, height: 560 })
  await drag(page, panel.getByRole('button', { name: /^Resize/ }), { x: 100, y: -60 })
  await panel.getByRole('button', { name: /^Move the panel/ }).press('ArrowDown')
  await eventually(() => panel.boundingBox(), { x: docked.x - 300, y: 74, width: 480, height: 500 })

  await page.setViewportSize({ width: 420, height: 400 })
  await eventually(isOnScreen, true)
  await panel.getByRole('button', { name: 'Fold to a mini bar' }).click()
  await panel.getByText('1/2').waitFor()
  assert.equal((await panel.boundingBox()).height, 36)
  assert.ok(await isOnScreen())

  const narrow = await talk.visit(NARROW)
  await talk.say('Show me', [{ tool: 'show_task_panel' }])
  await narrow.panel.getByText('1/2').waitFor()
  await assertReachable(narrow.composer)
  assert.deepEqual(missing, [])
})

test('it is used by keyboard, and an error in a view harms nothing else', async (t) => {
  const talk = await newConversation(t)
  await talk.save({ title: 'Keep integer cents', fix: 'Round once' })
  const { page, panel, button, composer } = await talk.visit()
  const focused = (locator) => locator.and(page.locator(':focus')).waitFor()
  const tabTo = async (locator) => {
    await locator.waitFor()
    for (let presses = 0; !(await locator.evaluate((node) => node === document.activeElement)); presses++) {
      assert.ok(presses < 20, 'Tab never reaches it')
      await page.keyboard.press('Tab')
    }
  }

  await button.press('Enter')
  await focused(panel.getByRole('tab', { name: 'Tasks' }))
  const roomForTheRing = await panel.getByRole('tab', { name: 'Tasks' }).evaluate((tab) => {
    const label = new Range()
    label.selectNodeContents(tab)
    return label.getBoundingClientRect().left - tab.getBoundingClientRect().left
  })
  assert.ok(roomForTheRing > 4)
  await page.keyboard.press('ArrowRight')
  for (const name of ['Keep integer cents', 'Delete', 'Undo']) {
    await tabTo(panel.getByRole('button', { name, exact: true }))
    await page.keyboard.press('Enter')
  }
  await panel.getByRole('article').waitFor()
  await page.keyboard.press('Escape')
  await focused(button)

  // A reply of another release's shape.
  await page.route('**/api/throughline', (route) => {
    const { rpcId, payload } = route.request().postDataJSON()
    if (payload.endpoint !== 'insights') return route.fallback()
    return route.fulfill({ json: { type: 'server-response', rpcId, result: { ok: true, value: { value: {} } } } })
  })
  await button.click()
  await panel.getByText('This view ran into an error').waitFor()
  assert.ok(await composer.isVisible())
  await page.unrouteAll()
  await panel.getByRole('button', { name: 'Try again' }).click()
  await panel.getByRole('article').waitFor()
})

test("it follows the host's language and theme, in each style, and can hide its tooltips", async (t) => {
  const talk = await newConversation(t)
  await talk.say('修复退款', [todos({ 阅读代码: 'completed', 补测试: 'in_progress' })])
  await talk.save({ title: '先迁移再部署', fix: '先迁移', trigger: { when: { ops: ['deploy'] } } })
  const { page, panel } = await talk.openPanel('任务', { locale: 'zh-CN', colorScheme: 'dark' })
  const ground = () => panel.evaluate((node) => getComputedStyle(node).backgroundColor)

  const dark = await ground()
  for (const tab of await panel.getByRole('tab').all()) {
    await tab.click()
    await panel.locator('.tl-card, .tl-empty').first().waitFor()
    assert.doesNotMatch(await panel.getByRole('tabpanel').innerText(), /\b(the|and|of|to|no)\b/i)
    await assertAccessible(page)
  }
  await page.emulateMedia({ colorScheme: 'light' })
  await eventually(async () => (await ground()) === dark, false)

  await panel.getByRole('tab', { name: '任务' }).click()
  await panel.getByRole('button', { name: '外观' }).click()
  const looks = new Set()
  for (const style of await panel.getByRole('radiogroup', { name: '风格' }).getByRole('radio').all()) {
    await style.check()
    looks.add(await panel.getByRole('article').evaluate((card) => getComputedStyle(card).borderRadius))
    await assertAccessible(page)
  }
  assert.equal(looks.size, 4)

  assert.ok((await panel.locator('[title]').count()) > 0)
  await panel.getByRole('switch', { name: '显示悬停提示' }).uncheck()
  assert.equal(await page.locator('.tl-root [title], .tl-root[title]').count(), 0)
})
