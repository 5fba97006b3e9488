import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { eventually, newConversation, sharedWeb } from '../support/browser.js'
import { assertAccessible } from '../support/chromium.js'
import { atEnd } from '../support/cleanup.js'

const FILES = { 'build.mjs': 'for (let n = 0; n < 900; n++) console.log(`Compiling module ${n} of the shop`)\n' }
const BUILD = { tool: 'bash', args: { command: 'node build.mjs # <b>', description: 'Build' } }

async function settingsFile(t) {
  const file = path.join((await sharedWeb()).rig.dshHome, 'context-budget.json')
  atEnd(t, () => fs.rmSync(file, { force: true }))
  return file
}

test('the budget follows each step, and its switch makes the saving it promised', async (t) => {
  const file = await settingsFile(t)
  const talk = await newConversation(t, FILES)
  const { page, panel } = await talk.openPanel('Budget')
  const figure = (name) => panel.locator(`dt:text-is("${name}") + dd`).textContent()
  await panel.getByText('Nothing recorded yet').waitFor()

  const { results } = await talk.say('Build it', [{ ...BUILD, promptTokens: 900, cachedTokens: 600 }])
  const chart = panel.getByRole('slider', { name: 'Context per step' })
  await eventually(() => chart.getAttribute('aria-valuenow'), '2')
  const size = `~${Math.round(Math.round(results[0].length / 2.2) / 100) / 10}K`
  assert.deepEqual(await Promise.all(['Context tokens', 'Cache hits', 'Tool results'].map(figure)), [
    '100',
    '60%',
    size,
  ])
  const largest = panel.getByRole('list', { name: 'Largest results' }).getByRole('listitem')
  assert.equal(await largest.textContent(), `bash node build.mjs # <b>Step 1${size}`)
  await panel
    .getByRole('list', { name: /Largest of \d+ tools/ })
    .getByText('bash', { exact: true })
    .waitFor()

  await chart.press('ArrowLeft')
  await panel.getByText('900 by the provider’s count').waitFor()
  assert.equal(await figure('Tool results'), '0')
  await assertAccessible(page)

  const shrinking = panel.getByRole('region', { name: 'Shrink long output' })
  await shrinking.getByText(/Would have saved ~1\d(\.\d)?K tokens/).waitFor()
  await shrinking.getByRole('switch').click()
  await shrinking.getByRole('switch', { checked: true }).waitFor()
  assert.deepEqual(JSON.parse(fs.readFileSync(file, 'utf8')), { tail: { enabled: true } })
  assert.match((await talk.say('Again', [BUILD])).results[0], /\[throughline\] Left out/)
  await shrinking.getByText(/^Saved ~1\d(\.\d)?K tokens/).waitFor()
})

test('/budget opens the view, which in Chinese too tells of a damaged file and undoes the master switch', async (t) => {
  const file = await settingsFile(t)
  const talk = await newConversation(t)
  const { page, panel, composer } = await talk.visit({ locale: 'zh-CN' })
  await composer.pressSequentially('/budget')
  await page.getByText('查看本会话的上下文开销').click()
  await panel.getByRole('tab', { name: '预算', selected: true }).waitFor()

  fs.writeFileSync(file, '{broken')
  await panel.getByText(/无法读取.*已忽略/).waitFor()
  await panel.getByRole('switch', { name: '跳过重复读取' }).click()
  await page.getByText(/未保存。.*请修复或删除它/).waitFor()
  assert.equal(fs.readFileSync(file, 'utf8'), '{broken')

  fs.writeFileSync(file, '{"enabled": false}')
  await panel.getByRole('button', { name: '开启' }).click()
  await panel.getByRole('switch', { name: '精简长输出', checked: false }).waitFor()
})
