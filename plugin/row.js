import { EngineClient } from './engine.js'
import { messageOf, tellUser } from './failures.js'
import { inheritedConfig } from './inherited-config.js'

/**
 * @import { Context } from './host.js'
 * @import { Received } from './contract.js'
 */

/**
 * Makes a row's `apply`. A throw from it would fail dsh's boot.
 * @param {string} feature
 * @param {(ctx: Context, config: unknown) => void} mount
 * @returns {typeof mount}
 */
export function sparingBoot(feature, mount) {
  return (ctx, config) => {
    try {
      mount(ctx, config)
    } catch (error) {
      tellUser(`${feature} is off. ${messageOf(error)}`)
    }
  }
}

/**
 * Opens the engine of one of our rows, with what the user still has filed under the row that it replaces.
 * @template Methods, Questions
 * @param {Context} ctx
 * @param {{ row: string, replaces: string, config: unknown }} options
 * @returns {EngineClient<Methods, Questions>}
 */
export function openRow(ctx, { row, replaces, config }) {
  const inherited = inheritedConfig(ctx, replaces)
  /** @type {EngineClient<Methods, Questions>} */
  const engine = new EngineClient({
    row,
    config: config ?? {},
    inheritedConfig: inherited.config,
    patches: inherited.patches,
  })
  for (const problem of inherited.problems) engine.report('config', problem)
  return engine
}

/**
 * What a row offers. What is wrong with its config goes to the user.
 * @param {{ describe(): Received.Description }} engine
 * @param {string} row
 */
export function describeRow(engine, row) {
  const { remarks, ...offered } = engine.describe()
  for (const remark of remarks) tellUser(`${row}: ${remark}`)
  return offered
}

/**
 * Runs a tool that needs the host's services: the engine says what to do next, until it has the result.
 * @template {Received.Output} Done
 * @template Ask, Answer, Progress
 * @param {(soFar: { progress?: Progress, answer?: Answer }) => Promise<Done | { askHost: Ask, progress: Progress }>} send
 * @param {(ask: Ask) => Promise<Answer>} perform
 * @returns {Promise<Done>}
 */
export async function runWithHost(send, perform) {
  let reply = await send({})
  while ('askHost' in reply) reply = await send({ progress: reply.progress, answer: await perform(reply.askHost) })
  return reply
}
