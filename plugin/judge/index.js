import { conversationOf } from '../conversation.js'
import { messageOf } from '../failures.js'
import { callModel } from '../model.js'
import { offerEngine, peersOf } from '../peers.js'
import { registerTools } from '../registration.js'
import { describeRow, openRow, sparingBoot } from '../row.js'
import { engineTools } from '../tools.js'
import { joinPoints } from './points.js'

/**
 * @import { JudgeMethods, JudgeQuestions } from '../contract.js'
 * @import { EngineClient, ReplyTo, RequestOf } from '../engine.js'
 * @import { Context, Execution } from '../host.js'
 * @typedef {EngineClient<JudgeMethods, JudgeQuestions>} JudgeEngine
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
  offerEngine(ctx, 'throughlineJudge', engine)
  const { tools } = describeRow(engine, name)
  // There is a tool only if the judge is on.
  if (tools.length === 0) return

  /**
   * @template {RequestOf<JudgeMethods>} Request
   * @param {Request} request
   * @param {Execution} exec
   * @returns {Promise<ReplyTo<JudgeMethods, Request>>}
   */
  async function send(request, exec) {
    const [conversation, peers] = [conversationOf(ctx, exec), peersOf(ctx)]
    const line = engine.decide({ method: 'openLine' })
    if (line !== null) lendModels(ctx, engine, line, exec).catch((error) => report('judge', messageOf(error)))
    return engine.request({ ...request, line, conversation }, exec.signal, peers)
  }

  registerTools(ctx, engineTools(send, tools, report), report)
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
      const { question } = await engine.request({ method: 'listen', on: line })
      if (!question) return
      callModel(ctx, question, { agent, signal: over.signal })
        .then((answer) => engine.request({ method: 'modelAnswered', id: question.id, answer }))
        .catch((error) => engine.report('judge', messageOf(error)))
    }
  } finally {
    over.abort()
  }
}
