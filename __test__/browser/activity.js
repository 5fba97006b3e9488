import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { eventually, newConversation, sharedWeb, startWeb, todos } from '../support/browser.js'
import { assertAccessible } from '../support/chromium.js'
import { atEnd } from '../support/cleanup.js'
import { bash, subagent } from '../support/rig.js'

test('activity tells what was injected, held and left out, why, and what is degraded', async (t) => {
  const talk = await newConversation(t)
  await talk.save({ title: 'Migrate first', trigger: { when: { commands: ['make deploy'] } } })
  await talk.save({ title: 'Tell support', trigger: { when: { intents: ['go live'] } } })
  await talk.save({ title: 'Warm the cache', trigger: { when: { intents: ['more traffic'] } } })
  await (await talk.another()).say('Fix the refunds', [todos({ Read: 'pending' })])
  const { page, panel } = await talk.openPanel('Activity')
  await panel.getByText('Nothing injected yet').waitFor()

  await talk.say('Time to go live')
  await panel.getByText('told which it could resume').waitFor()
  await panel.getByText('You said “go live”.').waitFor()
  await talk.say('Expect more traffic', [{ tool: 'bash', args: { command: 'make deploy', description: 'Deploy' } }])
  const event = (hasText) => panel.getByRole('article').filter({ hasText })
  await event('Held for a reminder').getByText('The command matched “make deploy”.').waitFor()
  await event(/Not sent.*Warm the cache/)
    .getByText('Something else had just been injected.')
    .first()
    .waitFor()

  // Any process reports a problem by leaving a file here.
  const health = path.join((await sharedWeb()).rig.env.THROUGHLINE_HOME, 'data', 'health')
  fs.mkdirSync(health, { recursive: true })
  const problem = { feature: 'backups', problem: 'The disk is full.', at: new Date() }
  fs.writeFileSync(path.join(health, 'backups.json'), JSON.stringify(problem))
  atEnd(t, () => fs.rmSync(path.join(health, 'backups.json')))
  await panel.getByText('The disk is full.').waitFor()
  await panel.getByRole('tab', { name: /Activity.*problem/ }).waitFor()
  assert.equal(await panel.getByRole('region', { name: 'Judge' }).count(), 0)
  await assertAccessible(page)

  await panel.getByRole('button', { name: 'Migrate first' }).click()
  await panel.getByRole('article', { name: 'Migrate first' }).getByText('Used 1 time').waitFor()
})

test('activity tells of subagents, batches and the task, by turn, and goes on after a restart', async (t) => {
  const web = await startWeb(undefined, { lifetime: t })
  const talk = await newConversation(t, { 'AGENTS.md': 'Never force-push.\n' }, web)
  await talk.save({ title: 'Migrate first', trigger: { when: { commands: ['make deploy'] } } })
  await talk.cli('call', 'select_task', '{"title": "Ship the refunds"}')
  const secret = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`
  await talk.say('Ship it', [{ tools: [bash(`TOKEN=${secret} make deploy`), bash('touch deployed')] }])
  await talk.say('Push it', [subagent('Push the branch', [bash('git push --force origin main')])])
  await (await talk.another()).say('Elsewhere', [bash('make deploy ELSEWHERE=1')])
  await web.restart()
  const { panel, page } = await talk.openPanel('Activity')
  await panel.getByText('Subagent 1').waitFor()

  await talk.say('Once more', [bash('make deploy AGAIN=1')])
  await eventually(() => panel.getByRole('heading').allTextContents(), ['Turn 3', 'Turn 2', 'Turn 1'])
  await panel.getByText('AGAIN=1').waitFor()
  const story = await panel.getByRole('tabpanel').innerText()
  assert.match(story, /Turn 3.*AGAIN=1.*Turn 2.*Subagent 1.*git push --force origin main.*Never force-push.*Turn 1/s)
  assert.match(story, /Turn 1.*make deploy.*Migrate first.*waited too.*touch deployed.*Ship the refunds/s)
  assert.doesNotMatch(story, new RegExp(`ELSEWHERE|${secret}`))
  await page.locator('[data-turn-tail="2"]').getByText('Subagent 1').waitFor()
  await page.locator('[data-turn-tail="3"]').getByText('AGAIN=1').waitFor()
})

test("a link opens its own lesson, although another's form is open", async (t) => {
  const talk = await newConversation(t)
  await talk.save({ title: 'Migrate first', trigger: { when: { commands: ['make deploy'] } } })
  await talk.save({ title: 'Keep integer cents' })
  await talk.say('Ship it', [bash('make deploy')])
  const { panel, show } = await talk.openPanel('Memory')
  await panel.getByRole('button', { name: 'Keep integer cents' }).click()
  await panel.getByRole('button', { name: 'Edit', exact: true }).click()
  await panel.getByRole('textbox', { name: 'Fix' }).fill('Half typed')

  await show('Activity')
  await panel.getByRole('button', { name: 'Migrate first' }).click()
  await panel.getByRole('article', { name: 'Migrate first' }).waitFor()
  assert.equal(await panel.getByRole('textbox', { name: 'Fix' }).count(), 0)
})
