import { logOf } from './budget/entries.js'

/**
 * @import { Received } from './contract.js'
 * @import { Context, LogEvent, Session } from './host.js'
 * @typedef {{ todos: Received.Step[], running: boolean }} Strip
 */

/**
 * Follows the todo list above each conversation's composer. It outlasts a restart, which the engine's memory of it does
 * not.
 * @param {Context} ctx
 * @returns {(session: Session) => Received.Step[] | undefined} the list, unless a turn is running and may be writing it
 */
export function watchTodoLists(ctx) {
  /** @type {WeakMap<Session, Strip>} */
  const strips = new WeakMap()
  ctx.on('session/event', (session, event) => {
    const strip = strips.get(session)
    if (strip) strips.set(session, after(strip, event))
  })
  return (session) => {
    const strip = strips.get(session) ?? logOf(session).reduce(after, { todos: [], running: false })
    strips.set(session, strip)
    return strip.running ? undefined : strip.todos
  }
}

/**
 * @param {Strip} strip
 * @param {LogEvent} event
 * @returns {Strip}
 */
function after(strip, { type, data }) {
  if (type === 'turn/start') return { todos: [], running: true }
  if (type === 'turn/end') return { ...strip, running: false }
  return type === 'todo/write' ? { ...strip, todos: data.todos } : strip
}
