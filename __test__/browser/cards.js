// A card offers only what can be done, and tells what became of its insight.
import assert from 'node:assert/strict'
import path from 'node:path'
import { test } from 'node:test'
import { eventually, newConversation, todos } from '../support/browser.js'
import { writeFiles } from '../support/files.js'
import { controlsOf } from '../support/hands.js'
import { drainFile } from '../support/memory.js'

test('a shared file that is not trusted offers nothing that would fail, and a purge says that it comes back', async (t) => {
  const talk = await newConversation(t, { '.throughline/drain.md': drainFile('Run make drain') })
  const { panel } = await talk.openPanel('Memory')
  const { click, shelf, notice } = controlsOf(panel)
  const card = panel.getByRole('article')
  await card.getByRole('heading').getByRole('button').click()
  await eventually(() => card.locator('.tl-actions button').allTextContents(), ['Trust', 'Archive', 'Delete'])

  await click('Trust')
  await notice.getByText('Trusted').waitFor()
  await click('Delete')
  await shelf('Trash')
  await click('Delete for good')
  await card.getByText('.throughline/drain.md still holds it').waitFor()
  await click('Yes, delete it')
  await notice.getByText('.throughline/drain.md still holds it').waitFor()
  await shelf('Not trusted')
  await card.getByText('This is read from .throughline/drain.md').waitFor()
})

test('a form tells when its insight is trashed or purged under it, and so does a card that a link opened', async (t) => {
  const talk = await newConversation(t)
  await talk.say('Round the total', [todos({ Read: 'pending' })])
  const id = await talk.save({ title: 'Cents', fix: 'Integers' }, 'task')
  const { panel } = await talk.openPanel('Tasks')
  const { click, field, card } = controlsOf(panel)

  await click('Cents')
  await click('Edit')
  await field('Fix').fill('Use integer cents')
  await talk.cli('insight', 'delete', id)
  await assert.rejects(talk.cli('insight', 'edit', id, '{"fix": "Floats"}'), /in the trash/)
  await click('Restore and save')
  await card('Cents').getByText('Use integer cents').waitFor()
  assert.equal((await talk.cli('insight', 'trash', 'task')).total, 0)

  await click('Edit')
  await field('Fix').fill('Round once')
  await talk.cli('insight', 'purge', id)
  await click('Cancel')
  await panel.getByText('This insight is no longer here').waitFor()
  await click('Undo')
  await click('Save as a new insight')
  await card('Cents').getByText('Round once').waitFor()
})

test('a global insight is demoted to the project that the user picks', async (t) => {
  const [home, talk] = [await newConversation(t), await newConversation(t)]
  await home.cli('insight', 'promote', await home.save({ title: 'Drain the queue' }))
  const { panel } = await talk.openPanel('Memory')
  const { button, click, notice } = controlsOf(panel)
  await panel.getByRole('radio', { name: 'Global' }).check()
  await click('Drain the queue')
  await click('Demote to project')
  await button(`To this project, “${path.basename(talk.cwd)}”`).waitFor()
  await click(`Back to “${path.basename(home.cwd)}”`)
  await notice.getByText('Moved to the project').waitFor()
  const totalIn = async (where) => (await where.cli('insight', 'list', 'project')).total
  assert.deepEqual([await totalIn(home), await totalIn(talk)], [1, 0])
})

test('a save leaves the list where it was, and an id is copied as far as it is unique', async (t) => {
  const talk = await newConversation(t)
  await talk.say('Round the total', [todos({ Read: 'pending' })])
  const items = Array.from({ length: 20 }, (_, n) => ({
    id: `ins_37beb8fb-${100 + n}-long-tail`,
    kind: 'lesson',
    title: `Rule r${n}x`,
  }))
  await talk.cli(
    'import',
    writeFiles(path.join(talk.cwd, 'old'), { 'insights.json': JSON.stringify({ version: 1, items }) }),
  )
  const { page, panel, show } = await talk.openPanel('Tasks', { permissions: ['clipboard-read', 'clipboard-write'] })
  const { click, field, card, titles } = controlsOf(panel)
  async function copyId(from) {
    await from.getByRole('button', { name: /^Copy (tsk|ins)_/ }).click()
    await from.getByText('Copied').waitFor()
    return page.evaluate('navigator.clipboard.readText()')
  }
  const [{ id }] = (await talk.cli('task', 'list')).tasks
  assert.equal(await copyId(panel.getByRole('article')), id.slice(0, 12))

  await show('Memory')
  await click('Rule r7x')
  await card('Rule r7x').getByRole('button', { name: 'Edit' }).scrollIntoViewIfNeeded()
  const scrolled = () => panel.getByRole('tabpanel').evaluate((view) => view.scrollTop)
  const before = await scrolled()
  assert.ok(before > 0)
  await click('Edit')
  await field('Fix').fill('Round once')
  await click('Save')
  await card('Rule r7x').and(page.locator(':focus')).getByText('Round once').waitFor()
  assert.equal(await scrolled(), before)

  const copied = await copyId(card('Rule r7x'))
  assert.equal(copied, 'ins_37beb8fb-107')
  await panel.getByRole('searchbox').fill(copied)
  await eventually(titles, ['Rule r7x'])
})
