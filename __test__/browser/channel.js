// The channel between the page and the plugin.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { newConversation, sharedWeb } from '../support/browser.js'

test('a foreign origin, a path and bad arguments are refused', async (t) => {
  const { cwd, sessionId, workspaceId } = await newConversation(t)
  const { askAsPanel: ask, postAsPanel: post } = await sharedWeb()
  const list = { endpoint: 'tasks', arguments: { archived: false, limit: 1 } }

  for (const place of [{ sessionId }, { workspaceId }]) assert.equal((await ask({ ...list, ...place })).value.open, 0)
  assert.equal((await post({ ...list, sessionId }, { origin: 'https://elsewhere.example' })).status, 403)
  assert.equal((await post({ ...list, sessionId }, { cookie: '' })).status, 401)
  assert.equal((await post({ ...list, sessionId }, { 'content-type': 'text/plain' })).status, 415)
  for (const place of [
    { cwd },
    { conversation: { cwd } },
    { sessionId: cwd },
    { workspaceId: cwd },
    { sessionId: {} },
  ]) {
    assert.deepEqual(await ask({ ...list, ...place }), { error: { code: 'unknownPlace' } })
  }
  assert.match((await ask({ sessionId, endpoint: 'tasks', arguments: { limit: -1 } })).error.message, /limit/)
  assert.match((await ask({ sessionId, endpoint: 'unheardOf' })).error.message, /Reload/)
})

test('six tabs all load, and each shows what another changes', async (t) => {
  const talk = await newConversation(t)
  const profile = await talk.newProfile()
  const tabs = []
  while (tabs.length < 5) tabs.push(await talk.openPanel('Tasks', { profile }))
  // dsh's hot-reload stream takes one of the browser's six connections in each tab, so a sixth would stall dsh itself.
  // Without it, the six panels share the last connection.
  await profile.route('**/plugins/events', (route) => route.fulfill({ status: 204 }))
  tabs.push(await talk.openPanel('Tasks', { profile }))

  const { panel } = tabs.at(-1)
  await panel.getByRole('button', { name: 'New task' }).click()
  await panel.getByRole('textbox').fill('Seen everywhere')
  await panel.getByRole('textbox').press('Enter')
  for (const tab of tabs) await tab.panel.getByRole('article', { name: 'Seen everywhere' }).waitFor()
})
