// The judge's commands, against loopback servers that speak both protocols.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { atEnd } from '../support/cleanup.js'
import { JUDGE_KEY, ledgerIn, startJudge, writeKernel } from '../support/judge.js'
import { bytesUnder, createSandbox, SECRET } from '../support/sandbox.js'

const yesOrNo = { type: 'boolean', instructions: 'Is it broken?' }
const QUESTIONS = {
  broken: yesOrNo,
  area: { type: 'choice', instructions: 'Where?', criteria: { disk: 'files', 'Not sure': 'cannot tell' } },
  urgency: { type: 'score', instructions: 'How urgent?', criteria: ['later', 'soon', 'now'] },
}

async function setUp(t, record) {
  const sandbox = createSandbox(t)
  const judge = await startJudge(t)
  judge.writeRecord(sandbox.home, record)
  const cli = (...args) => sandbox.cli(sandbox.dir, ...args)
  async function ask(questions = { broken: yesOrNo }, state = { log: 'disk full' }) {
    const run = await cli('judge', '--json', '--question', JSON.stringify(questions), '--state', JSON.stringify(state))
    return { code: run.code, ...JSON.parse(run.stdout) }
  }
  return { sandbox, judge, cli, ask }
}

for (const protocol of ['systemone', 'chat']) {
  test(`${protocol}: the three kinds of question are asked, answered and recorded`, async (t) => {
    const { sandbox, judge, cli } = await setUp(t, { protocol, extraHeaders: { 'X-Team': 'shop' } })
    judge.answer = (id) => ({ broken: 0.05, area: { choice: 'disk', confidence: 0.9 }, urgency: { score: 7 } })[id]
    const run = await cli('judge', '--question', JSON.stringify(QUESTIONS), '--state', '{"log": "磁盘已满"}')
    assert.deepEqual([run.code, run.stdout], [0, 'broken: 0.0500\narea: disk\nurgency: 2.0000\n'])

    const [{ url, headers, body, state, questions }] = judge.requests
    assert.equal(url, protocol === 'chat' ? '/v1/chat/completions' : '/v1/systemone')
    assert.deepEqual([headers.authorization, headers['x-team']], [`Bearer ${JUDGE_KEY}`, 'shop'])
    assert.deepEqual([body.model, state], ['small', { log: '磁盘已满' }])
    assert.deepEqual(questions, { ...QUESTIONS, broken: { ...yesOrNo, type: 'noul' } })
    if (protocol === 'chat') assert.deepEqual([body.max_tokens, body.stream], [512, false])

    const [entry] = ledgerIn(sandbox.data)
    assert.deepEqual(
      [entry.point, entry.source, entry.usage],
      ['cli.judge', 'judge', { inputTokens: 120, outputTokens: 9 }],
    )
    assert.deepEqual([entry.tiers[0].id, entry.tiers[0].modelId], [`${protocol}:small`, 'small-1'])
    assert.deepEqual(entry.warnings, protocol === 'chat' ? ['fidelity', 'out-of-range'] : ['out-of-range'])
    assert.match(entry.stateDigest, /^[0-9a-f]{16}$/)
    assert.ok(!bytesUnder(sandbox.data).includes('磁盘'))
  })

  test(`${protocol}: each failure has its kind, is not retried, and nothing of the response is kept`, async (t) => {
    const { sandbox, judge, ask } = await setUp(t, { protocol })
    const status =
      (code, body = 'private words', headers) =>
      (response) =>
        response.writeHead(code, headers).end(body)
    const failures = [
      ['auth', status(401)],
      ['auth', status(403)],
      ['payment_required', status(402)],
      ['payment_required', status(403, 'private words: Quota exceeded')],
      ['timeout', status(408)],
      ['timeout', status(504)],
      ['rate_limited', status(429)],
      ['server', status(503)],
      ['bad_request', status(422)],
      ['bad_request', status(307, '', { location: '/moved' })],
      ['malformed', status(200)],
      ['malformed', status(200, '{"choices": [{"message": {"content": "private words {"}}]}')],
      ['malformed', status(200, ' '.repeat(2 ** 21))],
      ['network', (response) => response.destroy()],
    ]
    for (const [kind, intercept] of failures) {
      judge.intercept = intercept
      const { code, source, reason, tiers } = await ask()
      assert.deepEqual([code, source, tiers[0].errorKind], [1, 'fallback', kind])
      assert.ok(reason.startsWith(`${kind}: `), reason)
    }
    assert.equal(judge.requests.length, failures.length)

    writeKernel(sandbox.home, { timeoutMs: 200 })
    for (const stall of [() => true, (response) => response.writeHead(200).write('{') || true]) {
      judge.intercept = stall
      assert.equal((await ask()).reason, 'timeout after 200ms')
    }
    writeKernel(sandbox.home, {})
    judge.close()
    assert.equal((await ask()).tiers[0].errorKind, 'network')
    assert.equal(ledgerIn(sandbox.data).length, failures.length + 3)
    for (const hidden of ['private words', JUDGE_KEY]) assert.ok(!bytesUnder(sandbox.data).includes(hidden))
  })
}

