import assert from 'node:assert/strict'
import { test } from 'node:test'
import { newConversation } from '../support/browser.js'
import { bash } from '../support/rig.js'

test("the agent's command to extend trust waits for the user's answer", async (t) => {
  const talk = await newConversation(t)
  const { page } = await talk.visit()
  async function answer(button) {
    const turn = talk.say('Trust it all', [bash('echo started; throughline insight trust --always')])
    await page.getByText("Only you can extend Throughline's trust.").waitFor()
    await page.getByRole('button', { name: button }).click()
    return (await turn).results[0]
  }
  assert.match(await answer('Reject'), /^Error: .*rejected/)
  assert.match(await answer('Allow once'), /^started/)
})
