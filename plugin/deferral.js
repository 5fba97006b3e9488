import { randomUUID } from 'node:crypto'
import { messageOf } from './failures.js'

/**
 * @import { Context, Route, Session } from './host.js'
 * @import { Tool } from './tools.js'
 */

/**
 * Keeps the housekeeping tools reachable where dsh defers them.
 *
 * dsh has no search for tools: a deferred one stays hidden from the model until a message in the history adds it.
 * So once the model calls the loader, or a deferred tool by name, we append that message, as dsh does for a tool that
 * is registered late. The table itself never changes, which keeps the prefix cache.
 * @param {Context} ctx
 * @param {Tool[]} tools
 * @param {(feature: string, problem: string) => unknown} report
 * @returns {Tool[]} the tools to register
 */
export function withDeferral(ctx, tools, report) {
  const deferred = new Set(tools.filter((tool) => tool.tier === 'housekeeping').map((tool) => tool.name))
  /** @type {WeakSet<Session>} */
  const asked = new WeakSet()
  /** @type {WeakMap<Session, number>} where in its log each session's table of tools was last written */
  const headers = new WeakMap()

  ctx.on('session/event', (session, event) => {
    if (event.type === 'request/header') headers.set(session, event.seq)
  })

  // At every step, because a compaction starts the history of the tools anew.
  ctx.on('agent/request', ({ agent: { session }, turn, step }, next) => {
    try {
      const headerSeq = headers.get(session)
      const hidden = asked.has(session) ? hiddenIn(session).filter((name) => deferred.has(name)) : []
      if (hidden.length > 0 && headerSeq !== undefined) {
        const content = hidden.map((toolName) => ({ type: 'tool-addition', toolName }))
        const message = { id: randomUUID(), role: 'developer', content, source: { kind: 'tool-registry' } }
        session.append('developer/message', { turn, step, message, headerSeq }, { surfaceOp: 'append' })
      }
    } catch (error) {
      report('housekeeping tools', messageOf(error))
    }
    return next()
  })

  // The loader comes last, because only the tools that are registered show whether this host defers any.
  const ordered = tools.toSorted((a, b) => Number(a.tier === 'loader') - Number(b.tier === 'loader'))
  return ordered.map((tool) => ({
    ...tool,
    get description() {
      const schemas = tool.tier === 'loader' ? (ctx.get('tools')?.schemas() ?? []) : []
      const names = schemas.filter((it) => it.deferLoading && deferred.has(it.name)).map((it) => it.name)
      return names.length > 0 ? `${tool.description} Loads ${names.join(', ')}.` : tool.description
    },
    execute(args, exec) {
      if (tool.tier !== 'core' && exec.agent) asked.add(exec.agent.session)
      return tool.execute(args, exec)
    },
  }))
}

/**
 * Whether dsh keeps deferred tools from this model. One that cannot take a tool later is given them all at once.
 * @param {Context} ctx
 * @param {Route} route
 */
export async function defersFor(ctx, { provider, model }) {
  try {
    return (await ctx.get('llm')?.resolveModelInfo(provider, model))?.toolUpdate !== undefined
  } catch {
    // The conversation's log may name a provider that has been removed since.
    return false
  }
}

/**
 * The deferred tools that no message has added yet. Hosts before 0.2 defer nothing.
 * @param {Session} session
 */
function hiddenIn(session) {
  const { tools = [], updates = [] } = session.toolHistory?.() ?? {}
  const added = new Set(updates.flatMap((update) => update.additions.map((tool) => tool.name)))
  return tools.filter((tool) => tool.deferLoading && !added.has(tool.name)).map((tool) => tool.name)
}
