// Throughline's plugin for OpenCode, which `throughline setup opencode --write` copies into OpenCode's plugins.
// It passes what happens to `throughline hook`, in the shape of Claude Code's events, and carries out the replies.
import { execFile } from 'node:child_process'
import { randomUUID } from 'node:crypto'

const COMMAND = ['throughline', 'hook', 'opencode']
/** Only there to end a hang. A judge may take a minute. */
const TIMEOUT_MS = 120_000

/**
 * @typedef {object} Reply
 * @property {string} [systemMessage] for the person
 * @property {string} [reason] why the agent is to go on
 * @property {{ additionalContext?: string, permissionDecisionReason?: string, updatedToolOutput?: object }} [hookSpecificOutput]
 *
 * @typedef {object} Conversation
 * @property {Promise<Reply>} queue its events go one at a time, because their order tells where a step begins
 * @property {boolean} isNewStep the model has been asked since the last call
 * @property {string} words what the agent said last
 * @property {string} [parent] the user's conversation, for a subagent
 *
 * @typedef {{ sessionID: string, tool: string, callID: string, args?: unknown }} Call
 */

/**
 * Resolves to no reply if the hook fails, so that the agent goes on.
 * @param {object} event
 * @returns {Promise<Reply>}
 */
function runHook(event) {
  const [program = '', ...args] = COMMAND
  const output = new Promise((resolve) => {
    const options = { timeout: TIMEOUT_MS, maxBuffer: Infinity, windowsHide: true }
    const child = execFile(program, args, options, (_error, stdout) => resolve(stdout))
    child.stdin?.on('error', () => {}).end(JSON.stringify(event))
  })
  return output.then(JSON.parse).catch(() => ({}))
}

/** @param {{ client: any, directory: string }} opencode */
export async function Throughline({ client, directory }) {
  /** @type {Map<string, Conversation>} */
  const conversations = new Map()

  /** @param {string} id */
  function conversationOf(id) {
    /** @type {Conversation} */
    const conversation = conversations.get(id) ?? { queue: Promise.resolve({}), isNewStep: false, words: '' }
    conversations.set(id, conversation)
    return conversation
  }

  /** @type {(id: string, name: string, fields?: object) => Promise<Reply>} */
  async function send(id, name, fields) {
    const conversation = conversationOf(id)
    const { parent } = conversation
    const event = { hook_event_name: name, session_id: parent ?? id, agent_id: parent && id, cwd: directory, ...fields }
    const reply = await (conversation.queue = conversation.queue.then(() => runHook(event)))
    if (reply.systemMessage) {
      client.tui.showToast({ body: { message: reply.systemMessage, variant: 'info' } }).catch(() => {})
    }
    return reply
  }

  /** @param {string} id */
  async function turnEnded(id) {
    const { reason } = await send(id, 'Stop', { last_assistant_message: conversationOf(id).words })
    const parts = [{ type: 'text', text: reason, synthetic: true }]
    if (reason) await client.session.promptAsync({ path: { id }, body: { parts } })
  }

  return {
    /** @type {(input: { sessionID: string }, output: { message: { id: string }, parts: any[] }) => Promise<void>} */
    async 'chat.message'({ sessionID }, { message, parts }) {
      const typed = parts.filter((part) => part.type === 'text' && !part.synthetic)
      const prompt = typed.map((part) => part.text).join('\n')
      const reply = await send(sessionID, 'UserPromptSubmit', { prompt, source: prompt ? 'user' : 'system' })
      const text = reply.hookSpecificOutput?.additionalContext
      // Parts are shown in the order of their ids.
      const id = `${parts.at(-1)?.id ?? 'prt_'}${randomUUID().slice(0, 8)}`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: 'text', text, synthetic: true })
    },

    /** @param {{ sessionID: string, agent: string }} request */
    async 'chat.params'({ sessionID, agent }) {
      if (agent !== 'title') conversationOf(sessionID).isNewStep = true
    },

    /** @type {(input: { sessionID: string }, output: { text: string }) => Promise<void>} */
    async 'experimental.text.complete'({ sessionID }, { text }) {
      conversationOf(sessionID).words = text
    },

    /** @type {(call: Call, output: { args: unknown }) => Promise<void>} */
    async 'tool.execute.before'({ sessionID, tool, callID }, { args }) {
      const conversation = conversationOf(sessionID)
      const call = { tool_name: tool, tool_use_id: callID, tool_input: args, is_new_step: conversation.isNewStep }
      conversation.isNewStep = false
      const { hookSpecificOutput: reply } = await send(sessionID, 'PreToolUse', call)
      if (reply?.permissionDecisionReason) throw new Error(reply.permissionDecisionReason)
    },

    /** @type {(call: Call, result: { output?: string, content?: object[], metadata?: any } | undefined) => Promise<void>} */
    async 'tool.execute.after'({ sessionID, tool, callID, args }, result) {
      if (!result) return
      const { output, content, metadata } = result
      const { hookSpecificOutput: reply } = await send(sessionID, 'PostToolUse', {
        tool_name: tool,
        tool_use_id: callID,
        tool_input: args,
        tool_response: { output, content, exit_code: metadata?.exit, persistedOutputPath: metadata?.outputPath },
        last_assistant_message: conversationOf(sessionID).words,
      })
      Object.assign(result, reply?.updatedToolOutput)
      const text = reply?.additionalContext
      if (text && result.content) result.content.push({ type: 'text', text })
      else if (text) result.output += `\n\n${text}`
    },

    /** @param {{ event: { type: string, properties: any } }} notice */
    async event({ event: { type, properties } }) {
      const { sessionID, info } = properties
      if (type === 'session.created' && info.parentID) {
        conversationOf(info.id).parent = conversationOf(info.parentID).parent ?? info.parentID
      }
      if (type === 'session.compacted') await send(sessionID, 'PostCompact')
      if (type === 'session.idle' && !conversationOf(sessionID).parent) await turnEnded(sessionID).catch(() => {})
    },

    /** `opencode run` ends as soon as the agent has, with the last event still on its way. */
    async dispose() {
      await Promise.all(Array.from(conversations.values(), ({ queue }) => queue))
    },
  }
}
