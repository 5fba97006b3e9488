// Whatever removes or replaces can be undone, or is confirmed where a double click cannot reach.
import assert from 'node:assert/strict'
import path from 'node:path'
import { test } from 'node:test'
import { eventually, newConversation, todos } from '../support/browser.js'
import { assertAccessible } from '../support/chromium.js'
import { writeFiles } from '../support/files.js'
import { controlsOf, slowDoubleClick, slowDown } from '../support/hands.js'

const PLAN = todos({ Read: 'pending', Fix: 'pending', Test: 'pending' })

test('a double click removes one step, however fast the reply, and each replacement can be undone', async (t) => {
  const talk = await newConversation(t)
  await talk.say('Round the total', [PLAN])
  const { page, panel } = await talk.openPanel('Tasks')
  const { button, click, field, steps, titles } = controlsOf(panel)

  await slowDoubleClick(button('Remove step: Read'), () => button('Undo').waitFor())
  await click('Undo')
  await eventually(steps, ['Read', 'Fix', 'Test'])

  const slow = await slowDown(page, 'changeTask')
  await click('Remove step: Fix')
  await panel.getByRole('button', { name: 'Remove step: Fix', disabled: true }).click({ force: true })
  slow.release()
  await click('Undo')
  await eventually(steps, ['Read', 'Fix', 'Test'])
  assert.deepEqual(
    slow.sent.map(({ edit }) => edit.kind),
    ['remove', 'revert'],
  )

  for (const [opener, box, shown] of [
    ['Edit step: Test', 'Step text', steps],
    ['Rename', 'Task title', titles],
  ]) {
    const before = await shown()
    await click(opener)
    await field(box).fill('Something else')
    await field(box).press('Enter')
    await button('Undo').waitFor()
    assert.ok((await shown()).includes('Something else'))
    await click('Undo')
    await eventually(shown, before)
  }
})

test('a double click confirms one draft, and purges nothing', async (t) => {
  const talk = await newConversation(t)
  const items = ['First', 'Second'].map((title) => ({ id: `ins_${title}`, kind: 'lesson', title, draft: true }))
  await talk.cli(
    'import',
    writeFiles(path.join(talk.cwd, 'old'), { 'insights.json': JSON.stringify({ version: 1, items }) }),
  )
  await talk.cli('insight', 'delete', await talk.save({ title: 'Thrown away' }))
  const { page, panel } = await talk.openPanel('Memory')
  const { button, click, shelf, titles, notice } = controlsOf(panel)

  await shelf('Drafts')
  await eventually(async () => (await titles()).length, 2)
  await slowDoubleClick(button('Confirm').first(), () => notice.getByText('Confirmed').waitFor())
  assert.equal((await talk.cli('insight', 'drafts')).total, 1)

  await shelf('Trash')
  await click('Thrown away')
  await slowDoubleClick(button('Delete for good'), () => button('Yes, delete it').waitFor())
  await assertAccessible(page)
  await button('Cancel').press('Escape')
  // The keyboard has its double click too.
  await button('Delete for good').press('Enter')
  await page.keyboard.press('Enter')
  assert.equal((await talk.cli('insight', 'trash', 'project')).total, 1)
  await click('Delete for good')
  await click('Yes, delete it')
  await notice.getByText('Deleted “Thrown away” for good').waitFor()
})

test('a notice ends with its cause, and stays in its own conversation', async (t) => {
  const talk = await newConversation(t)
  await talk.say('Round the total', [PLAN])
  const id = await talk.save({ title: 'Log in UTC' })
  const { page, panel, show } = await talk.openPanel('Memory')
  const { button, click, notice } = controlsOf(panel)

  await click('Log in UTC')
  await click('Delete')
  await button('Undo').waitFor()
  await talk.cli('insight', 'restore', id)
  await notice.waitFor({ state: 'detached' })

  const late = await slowDown(page, 'changeInsight')
  await click('Archive')
  await talk.cli('insight', 'edit', id, '{"fix": "Round once"}')
  late.release()
  await notice.getByText('changed elsewhere').waitFor()
  await show('Tasks')
  assert.equal(await notice.count(), 0)

  // Undoing this would now throw away the agent's progress.
  await click('Remove step: Test')
  await button('Undo').waitFor()
  await talk.say('Go on', [todos({ Read: 'completed', Fix: 'pending' })])
  await notice.waitFor({ state: 'detached' })

  const slow = await slowDown(page, 'changeTask')
  await click('Archive')
  await page.getByRole('button', { name: 'New session' }).first().click()
  await page.getByText('Go on', { exact: true }).first().waitFor({ state: 'hidden' })
  await show('Tasks')
  await button('Resume').waitFor()
  slow.release()
  await panel.getByText('No tasks yet').waitFor()
  await show('Memory')
  await button('New insight').waitFor()
  assert.equal(await notice.count(), 0)
})
