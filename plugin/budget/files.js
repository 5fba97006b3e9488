import { conversationOf } from '../conversation.js'
import { messageOf } from '../failures.js'

/**
 * @import { Context, Execution } from '../host.js'
 * @import { Received, Sent } from '../contract.js'
 */

/**
 * Reads a file through the host's file service. What that refuses stays unread.
 * @param {Context} ctx
 * @param {Received.FileToRead} request
 * @param {Execution} exec
 * @returns {Promise<Sent.Found>}
 */
export async function readFile(ctx, { path, maxBytes }, { agent, signal }) {
  try {
    const fs = ctx.get('fs')
    if (!fs) return { refused: 'dsh has no file service' }
    const target = await fs.resolve(path, { cwd: conversationOf(ctx, { agent }).cwd, signal })
    const info = await fs.stat(target, signal)
    if (!info) return 'missing'
    if (info.type !== 'file') return 'notAFile'
    if ((info.size ?? 0) > maxBytes) return 'tooLarge'
    return { text: await fs.readText(target, signal) }
  } catch (error) {
    return { refused: messageOf(error) }
  }
}
