import { shellFactsOf } from '../budget/results.js'
import { messageOf } from '../failures.js'
import { humanTextOf, noticeIn, textOf } from '../messages.js'
import { registerLast } from '../registration.js'

/**
 * @import { Context, Execution, Session } from '../host.js'
 * @import { JudgeMethods, Received } from '../contract.js'
 * @import { RequestOf } from '../engine.js'
 * @typedef {RequestOf<Pick<JudgeMethods, 'step' | 'toolStarting' | 'toolFinished' | 'turnStopping'>>} LoopEvent
 */

/**
 * Joins the agent's loop at each decision point. The engine keeps its own time limits.
 * @param {Context} ctx
 * @param {(request: LoopEvent, exec: Execution) => Promise<Received.Reaction>} send
 * @param {(problem: string) => unknown} report
 */
export function joinPoints(ctx, send, report) {
  /**
   * A failure is no verdict, and the turn goes on.
   * @param {LoopEvent} request
   * @param {Execution} exec
   * @returns {Promise<Received.Reaction>}
   */
  const consult = (request, exec) =>
    send(request, exec).catch((error) => {
      report(messageOf(error))
      return {}
    })

  ctx.on('agent/pre-step', async ({ agent, messages, step }, next) => {
    const humanText = humanTextOf(messages)
    if (humanText !== undefined) await consult({ method: 'step', step, humanText }, { agent })
    return next()
  })

  ctx.on('tools/pre-execute', async (exec, next) => {
    const permit = await next()
    if (permit.kind !== 'allow' || !exec.agent) return permit
    const { ask } = await consult({ method: 'toolStarting', name: exec.name, arguments: exec.arguments }, exec)
    return ask ? { kind: 'ask', reason: ask } : permit
  })

  // The last listener sees a result first: before anything shortens it, or keeps an unscreened copy for the model.
  const screenResults = () =>
    ctx.on('tools/post-execute', async (exec, result, next) => {
      const decision = await next()
      if (!exec.agent) return decision
      const canReplace = decision.kind === 'accept' && !('value' in decision) && exec.parent === undefined
      const blocks = decision.content ?? result.content
      const { exitCode, cuts } = shellFactsOf(result)
      const request = {
        name: exec.name,
        arguments: exec.arguments,
        failed: result.isError,
        exitCode,
        isCut: cuts.length > 0,
      }
      const { text } = await consult(
        { method: 'toolFinished', ...request, text: canReplace ? textOf(blocks) : null },
        exec,
      )
      if (!text) return decision
      return { ...decision, content: [{ type: 'text', text }, ...blocks.filter((block) => block.type !== 'text')] }
    })
  registerLast(ctx, 'tools', screenResults, report)

  /** @type {WeakMap<Session, string>} */
  const replies = new WeakMap()
  ctx.on('session/event', (session, { type, data }) => {
    if (type === 'assistant/message') replies.set(session, textOf(data.message?.content ?? []))
  })

  ctx.on('agent/turn-stopping', async ({ agent, signal }) => {
    const reply = replies.get(agent.session) ?? ''
    const { nudge, lesson } = await consult({ method: 'turnStopping', reply }, { agent, signal })
    try {
      if (lesson) ctx.emit('throughline/lesson', agent.session, lesson)
      if (!nudge || signal.aborted) return
      agent.steer(noticeIn(agent.session, { text: nudge, summary: 'The judge asked the agent to go on' }))
    } catch (error) {
      report(messageOf(error))
    }
  })
}