test('a chat reply is read past reasoning and prose, and unusable answers are dropped', async (t) => {
  const { sandbox, judge, ask } = await setUp(t, { protocol: 'chat' })
  const answers = { broken: { noul: 0.9 }, area: { choice: 'moon' }, urgency: 'high', extra: { noul: 1 } }
  const content = `<think>{"answers": {}}</think> Use {braces}: ${JSON.stringify({ answers })} Hope it helps {`
  judge.intercept = (response) => response.end(JSON.stringify({ choices: [{ message: { content } }] }))
  assert.deepEqual((await ask(QUESTIONS)).answers, { broken: { type: 'boolean', probability: 0.9 } })
  assert.deepEqual(ledgerIn(sandbox.data)[0].warnings, ['fidelity', 'unexpected-answer', 'unusable-answer'])
})

test('a later judge gets only what is uncertain, and only what it says it can do', async (t) => {
  const { sandbox, judge, ask } = await setUp(t)
  const [second, rater] = [
    await startJudge(t, (id) => (id === 'area' ? { choice: 'disk' } : 0.99)),
    await startJudge(t),
  ]
  const judges = { rater: rater.entry({ capabilities: ['rate'] }), second: second.entry({ type: 'chat' }), first: {} }
  writeKernel(sandbox.home, { judges, tiers: ['first', 'rater', 'second'] })
  const first = { sure: 0.8, torn: 0.5, shy: { noul: 1, confidence: 0.1 }, area: { choice: 'not-sure' } }
  judge.answer = (id) => first[id]
  const { answers, usage } = await ask({
    sure: yesOrNo,
    torn: yesOrNo,
    shy: yesOrNo,
    skipped: yesOrNo,
    area: QUESTIONS.area,
  })
  assert.deepEqual(Object.keys(second.requests[0].questions), ['torn', 'shy', 'skipped', 'area'])
  assert.deepEqual([answers.sure.probability, answers.torn.probability, answers.area.choice], [0.8, 0.99, 'disk'])
  assert.deepEqual([rater.requests.length, usage.inputTokens], [0, 240])

  writeKernel(sandbox.home, { judges, tiers: ['first'], routes: { 'cli.judge': ['second'] } })
  assert.deepEqual(
    (await ask()).tiers.map((tier) => tier.id),
    ['chat:small'],
  )
})

test('no secret reaches the judge or a ledger that records the state', async (t) => {
  const { sandbox, judge, ask } = await setUp(t)
  process.env.SHOP_TOKEN = 'plain looking words'
  atEnd(t, () => delete process.env.SHOP_TOKEN)
  const file = path.join(sandbox.home, 'verdicts.ndjson')
  writeKernel(sandbox.home, { ledger: { path: '~/verdicts.ndjson', recordState: true } })
  const state = { log: [`${SECRET} ${JUDGE_KEY} plain looking words`], password: 'hunter2-Xq93kd', note: 'kept' }
  await ask({ broken: { instructions: `Is ${SECRET} valid?` } }, state)
  for (const seen of [JSON.stringify(judge.requests[0].body), fs.readFileSync(file, 'utf8')]) {
    assert.match(seen, /kept/)
    for (const secret of [SECRET, JUDGE_KEY, 'plain looking', 'hunter2']) assert.ok(!seen.includes(secret), secret)
  }
  if (process.platform !== 'win32') assert.equal(fs.statSync(file).mode & 0o777, 0o600)
})

test('judge_items waits for consent, batches by twenty, and keeps what a failed batch leaves', async (t) => {
  const { sandbox, judge, cli } = await setUp(t)
  const select = (items) =>
    cli('call', 'judge_items', JSON.stringify({ question: { instructions: 'A crash?' }, items }))
  const result = async (items) => JSON.parse((await select(items)).stdout)
  const items = Array.from({ length: 45 }, (_, at) => ({ text: at % 20 === 3 ? 'crash' : `fine ${at}` }))
  assert.deepEqual([(await result(items)).unavailable, judge.requests.length], [true, 0])

  writeKernel(sandbox.home, { enabled: true })
  judge.answer = (id, state) => (state.items[id].startsWith('crash') ? 0.8 : 0.79)
  const all = await result(items)
  assert.deepEqual([all.selected, all.batches, all.note], [['3', '23', '43'], 3, undefined])
  assert.deepEqual(judge.requests.map(({ state }) => Object.keys(state.items).length).sort(), [20, 20, 5])

  judge.intercept = (response, { questions }) => '23' in questions && response.writeHead(500).end()
  const most = await result(items)
  assert.deepEqual([most.selected, most.items[23].probability, most.unavailable], [['3', '43'], null, undefined])
  assert.match(most.note, /^20 items got no answer/)

  const odd = await result([
    { id: 'src/退款.js', text: 'crash'.repeat(500) },
    { id: 7, text: ' ' },
  ])
  assert.deepEqual(odd.items, [
    { id: 'src/退款.js', probability: 0.8, selected: true, truncated: true },
    { id: '7', probability: null, selected: false, truncated: false },
  ])
  assert.match((await select([{ id: '1', text: 'a' }, { text: 'b' }])).stdout, /Two items have the id `1`/)
  judge.close()
  assert.equal((await result(items)).unavailable, true)
})

