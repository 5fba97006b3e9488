import { conversationOf } from '../conversation.js'
import { sizeOf } from './entries.js'

/**
 * @import { Agent, Context } from '../host.js'
 * @import { BudgetEngine, HiddenTool } from './feed.js'
 */

/**
 * Hides from a new agent the tools that the engine names.
 * @param {Context} ctx
 * @param {BudgetEngine} engine
 * @param {Agent} agent
 * @returns {HiddenTool[]}
 */
export function hideTools(ctx, engine, agent) {
  // Without the agent's own context, a restriction would reach every session.
  const own = agent.ctx
  if (!own) return []
  const tools = ctx.get('tools')?.schemas(agent).map(sizeOf) ?? []
  const unwanted = engine.decide({ method: 'toolsToHide', cwd: conversationOf(ctx, { agent }).cwd, tools })
  return unwanted.flatMap((tool) => {
    try {
      return [{ ...tool, restore: own.tools.restrict({ deny: [tool.name] }) }]
    } catch {
      // The host refuses to hide a tool that was registered for this agent alone.
      return []
    }
  })
}
