// What the tests of insights ask of a conversation.
import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'

/** The text that would hold `command` in a new conversation in the same folder. */
export async function holdOf(talk, command) {
  const fresh = talk.other({ id: randomUUID() })
  return (await fresh.send('toolStarting', { name: 'bash', arguments: { command } })).hold ?? ''
}

/** The fixes that a model is given for `query`, sorted. */
export async function fixesFor(talk, query) {
  return [...(await talk.query(query)).matchAll(/fix: (.*)/g)].map((match) => match[1]).sort()
}

/** The Memory view's requests, without a browser. */
export function panelOf(talk) {
  async function ask(endpoint, args) {
    const { value, error } = await talk.send('panel', { endpoint, arguments: args })
    assert.equal(error, undefined)
    return value
  }
  const cards = async (filters) =>
    (await ask('insights', { scope: 'project', shelf: 'current', query: '', order: 'newest', page: 0, ...filters }))
      .insights
  async function press(id, action) {
    const { scope, digest } = (await ask('insight', { id })).card
    return ask('changeInsight', { id, scope, digest, action })
  }
  return { ask, cards, press }
}

/** A shared file that says `fix` about draining the queue. */
export const drainFile = (fix, head = 'id: drain') => `---\n${head}\n---\n\n# Drain the queue\n\n## Fix\n\n${fix}\n`
