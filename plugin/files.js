import { isAbsolute } from 'node:path'
import { conversationOf } from './conversation.js'
import { messageOf } from './failures.js'

/**
 * Tells the engine about each file the agent reads, writes or finds missing.
 * @param {import('./host.js').Context} ctx
 * @param {import('./engine.js').EngineClient} engine
 */
export function forwardObservedFiles(ctx, engine) {
  // A throw from this listener would fail the agent's own read or edit.
  ctx.on('fs/observed', (target, _observation, exec) => {
    try {
      // A remote file system may name its files by URL or relative path; native code cannot open those.
      if (!isAbsolute(target.displayPath)) return
      const place = { conversation: conversationOf(ctx, exec), startedIn: exec?.agent?.session.header.cwd }
      engine.notify({ method: 'fileObserved', path: target.displayPath, ...place })
    } catch (error) {
      engine.report('file events', messageOf(error))
    }
  })
}
