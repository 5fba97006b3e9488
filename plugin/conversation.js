/** @import { Context, Execution, Session } from './host.js' */

/**
 * The conversation a call belongs to, in the folder where it is now.
 * @param {Context} ctx
 * @param {Execution | undefined} exec
 * @returns {import('./contract.js').Sent.Conversation & { cwd: string }}
 */
export function conversationOf(ctx, exec) {
  const session = exec?.agent?.session
  const parentId = session && parentIdOf(session)
  const cwd = (session && currentFolderOf(ctx, session)) ?? workspaceOf(session)
  return { id: session?.header.id, cwd, ...(parentId !== undefined && { parentId }) }
}

/**
 * Only on later hosts can a conversation leave its workspace.
 * @param {Context} ctx
 * @param {Session} session
 */
function currentFolderOf(ctx, session) {
  try {
    return ctx.get('workingDirectory')?.get(session)
  } catch {
    // A timer of ours may ask while dsh shuts down, and a throw from there would end the process.
    return undefined
  }
}

/**
 * The folder where a conversation started. One web process serves many workspaces, so the process folder only stands
 * in for calls made outside any agent.
 * @param {Session | undefined} session
 */
export function workspaceOf(session) {
  return session?.header.cwd ?? process.cwd()
}

/**
 * For a subagent, the conversation that started it.
 * @param {Session} session
 */
export function parentIdOf({ header }) {
  // A user's fork has a parent too, so that alone does not make a subagent.
  const delegated = header.origin === 'subagent' || Boolean(header.delegationDepth)
  return delegated ? (header.parentSession ?? '') : undefined
}

/**
 * Native code runs outside the host's sandbox, so the engine has to be told. The mode can change at any time.
 * @param {Context} ctx
 * @param {Session | undefined} session
 */
export function isReadOnly(ctx, session) {
  return ctx.get('sandboxPolicy')?.resolve({ session }).mode === 'read-only'
}
