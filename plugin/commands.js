import { isReadOnly } from './conversation.js'
import { messageOf } from './failures.js'
import { noticeIn } from './messages.js'
import { registerLast } from './registration.js'

/**
 * @import { Context, Execution } from './host.js'
 * @import { Received, Sent } from './contract.js'
 */

/**
 * @param {Context} ctx
 * @param {(request: { method: 'command' } & Sent.CommandRequest & Sent.Envelope, exec: Execution) => Promise<Received.Output & Received.HostEffects>} ask
 * @param {Received.CommandDefinition[]} commands
 * @param {(feature: string, problem: string) => unknown} report
 */
export function registerCommands(ctx, ask, commands, report) {
  for (const { name, description, hint } of commands) {
    const register = (/** @type {import('./host.js').Services['commands']} */ registry) =>
      registry.register({
        name,
        description,
        ...(hint && { input: { hint } }),
        async handler(exec) {
          try {
            const { text, failed, request } = await ask(
              { method: 'command', name, input: exec.rawInput, readOnly: isReadOnly(ctx, exec.agent?.session) },
              exec,
            )
            if (request) exec.agent?.followup?.(noticeIn(exec.agent.session, { text: request, summary: text }))
            return { kind: failed ? 'error' : 'success', text }
          } catch (error) {
            report(`/${name}`, messageOf(error))
            return { kind: 'error', text: `/${name} failed inside Throughline: ${messageOf(error)}` }
          }
        },
      })
    registerLast(ctx, 'commands', register, (problem) => report(`/${name}`, problem))
  }
}
