import { messageOf } from './failures.js'
import { promptMessage } from './messages.js'

/**
 * @import { Context, Execution, Route, Services } from './host.js'
 * @import { Received, Sent } from './contract.js'
 */

/**
 * Makes one model call for the engine, on the route it names or else the session's. A failure is an answer too.
 * @param {Context} ctx
 * @param {Received.Ask} question
 * @param {Execution} exec
 * @returns {Promise<Sent.Answer>}
 */
export async function askModel(ctx, question, exec) {
  const answer = await callModel(ctx, question, exec)
  return 'text' in answer ? { text: answer.text } : { error: answer.error }
}

/**
 * As `askModel`, with the model and what it cost, or the HTTP status of a failure.
 * @param {Context} ctx
 * @param {Received.Ask} question
 * @param {Execution} exec
 * @returns {Promise<{ text: string, model: string, usage?: Sent.JudgeUsage } | { error: string, status?: number }>}
 */
export async function callModel(ctx, question, exec) {
  const deadline = AbortSignal.timeout(question.timeoutMs)
  try {
    const llm = ctx.get('llm')
    const sessionRoute = exec.agent?.session.requestHeader()?.config
    const provider = question.provider ?? sessionRoute?.provider
    const model = question.model ?? sessionRoute?.model
    if (!llm || !provider || !model) return { error: 'no model route; set llm.provider and llm.model' }
    const signal = exec.signal ? AbortSignal.any([exec.signal, deadline]) : deadline
    return await complete(llm, { provider, model }, question, signal)
  } catch (error) {
    if (deadline.aborted) return { error: `no answer within ${question.timeoutMs} ms`, status: 408 }
    return { error: messageOf(error) }
  }
}

/**
 * @param {Services['llm']} llm
 * @param {Route} route
 * @param {Received.Ask} question
 * @param {AbortSignal} signal
 */
async function complete(llm, route, { system, prompt, maxTokens }, signal) {
  // Reasoning would use up `maxTokens`, but dsh refuses an effort that the model does not list, even `off`.
  const info = await llm.resolveModelInfo(route.provider, route.model, signal)
  const canSkipReasoning = info.reasoning?.efforts.some((effort) => effort.id === 'off')
  const chunks = llm.stream({
    ...route,
    ...(canSkipReasoning && { reasoningEffort: 'off' }),
    ...(system && { system }),
    messages: [promptMessage(prompt)],
    maxTokens,
    signal,
  })
  let text = ''
  let usage
  for await (const chunk of chunks) {
    if (chunk.type === 'text-delta') text += chunk.text
    // dsh leaves cache hits out of `inputTokens`.
    if (chunk.type === 'usage') {
      usage = { ...chunk.usage, inputTokens: chunk.usage.inputTokens + (chunk.usage.cacheReadTokens ?? 0) }
    }
    // A failed or aborted request ends the stream like any other; it does not throw.
    if (chunk.type === 'finish' && chunk.reason.failure && !signal.aborted) {
      return { error: chunk.reason.failure.message, status: chunk.reason.failure.status }
    }
  }
  signal.throwIfAborted()
  return { text, model: route.model, usage }
}
