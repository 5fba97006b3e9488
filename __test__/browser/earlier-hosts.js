// The panel in the releases of dsh before the one that the other tests use. Each has its own channel and slots.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { eventually, newConversation, startWeb, textIn } from '../support/browser.js'
import { EARLIER_HOSTS } from '../support/hosts.js'

for (const version of EARLIER_HOSTS) {
  test(`on dsh ${version}, commands open the panel, and the settings have its card`, async (t) => {
    const web = await startWeb(undefined, { version, lifetime: t })
    const talk = await newConversation(t, {}, web)
    await talk.cli('call', 'select_task', '{"title": "Round the cart total"}')
    const { page, panel, composer } = await talk.visit()
    async function enter(command) {
      await composer.pressSequentially(`/${command}`)
      await page
        .getByRole('option', { name: new RegExp(`^${command}`) })
        .first()
        .waitFor()
      await composer.press('Enter')
    }

    await composer.pressSequentially('/budget now')
    await composer.press('Enter')
    await page.getByRole('alert').getByText('/budget takes no arguments').waitFor()
    await eventually(() => textIn(composer), '')

    await enter('tasks')
    await panel.getByRole('article', { name: 'Round the cart total' }).getByText('Current').waitFor()
    // Here a command that takes arguments needs a second Enter.
    await enter('insight')
    await eventually(() => textIn(composer), '/insight')
    await composer.press('Enter')
    await panel.getByRole('tab', { name: 'Memory', selected: true }).waitFor()

    await page.getByRole('button', { name: 'Settings' }).click()
    await page.getByRole('button', { name: 'Plugins' }).click()
    await page.getByRole('button', { name: /^Throughline/ }).click()
    await page.getByRole('switch', { name: 'Inject memory', checked: true }).waitFor()

    const foreign = await web.postAsPanel({ endpoint: 'pulse' }, { origin: 'https://elsewhere.example' })
    assert.equal(foreign.status, 403)
  })
}
