import { isReadOnly } from '../conversation.js'
import { messageOf } from '../failures.js'
import { withinPatience } from '../patience.js'

/**
 * @import { Context, Session, ToolExecution, ToolOutcome, ToolResult } from '../host.js'
 * @import { BudgetEngine, Feed } from './feed.js'
 */

/**
 * Shows the engine each text result, while a feature that changes results is on.
 * @param {Context} ctx
 * @param {BudgetEngine} engine
 * @param {(session: Session) => Feed} feedOf
 */
export function rewriteResults(ctx, engine, feedOf) {
  ctx.on('tools/post-execute', async (exec, result, next) => {
    const decision = await next()
    try {
      const text = textForModel(exec, result, decision)
      if (text === undefined || !exec.agent || !engine.decide({ method: 'rewritesResults' })) return decision
      const { session } = exec.agent
      const replying = feedOf(session).request({
        method: 'toolResult',
        callId: exec.callId,
        name: exec.name,
        arguments: exec.arguments,
        text,
        ...shellFactsOf(result),
        jobCommand: jobCommandOf(result),
        readOnly: isReadOnly(ctx, session),
        inlineLimit: inlineLimitOf(ctx),
      })
      const reply = await withinPatience(replying)
      // Only the text is replaced: the result keeps its structured value.
      return reply.text ? { ...decision, content: [{ type: 'text', text: reply.text }] } : decision
    } catch (error) {
      void engine.report('tool results', messageOf(error))
      return decision
    }
  })
}

/**
 * The size past which the host cuts a result itself.
 * @param {Context} ctx
 */
export function inlineLimitOf(ctx) {
  const rows = [...(ctx.get('loader')?.entries() ?? [])]
  const policy = rows.find((row) => row.options.name?.endsWith('/dsh-spill-policy') && !row.disabled)?.options.config
  return { maxInlineBytes: wholeNumber(policy?.maxInlineBytes), maxInlineTokens: wholeNumber(policy?.maxInlineTokens) }
}

/**
 * The result, if it is a success that goes to the model as text alone.
 * @param {ToolExecution} exec
 * @param {ToolResult} result
 * @param {ToolOutcome} decision
 */
function textForModel(exec, result, decision) {
  if (decision.kind !== 'accept' || 'value' in decision) return undefined
  if (result.isError || exec.signal?.aborted || exec.parent !== undefined) return undefined
  const blocks = decision.content ?? result.content
  return blocks.every((block) => block.type === 'text') ? blocks.map((block) => block.text).join('') : undefined
}

/** @param {ToolResult} result */
export function shellFactsOf({ value }) {
  const cut = [value?.stdout, value?.stderr].filter((stream) => stream?.truncated && typeof stream.text === 'string')
  return {
    exitCode: wholeNumber(value?.exitCode),
    cuts: cut.map((stream) => ({ text: stream?.text ?? '', fullOutput: stream?.spillPath })),
  }
}

/**
 * The host labels a shell's job with its command. A subagent is a job too.
 * @param {ToolResult} result
 */
function jobCommandOf({ value }) {
  return ['bash', 'pwsh'].includes(value?.job?.kind ?? '') ? value?.job?.label : undefined
}

/** @param {unknown} value */
function wholeNumber(value) {
  return typeof value === 'number' && Number.isSafeInteger(value) ? value : undefined
}
