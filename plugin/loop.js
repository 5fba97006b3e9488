import { ContextGauge } from './context-gauge.js'
import { parentIdOf } from './conversation.js'
import { commandOutcome } from './exit.js'
import { humanTextOf, noticeIn, textOf } from './messages.js'

/**
 * @import { Bridge } from './bridge.js'
 * @import { Context, Session, ToolExecution } from './host.js'
 */

/** dsh 0.2 keeps this with the result, and client/chat/HeldRow.tsx knows a hold by it. */
const HOLD = { name: 'ThroughlineHold', code: 'THROUGHLINE_HOLD' }

/**
 * Joins the agent's loop. Messages are only ever appended, so each request extends the one before.
 * @param {Context} ctx
 * @param {Bridge} bridge
 */
export function joinLoop(ctx, bridge) {
  /** @type {WeakSet<Session>} */
  const compacted = new WeakSet()
  const gauge = new ContextGauge()

  /**
   * @param {import('./contract.js').Received.HostEffects | undefined} reply
   * @param {Session} session
   * @param {{ delivered: boolean }} outcome
   */
  function settleStep(reply, session, outcome) {
    bridge.settle(reply, session, outcome)
    if (!outcome.delivered) bridge.tell({ method: 'stepAborted' }, session)
  }

  ctx.on('agent/pre-step', async ({ agent, messages, turn, step, signal }, next) => {
    // First, so that a compaction made for this step is already known.
    const decision = await next()
    // A turn that opens with no input ends at once, and ours must not keep it going.
    if (decision.kind !== 'enter' || (step === 1 && decision.messages.length === 0)) return decision
    bridge.resumed(agent.session)
    const start = { turn, step, humanText: humanTextOf(messages), contextUsed: gauge.used(agent.session) }
    const reply = await bridge.consult({ method: 'step', ...start }, { agent })
    settleStep(reply, agent.session, { delivered: reply !== undefined && !signal.aborted })
    if (!reply?.message || signal.aborted) return decision
    return { ...decision, messages: [...decision.messages, noticeIn(agent.session, reply.message)] }
  })

  // When a request overflows the context, dsh compacts and retries it with no new step. That listener calls no later one.
  ctx.on(
    'agent/request-error',
    async ({ agent, step, signal }, next) => {
      compacted.delete(agent.session)
      const action = await next()
      if (action?.kind !== 'retry' || !compacted.has(agent.session)) return action
      const reply = await bridge.consult({ method: 'step', step: step + 1, humanText: undefined }, { agent })
      let delivered = reply !== undefined && !signal.aborted
      if (delivered && reply?.message) delivered = bridge.append(noticeIn(agent.session, reply.message), agent.session)
      settleStep(reply, agent.session, { delivered })
      return action
    },
    { prepend: true },
  )

  ctx.on('tools/pre-execute', async (exec, next) => {
    if (!exec.agent) return next()
    const reply = await bridge.consult({ method: 'toolStarting', ...toolUse(exec) }, { agent: exec.agent })
    bridge.settle(reply, exec.agent.session, { delivered: !exec.signal?.aborted })
    if (reply?.hold) return { kind: 'deny', reason: reply.hold, info: HOLD }
    const permit = await next()
    // The user's approval must not override another plugin's refusal.
    return reply?.ask && permit.kind !== 'deny' ? { kind: 'ask', reason: reply.ask } : permit
  })

  ctx.on('tools/post-execute', async (exec, result, next) => {
    const decision = await next()
    if (!exec.agent) return decision
    const { session } = exec.agent
    const request = { ...toolUse(exec), failed: result.isError, ...commandOutcome(exec, result, session) }
    const reply = await bridge.consult({ method: 'toolFinished', ...request }, { agent: exec.agent })
    bridge.settle(reply, session, { delivered: !exec.signal?.aborted })
    if (!reply?.message || exec.signal?.aborted) return decision
    // Beside the result and not in it, which stays as the tool gave it.
    const lessons = noticeIn(session, reply.message)
    return { ...decision, additionalContexts: [...(decision.additionalContexts ?? []), lessons] }
  })

  ctx.on('session/event', (session, event) => {
    gauge.observe(session, event)
    if (event.type === 'assistant/message') {
      const text = textOf(event.data.message?.content ?? [])
      if (text.trim()) bridge.tell({ method: 'agentSpoke', text }, session)
    } else if (event.type === 'todo/write' && !bridge.showingTodos) {
      bridge.tell({ method: 'todosWritten', todos: event.data.todos }, session)
    } else if (event.type === 'compaction/summary') {
      compacted.add(session)
      bridge.tell({ method: 'compacted' }, session)
    } else if (event.type === 'turn/end') {
      bridge.tell({ method: 'turnEnded' }, session)
    }
  })

  ctx.on('agent/created', ({ agent: { session } }) => {
    // A subagent has a parent too.
    const from = parentIdOf(session) === undefined ? session.header.parentSession : undefined
    if (from) bridge.tell({ method: 'forked', from }, session)
  })

  // A headless dsh ends with its one turn, and by then its model is gone.
  ctx.on('agent/turn-stopping', async ({ agent }) => {
    if (!ctx.get('headlessStartup')) return
    bridge.tell({ method: 'turnEnded' }, agent.session)
    await bridge.finish()
  })

  // From the judge's row, which has no store of its own.
  ctx.on('throughline/lesson', (session, lesson) => bridge.tell({ method: 'lessonCaptured', lesson }, session))

  ctx.on('session/disposed', (session) => void bridge.ended(session))
}

/** @param {ToolExecution} exec */
function toolUse({ callId, name, arguments: args, parent }) {
  return { callId, name, arguments: args, nested: parent !== undefined }
}
