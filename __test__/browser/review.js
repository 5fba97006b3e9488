// What asks for the user's attention: code that has moved on, drafts, lessons that do not work, and shared files.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { eventually, newConversation } from '../support/browser.js'
import { assertAccessible } from '../support/chromium.js'
import { writeFiles } from '../support/files.js'
import { drainFile } from '../support/memory.js'

const TOTAL = 'export function total(items) {\n  return items.length\n}\n'
const bash = (command) => ({ tool: 'bash', args: { command, description: 'Run it' } })
const needs = (name) => `[ -n "$${name}" ] || { echo "error: ${name} is not set" >&2; exit 1; }\n`

test('a card follows its code, and one that needs review is found and confirmed', async (t) => {
  const talk = await newConversation(t, { 'cart.js': TOTAL })
  await talk.save({ title: 'Totals count lines', symbols: ['total'] })
  await talk.save({ title: 'Write in English' })
  const { page, panel } = await talk.openPanel('Memory')
  const card = panel.getByRole('article', { name: 'Totals count lines' })
  await card.getByText('Code unchanged').waitFor()

  writeFiles(talk.cwd, { 'cart.js': `\n${TOTAL.replace('length', 'size')}` })
  await card.getByText('Code changed').waitFor()
  await panel.getByRole('combobox', { name: 'State' }).selectOption('Needs review')
  await eventually(() => panel.getByRole('article').count(), 1)
  await card.getByRole('button', { name: 'Totals count lines' }).click()
  await card.getByText('cart.js:2').waitFor()
  await assertAccessible(page)
  await card.getByRole('button', { name: 'Still true' }).click()
  await panel.getByText('Nothing matches').waitFor()

  writeFiles(talk.cwd, { 'cart.js': TOTAL.replace('total', 'sum') })
  await card.getByRole('button', { name: 'Still true' }).click()
  await page.getByText('Gone from the code: total').waitFor()
  await card.getByText('Code gone').first().waitFor()
})

test('a changed shared file shows in full beside the text in use, and "Trust all" takes it up', async (t) => {
  const talk = await newConversation(t, { '.throughline/drain.md': drainFile('Run make drain') })
  await talk.cli('insight', 'trust', 'project')
  writeFiles(talk.cwd, { '.throughline/drain.md': drainFile('Run make flush') })
  const { page, panel } = await talk.openPanel('Memory')
  await panel.getByRole('button', { name: 'Review' }).click()
  await panel.getByText('Run make flush').waitFor()
  await panel.getByRole('group', { name: 'In use until' }).getByText('Run make drain').waitFor()
  await assertAccessible(page)
  await panel.getByRole('button', { name: 'Trust all' }).click()
  await eventually(async () => (await talk.cli('insight', 'show', 'drain')).fix, 'Run make flush')
})

test('the button counts drafts, a recurring one comes first and takes one click, and Activity tells if it fails', async (t) => {
  const talk = await newConversation(t, { 'build.sh': needs('REGION'), 'seed.sh': needs('DATABASE') })
  const { page, button, panel } = await talk.visit()
  const build = [bash('sh build.sh'), bash('REGION=eu sh build.sh')]
  await talk.say('Build and seed', [...build, ...build, bash('sh seed.sh'), bash('DATABASE=dev sh seed.sh')])
  await button.locator('[data-count="2"]').click()
  const titles = () => panel.getByRole('article').getByRole('heading').allTextContents()
  await eventually(titles, ['`sh build.sh` fails as it is', '`sh seed.sh` fails as it is'])
  await panel.getByText('Met 2 times').waitFor()
  await assertAccessible(page)
  await panel.getByRole('button', { name: 'Confirm' }).first().click()
  await page.getByRole('button', { name: /1 draft waiting/ }).waitFor()

  await talk.say('Build again', [build[0], build[0]])
  await panel.getByRole('tab', { name: 'Activity' }).click()
  await panel.getByRole('heading', { name: 'Lessons that do not work' }).waitFor()
  await panel.getByText('Shown in 1 conversation. The error came back in 1.').waitFor()
})

test('an insight is shared from its card, in Chinese, and a file that breaks is named', async (t) => {
  const talk = await newConversation(t)
  await talk.save({ title: '部署前先排空队列' })
  const { button, panel } = await talk.visit({ locale: 'zh-CN' })
  await button.click()
  await panel.getByRole('tab', { name: '记忆' }).click()
  await panel.getByRole('button', { name: '部署前先排空队列' }).click()
  await panel.getByRole('button', { name: '共享', exact: true }).click()
  await panel.getByText('已共享').waitFor()
  const [name, ...others] = fs.readdirSync(path.join(talk.cwd, '.throughline'))
  assert.deepEqual(others, [])

  writeFiles(talk.cwd, { [`.throughline/${name}`]: '\n<<<<<<< HEAD\n' })
  await panel.getByText(new RegExp(`${name}:2[:：] ?其中有合并冲突标记`)).waitFor()
})
