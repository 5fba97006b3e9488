import { messageOf, tellUser } from './failures.js'

/**
 * @import { Context, Services, ToolDefinition } from './host.js'
 * @import { Tool } from './tools.js'
 */

/**
 * Calls `register` once every other plugin has registered its own names with that service.
 *
 * Taking a name twice throws in whichever plugin comes second, and a throw from a plugin's `apply` stops dsh from
 * booting. Coming last makes that plugin us. Sessions wait for the same moment, so none starts without our tools.
 * @template {keyof Services} Name
 * @param {Context} ctx
 * @param {Name} service
 * @param {(service: Services[Name], scope: Context) => unknown} register
 * @param {(problem: string) => unknown} report
 */
export function registerLast(ctx, service, register, report) {
  ctx.inject([service], (scope) => {
    let unloaded = false
    scope.effect(() => () => {
      unloaded = true
    })
    const run = () => unloaded || register(/** @type {Pick<Services, Name>} */ (scope)[service], scope)
    // Not awaited, because the loader is waiting for us too. It rejects when some other plugin fails to load.
    Promise.resolve(ctx.get('loader')?.await())
      .then(run, run)
      .catch((error) => report(messageOf(error)))
  })
}

/**
 * @param {Context} ctx
 * @param {Tool[]} tools
 * @param {(feature: string, problem: string) => unknown} report
 */
export function registerTools(ctx, tools, report) {
  const register = (/** @type {Services['tools']} */ registry) => {
    const lost = tools.filter((tool) => !registerTool(registry, tool, report)).map((tool) => tool.name)
    if (lost.length > 0) tellUser(`Not offering ${lost.join(', ')}. Run \`throughline doctor\` for the reason.`)
  }
  registerLast(ctx, 'tools', register, (problem) => report('tools', problem))
}

/**
 * @param {Services['tools']} registry
 * @param {Tool} tool
 * @param {(feature: string, problem: string) => unknown} report
 * @returns {boolean} whether the model is offered the tool, under either name
 */
function registerTool(registry, tool, report) {
  const feature = `tool ${tool.name}`
  try {
    const name = [tool.name, tool.fallbackName].find((candidate) => candidate && !registry.get(candidate))
    if (!name) {
      report(feature, 'another plugin owns this name; remove that plugin with `dsh plugin remove` to use ours')
      return false
    }
    registry.register(definitionOf(tool, name))
    if (name !== tool.name) report(feature, `another plugin owns this name, so ours is called ${name}`)
    return true
  } catch (error) {
    report(feature, messageOf(error))
    return false
  }
}

/**
 * @param {Tool} tool
 * @param {string} name
 * @returns {ToolDefinition}
 */
function definitionOf({ description, parameters, concurrencySafe, tier, execute, linksOf }, name) {
  return {
    name,
    description,
    parameters,
    ...(tier === 'housekeeping' && { deferLoading: true }),
    output: {
      schema: { type: 'string' },
      render: (_args, text) => [{ type: 'text', text }],
      presentationMeta: (args) => ({ links: linksOf?.(args) ?? [] }),
    },
    isConcurrencySafe: () => concurrencySafe,
    execute,
  }
}
