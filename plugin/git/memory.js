import { messageOf } from '../failures.js'

/**
 * @import { Bridge } from '../bridge.js'
 * @import { Context, Execution } from '../host.js'
 * @import { Received } from '../contract.js'
 */

/**
 * The memory row's half: lets the git row ask what is known about the changed files.
 * @param {Context} ctx
 * @param {Bridge} bridge
 * @param {(feature: string, problem: string) => unknown} report
 */
export function provideReviewMemory(ctx, bridge, report) {
  /** @type {import('../host.js').Services['throughlineReview']} */
  const service = {
    withMemory: async (overview, changed, exec) =>
      (await bridge.consult({ method: 'reviewWithMemory', overview, changed }, exec))?.text ?? overview,
  }
  try {
    ctx.provide('throughlineReview', service)
  } catch (error) {
    report('git_review', messageOf(error))
  }
}

/**
 * The git row's half. With the memory row disabled, the review has no `memory` field.
 * @param {Context} ctx
 * @param {Received.Overview} review
 * @param {Execution} exec
 * @returns {Promise<Received.Output>}
 */
export async function withMemory(ctx, { changed, ...review }, exec) {
  const memory = ctx.get('throughlineReview')
  return memory && changed ? { ...review, text: await memory.withMemory(review.text, changed, exec) } : review
}
