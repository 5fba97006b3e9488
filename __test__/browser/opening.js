// The ways into the panel.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { eventually, newConversation, sharedWeb, textIn, todos } from '../support/browser.js'

const showing = (panel, name) => panel.getByRole('tab', { name, selected: true }).waitFor()

test('commands, the menu and the sidebar open it in an empty conversation, and the model hears nothing', async (t) => {
  const talk = await newConversation(t)
  await talk.cli('call', 'select_task', '{"title": "Round the cart total"}')
  const { model } = await sharedWeb()
  const requests = model.requests.length
  const { page, panel, button, composer } = await talk.visit()
  const type = async (line, option) => {
    await composer.pressSequentially(line)
    if (option) await page.getByRole('option', { name: option }).first().waitFor()
  }
  const close = async () => {
    await page.keyboard.press('Escape')
    await panel.waitFor({ state: 'detached' })
  }
  assert.equal(await panel.count(), 0)

  await type('/tasks', /^tasks/)
  await composer.press('Enter')
  await showing(panel, 'Tasks')
  await panel.getByRole('article', { name: 'Round the cart total' }).waitFor()
  await close()

  await type('/insight', /^insight/)
  await composer.press('Enter')
  await showing(panel, 'Memory')
  await close()

  await type('/global')
  await page.getByRole('option', { name: 'Global Memory' }).click()
  await panel.getByRole('radio', { name: 'Global', checked: true }).waitFor()
  await close()

  await composer.fill('/tasks unbind')
  await composer.press('Enter')
  await eventually(() => textIn(composer), '')
  await button.click()
  await panel.getByRole('tab', { name: 'Tasks' }).click()
  await panel.getByRole('button', { name: 'Resume' }).waitFor()
  assert.equal(model.requests.length, requests)
})

test('show_task_panel opens it, once, and leaves the keyboard in the composer', async (t) => {
  const talk = await newConversation(t)
  const { page, panel, button, composer } = await talk.visit()
  const { steps } = await talk.say('Fix the double refund', [todos({ 'Read the code': 'in_progress' })])
  await page.getByText('Done.', { exact: true }).waitFor()
  assert.equal(await panel.count(), 0)
  const definition = steps[0].body.tools.find((tool) => tool.function.name === 'show_task_panel').function
  assert.ok(JSON.stringify(definition).length <= 150, JSON.stringify(definition))

  await composer.focus()
  await talk.say('Show me the tasks', [{ tool: 'show_task_panel' }])
  await panel.getByRole('listitem').getByText('Read the code').waitFor()
  assert.ok(await composer.evaluate((box) => box === document.activeElement))

  await button.click()
  const asked = page.waitForResponse(
    async (response) => response.ok() && response.request().postData()?.includes('"summons"'),
  )
  await page.reload()
  await asked
  await button.and(page.locator('[aria-expanded=false]')).waitFor()
})
