// What real providers and networks ask of the judge's request, against stand-ins on loopback.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import net from 'node:net'
import path from 'node:path'
import { test } from 'node:test'
import { atEnd } from '../support/cleanup.js'
import { needs } from '../support/faults.js'
import { JUDGE_KEY, ledgerIn, startJudge, writeKernel } from '../support/judge.js'
import { launch } from '../support/process.js'
import { bytesUnder, CLI, createSandbox, SECRET } from '../support/sandbox.js'

const needsOpenssl = needs('openssl', 'openssl', 'version')
const fail = (response, status, error) => response.writeHead(status).end(JSON.stringify({ error }))
const parametersOf = ({ body: { model: _model, messages: _messages, stream: _stream, ...parameters } }) => parameters

/** `smoke(record, variables)` sends one chat request, with none of this machine's proxies or certificates. */
async function setUp(t, { secure } = {}) {
  const sandbox = createSandbox(t)
  const judge = await startJudge(t, () => 0.9, secure && selfSigned(sandbox.dir))
  const plain = Object.entries(process.env).filter(([name]) => !/_proxy$|^SSL_CERT|CA_CERTS$/i.test(name))
  async function smoke(record, variables) {
    judge.requests.length = 0
    judge.writeRecord(sandbox.home, { protocol: 'chat', ...record })
    const options = { cwd: sandbox.dir, env: { ...Object.fromEntries(plain), ...variables } }
    return (await launch(process.execPath, [CLI, 'smoke', '--yes'], options).done).stdout
  }
  return { sandbox, judge, smoke, certificate: path.join(sandbox.dir, 'cert.pem') }
}

function selfSigned(cwd) {
  const config = `[req]\ndistinguished_name = name\nx509_extensions = more\nprompt = no\n[name]\nCN = judge.test
[more]\nsubjectAltName = DNS:judge.test, IP:127.0.0.1\n`
  fs.writeFileSync(path.join(cwd, 'openssl.cnf'), config)
  const args = 'req -x509 -sha256 -newkey rsa:2048 -nodes -config openssl.cnf -keyout key.pem -out cert.pem'
  execFileSync('openssl', args.split(' '), { cwd, stdio: 'pipe' })
  return { key: fs.readFileSync(path.join(cwd, 'key.pem')), cert: fs.readFileSync(path.join(cwd, 'cert.pem')) }
}

/** Speaks HTTP CONNECT and SOCKS 5, notes what it is asked for, and leads every connection to `judge`. */
async function startProxy(t, judge) {
  const asked = []
  const server = net.createServer(async (client) => {
    client.on('error', () => {})
    const [greeting] = await once(client, 'data')
    if (greeting[0] === 5) {
      client.write(Buffer.from([5, 0]))
      const [request] = await once(client, 'data')
      asked.push(`SOCKS ${request.subarray(5, -2)}`)
      client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]))
    } else {
      let head = String(greeting)
      while (!head.endsWith('\r\n\r\n')) head += (await once(client, 'data'))[0]
      asked.push(head)
      client.write('HTTP/1.1 200 OK\r\n\r\n')
    }
    client.pipe(net.connect(judge.port, '127.0.0.1').on('error', () => {})).pipe(client)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  atEnd(t, () => server.close())
  return { address: `127.0.0.1:${server.address().port}`, asked }
}

test('a model that reasons is asked to do as little of that as it can, and extraBody has the last word', async (t) => {
  const { judge, smoke } = await setUp(t)
  const least = (effort) => ({ max_completion_tokens: 4096, reasoning_effort: effort })
  for (const [model, expected, extraBody] of [
    ['deepseek-v4-flash', { max_tokens: 4096, thinking: { type: 'disabled' } }],
    ['gpt-5-mini', least('minimal')],
    ['openai/GPT-5.4-nano', least('none')],
    ['o4-mini', least('low')],
    ['gpt-4o-mini', { max_tokens: 512 }],
    [
      'qwen',
      { max_completion_tokens: 99, enable_thinking: false },
      { max_completion_tokens: 99, enable_thinking: false },
    ],
    ['gpt-5', { max_completion_tokens: 4096 }, { reasoning_effort: null }],
  ]) {
    assert.match(await smoke({ model, extraBody }), /answered 0\.9/)
    assert.deepEqual(judge.requests.map(parametersOf), [expected], model)
  }
})

