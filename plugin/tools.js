import { messageOf } from './failures.js'

/**
 * @import { Execution } from './host.js'
 * @import { Received, Sent } from './contract.js'
 */

/**
 * A tool and its body. The host turns an error thrown by `execute` into an error result, and the turn goes on.
 * @typedef {Received.ToolDefinition & { execute(args: unknown, exec: Execution): Promise<string>, linksOf?(args: unknown): Received.Link[] | undefined }} Tool
 */

/**
 * @param {(request: { method: 'callTool' } & Sent.ToolRequest, exec: Execution) => Promise<Received.Output & Received.HostEffects>} ask
 * @param {Received.ToolDefinition[]} descriptions
 * @param {(feature: string, problem: string) => unknown} report
 * @returns {Tool[]}
 */
export function engineTools(ask, descriptions, report) {
  /** @type {WeakMap<object, Received.Link[]>} by the arguments, which is all that dsh tells a tool's view of its call */
  const linksByCall = new WeakMap()
  return descriptions.map((description) => ({
    ...description,
    linksOf: (args) => linksByCall.get(Object(args)),
    async execute(args, exec) {
      const { name } = description
      const { text, failed, links } = await ask({ method: 'callTool', name, arguments: args }, exec).catch(
        async (error) => {
          await report(name, messageOf(error))
          return { text: `${name} failed inside Throughline: ${messageOf(error)}`, failed: true, links: undefined }
        },
      )
      if (failed) throw new Error(text)
      if (links) linksByCall.set(Object(args), links)
      return text
    },
  }))
}

/**
 * Takes the place of every tool when there is no engine, so that a user who never sees the terminal can ask why.
 * @param {string} reason
 * @returns {Tool}
 */
export function standInTool(reason) {
  return {
    name: 'memory_stats',
    fallbackName: 'pm_stats',
    description: 'Project memory (Throughline) failed to start. Returns the reason, to pass on to the user.',
    parameters: { type: 'object', properties: {} },
    concurrencySafe: true,
    tier: 'core',
    execute: async () => reason,
  }
}
