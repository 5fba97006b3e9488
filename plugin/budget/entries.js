/**
 * @import { Block, LogEvent, Route, Session, ToolSchema } from '../host.js'
 * @import { Sent } from '../contract.js'
 * @typedef {(route: Route) => Promise<boolean>} Defers whether deferred tools are kept from a model
 */

/** @type {Record<string, Sent.Role | undefined>} */
const ROLES = {
  'system/message': 'system',
  'developer/message': 'user',
  'user/message': 'user',
  'assistant/message': 'assistant',
  'tool/result': 'tool',
}

/**
 * A session event as the ledger takes it, if it takes it at all.
 * @param {LogEvent} event
 * @param {Defers} defers
 * @returns {Sent.LogEntry | Promise<Sent.LogEntry> | undefined}
 */
export function entryOf({ type, seq, data, surfaceOp }, defers) {
  if (type === 'turn/start') return { type: 'turn' }
  if (type === 'step/start') return { type: 'step' }
  if (type === 'working-directory/change') return { type: 'moved', cwd: data.cwd }
  if (type === 'tool/call') return { type: 'call', id: data.callId, name: data.name, arguments: data.arguments }
  if (type === 'request/header') {
    const { config, system = '', tools = [] } = data.header
    const sizes = tools.map(sizeOf)
    return defers(config).then((defers) => ({ type: 'header', system, tools: sizes, defers }))
  }
  const role = ROLES[type]
  if (!role) return undefined
  const { content, source, toolCallId } = data.message ?? data
  // Later hosts have no block around a tool's result, and other names for the ends of a replaced range.
  const blocks = content.flatMap((block) => (block.type === 'tool-result' ? (block.content ?? []) : [block]))
  const range = typeof surfaceOp === 'object' ? surfaceOp : undefined
  return {
    type: 'message',
    seq,
    role,
    source: source?.kind === 'plugin' ? `plugin:${source.plugin}` : source?.kind,
    text: blocks.map(textOf).join(''),
    addsTools: blocks.flatMap((block) => (block.type === 'tool-addition' && block.toolName) || []),
    replaces: range && ('startSeq' in range ? [range.startSeq, range.endSeq] : [range.start, range.end]),
    callId: toolCallId ?? content[0]?.toolCallId,
    usage: data.usage,
  }
}

/**
 * @param {ToolSchema} tool
 * @returns {Sent.ToolSchema}
 */
export function sizeOf({ name, description, parameters, deferLoading }) {
  return { name, description, deferred: deferLoading, chars: JSON.stringify({ name, description, parameters }).length }
}

/**
 * Every event of a session so far, including those from before a restart or a fork.
 * @param {Session} session
 */
export function logOf(session) {
  return session.snapshotEvents?.() ?? session.events ?? []
}

/** @param {Block} block */
function textOf(block) {
  return block.type === 'tool-call' ? `${block.name}${block.arguments}` : (block.text ?? '')
}
