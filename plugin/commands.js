import { isReadOnly } from './conversation.js'
import { messageOf } from './failures.js'
import { currentLanguage, onLanguageChange } from './language.js'
import { noticeIn } from './messages.js'
import { registerLast } from './registration.js'

/**
 * @import { CommandDefinition, Context, Execution, Services } from './host.js'
 * @import { Received, Sent } from './contract.js'
 * @typedef {(request: { method: 'command' } & Sent.CommandRequest & Sent.Envelope, exec: Execution) => Promise<Received.Output & Received.HostEffects>} Ask
 * @typedef {object} Row
 * @property {(language: Sent.Language) => Received.Description} describe
 * @property {(feature: string, problem: string) => unknown} report
 */

/**
 * Registers a row's commands, and again in each new language: dsh takes a description as plain text.
 * @param {Context} ctx
 * @param {Ask} ask
 * @param {Row} row
 */
export function registerCommands(ctx, ask, row) {
  /** @type {(() => void)[]} */
  let withdrawals = []
  /** @param {Services['commands']} registry */
  function register(registry) {
    for (const withdraw of withdrawals) withdraw()
    withdrawals = row.describe(currentLanguage()).commands.flatMap(({ name, description, hint }) => {
      try {
        const handler = handlerOf(ctx, name, ask, row)
        return [registry.register({ name, description, ...(hint && { input: { hint } }), handler })]
      } catch (error) {
        row.report(`/${name}`, messageOf(error))
        return []
      }
    })
  }

  registerLast(
    ctx,
    'commands',
    (registry, scope) => {
      register(registry)
      scope.effect(() => onLanguageChange(() => register(registry)))
    },
    (problem) => row.report('commands', problem),
  )
}

/**
 * @param {Context} ctx
 * @param {string} name
 * @param {Ask} ask
 * @param {Row} row
 * @returns {CommandDefinition['handler']}
 */
function handlerOf(ctx, name, ask, row) {
  return async (exec) => {
    const [language, session] = [currentLanguage(), exec.agent?.session]
    try {
      const { text, failed, request } = await ask(
        { method: 'command', name, input: exec.rawInput, language, readOnly: isReadOnly(ctx, session) },
        exec,
      )
      if (request) exec.agent?.followup?.(noticeIn(exec.agent.session, { text: request, summary: text }))
      return { kind: failed ? 'error' : 'success', text }
    } catch (error) {
      row.report(`/${name}`, messageOf(error))
      // The engine has failed, so it cannot word this.
      const lead = { en: `/${name} failed inside Throughline: `, zh: `/${name} 在 Throughline 内部出错：` }
      return { kind: 'error', text: lead[language] + messageOf(error) }
    }
  }
}
