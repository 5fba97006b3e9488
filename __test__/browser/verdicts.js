import assert from 'node:assert/strict'
import { test } from 'node:test'
import { eventually, newConversation, startWeb } from '../support/browser.js'
import { assertAccessible } from '../support/chromium.js'
import { chunkOf, startJudge } from '../support/judge.js'

const bash = (command) => ({ tool: 'bash', args: { command, description: 'Run it' } })

test('activity shows verdicts, their cost and what a shadow point would have done', async (t) => {
  const judge = await startJudge(t, (id) => Number(id === 'c0'))
  judge.intercept = (response, { questions }) => 'lesson' in questions && response.writeHead(429).end()
  // A dsh of its own, as the judge is set up at boot.
  const web = await startWeb([{ id: 'throughline-judge', config: { enabled: true, judges: { main: judge.entry() } } }])
  const log = ['needed', 'noise', 'noise'].map(chunkOf).join('\n')
  const talk = await newConversation(t, { 'build.js': `console.log(${JSON.stringify(log)})` }, web)
  const { page, panel } = await talk.openPanel('Activity')
  const section = panel.getByRole('region', { name: 'Judge' })
  await section.getByText('Nothing has been judged').waitFor()

  await talk.say('Why is the build slow?', [bash('node build.js'), bash('git tag -d "<b>v1</b>"')])
  await section.getByText('5 verdicts · 480 tokens in, 36 out').waitFor()
  const card = (name) => section.getByRole('article', { name }).innerText()
  assert.match(
    await card('Long output'),
    /Shortened the result from 9 KB to 3 KB.*systemone:small · 120 tokens in, 9 out/s,
  )
  assert.match(await card('Risky command'), /Shadow.*git tag -d "<b>v1<\/b>".*Would have asked for your approval/s)
  assert.match(await card('Rule in your message'), /No answer.*too many requests/s)
  assert.equal(await section.getByRole('article').count(), 3)
  await section.getByRole('button', { name: 'Show 2 that changed nothing' }).click()
  await eventually(() => section.getByRole('article').count(), 5)
  await assertAccessible(page)

  await talk.save({ title: 'Migrate first', trigger: { when: { commands: ['make deploy'] } } })
  await talk.say('Ship it', [bash('make deploy')])
  const hold = panel.getByRole('article', { name: 'Held for a reminder' })
  assert.ok((await hold.boundingBox()).y < (await section.boundingBox()).y, 'verdicts push no hold out of sight')

  const chinese = await talk.openPanel('动态', { locale: 'zh-CN' })
  await chinese.panel.getByRole('article', { name: '高风险命令' }).getByText('若已启用，会先请你批准').waitFor()
  const other = await (await talk.another()).openPanel('Activity')
  await other.panel.getByText('Nothing has been judged').waitFor()
})
