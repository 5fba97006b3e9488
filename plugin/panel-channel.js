import { messageOf } from './failures.js'

/**
 * @import { Context, RpcHandler } from './host.js'
 * @typedef {(payload: unknown, signal: AbortSignal) => Promise<object>} Answer
 */

/**
 * Mounts `answer` behind the host's fence, which turns away foreign origins. client/host/channel.ts names the same two
 * routes. A bare `webServer` route has no fence, and is never used.
 * @param {Context} ctx
 * @param {Answer} answer must not reject
 * @param {(problem: string) => unknown} report
 */
export function openChannel(ctx, answer, report) {
  // The host's client rejects error codes that it does not know, so ours travel inside `value`.
  /** @type {RpcHandler} */
  const handler = async (_method, payload, signal) => ({ ok: true, value: await answer(payload, signal) })

  /** @param {() => unknown} mount */
  function reportingFailure(mount) {
    try {
      mount()
    } catch (error) {
      report(`this dsh offers no channel for it: ${messageOf(error)}`)
    }
  }

  ctx.inject(['connection'], (scope) => {
    // From 0.1.5 on there are routes under `/api`, and `rpc.handle` throws.
    const routes = scope.connection.fetch
    if (routes) return reportingFailure(() => scope.effect(() => routes.register(apiRoute(handler))))
    scope.inject(['connection', 'webServer'], ({ connection }) =>
      reportingFailure(() => connection.rpc.handle('/throughline', handler, { authority: 'trusted-host' })),
    )
  })
}

/**
 * The route speaks the host's own envelope, so that the page reaches it through the host's transport and login.
 * @param {RpcHandler} handler
 * @returns {import('./host.js').FetchRoute}
 */
function apiRoute(handler) {
  /** @param {Request} request */
  async function fetch(request) {
    // A form on another site can post any other type without the browser asking us first.
    const isJson = /^application\/json\s*(;|$)/i.test(request.headers.get('content-type') ?? '')
    if (!isJson) return new Response('The content type must be application/json.', { status: 415 })
    const message = Object(await request.json().catch(() => undefined))
    if (typeof message.rpcId !== 'string') return new Response('This is not a client request.', { status: 400 })
    const result = await handler(message.method, message.payload, request.signal)
    return Response.json({ type: 'server-response', rpcId: message.rpcId, result })
  }
  return { path: '/api/throughline', methods: ['POST'], requestBody: 'buffered', fetch }
}
