import assert from 'node:assert/strict'
import path from 'node:path'
import { test } from 'node:test'
import { eventually, newConversation } from '../support/browser.js'
import { assertAccessible } from '../support/chromium.js'
import { writeFiles } from '../support/files.js'
import { controlsOf } from '../support/hands.js'
import { commitAll, SECRET } from '../support/sandbox.js'

const oldStore = (items) => JSON.stringify({ version: 1, items })

test('an insight is written with a tried trigger, edited, moved, archived, and deleted with undo', async (t) => {
  const talk = await newConversation(t)
  const { page, panel } = await talk.openPanel('Memory')
  const { click, field, titles, shelf } = controlsOf(panel)
  await panel.getByText('Nothing saved here yet').waitFor()

  await click('New insight')
  await panel.getByRole('radio', { name: 'Decision' }).check()
  await field('Reason').waitFor()
  await panel.getByRole('radio', { name: 'Lesson' }).check()
  await field('Title').fill('Migrate first')
  await field('Fix').fill(`Export ${SECRET}`)
  await field('Before these commands').fill('make deploy')
  await field('Try a sample').fill('make test')
  await panel.getByText('Does not fire.').waitFor()
  await field('Try a sample').fill('cd app && make deploy')
  await panel.getByText('Fires, and stops the call.').waitFor()
  await click('Save')
  await panel.getByText('“Fix” holds what looks like a secret').waitFor()
  await assertAccessible(page)
  await field('Fix').fill('Run the migrations')
  await click('Save')
  await panel.getByRole('article').getByText('Stops a call that would run “make deploy”.').waitFor()

  await click('Migrate first')
  await click('Edit')
  await field('Fix').fill('Run make migrate')
  await field('Fix').press('Control+Enter')
  await panel.getByRole('article').getByText('Run the migrations').waitFor()
  await panel.getByRole('article').getByText('Run make migrate').waitFor()
  await assertAccessible(page)

  await click('Promote to global')
  await eventually(titles, [])
  await panel.getByRole('radio', { name: 'Global' }).check()
  await click('Demote to project')
  await panel.getByRole('button', { name: /^To this project/ }).click()
  await eventually(titles, [])
  await panel.getByRole('radio', { name: 'Project' }).check()

  await click('Delete')
  await eventually(titles, [])
  await click('Undo')
  await click('Archive')
  await eventually(titles, [])
  await shelf('Archived')
  await click('Restore')
  await eventually(titles, [])
  const { items } = await talk.cli('insight', 'list')
  assert.deepEqual(
    items.map(({ title, scope }) => [title, scope]),
    [['Migrate first', 'project']],
  )
})

test('a save that replaces text says so and is undone, and any earlier version comes back', async (t) => {
  const talk = await newConversation(t)
  const id = await talk.save({ title: 'Dev server', fix: 'Use port 3000' })
  await talk.cli('insight', 'edit', id, JSON.stringify({ fix: 'Use port 4000' }))
  const { page, panel } = await talk.openPanel('Memory')
  const { click, field } = controlsOf(panel)
  const fix = async () => (await talk.cli('insight', 'show', id)).fix

  await click('New insight')
  await field('Title').fill('Dev server')
  await field('Fix').fill('Use port 5000')
  await click('Save')
  await page.getByText('Replaced: Fix “Use port 4000”').waitFor()
  await click('Undo')
  await eventually(fix, 'Use port 4000')

  await click('Dev server')
  await panel.getByRole('group', { name: 'Version 1' }).getByRole('button', { name: 'Go back' }).click()
  await page.getByText('Went back to version 1').waitFor()
  assert.equal(await fix(), 'Use port 3000')
  await assertAccessible(page)
  await click('Undo')
  await eventually(fix, 'Use port 4000')
})

test("a model's change to a global insight shows beside the approved text until it is approved", async (t) => {
  const talk = await newConversation(t)
  const id = await talk.save({ title: '发布前打标签', fix: '用 git tag' }, 'global')
  await talk.cli('call', 'save_lesson', JSON.stringify({ id, fix: '用 gh release create' }))
  const { page, panel } = await talk.openPanel('记忆', { locale: 'zh-CN' })
  await panel.getByRole('radio', { name: '全局' }).check()
  const card = panel.getByRole('article', { name: '发布前打标签' })
  await card.getByText('用 git tag').waitFor()
  await card.getByRole('group', { name: '有一处修改等待你批准' }).getByText('用 gh release create').waitFor()
  await assertAccessible(page)
  await card.getByRole('button', { name: '批准修改' }).click()
  await page.getByText('“用 git tag”').waitFor()
  assert.equal((await talk.cli('insight', 'show', id)).fix, '用 gh release create')
  // Every test of this dsh sees the global insights.
  await talk.cli('insight', 'delete', id)
})

