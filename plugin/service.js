import { resolve } from 'node:path'
import { messageOf } from './failures.js'

/**
 * @import { Bridge } from './bridge.js'
 * @import { Context } from './host.js'
 * @typedef {{ root?: string } & Record<string, unknown>} Options
 */

/**
 * Gives other plugins the `projectMemory` service.
 * @param {Context} ctx
 * @param {Bridge} bridge
 * @param {(feature: string, problem: string) => unknown} report
 */
export function provideService(ctx, bridge, report) {
  /**
   * @param {import('./contract.js').Sent.Operation} operation
   * @param {Options} options
   */
  async function call(operation, { root = '.', ...rest }) {
    const request = { operation, arguments: rest, conversation: { cwd: resolve(root) } }
    const reply = await bridge.ask({ method: 'service', ...request }, {})
    if ('error' in reply) throw new Error(reply.error)
    return reply.value
  }

  try {
    ctx.provide('projectMemory', {
      /** @type {(query: string, options?: Options) => Promise<unknown>} */
      recall: (query, options) => call('recall', { ...options, query }),
      /** @type {(entry: object, options?: Options) => Promise<unknown>} */
      remember: (entry, options) => call('remember', { ...options, entry }),
      /** @type {(idOrQuery: string, options?: Options) => Promise<unknown>} */
      forget: (query, options) => call('forget', { ...options, query }),
      /** @type {(options?: Options) => Promise<unknown>} */
      stats: (options) => call('stats', { ...options }),
    })
  } catch (error) {
    report('projectMemory service', messageOf(error))
  }
}
