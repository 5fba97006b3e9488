/**
 * @import { NativeEngine } from './addon.js'
 * @import { Context } from './host.js'
 */

const PEERS = /** @type {const} */ (['throughlineBudget', 'throughlineJudge'])

/**
 * Offers a row's engine to the other rows, as a service that dsh withdraws when the row is unloaded.
 * @param {Context} ctx
 * @param {typeof PEERS[number]} service
 * @param {{ native: NativeEngine }} engine
 */
export function offerEngine(ctx, service, { native }) {
  ctx.provide(service, { engine: () => native })
}

/**
 * The engines of those rows that are loaded now.
 * @param {Context} ctx
 */
export function peersOf(ctx) {
  return PEERS.flatMap((service) => ctx.get(service)?.engine() ?? [])
}