test('a save that contradicts another insight says so in the language of the page', async (t) => {
  const talk = await newConversation(t)
  await talk.save({ title: '合并前总是压缩提交' })
  const { page, panel } = await talk.openPanel('记忆', { locale: 'zh-CN' })
  const { click, field, titles } = controlsOf(panel)
  await click('新建记忆')
  await field('标题').fill('合并前不要压缩提交')
  await click('保存')
  await page.getByText('另一条记忆的说法相反：“合并前总是压缩提交”').waitFor()
  await eventually(titles, ['合并前不要压缩提交', '合并前总是压缩提交'])
})

test('two edits at once are merged, or else shown to the user, and a save that fails keeps the form', async (t) => {
  const talk = await newConversation(t)
  const id = await talk.save({ title: 'Cents', pattern: 'Floats', fix: 'Integers' })
  const editElsewhere = (fields) => talk.cli('insight', 'edit', id, JSON.stringify(fields))
  const { page, panel } = await talk.openPanel('Memory')
  const { click, field } = controlsOf(panel)
  const wording = () => panel.getByRole('article').locator('> dl dd').allTextContents()

  await click('Cents')
  await click('Edit')
  await field('Fix').fill('Use integer cents')
  await editElsewhere({ pattern: 'Adding floats' })
  await click('Save')
  await eventually(wording, ['Adding floats', 'Use integer cents'])

  await click('Edit')
  await field('Fix').fill('Mine')
  await editElsewhere({ fix: 'Theirs' })
  await page.route('**/api/throughline', (route) => route.abort())
  await click('Save')
  await panel.getByRole('form').getByRole('alert').getByText('Cannot reach dsh').waitFor()
  await page.unrouteAll()
  await click('Save')
  await panel.getByRole('group', { name: 'It now reads:' }).getByText('Theirs').waitFor()
  assert.equal(await field('Fix').inputValue(), 'Mine')
  await click('Save my changes over it')
  await eventually(wording, ['Adding floats', 'Mine'])
})

test("a repository's memory shows as text, and waits for trust or confirmation", async (t) => {
  const markup = '<img src=x onerror="window.ran = true"> **bold** {{name}}'
  const talk = await newConversation(t, {
    '.dsh-project-memory/insights.json': oldStore([
      { id: 'ins_markup', kind: 'lesson', title: markup, fix: '<script>window.ran = true</script>\u{e0041}' },
      { id: 'ins_draft', kind: 'lesson', title: 'A guess', draft: true },
    ]),
  })
  commitAll(talk.cwd)
  const { page, panel } = await talk.openPanel('Memory')
  const { click, titles, shelf } = controlsOf(panel)
  async function waiting() {
    const { items } = await talk.cli('insight', 'list', '--all')
    return items.filter(({ status }) => status === 'untrusted').map(({ id }) => id)
  }

  await click(markup)
  await panel.getByText('<script>window.ran = true</script>\\u{e0041}').waitFor()
  assert.equal(await panel.locator('img, script').count(), 0)
  assert.equal(await page.evaluate('window.ran'), undefined)
  assert.deepEqual(await waiting(), ['ins_markup'])
  await click('Trust')

  await shelf('Drafts')
  await eventually(titles, ['A guess'])
  await click('A guess')
  await click('Confirm')
  await eventually(waiting, ['ins_draft'])
  await click('Review')
  await click('Trust all')
  await eventually(waiting, [])
})

test('10,000 insights are paged, searched and filtered', async (t) => {
  const talk = await newConversation(t)
  const items = Array.from({ length: 10_000 }, (_, n) => ({
    id: `ins_${n}`,
    kind: n === 77 ? 'decision' : 'lesson',
    title: n === 4321 ? '退款要用幂等键' : `Rule r${n}x`,
  }))
  const folder = writeFiles(path.join(talk.cwd, 'export'), { 'insights.json': oldStore(items) })
  await talk.cli('import', folder)
  const { panel } = await talk.openPanel('Memory')
  const { click, titles } = controlsOf(panel)

  await panel.getByText('1–30 of 10,000').waitFor()
  await click('Next page')
  await panel.getByText('31–60 of 10,000').waitFor()
  assert.equal((await titles()).length, 30)
  await panel.getByRole('searchbox').fill('幂等')
  await eventually(titles, ['退款要用幂等键'])
  await panel.getByRole('combobox', { name: 'Kind' }).selectOption('decision')
  await panel.getByText('Nothing matches').waitFor()
  await panel.getByRole('searchbox').clear()
  await eventually(titles, ['Rule r77x'])
})