test('a refused parameter is changed, and later requests leave it out', async (t) => {
  const { sandbox, judge, smoke } = await setUp(t)
  judge.intercept = (response, { body }) => {
    if (body.thinking) return fail(response, 400, { message: 'Unknown field: thinking' })
    if (body.max_tokens) return fail(response, 400, { message: "Use 'max_completion_tokens', not 'max_tokens'." })
    if (body.reasoning_effort === 'none')
      return fail(response, 400, { message: "'none' is not supported.", param: 'reasoning_effort' })
  }
  for (const [model, taken] of [
    ['deepseek-v4-pro', { max_completion_tokens: 4096 }],
    ['gpt-5.3-codex', { max_completion_tokens: 4096, reasoning_effort: 'low' }],
  ]) {
    assert.match(await smoke({ model }), /answered 0\.9/)
    assert.deepEqual(parametersOf(judge.requests.at(-1)), taken)
  }
  assert.match(await smoke({ extraBody: { max_tokens: 50 } }), /bad_request: HTTP 400: Use 'max_completion_tokens'/)
  assert.equal(judge.requests.length, 1, 'what the user set is not changed')

  judge.requests.length = 0
  writeKernel(sandbox.home, { enabled: true })
  judge.writeRecord(sandbox.home, { protocol: 'chat', model: 'our-deployment' })
  const items = Array.from({ length: 180 }, () => ({ text: 'crash' }))
  const args = JSON.stringify({ question: { instructions: 'A crash?' }, items })
  const { stdout } = await sandbox.cli(sandbox.dir, 'call', 'judge_items', args)
  assert.equal(JSON.parse(stdout).selected.length, 180)
  // Eight of the nine requests go at once.
  assert.deepEqual(parametersOf(judge.requests.at(-1)), { max_completion_tokens: 4096 })
  assert.ok(judge.requests.filter(({ body }) => body.max_tokens).length <= 8)
})

test("the provider's own error is shown without its secrets, and only its code is kept", async (t) => {
  const { sandbox, judge, smoke } = await setUp(t)
  const quota = { message: 'Check your plan.', code: 'insufficient_quota' }
  const cutOff = { choices: [{ message: { content: '', reasoning_content: 'Hmm' }, finish_reason: 'length' }] }
  for (const [status, body, expected] of [
    [429, { error: quota }, /payment_required: HTTP 429 \(insufficient_quota\): Check your plan\./],
    [429, { error: { message: 'Slow down, or see billing.' } }, /rate_limited: HTTP 429: Slow down/],
    [400, { code: 20012, message: '模型不存在' }, /bad_request: HTTP 400: 模型不存在/],
    [401, `Bad key\n${JUDGE_KEY} \u001b${SECRET}`, /auth: HTTP 401: Bad key \[redacted\] \[secret\]/],
    [422, { detail: 'long '.repeat(9000) }, /^.{400,500}$/m],
    [502, '<html>Bad gateway</html>', /server: HTTP 502$/m],
    [200, { error: { code: 503, message: 'No upstream' } }, /server: HTTP 503: No upstream/],
    [200, cutOff, /token limit.*extraBody/],
  ]) {
    judge.intercept = (response) =>
      response.writeHead(status).end(typeof body === 'string' ? body : JSON.stringify(body))
    assert.match(await smoke(), expected)
    assert.equal(judge.requests.length, 1)
  }
  assert.equal(ledgerIn(sandbox.data)[0].reason, 'payment_required: HTTP 429 (insufficient_quota)')
  for (const words of ['your plan', '模型', 'Bad key']) assert.ok(!bytesUnder(sandbox.data).includes(words), words)
})

test("a certificate is trusted if the system's store or Node's extra file has it", needsOpenssl, async (t) => {
  const { smoke, certificate } = await setUp(t, { secure: true })
  assert.match(await smoke(), /network: .*UnknownIssuer.*NODE_EXTRA_CA_CERTS/)
  assert.match(await smoke({}, { SSL_CERT_FILE: certificate }), /answered 0\.9/)
  assert.match(await smoke({}, { NODE_EXTRA_CA_CERTS: certificate }), /answered 0\.9/)
})

test('HTTPS_PROXY comes before ALL_PROXY, which may be SOCKS, and loopback needs neither', needsOpenssl, async (t) => {
  const { judge, smoke, certificate } = await setUp(t, { secure: true })
  const { address, asked } = await startProxy(t, judge)
  const far = { baseUrl: 'https://judge.test' }
  const socks = { SSL_CERT_FILE: certificate, ALL_PROXY: `socks5://${address}` }
  assert.match(await smoke(far, { ...socks, HTTPS_PROXY: `http://me:pw@${address}` }), /answered 0\.9/)
  assert.match(asked.pop(), new RegExp(`^CONNECT judge\\.test:443 .*Basic ${btoa('me:pw')}`, 's'))
  assert.match(await smoke(far, { ...socks, HTTPS_PROXY: '', NO_PROXY: 'other.test' }), /answered 0\.9/)
  assert.equal(asked.pop(), 'SOCKS judge.test')
  assert.match(await smoke({}, socks), /answered 0\.9/)

  const invalid = await smoke(far, { ...socks, HTTPS_PROXY: `ftp://me:hunter2@${address}` })
  assert.match(invalid, /config: HTTPS_PROXY is not/i)
  assert.doesNotMatch(invalid, /hunter2/)
  assert.deepEqual(asked, [])
})
