// Typed text is never dropped or joined, and input methods work.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { eventually, newConversation, todos } from '../support/browser.js'
import { controlsOf, inputMethod, slowDown } from '../support/hands.js'

const valueOf = (box) => () => box.inputValue()

test('steps typed faster than they are saved stay apart and in order, and a refused one waits in its own row', async (t) => {
  const talk = await newConversation(t)
  await talk.say('Round the total', [todos({ Read: 'pending' })])
  const { page, panel, show } = await talk.openPanel('Tasks')
  const { click, field, steps } = controlsOf(panel)
  const slow = await slowDown(page, 'changeTask')

  await click('Add a step')
  await page.keyboard.type('lint\nRead\ntest\nship\nhalf a ste')
  await eventually(() => panel.locator('.tl-on-its-way').allTextContents(), ['lint', 'test', 'ship'])
  slow.release()
  await eventually(steps, ['Read', 'lint', 'test', 'ship'])
  await page.keyboard.type('p')

  async function assertKept() {
    await panel.getByRole('alert').getByText('already has this step').waitFor()
    assert.equal(await field('Not saved yet').inputValue(), 'Read')
    assert.equal(await field('Add a step').inputValue(), 'half a step')
  }
  await assertKept()
  for (let twice = 0; twice < 2; twice++) await panel.getByRole('button', { name: /^Details of/ }).click()
  await assertKept()
  await show('Memory')
  await show('Tasks')
  await assertKept()
  await page.reload()
  await show('Tasks')
  await assertKept()

  await field('Not saved yet').fill('Read again')
  await field('Not saved yet').press('Enter')
  await eventually(steps, ['Read', 'lint', 'test', 'ship', 'Read again'])
})

test('leaving a box saves nothing, Escape can be undone, and an edit outlives the step under it', async (t) => {
  const talk = await newConversation(t)
  await talk.say('Round the total', [todos({ Read: 'pending', Fix: 'pending', Test: 'pending' })])
  const { panel, composer } = await talk.openPanel('Tasks')
  const { click, field, steps } = controlsOf(panel)

  await click('New task')
  await field('Task title').fill('Write the chan')
  await composer.click()
  await field('Task title').press('Escape')
  await click('Undo')
  await eventually(valueOf(field('Task title')), 'Write the chan')
  const { tasks } = await talk.cli('task', 'list')
  assert.equal(tasks.length, 1)

  await click('Edit step: Fix')
  await field('Step text').fill('Fix the tax too')
  await talk.say('Go on', [todos({ Read: 'completed', Mend: 'pending', Test: 'pending' })])
  await panel.getByText('This step was changed elsewhere').waitFor()
  await field('Step text').press('Enter')
  await eventually(async () => (await steps()).includes('Fix the tax too'), true)
})

test("an insight's form survives a reload and a link, and keeps what is typed during a slow save", async (t) => {
  const talk = await newConversation(t)
  await talk.say('Round the total', [
    todos({ Read: 'pending' }),
    { tool: 'save_lesson', args: { title: 'Tax is rounded last', scope: 'task' } },
  ])
  const { page, panel, show } = await talk.openPanel('Memory')
  const { click, field, card } = controlsOf(panel)

  await click('New insight')
  await field('Fix').fill('Run the migrations')
  await field('Try a sample').fill('make deploy')
  await page.reload()
  await show('Tasks')
  await click('Tax is rounded last')
  await card('Tax is rounded last').waitFor()
  await click('Go on editing')
  assert.equal(await field('Try a sample').inputValue(), 'make deploy')
  await click('Cancel')
  await click('Undo')

  const slow = await slowDown(page, 'createInsight')
  await field('Fix').press('Control+Enter')
  await show('Tasks')
  await show('Memory')
  await field('Fix').press('Control+Enter')
  await field('Fix').fill('Run the migrations first')
  slow.release()
  await panel.getByRole('form', { name: 'Edit insight' }).waitFor()
  await click('Save')
  // With no title of its own, it is named after its only text.
  await card('Run the migrations first').waitFor()
  assert.equal(slow.sent.length, 1)
  assert.equal((await talk.cli('insight', 'list', 'project')).total, 1)
})

test('Enter and Escape belong to the input method in every box, and a search waits for the word', async (t) => {
  const talk = await newConversation(t, {
    'AGENTS.md': '- 退款接口必须带幂等键，禁止运行 `make wipe`。\n- Never run `make drop`.\n',
  })
  await talk.say('Round the total', [todos({ Read: 'pending' })])
  await talk.save({ title: '退款接口必须带幂等键' })
  await talk.save({ title: 'Quote each path' })
  const { page, panel, show } = await talk.openPanel('Tasks')
  const { click, titles } = controlsOf(panel)
  const ime = await inputMethod(page)
  const changes = await slowDown(page, 'changeTask', 'createInsight', 'steerRule')
  const searches = await slowDown(page, 'insights')
  searches.release()

  async function writeInEveryBox(word = '退款') {
    await panel.locator('.tl-input:visible').first().waitFor()
    for (const box of await panel.locator('.tl-input:visible').all()) {
      await box.clear()
      await ime.spell('tuikuan')
      for (const key of ['Enter', 'Escape']) await ime.press(key)
      assert.equal(await box.inputValue(), 'tuikuan')
      await ime.pick(word)
      assert.equal(await box.inputValue(), word)
    }
  }

  for (const opener of ['New task', 'Rename', 'Edit step: Read', 'Add a step', 'Add a note']) await click(opener)
  assert.equal(await panel.getByRole('textbox').count(), 5)
  await writeInEveryBox()
  await show('Search')
  await writeInEveryBox()

  await show('Memory')
  await writeInEveryBox('退款幂等键')
  await eventually(titles, ['退款接口必须带幂等键'])
  assert.deepEqual([...new Set(searches.sent.map(({ query }) => query))], ['', '退款幂等键'])
  await click('New insight')
  await writeInEveryBox()
  await click('Cancel')

  await panel.getByRole('radio', { name: 'Rules' }).check()
  await eventually(async () => (await titles()).map((title) => title.includes('退款')), [true])
  await click('Correct')
  await writeInEveryBox()
  assert.deepEqual(changes.sent, [])
})
