import { registerCommands } from '../commands.js'
import { conversationOf } from '../conversation.js'
import { defersFor } from '../deferral.js'
import { messageOf } from '../failures.js'
import { offerEngine } from '../peers.js'
import { registerTools } from '../registration.js'
import { describeRow, openRow, runWithHost, sparingBoot } from '../row.js'
import { engineTools } from '../tools.js'
import { Feed } from './feed.js'
import { readFile } from './files.js'
import { inlineLimitOf, rewriteResults } from './results.js'
import { hideTools } from './toolset.js'

/**
 * @import { Received, Sent } from '../contract.js'
 * @import { Agent, Context, Execution, Session } from '../host.js'
 * @import { BudgetEngine } from './feed.js'
 */

export const name = 'throughline-budget'
export const apply = sparingBoot('The budget', mount)

/**
 * @param {Context} ctx
 * @param {unknown} config
 */
function mount(ctx, config) {
  /** @type {BudgetEngine} */
  const engine = openRow(ctx, { row: name, replaces: 'context-budget', config })
  const report = engine.report.bind(engine)
  ctx.effect(() => () => engine.close())
  offerEngine(ctx, 'throughlineBudget', engine)
  const { tools } = describeRow(engine, name)

  /** @type {WeakMap<Session, Feed>} */
  const feeds = new WeakMap()
  /** @param {Session} session */
  function feedOf(session) {
    const feed = feeds.get(session) ?? new Feed(engine, session, (route) => defersFor(ctx, route))
    feeds.set(session, feed)
    return feed
  }

  /** @type {WeakMap<Session, Agent>} the agents that have not begun a turn yet */
  const waiting = new WeakMap()
  /** @param {Agent} agent */
  function trimTable(agent) {
    // On later hosts a throw from here fails the agent's creation.
    try {
      const feed = feedOf(agent.session)
      feed.setHidden([])
      feed.setHidden(hideTools(ctx, engine, agent))
    } catch (error) {
      report('tool table', messageOf(error))
    }
  }
  ctx.on('agent/created', ({ agent }) => {
    trimTable(agent)
    waiting.set(agent.session, agent)
  })
  ctx.on('session/event', (session, event) => {
    // "New Session" takes up an empty session again, whose agent may be older than the settings.
    const agent = event.type === 'turn/start' && waiting.get(session)
    if (agent && waiting.delete(session)) trimTable(agent)
    feedOf(session).observe(event)
  })
  rewriteResults(ctx, engine, feedOf)

  /**
   * @param {{ method: 'command' } & Sent.CommandRequest} request
   * @param {Execution} exec
   */
  async function command(request, { agent }) {
    if (!agent) return { text: 'This command needs a session.', failed: true }
    const feed = feedOf(agent.session)
    const { restoreTools, ...output } = await feed.request(request)
    if (restoreTools) {
      waiting.delete(agent.session)
      feed.setHidden([])
    }
    return output
  }
  registerCommands(ctx, command, engine)

  /**
   * @param {{ method: 'callTool' } & Sent.ToolRequest} request
   * @param {Execution} exec
   */
  function readMany(request, exec) {
    const call = { ...request, conversation: conversationOf(ctx, exec), inlineLimit: inlineLimitOf(ctx) }
    return runWithHost(
      (/** @type {Sent.ReadRequest} */ soFar) => engine.request({ ...call, ...soFar }, exec.signal),
      (/** @type {Received.FileToRead} */ file) => readFile(ctx, file, exec),
    )
  }
  registerTools(ctx, engineTools(readMany, tools, report), report)
}
