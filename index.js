import { Bridge } from './plugin/bridge.js'
import { registerCommands } from './plugin/commands.js'
import { withDeferral } from './plugin/deferral.js'
import { messageOf, tellUser } from './plugin/failures.js'
import { forwardObservedFiles } from './plugin/files.js'
import { provideReviewMemory } from './plugin/git/memory.js'
import { joinLoop } from './plugin/loop.js'
import { explainAbsence, servePanel } from './plugin/panel.js'
import { registerLast, registerTools } from './plugin/registration.js'
import { openRow } from './plugin/row.js'
import { provideService } from './plugin/service.js'
import { engineTools, standInTool } from './plugin/tools.js'

/** @import { Context } from './plugin/host.js' */

export const name = 'throughline'

// dsh refuses to boot when a top-level `inject` is missing or a `Config` rejects a value, so neither is exported.

/**
 * @param {Context} ctx
 * @param {unknown} config
 */
export function apply(ctx, config) {
  try {
    mount(ctx, config)
  } catch (error) {
    const reason = `Memory is off. ${messageOf(error)}`
    tellUser(reason)
    registerTools(ctx, [standInTool(reason)], (_feature, problem) => tellUser(problem))
    explainAbsence(ctx, reason)
  }
}

/**
 * @param {Context} ctx
 * @param {unknown} config
 */
function mount(ctx, config) {
  /** @type {import('./plugin/engine.js').EngineClient} */
  const engine = openRow(ctx, { row: name, replaces: 'project-memory', config })
  const bridge = new Bridge(ctx, engine)
  const report = engine.report.bind(engine)
  ctx.effect(() => () => bridge.close())

  const { tools, guidance } = engine.describe()
  engine.notify({ method: 'start', conversation: { cwd: process.cwd() } })
  forwardObservedFiles(ctx, engine)
  joinLoop(ctx, bridge)
  provideService(ctx, bridge, report)
  provideReviewMemory(ctx, bridge, report)
  const offered = engineTools((request, exec) => bridge.ask(request, exec), tools, report)
  registerTools(ctx, withDeferral(ctx, offered, report), report)
  registerCommands(ctx, (request, exec) => bridge.ask(request, exec), engine)
  servePanel(ctx, bridge, report)
  const section = { name, order: 500, text: guidance }
  registerLast(ctx, 'systemPrompt', (prompt) => prompt.section(section), report.bind(null, 'system prompt'))
}
