import { ContextGauge } from './context-gauge.js'
import { parentIdOf } from './conversation.js'
import { Deliveries } from './deliveries.js'
import { commandOutcome } from './exit.js'
import { humanTextOf, textOf } from './messages.js'

/**
 * @import { Bridge } from './bridge.js'
 * @import { Context, Session, ToolExecution } from './host.js'
 */

/** dsh 0.2 keeps this with the result, and client/chat/HeldRow.tsx knows a hold by it. */
const HOLD = { name: 'ThroughlineHold', code: 'THROUGHLINE_HOLD' }
/** dsh seldom compacts a conversation that has used less of the model's window. */
const FAR_FROM_COMPACTION = 0.5

/**
 * Joins the agent's loop. Messages are only ever appended, so each request extends the one before.
 * @param {Context} ctx
 * @param {Bridge} bridge
 */
export function joinLoop(ctx, bridge) {
  /** @type {WeakSet<Session>} */
  const compacted = new WeakSet()
  const gauge = new ContextGauge()
  const deliveries = new Deliveries(bridge)

  // Before dsh's own listeners, which save the log and may compact it.
  ctx.on(
    'agent/pre-step',
    async ({ agent, messages, turn, step, signal }, next) => {
      const [{ session }, humanText] = [agent, humanTextOf(messages)]
      const ask = () =>
        deliveries.ask({ method: 'step', turn, step, humanText, contextUsed: gauge.used(session) }, agent)
      const isAskedAhead = step > 1 && humanText === undefined && gauge.used(session) < FAR_FROM_COMPACTION
      if (isAskedAhead) ask()
      compacted.delete(session)
      const decision = await next()
      // A turn that opens with no input ends at once, and ours must not keep it going.
      if (decision.kind !== 'enter' || (step === 1 && decision.messages.length === 0)) return decision
      bridge.resumed(session)
      if (!isAskedAhead || compacted.has(session)) ask()
      const all = [...decision.messages]
      await deliveries.handOver(session, signal, (notice) => all.push(notice) > 0)
      return { ...decision, messages: all }
    },
    { prepend: true },
  )

  // When a request overflows the context, dsh compacts and retries it with no new step. That listener calls no later one.
  ctx.on(
    'agent/request-error',
    async ({ agent, step, signal }, next) => {
      compacted.delete(agent.session)
      const action = await next()
      if (action?.kind !== 'retry' || !compacted.has(agent.session)) return action
      deliveries.ask({ method: 'step', step: step + 1, humanText: undefined }, agent)
      await deliveries.handOver(agent.session, signal, (notice) => bridge.append(notice, agent.session))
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
    const outcome = { failed: result.isError, ...commandOutcome(exec, result, exec.agent.session) }
    // Its lessons come with the next step, and the result stays as the tool gave it.
    deliveries.ask({ method: 'toolFinished', ...toolUse(exec), ...outcome }, exec.agent)
    return decision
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
      deliveries.drop(session)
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
