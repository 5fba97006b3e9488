import type { Endpoints, Refusal } from '../protocol'
import { currentLanguage } from '../text'
import type { RpcResult, Services } from './types'

/** Whose project a request is about. The host looks the folder up; a page never names one. */
export interface Place {
  sessionId?: string
  workspaceId?: string
}

export type Name = keyof Endpoints
export type Arguments<N extends Name> = Endpoints[N]['arguments']
export type Reply<N extends Name> = Endpoints[N]['reply']
export type Failure = Refusal | { code: 'unknownPlace' } | { code: 'unreachable'; message: string }
export type Outcome<Value> = { value: Value; error?: undefined } | { value?: undefined; error: Failure }

/** As plugin/panel-channel.js mounts them: a route under `/api` on later hosts, a channel of our own on earlier ones. */
const ROUTES = [
  { channel: '/api', method: 'throughline' },
  { channel: '/throughline', method: 'ask' },
]
const TIMEOUT_MS = 60_000

let connection: Services['connection'] | undefined
let routes = ROUTES

export function connect(service: Services['connection']) {
  connection = service
  // The likely route goes first, because the browser logs every miss as an error.
  routes = service.hostDescription ? [...ROUTES].reverse() : ROUTES
  return () => {
    connection = undefined
  }
}

/** Never rejects. */
export async function ask<N extends Name>(
  place: Place,
  endpoint: N,
  args: Arguments<N>,
  signal?: AbortSignal,
): Promise<Outcome<Reply<N>>> {
  try {
    const deadline = AbortSignal.timeout(TIMEOUT_MS)
    const request = { ...place, endpoint, arguments: args, language: currentLanguage() }
    const result = await send(request, AbortSignal.any([deadline, signal ?? deadline]))
    if (!result.ok) throw new Error(result.error.message)
    return result.value as Outcome<Reply<N>>
  } catch (error) {
    return { error: { code: 'unreachable', message: error instanceof Error ? error.message : String(error) } }
  }
}

/** Has the commands answer, and describe themselves, in this page's language. Resolves to whether dsh heard. */
export function announceLanguage() {
  const request = { endpoint: 'language', language: currentLanguage() }
  return send(request, AbortSignal.timeout(TIMEOUT_MS)).then(
    ({ ok }) => ok,
    () => false,
  )
}

async function send(request: object, signal: AbortSignal): Promise<RpcResult> {
  if (!connection) throw new Error('dsh offers no connection')
  let missing: unknown
  for (const route of routes) {
    try {
      const result = await connection.rpc.call(route.channel, route.method, request, signal)
      routes = [route, ...ROUTES.filter((other) => other !== route)]
      return result
    } catch (error) {
      // After any other failure a write may have happened, and must not be sent again.
      if (!/\bHTTP 40[45]\b/.test(String(error))) throw error
      missing = error
    }
  }
  throw missing
}
