// A switch that another overrules says so, wherever its effect is promised.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { eventually, newConversation, sharedWeb, todos } from '../support/browser.js'
import { assertAccessible } from '../support/chromium.js'
import { atEnd } from '../support/cleanup.js'
import { controlsOf, slowDoubleClick } from '../support/hands.js'
import { bash } from '../support/rig.js'

/** Switches are shared by every test of this dsh, so each is reset afterwards. */
async function switchOff(t, key) {
  const { askAsPanel } = await sharedWeb()
  const set = (on) => askAsPanel({ endpoint: 'setSwitch', arguments: { key, on } })
  atEnd(t, () => set(null))
  await set(false)
}

test('with "Inject memory" off, cards, the editor, rules and tasks say so, and it is switched on from there', async (t) => {
  const talk = await newConversation(t, { 'AGENTS.md': '- Never run `make wipe`.\n' })
  await talk.save({ title: 'Warn support', trigger: { when: { commands: ['make deploy'] } } })
  const { page, panel, show } = await talk.openPanel('Tasks')
  const { click, field, card } = controlsOf(panel)
  const isHeld = async () => (await talk.say('Ship', [bash('make deploy')])).results[0].includes('Nothing ran')
  const NOT_IN_FORCE = 'Not in force: “Inject memory” is off.'

  await switchOff(t, 'autoContext.enabled')
  await panel.getByText('“Inject memory” is off, so the agent is not told of the task').waitFor()
  assert.equal(await isHeld(), false)
  await show('Memory')
  await panel.getByRole('radio', { name: 'Rules' }).check()
  await card('AGENTS.md:1').getByText(NOT_IN_FORCE).waitFor()
  await panel.getByRole('radio', { name: 'Project' }).check()
  await card('Warn support').getByText(NOT_IN_FORCE).waitFor()
  await assertAccessible(page)

  await click('Warn support')
  await click('Edit')
  await field('Try a sample').fill('make deploy')
  await panel.getByText('Would stop the call, once switched on.').waitFor()
  await switchOff(t, 'autoContext.hold')
  await click('Switch on')
  await panel.getByText('“Hold risky calls” is off, so it comes with the call’s result instead.').waitFor()
  await panel.getByText('Fires, and stops nothing.').waitFor()
  await click('Switch on')
  await panel.getByText('Fires, and stops the call.').waitFor()
  assert.equal(await isHeld(), true)
})

test('the settings card marks each switch that another overrules, and the engine agrees', async (t) => {
  const talk = await newConversation(t)
  await talk.say('Round the total', [todos({ Read: 'pending' })])
  await switchOff(t, 'autoContext.enabled')
  await switchOff(t, 'tasklist.enabled')
  const { page, panel } = await talk.openPanel('Tasks')
  const { button } = controlsOf(panel)
  await panel.getByText('“Track tasks” is off, so nothing is added here').waitFor()
  assert.equal(await button('Add a note').count(), 0)

  await page.getByRole('button', { name: 'Plugins' }).click()
  await page.getByRole('button', { name: /^View (dsh-)?throughline$/i }).click()
  const overruled = () => page.locator('.tl-setting', { hasText: 'Not in force' }).locator('strong').allTextContents()
  const ofTasks = ['Record work', 'Show steps in the todo list', 'Reflect on tasks']
  await eventually(overruled, ['Hold risky calls', 'Keep the repository’s rules', ...ofTasks])
  await assertAccessible(page)

  // The second click lands on the switch itself.
  const reset = page.getByRole('button', { name: 'Reset “Inject memory”' })
  await slowDoubleClick(reset, () => reset.waitFor({ state: 'detached' }))
  assert.equal((await talk.cli('rules')).enabled, true)
  await eventually(overruled, ofTasks)
})

test('a budget switch that the config overrules says so', async (t) => {
  const file = path.join((await sharedWeb()).rig.dshHome, 'context-budget.json')
  atEnd(t, () => fs.rmSync(file, { force: true }))
  const talk = await newConversation(t)
  const { panel } = await talk.openPanel('Budget')
  const trimming = panel.getByRole('region', { name: 'Trim the tool table' })
  const leanIn = (prefix) =>
    fs.writeFileSync(file, JSON.stringify({ toolset: { enabled: true, byPath: [{ prefix, mode: 'lean' }] } }))

  leanIn('/elsewhere')
  await trimming.getByText('Not in force: toolset.byPath').waitFor()
  leanIn(talk.cwd)
  await trimming.getByText('Not in force').waitFor({ state: 'detached' })
})
