import { EngineClient } from './engine.js'
import { messageOf, tellUser } from './failures.js'
import { inheritedConfig } from './inherited-config.js'

/**
 * @import { Context, Execution } from './host.js'
 * @import { Outcome, ToolProgress } from './protocol.js'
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
 * @template Sent, Answer
 * @param {Context} ctx
 * @param {{ row: string, replaces: string, config: unknown }} options
 * @returns {EngineClient<Sent, Answer>}
 */
export function openRow(ctx, { row, replaces, config }) {
  const inherited = inheritedConfig(ctx, replaces)
  /** @type {EngineClient<Sent, Answer>} */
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
 * @param {EngineClient<any, any>} engine
 * @param {string} row
 */
export function describeRow(engine, row) {
  const { remarks = [], ...offered } = engine.describe()
  for (const remark of remarks) tellUser(`${row}: ${remark}`)
  return offered
}

/**
 * Runs a tool that needs the host's services: the engine says what to do next, until it has the result.
 * @template Ask
 * @param {EngineClient<object, any>} engine
 * @param {object} request
 * @param {Execution} exec
 * @param {(ask: Ask) => Promise<unknown>} perform
 * @returns {Promise<Outcome>}
 */
export async function runWithHost(engine, request, exec, perform) {
  /** @type {Outcome | ToolProgress<Ask>} */
  let reply = await engine.request(request, exec.signal)
  while ('askHost' in reply) {
    const answer = await perform(reply.askHost)
    reply = await engine.request({ ...request, progress: reply.progress, answer }, exec.signal)
  }
  return reply
}
