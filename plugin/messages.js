import { randomUUID } from 'node:crypto'

/** @import { Message, Session } from './host.js' */

const SOURCE = { kind: 'plugin:throughline' }
/** dsh turns this into `SOURCE` when it migrates a log, and refuses to migrate `SOURCE` itself. */
const EARLIER_SOURCE = { kind: 'plugin', plugin: 'throughline' }
/** The first format of a conversation's log that has `SOURCE`. It refuses `EARLIER_SOURCE`. */
const NAMED_SOURCES_FORMAT = 4

/**
 * A message of ours that stays in a conversation.
 * @param {Session} session
 * @param {{ text: string, summary: string }} content `summary` is the collapsed row that dsh web shows for it
 * @returns {Message}
 */
export function noticeIn(session, { text, summary }) {
  const source = session.header.version < NAMED_SOURCES_FORMAT ? EARLIER_SOURCE : SOURCE
  return userMessage(text, { ...source, form: 'notice', summary })
}

/**
 * The message of a model call of our own, which no log holds.
 * @param {string} text
 */
export function promptMessage(text) {
  return userMessage(text, SOURCE)
}

/**
 * @param {string} text
 * @param {{ kind: string } & Record<string, string>} source
 * @returns {Message}
 */
function userMessage(text, source) {
  return { id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source }
}

/**
 * What a person typed. The host's own context, job notices and plugins' messages have the user's role too.
 * @param {Message[]} messages
 */
export function humanTextOf(messages) {
  const blocks = messages.filter((message) => message.source?.kind === 'user').flatMap((message) => message.content)
  const texts = blocks.filter((block) => block.type === 'text').map((block) => block.text)
  return texts.length > 0 ? texts.join('\n') : undefined
}

/** @param {import('./host.js').Block[]} blocks */
export function textOf(blocks) {
  return blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n\n')
}
