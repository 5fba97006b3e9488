// A scripted model on loopback.
import { once } from 'node:events'
import http from 'node:http'
import { json } from 'node:stream/consumers'
import { protocolAt, textOf } from './protocols.js'

export { textOf }

function kindOf(headers, body) {
  if (headers['x-deepseek-harness-compact']) return 'compaction'
  if (body.tools?.length) return 'agent'
  const system = textOf(body.messages.find((message) => message.role === 'system'))
  return /\bconcise title\b/i.test(system) ? 'title' : 'plugin'
}

/**
 * Agent steps consume `script`, and a plugin's own calls, which carry no tools, consume `pluginScript`.
 *
 * A step is a final text, `{ tool, args }`, `{ tools: [{ tool, args }] }`, `{ status, error }` for an HTTP failure,
 * `{ hang: true }` for no answer, or a function of the request that returns one of those. String `args` are sent raw,
 * and `promptTokens`, with `cachedTokens` of them, is the usage to report.
 *
 * A step that starts a subagent gives it a `script` of its own, and the parent's next step waits for the end of that.
 * `idPrefix` keeps the ids of calls apart when a conversation goes on with another model.
 */
export async function startModel({ script = [], pluginScript = [], idPrefix = 'call' } = {}) {
  const queues = { agent: [...script], plugin: [...pluginScript], title: ['Scripted session'], compaction: [] }
  /** The scripts of conversations that run beside others, by session id. */
  const ownScripts = new Map()
  /** Those that a step has started, each with `prompt`, `parentId`, `steps`, a promise `ended`, and later its `id`. */
  const subagents = []
  let lastWords = 'done'
  const requests = []
  const errors = []

  async function answer(incoming, response) {
    const protocol = protocolAt(incoming.url)
    if (!protocol) return response.writeHead(404).end()
    const wire = await json(incoming)
    const body = protocol.read(wire)
    const sessionId = incoming.headers['x-deepseek-harness-session-id']
    const request = { kind: kindOf(incoming.headers, body), sessionId, body, wire, calls: [] }
    const number = requests.push(request)

    let step = request.kind === 'agent' ? await agentStep(request) : (queues[request.kind].shift() ?? 'done')
    if (typeof step === 'function') step = await step(request)
    if (request.kind === 'agent' && !request.ofSubagent && typeof step === 'string') lastWords = step
    if (step.script) expectSubagent(step, sessionId)
    if (step.hang) return
    if (step.status) {
      response.writeHead(step.status, { 'content-type': 'application/json' })
      return response.end(JSON.stringify({ error: { message: step.error } }))
    }
    const calls = step.tools ?? (step.tool ? [step] : [])
    request.calls = calls.map(({ tool, args = {} }, index) => ({ id: `${idPrefix}_${number}_${index}`, tool, args }))
    protocol.stream(response.writeHead(200, { 'content-type': 'text/event-stream' }), {
      model: body.model,
      text: typeof step === 'string' ? step : (step.text ?? ''),
      calls: request.calls,
      promptTokens: step.promptTokens ?? 100,
      cachedTokens: step.cachedTokens,
    })
  }

  function expectSubagent({ args, script }, parentId) {
    const subagent = { prompt: args.prompt, parentId }
    subagent.ended = new Promise((resolve) => {
      const report = () => {
        resolve()
        return 'The part is done.'
      }
      subagent.steps = [...script, report]
    })
    subagents.push(subagent)
  }

  async function agentStep(request) {
    const { sessionId, body } = request
    const isAskedFor = ({ id, prompt, parentId }) =>
      !id && parentId !== sessionId && body.messages.some((message) => textOf(message).includes(prompt))
    const own = subagents.find(({ id }) => id === sessionId) ?? subagents.find(isAskedFor)
    if (own) own.id = sessionId
    request.ofSubagent = own !== undefined
    // From 0.2 on, a subagent runs beside its parent, and its end may give the parent one more step.
    await Promise.all(subagents.filter(({ parentId }) => parentId === sessionId).map(({ ended }) => ended))
    return (own?.steps ?? ownScripts.get(sessionId) ?? queues.agent).shift() ?? lastWords
  }

  const server = http.createServer((incoming, response) =>
    answer(incoming, response).catch((error) => {
      errors.push(error)
      response.writeHead(400).end()
    }),
  )
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${server.address().port}`
  return {
    url,
    /** Points at this model every endpoint of dsh that a variable can move. */
    env: {
      DEEPSEEK_API_KEY: 'scripted',
      DEEPSEEK_BASE_URL: url,
      DEEPSEEK_SEARCH_BASE_URL: url,
      DSH_TELEMETRY_OTLP_URL: url,
    },
    requests,
    errors,
    /** Replaces the agent's steps that are still to come: those of one conversation, or else of all the others. */
    follow(steps, sessionId) {
      if (sessionId) ownScripts.set(sessionId, [...steps])
      else queues.agent = [...steps]
    },
    async close() {
      server.close().closeAllConnections()
      await once(server, 'close')
    },
  }
}
