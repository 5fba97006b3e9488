import assert from 'node:assert/strict'
import { test } from 'node:test'
import { eventually, newConversation, sharedWeb } from '../support/browser.js'
import { writeFiles } from '../support/files.js'
import { bash } from '../support/rig.js'

const AGENTS = '- Never run `make wipe`.\n- Always write <b>kind</b> error messages.\n'

test('the Rules shelf shows what was understood, and a rule can be muted and corrected there', async (t) => {
  const talk = await newConversation(t, { 'AGENTS.md': AGENTS })
  await talk.say('Start afresh', [bash('make wipe')])
  const { panel } = await talk.openPanel('Memory')
  await panel.getByRole('radio', { name: 'Rules' }).check()
  const rule = panel.getByRole('article', { name: 'AGENTS.md:1' })
  await rule.getByText('Stops a call that would run “make wipe”.').waitFor()
  await rule.getByText('Fired 1 time').waitFor()
  await panel.getByText('Always write <b>kind</b> error messages.').waitFor()

  const state = async () => (await talk.cli('rules')).rules[0].state
  await rule.getByRole('button', { name: 'Mute' }).dblclick()
  await rule.getByText('Muted').waitFor()
  assert.equal(await state(), 'muted')
  await panel.getByRole('button', { name: 'Undo' }).click()
  await rule.getByRole('button', { name: 'Mute', exact: true }).waitFor()

  await rule.getByRole('button', { name: 'Correct' }).click()
  await rule.getByLabel('Before these commands').fill('make wipe-all')
  // What was typed stays with the line when that is reworded.
  writeFiles(talk.cwd, { 'AGENTS.md': AGENTS.replace('Never', 'Do not') })
  await rule.getByRole('heading', { name: /^Do not run/ }).waitFor()
  await rule.getByRole('button', { name: 'Save' }).click()
  await rule.getByText('Corrected').waitFor()
  const { results } = await (await talk.another()).say('Again', [bash('make wipe'), bash('make wipe-all')])
  assert.deepEqual(
    results.map((result) => result.includes('Nothing ran')),
    [false, true],
  )

  writeFiles(talk.cwd, { 'AGENTS.md': `${AGENTS}- Do not edit \`gen/\`.\n` })
  await panel.getByText('Stops a call that would change “gen/”.').waitFor()
})

test('/insight learn hands the other lines to the model as a turn of its own', async (t) => {
  const talk = await newConversation(t, { 'AGENTS.md': AGENTS })
  const { page, composer } = await talk.visit()
  await composer.fill('/insight learn')
  await page.keyboard.press('Enter')
  const { call } = await sharedWeb()
  const history = async () => JSON.stringify(await call('session.history', { sessionId: talk.sessionId }))
  await eventually(async () => /AGENTS\.md:2.*error messages.*assistant\/message/s.test(await history()), true)
})
