import assert from 'node:assert/strict'
import { test } from 'node:test'
import { eventually, newConversation, sharedWeb, todos } from '../support/browser.js'
import { assertAccessible } from '../support/chromium.js'
import { bash } from '../support/rig.js'
import { SECRET } from '../support/sandbox.js'

const stepsIn = (panel) => () => panel.locator('.tl-step-text').allTextContents()

/** The conversation's log, as the host keeps it. */
async function logOf({ sessionId }) {
  const { events } = await (await sharedWeb()).call('session.history', { sessionId })
  return events.map(({ event }) => event)
}

test("the agent's plan shows live, and edits of it reach the host's todo list and add no row", async (t) => {
  const talk = await newConversation(t, { 'src/cart.js': 'export const total = 0\n' })
  const { page, panel } = await talk.openPanel('Tasks')
  await panel.getByText('No tasks yet').waitFor()
  await talk.say('Round the cart total once', [
    todos({ Read: 'completed', Fix: 'in_progress', Test: 'pending' }),
    { tool: 'read', args: { file_path: 'src/cart.js' } },
    { tool: 'save_lesson', args: { title: 'Keep integer cents', scope: 'task' } },
  ])
  await panel.getByRole('progressbar', { name: '1 of 3 steps done' }).waitFor()
  await panel.getByRole('button', { name: 'Copy src/cart.js' }).waitFor()
  await panel.getByRole('button', { name: 'Keep integer cents' }).waitFor()
  await eventually(async () => (await logOf(talk)).some(({ type }) => type === 'turn/end'), true)
  const lastSeq = (await logOf(talk)).at(-1).seq
  await assertAccessible(page)

  await panel.getByRole('button', { name: /^Fix: In progress/ }).click()
  await panel.getByRole('progressbar', { name: '2 of 3 steps done' }).waitFor()

  await panel.getByRole('button', { name: 'Add a step' }).click()
  const [box, refused] = [panel.getByRole('textbox').last(), panel.getByRole('textbox', { name: 'Not saved yet' })]
  for (const [typed, problem] of [
    [`Use ${SECRET}`, /looks like a secret/],
    ['Test', /already has this step/],
  ]) {
    await box.fill(typed)
    await box.press('Enter')
    await panel.getByRole('alert').getByText(problem).waitFor()
    assert.equal(await refused.inputValue(), typed)
    await refused.press('Escape')
    await panel.getByRole('button', { name: 'Add a step' }).click()
  }
  await box.fill('Ship')
  await box.press('Enter')
  await eventually(stepsIn(panel), ['Read', 'Fix', 'Test', 'Ship'])
  await box.press('Escape')

  await panel.getByText('Test', { exact: true }).dblclick()
  await box.fill('Test 退款')
  await box.press('Enter')
  await eventually(stepsIn(panel), ['Read', 'Fix', 'Test 退款', 'Ship'])
  await panel.getByRole('button', { name: /^Move step: Ship/ }).press('ArrowUp')
  await eventually(stepsIn(panel), ['Read', 'Fix', 'Ship', 'Test 退款'])
  await panel.getByText('Ship', { exact: true }).dragTo(panel.getByText('Fix', { exact: true }))
  await eventually(stepsIn(panel), ['Read', 'Ship', 'Fix', 'Test 退款'])
  await panel.getByRole('button', { name: 'Remove step: Read' }).click()
  await eventually(stepsIn(panel), ['Ship', 'Fix', 'Test 退款'])

  for (const name of ['Memory', 'Search', 'Activity']) await panel.getByRole('tab', { name }).click()
  const added = (await logOf(talk)).filter(({ seq, type }) => seq > lastSeq && type !== 'session/title')
  assert.deepEqual([...new Set(added.map(({ type }) => type))], ['todo/write'])
  assert.deepEqual(added.at(-1).data, todos({ Ship: 'pending', Fix: 'completed', 'Test 退款': 'pending' }).args)
})

