import { conversationOf } from '../conversation.js'
import { registerTools } from '../registration.js'
import { describeRow, openRow, runWithHost, sparingBoot } from '../row.js'
import { engineTools } from '../tools.js'
import { withMemory } from './memory.js'
import { runInShell } from './shell.js'

/**
 * @import { Context, ShellRequest } from '../host.js'
 * @import { Asker } from '../protocol.js'
 */

export const name = 'throughline-git'
export const apply = sparingBoot('git_review', mount)

/**
 * @param {Context} ctx
 * @param {unknown} config
 */
function mount(ctx, config) {
  const engine = openRow(ctx, { row: name, replaces: 'community-git-review', config })
  const report = engine.report.bind(engine)
  const { tools } = describeRow(engine, name)

  /** @type {Asker} */
  const reviewer = {
    ask: (request, exec) =>
      runWithHost(
        engine,
        { ...request, workspace: exec.agent && conversationOf(ctx, exec).cwd },
        exec,
        (/** @type {ShellRequest} */ command) => runInShell(ctx, command, exec),
      ).then((review) => withMemory(ctx, review, exec)),
  }
  registerTools(ctx, engineTools(reviewer, tools, report), report)
}
