import { isReadOnly } from './conversation.js'
import { messageOf, tellUser } from './failures.js'
import { adoptLanguage, languageOf } from './language.js'
import { openChannel } from './panel-channel.js'
import { offerSettingsCard } from './panel-settings.js'
import { watchTodoLists } from './todo-list.js'

/**
 * @import { Bridge } from './bridge.js'
 * @import { Context } from './host.js'
 */

/** The endpoints that concern no project. */
const PLACELESS = ['pulse', 'switches', 'setSwitch']

/**
 * Answers the web panel. Nothing here writes to a conversation, except the todo list that a reply may ask for.
 * @param {Context} ctx
 * @param {Pick<Bridge, 'ask'>} bridge
 * @param {(feature: string, problem: string) => unknown} report
 */
export function servePanel(ctx, bridge, report) {
  const todosIn = watchTodoLists(ctx)
  offerSettingsCard(ctx, (problem) => report('settings card', problem))
  openChannel(ctx, answer, (problem) => report('panel', problem))

  /**
   * @param {unknown} payload
   * @param {AbortSignal} signal
   */
  async function answer(payload, signal) {
    try {
      const { endpoint, arguments: args, sessionId, workspaceId, language: tag } = Object(payload)
      const language = languageOf(tag)
      if (endpoint === 'language') return { value: adoptLanguage(language) }
      const place = lookUp(ctx, sessionId, workspaceId)
      if (!place && !PLACELESS.includes(endpoint)) return { error: { code: 'unknownPlace' } }
      const { session, ...where } = place ?? { conversation: { cwd: '' } }
      const state = { readOnly: isReadOnly(ctx, session), todos: session && todosIn(session) }
      const reply = await bridge.ask(
        { method: 'panel', endpoint: String(endpoint), arguments: args, language, ...state, ...where },
        { agent: session && { session }, signal },
      )
      return 'error' in reply ? { error: reply.error } : { value: reply.value }
    } catch (error) {
      return failure(messageOf(error))
    }
  }
}

/**
 * Where there is no engine, has the panel say why.
 * @param {Context} ctx
 * @param {string} reason
 */
export function explainAbsence(ctx, reason) {
  openChannel(ctx, async () => failure(reason), tellUser)
}

/** @param {string} message */
function failure(message) {
  return { error: { code: 'failed', message } }
}

/**
 * The host's fence is not authentication, so a folder only ever comes from the host's own records.
 * @param {Context} ctx
 * @param {unknown} sessionId
 * @param {unknown} workspaceId
 * @returns {{ session?: import('./host.js').Session, conversation?: import('./contract.js').Sent.Conversation } | undefined}
 */
function lookUp(ctx, sessionId, workspaceId) {
  const id = typeof sessionId === 'string' ? sessionId : undefined
  const session = id === undefined ? undefined : ctx.get('sessions')?.get(id)
  if (session) return session.header.cwd ? { session } : undefined
  // A conversation that is only being read has no live session.
  const workspace = ctx
    .get('workspaceRegistry')
    ?.list()
    .find((known) => (id === undefined ? known.id === workspaceId : known.sessionIds.includes(id)))
  return workspace && { conversation: { id, cwd: workspace.path } }
}
