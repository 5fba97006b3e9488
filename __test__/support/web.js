import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'

/** Polls until `read` gives something, and fails if the launched program ends first. */
export async function waitFor({ child, output }, read) {
  for (;;) {
    const value = await read()
    if (value) return value
    assert.ok(child.exitCode === null && child.signalCode === null, `it ended early:\n${output.stdout}${output.stderr}`)
    await sleep(50)
  }
}

/**
 * Waits for a launched `dsh web` to serve, and talks to it as its page does.
 *   url          the address that it printed, which logs a browser in
 *   origin       the same without the login
 *   postAsPanel  sends a request of our panel, and resolves to the response
 *   askAsPanel   the same, and resolves to our answer
 *   idle         waits until the conversation with that id has ended its turn
 *   call         calls a method of its API, such as `session.create`, and resolves to the value
 */
export async function connectToWeb(launched) {
  const [url] = await waitFor(launched, () => /http:\/\/127\.0\.0\.1:\d+\S*(?=\s)/.exec(launched.output.stdout))
  const { origin, searchParams } = new URL(url)
  const hasLogin = searchParams.has('token')
  const cookies = hasLogin ? (await fetch(url, { redirect: 'manual' })).headers.getSetCookie() : []
  const cookie = cookies.map((line) => line.split(';')[0]).join('; ')

  function post(route, method, payload, headers) {
    return fetch(`${origin}${route}/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', cookie, ...headers },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
    })
  }

  function postToApi(method, request) {
    if (!hasLogin) return post('/api', method, request)
    // The hosts with a login also name a method with a slash, and take named arguments.
    if (method === 'session.list') return post('/api', 'session/list', { args: { _request: request } })
    const requestId = method === 'session.prompt' ? randomUUID() : undefined
    return post('/api', method.replace('.', '/'), { args: { request: { requestId, ...request } } })
  }

  async function call(method, request) {
    if (hasLogin && method === 'session.history') return historyOf(request.sessionId)
    const response = await postToApi(method, request)
    assert.ok(response.ok, `${method}: HTTP ${response.status}`)
    const { result } = await response.json()
    assert.ok(result.ok, `${method}: ${JSON.stringify(result.error)}`)
    return result.value
  }

  /** Later hosts give a log only by the page, up to an event that the caller names. */
  async function historyOf(sessionId) {
    const { projections } = (await call('session.list', {})).items.find((item) => item.sessionId === sessionId)
    const address = { kind: 'session', sessionId }
    return { events: (await call('session.page', { address, throughSeq: projections.asOfSeq })).records }
  }

  const idle = (id) =>
    waitFor(launched, async () => {
      const { items } = await call('session.list', {})
      return items.some(({ sessionId, running }) => sessionId === id && !running)
    })

  const postAsPanel = (payload, headers) =>
    hasLogin ? post('/api', 'throughline', payload, headers) : post('/throughline', 'ask', payload, headers)
  const askAsPanel = async (payload) => (await (await postAsPanel(payload)).json()).result.value

  // dsh prints its address before it mounts its API.
  await waitFor(launched, async () => (await postToApi('session.list', {})).status !== 404)
  return { url, origin, call, idle, postAsPanel, askAsPanel }
}
