import { conversationOf } from '../conversation.js'
import { registerTools } from '../registration.js'
import { describeRow, openRow, runWithHost, sparingBoot } from '../row.js'
import { engineTools } from '../tools.js'
import { withMemory } from './memory.js'
import { runInShell } from './shell.js'

/**
 * @import { GitMethods, Received, Sent } from '../contract.js'
 * @import { EngineClient } from '../engine.js'
 * @import { Context, Execution } from '../host.js'
 */

export const name = 'throughline-git'
export const apply = sparingBoot('git_review', mount)

/**
 * @param {Context} ctx
 * @param {unknown} config
 */
function mount(ctx, config) {
  /** @type {EngineClient<GitMethods>} */
  const engine = openRow(ctx, { row: name, replaces: 'community-git-review', config })
  const report = engine.report.bind(engine)
  const { tools } = describeRow(engine, name)

  /**
   * @param {{ method: 'callTool' } & Sent.ToolRequest} request
   * @param {Execution} exec
   */
  async function review(request, exec) {
    const workspace = exec.agent && conversationOf(ctx, exec).cwd
    const overview = await runWithHost(
      (/** @type {Sent.ReviewRequest} */ soFar) => engine.request({ ...request, ...soFar, workspace }, exec.signal),
      (/** @type {Received.ShellCommand} */ command) => runInShell(ctx, command, exec),
    )
    return withMemory(ctx, overview, exec)
  }
  registerTools(ctx, engineTools(review, tools, report), report)
}
