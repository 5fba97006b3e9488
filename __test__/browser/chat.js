// What Throughline draws in dsh's chat: the end of a turn, held calls, and the calls of its own tools.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { eventually, newConversation } from '../support/browser.js'
import { assertAccessible } from '../support/chromium.js'
import { slowDoubleClick, slowDown } from '../support/hands.js'
import { buried, showsLine } from '../support/previews.js'
import { bash, query } from '../support/rig.js'

const DEPLOY = {
  title: 'Migrate <b>first</b>',
  fix: 'Run make migrate',
  trigger: { when: { commands: ['make deploy'] } },
}
const tailsOf = (page) => page.getByRole('region', { name: 'What Throughline did in this turn' })

/** dsh folds the calls of a turn into two groups, one inside the other. */
async function unfoldCalls(page) {
  await page.getByRole('button', { name: /^Completed in/ }).click()
  await page.getByRole('button', { name: /^(Called tools|Ran commands)/ }).click()
}

test('the end of a turn shows what was sent and held in it, and a quiet turn shows nothing', async (t) => {
  const talk = await newConversation(t)
  await talk.save(DEPLOY)
  await talk.save({ title: 'Tell support', trigger: { when: { intents: ['go live'] } } })
  const { page, panel } = await talk.visit()
  await talk.say('Hello', [], 'Hello to you.')
  await talk.say('Time to go live', [{ tools: [bash('make deploy ENV=prod'), bash('touch deployed')] }])

  const tail = tailsOf(page)
  const hold = tail.getByRole('article', { name: 'Held for a reminder' })
  const summary = tail.getByRole('button', { name: /held 2 calls · sent 2 lessons$/ })
  await summary.waitFor()
  assert.match(await hold.innerText(), /make deploy ENV=prod.*Migrate <b>first<\/b>.*Run make migrate.*touch deployed/s)
  assert.equal(await tail.getByText('Tell support').count(), 0)
  await summary.click()
  await tail.getByText('You said “go live”.').waitFor()
  await assertAccessible(page)

  await page.reload()
  await hold.getByRole('button', { name: DEPLOY.title }).click()
  await panel.getByRole('article', { name: DEPLOY.title }).waitFor()
  assert.equal(await page.locator('[data-turn-tail="2"]').locator(tail).count(), 1)
  assert.equal(await tail.count(), 1)
})

test('a lesson or rule is muted from its hold, once, however slow the reply', async (t) => {
  const talk = await newConversation(t, { 'AGENTS.md': '# Rules\n\nNever force-push.\n' })
  // Saved in a third project, DEPLOY would become global, and every test of this dsh would see it.
  await talk.save({ title: 'Warn the team', trigger: DEPLOY.trigger })
  const calls = [bash('make deploy'), bash('git push --force')]
  const heldElsewhere = async () => {
    const { results } = await (await talk.another()).say('Ship', calls)
    return results.map((result) => JSON.stringify(result).includes('Nothing ran'))
  }
  await talk.say('Ship', calls)
  // The rule moves, and is still the one that is muted.
  fs.writeFileSync(path.join(talk.cwd, 'AGENTS.md'), '# Rules\n\nNever run `rm -rf`.\n\nNever force-push.\n')
  const { page } = await talk.visit()
  const [lesson, rule] = ['make deploy', 'Never force-push'].map((hasText) =>
    tailsOf(page).getByRole('article').filter({ hasText }),
  )
  const button = (card, name) => card.getByRole('button', { name, exact: true })

  const slow = await slowDown(page, 'muteLesson')
  await button(lesson, 'Mute').dblclick()
  await button(lesson, 'Mute').click({ force: true })
  slow.release()
  await lesson.getByText('Muted. It is kept in Memory').waitFor()
  assert.equal(slow.sent.length, 1)
  await rule.getByText('Rule at AGENTS.md:5').waitFor()
  await slowDoubleClick(button(rule, 'Mute'), () => button(rule, 'Unmute').waitFor())
  assert.deepEqual(await heldElsewhere(), [false, false])

  await page.reload()
  for (const card of [lesson, rule]) {
    await button(card, 'Unmute').click()
    await button(card, 'Mute').waitFor()
  }
  assert.deepEqual(await heldElsewhere(), [true, true])

  fs.writeFileSync(path.join(talk.cwd, 'AGENTS.md'), '# Rules\n')
  await tailsOf(page).getByText('The rule that was at AGENTS.md:3').waitFor()
})