test('a new conversation resumes, renames, unbinds, archives and restores a task', async (t) => {
  const first = await newConversation(t)
  await first.say('Move refunds to the new gateway', [todos({ 'Map the endpoints': 'in_progress' })])
  const talk = await first.another()
  const { page, panel, show } = await talk.openPanel('Tasks')
  const click = (name) => panel.getByRole('button', { name, exact: true }).click()

  await click('Resume')
  await panel.getByText('Current', { exact: true }).waitFor()
  await page.getByText('To-dos').waitFor()

  await click('Rename')
  const box = panel.getByRole('textbox', { name: 'Task title' })
  await box.fill('Refund gateway')
  const [{ id }] = (await talk.cli('task', 'list')).tasks
  await talk.cli('task', 'rename', id, 'Renamed elsewhere')
  await panel.getByRole('article', { name: 'Renamed elsewhere' }).waitFor()
  await panel.getByText('It was renamed to “Renamed elsewhere”').waitFor()
  await box.press('Enter')
  await panel.getByRole('heading', { name: 'Refund gateway' }).waitFor()

  const { injected } = await talk.say('Carry on')
  assert.match(injected[0].join(), /Refund gateway.*Map the endpoints/s)
  await page.getByText('Done.', { exact: true }).first().waitFor()
  await page.getByText('To-dos').waitFor()

  await click('Unbind')
  await panel.getByRole('button', { name: 'Resume' }).waitFor()
  await click('Archive')
  await panel.getByText('No tasks yet').waitFor()
  await panel.getByRole('radio', { name: 'Archived' }).check()
  await click('Restore')
  await panel.getByText('Nothing is archived').waitFor()

  await click('New task')
  await box.fill('Write the changelog')
  await box.press('Enter')
  await eventually(
    () => panel.getByRole('heading', { level: 3 }).allTextContents(),
    ['Write the changelog', 'Refund gateway'],
  )

  // dsh gives each conversation a sidebar of its own.
  await page.getByRole('button', { name: 'New session' }).first().click()
  await panel.waitFor({ state: 'hidden' })
  await show('Tasks')
  await eventually(() => panel.getByRole('button', { name: 'Resume' }).count(), 2)
})

test('earlier steps come back, and a deleted task waits in the trash', async (t) => {
  const talk = await newConversation(t)
  await talk.say('Move refunds to the new gateway', [
    todos({ 'Map the endpoints': 'completed', 'Port the webhooks': 'pending' }),
    todos({ 'Write an adapter': 'pending' }),
  ])
  const { page, panel } = await talk.openPanel('Tasks')
  const button = (name) => panel.getByRole('button', { name, exact: true })
  await panel.getByText('Earlier steps (1 version)').click()
  await button('Bring back').click()
  await eventually(stepsIn(panel), ['Map the endpoints', 'Port the webhooks'])
  await assertAccessible(page)
  await button('Undo').click()
  await eventually(stepsIn(panel), ['Write an adapter'])

  await button('Delete').click()
  await panel.getByText('No tasks yet').waitFor()
  await button('Undo').click()
  await panel.getByText('Current', { exact: true }).waitFor()
  await button('Delete').click()
  await panel.getByRole('radio', { name: 'Trash' }).check()
  await button('Delete for good').dblclick()
  assert.equal((await talk.cli('task', 'trash')).tasks.length, 1)
  await button('Yes, delete it').click()
  await panel.getByText('The trash is empty').waitFor()
})

test('work with no list shows as a timeline, takes a note, and resumes with its card', async (t) => {
  const first = await newConversation(t, { 'refund.js': 'Math.floor(yen)\n' })
  await first.say(
    "Fix the rounding of refunds: they are a yen short. Don't push. <b>Bold</b> stays text.",
    [
      { text: 'The cause is that the tax is floored.', tool: 'write', args: { file_path: 'tax.js', content: '' } },
      bash('node missing.test.js'),
    ],
    'The test file is missing. Next I will write it.',
  )
  const talk = await first.another()
  const { page, panel } = await talk.openPanel('Tasks')
  await panel.getByText('1 file edited').waitFor()
  await panel.getByRole('button', { name: 'Resume' }).click()
  await panel.getByText('<b>Bold</b> stays text.').waitFor()
  await panel.getByText(/Cannot find module/).waitFor()
  await panel.getByRole('button', { name: 'Add a note' }).click()
  await panel.getByRole('textbox').fill('Ask finance about JPY')
  await panel.getByRole('textbox').press('Enter')
  await panel.getByText('Your note').waitFor()
  await assertAccessible(page)
  const { injected } = await talk.say('Carry on')
  assert.match(injected[0].join(), /Don't push.*floored.*Ask finance.*FAILED: node missing/s)
})
