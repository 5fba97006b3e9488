// dsh's own todo list follows the conversation's task, whoever changes that.
import { test } from 'node:test'
import { eventually, newConversation, sharedWeb, startWeb, todos } from '../support/browser.js'
import { controlsOf } from '../support/hands.js'

const PLAN = todos({ Read: 'completed', Fix: 'pending' })

/** The list that the host last stored for the conversation. */
const listIn = (web, sessionId) => async () => {
  const { events } = await web.call('session.history', { sessionId })
  return events.findLast(({ event }) => event.type === 'todo/write').event.data.todos.map((todo) => todo.content)
}

test('an edit or an archiving in another conversation reaches the list, with the panel closed', async (t) => {
  const [web, first] = [await sharedWeb(), await newConversation(t)]
  await first.say('Round the total', [PLAN])
  const { panel } = await (await first.another()).openPanel('Tasks')
  const { click, steps } = controlsOf(panel)
  await click('Resume')
  await click('Remove step: Read')
  await eventually(steps, ['Fix'])

  const { page } = await first.visit()
  await eventually(listIn(web, first.sessionId), ['Fix'])
  await page.getByText('To-dos').waitFor()
  await click('Archive')
  await page.getByText('To-dos').waitFor({ state: 'detached' })
})

test('a branch of a conversation has its task', async (t) => {
  const talk = await newConversation(t)
  await talk.say('Fix the total', [PLAN])
  const { panel } = await (await talk.branch()).openPanel('Tasks')
  await panel.getByRole('article', { name: 'Fix the total' }).getByText('Current').waitFor()
})

test('Unbind empties the list after a restart too', async (t) => {
  const web = await startWeb(undefined, { lifetime: t })
  const talk = await newConversation(t, {}, web)
  await talk.say('Round the total', [PLAN])
  await web.stop()
  Object.assign(web, await web.rig.serve())
  const { page, panel } = await talk.openPanel('Tasks')
  await page.getByText('To-dos').waitFor()
  await controlsOf(panel).click('Unbind')
  await page.getByText('To-dos').waitFor({ state: 'detached' })
})
