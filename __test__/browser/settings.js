import assert from 'node:assert/strict'
import { test } from 'node:test'
import { newConversation } from '../support/browser.js'
import { assertAccessible } from '../support/chromium.js'

test('a switch in the settings card applies at once, and can be reset', async (t) => {
  const talk = await newConversation(t)
  await talk.save({ title: 'Tell support', trigger: { when: { intents: ['go live'] } } })
  const { page } = await talk.visit()
  await page.getByRole('button', { name: 'Plugins' }).click()
  await page.getByRole('button', { name: 'View Throughline' }).click()

  await page.getByRole('switch', { name: /^Inject memory/ }).click()
  const reset = page.getByRole('button', { name: 'Reset “Inject memory”' })
  await reset.waitFor()
  try {
    await assertAccessible(page)
    assert.deepEqual((await talk.say('Time to go live')).injected, [[]])
  } finally {
    await reset.click()
    await page.getByRole('switch', { name: /^Inject memory/, checked: true }).waitFor()
  }
  assert.match((await talk.say('Now go live')).injected[0].join(), /Tell support/)
})
