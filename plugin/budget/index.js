import { registerCommands } from '../commands.js'
import { conversationOf } from '../conversation.js'
import { messageOf } from '../failures.js'
import { registerTools } from '../registration.js'
import { describeRow, openRow, runWithHost, sparingBoot } from '../row.js'
import { engineTools } from '../tools.js'
import { Feed } from './feed.js'
import { readFile } from './files.js'
import { inlineLimitOf, rewriteResults } from './results.js'
import { hideTools } from './toolset.js'

/**
 * @import { Context, Session } from '../host.js'
 * @import { Asker } from '../protocol.js'
 * @import { BudgetEngine, FileRequest } from './protocol.js'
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
  const { tools, commands } = describeRow(engine, name)

  /** @type {WeakMap<Session, Feed>} */
  const feeds = new WeakMap()
  /** @param {Session} session */
  function feedOf(session) {
    const feed = feeds.get(session) ?? new Feed(engine, session)
    feeds.set(session, feed)
    return feed
  }

  ctx.on('session/event', (session, event) => feedOf(session).observe(event))
  // On later hosts a throw from here fails the agent's creation.
  ctx.on('agent/created', ({ agent }) => {
    try {
      feedOf(agent.session).setHidden(hideTools(ctx, engine, agent))
    } catch (error) {
      report('tool table', messageOf(error))
    }
  })
  rewriteResults(ctx, engine, feedOf)

  /** @type {Asker} */
  const commander = {
    async ask(request, { agent }) {
      if (!agent) return { text: 'This command needs a session.', failed: true }
      const feed = feedOf(agent.session)
      const { text = '', failed = false, restoreTools } = await feed.request(request)
      if (restoreTools) feed.setHidden([])
      return { text, failed }
    },
  }
  registerCommands(ctx, commander, commands, report)

  /** @type {Asker} */
  const reader = {
    ask(request, exec) {
      const call = { ...request, conversation: conversationOf(ctx, exec), inlineLimit: inlineLimitOf(ctx) }
      return runWithHost(engine, call, exec, (/** @type {FileRequest} */ file) => readFile(ctx, file, exec))
    },
  }
  registerTools(ctx, engineTools(reader, tools, report), report)
}