test('a held call is a reminder and no failure, and other calls keep the rows that dsh gives them', async (t) => {
  const talk = await newConversation(t)
  await talk.save(DEPLOY)
  await talk.save({ title: 'The bundle is generated', trigger: { when: { writes: ['dist/**'] } } })
  const write = { tool: 'write', args: { file_path: 'dist/app.js', content: '' } }
  await talk.say('Ship', [bash('make deploy'), write, bash('echo all is well', { description: 'Say so' })])
  const { page } = await talk.visit()
  await unfoldCalls(page)

  const calls = page.locator('[data-chat-call-id]')
  await calls.getByRole('button', { name: /^Held for a reminder.*make deploy/ }).click()
  await calls.getByRole('article').getByText('Run make migrate').waitFor()
  await calls.getByRole('button', { name: /^Held for a reminder.*dist\/app.js/ }).click()
  await calls.getByText('The bundle is generated').waitFor()
  assert.equal(await calls.locator('[data-state=error]').count(), 0)
  await calls.getByText('Say so').click()
  await calls.getByText('all is well', { exact: true }).waitFor()
})

test('a call of one of our tools says what it was for, and leads to the line or the lesson', async (t) => {
  const talk = await newConversation(t, {
    'src/退款 #1.js': buried('export function issueRefund() {}\n'),
    'src/cart.js': buried('issueRefund(lastOrder)\n'),
  })
  const { results } = await talk.say('Look around', [
    query('issueRefund'),
    { tool: 'find_usages', args: { symbol: 'issueRefund' } },
    { tool: 'save_lesson', args: { title: 'Refund once', fix: 'Pass a key' } },
    { tool: 'outline', args: { path: 'nowhere.js' } },
  ])
  assert.ok(!JSON.stringify(results).includes(talk.cwd), 'the links are not for the model')
  const { page, panel } = await talk.visit()
  await unfoldCalls(page)
  const unfold = async (name) => {
    const call = page.locator('[data-chat-call-id]').filter({ hasText: name })
    await call.getByRole('button').first().click()
    return call
  }

  const search = await unfold(/Search the project\s*issueRefund/)
  await search.getByRole('button', { name: /^src\/退款 #1.js:201/ }).click()
  await showsLine(page, encodeURIComponent('退款 #1.js'), 'function issueRefund')
  await search.getByText('What the agent asked and read').click()
  await search.getByText('201| export function issueRefund').waitFor()
  await (await unfold('Find usages')).getByRole('button', { name: /^src\/cart.js:201/ }).click()
  await showsLine(page, 'src/cart.js', 'lastOrder')
  await (await unfold(/Outline\s*Failed/)).getByText(/^Error/).waitFor()
  await assertAccessible(page)
  await (await unfold('Save a lesson')).getByRole('button', { name: 'Memory Refund once' }).click()
  await panel.getByRole('article', { name: 'Refund once' }).waitFor()
})

test('all of it is in Chinese too', async (t) => {
  const talk = await newConversation(t, { 'AGENTS.md': '禁止强制推送。\n' })
  await talk.say('推送', [query('推送'), bash('git push --force')])
  const { page } = await talk.visit({ locale: 'zh-CN' })
  const tail = page.getByRole('region', { name: 'Throughline 在本轮做了什么' })
  await tail.getByRole('button', { name: '静音' }).waitFor()
  const english = async () =>
    (await tail.innerText()).replace(/Throughline|bash|git push --force|AGENTS.md/g, '').match(/[a-z]+/gi)
  await eventually(english, null)
})
