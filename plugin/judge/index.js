import { conversationOf } from '../conversation.js'
import { messageOf } from '../failures.js'
import { callModel } from '../model.js'
import { registerTools } from '../registration.js'
import { describeRow, openRow, sparingBoot } from '../row.js'
import { engineTools } from '../tools.js'
import { joinPoints } from './points.js'

/**
 * @import { Context, Execution } from '../host.js'
 * @import { Asker } from '../protocol.js'
 * @import { JudgeEngine } from './protocol.js'
 */

export const name = 'throughline-judge'
export const apply = sparingBoot('The judge', mount)

/**
 * @param {Context} ctx
 * @param {unknown} config
 */
function mount(ctx, config) {
  /** @type {JudgeEngine} */
  const engine = openRow(ctx, { row: name, replaces: 'judge-kernel', config })
  const report = engine.report.bind(engine)
  ctx.effect(() => () => engine.close())
  const { tools } = describeRow(engine, name)
  // There is a tool only if the judge is on.
  if (tools.length === 0) return

  /**
   * @param {{ method: string }} request
   * @param {Execution} exec
   */
  async function send(request, exec) {
    const line = engine.decide({ question: 'line' })
    if (line !== null) lendModels(ctx, engine, line, exec).catch((error) => report('judge', messageOf(error)))
    return (await engine.request({ ...request, line, conversation: conversationOf(ctx, exec) }, exec.signal)) ?? {}
  }

  /** @type {Asker} */
  const asker = {
    ask: (request, exec) => send(request, exec).then(({ text = '', failed = false }) => ({ text, failed })),
  }
  registerTools(ctx, engineTools(asker, tools, report), report)
  joinPoints(ctx, send, (problem) => report('judge', problem))
}

/**
 * Answers a request's questions for the host's own models, side by side, until it has no more.
 * @param {Context} ctx
 * @param {JudgeEngine} engine
 * @param {number} line
 * @param {Execution} exec
 */
async function lendModels(ctx, engine, line, { agent }) {
  const over = new AbortController()
  try {
    for (;;) {
      const question = (await engine.request({ method: 'listen', on: line }))?.question
      if (!question) return
      callModel(ctx, question, { agent, signal: over.signal })
        .then((answer) => engine.request({ method: 'modelAnswered', id: question.id, answer }))
        .catch((error) => engine.report('judge', messageOf(error)))
    }
  } finally {
    over.abort()
  }
}