test('bad questions are usage errors, and nothing is sent', async (t) => {
  const { judge, cli } = await setUp(t)
  for (const [question, cause] of [
    ['{', /must be JSON/],
    ['{}', /from 1 to/],
    ['{"a": {"type": "choice", "instructions": "?", "criteria": {"x": "", "y": ""}}}', /`a` is invalid.*way out/],
    ['{"a": {"type": "score", "instructions": "?", "criteria": ["one"]}}', /two or more levels/],
  ]) {
    const { code, stderr } = await cli('judge', '--question', question)
    assert.equal(code, 2)
    assert.match(stderr, cause)
  }
  assert.equal((await cli('judge', '--mode', 'off', '--question', JSON.stringify(yesOrNo))).code, 1)
  assert.equal((await cli('smoke')).code, 2)
  assert.equal(judge.requests.length, 0)
})

test('verify, smoke, ledger and doctor tell how things stand, without the key', async (t) => {
  const { sandbox, judge, cli } = await setUp(t, { apiKeyEnv: 'JUDGE_TEST_KEY', authHeader: 'X-Key', authScheme: '' })
  process.env.JUDGE_TEST_KEY = 'from-the-variable'
  atEnd(t, () => delete process.env.JUDGE_TEST_KEY)
  const verified = await cli('verify')
  assert.match(verified.stdout, /is valid.*\/v1\/systemone/s)
  assert.doesNotMatch(verified.stdout, /from-the-variable|judge-key/)
  assert.deepEqual(
    [(await cli('verify', '--quiet')).stdout, (await cli('verify', '--config', 'none.json')).code],
    ['', 1],
  )

  writeKernel(sandbox.home, { ledger: { maxBytes: 1200 } })
  for (const yes of [0.1, 0.2, 0.3, 0.4, 0.5]) {
    judge.answer = () => yes
    assert.match((await cli('smoke', '--yes')).stdout, new RegExp(`answered ${yes}`))
  }
  assert.equal(judge.requests[0].headers['x-key'], 'from-the-variable')
  fs.appendFileSync(path.join(sandbox.data, 'logs', 'judge-ledger.ndjson'), '{"torn')
  const shown = async (...args) =>
    (await sandbox.json(sandbox.dir, 'ledger', ...args)).records.map((record) => record.answers.failed.probability)
  assert.deepEqual(
    [await shown('0'), await shown('-n', '2'), await shown('--point', 'tool.risk')],
    [[0.3, 0.4, 0.5], [0.4, 0.5], []],
  )
  assert.match((await cli('ledger', '1')).stdout, /cli\.judge {2}active {2}answered .*120\+9 tokens/)

  const doctor = await sandbox.json(sandbox.dir, 'doctor')
  assert.deepEqual(
    [doctor.judge.enabled, doctor.judge.ledger.count, doctor.judge.modes['tool.risk']],
    [false, 3, 'off'],
  )
  writeKernel(sandbox.home, { enabled: true, tiers: ['missing'] })
  const troubled = await cli('doctor')
  assert.equal(troubled.code, 1)
  assert.match(troubled.stdout, /problem: `missing` is in tiers/)
})

test('install-skill replaces a different file only when forced', async (t) => {
  const sandbox = createSandbox(t)
  const install = (...args) => sandbox.cli(sandbox.dir, 'install-skill', ...args)
  const file = path.join(sandbox.home, '.claude', 'skills', 'jev-judge', 'SKILL.md')
  const { stdout: skill } = await install('--agent', 'claude-code', '--print')
  assert.deepEqual([fs.existsSync(file), (await install()).code], [false, 2])
  for (const found of ['no file', 'the same file'])
    assert.equal((await install('--agent', 'claude-code')).code, 0, found)
  fs.writeFileSync(file, 'mine')
  assert.deepEqual([(await install('--agent', 'claude-code')).code, fs.readFileSync(file, 'utf8')], [1, 'mine'])
  await install('--agent', 'claude-code', '--force')
  assert.equal(fs.readFileSync(file, 'utf8'), skill)
})
