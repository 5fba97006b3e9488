import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { connectMcp, hookedSession, pipeTo } from '../support/agents.js'
import { createSandbox, SECRET } from '../support/sandbox.js'

const SHOP = { 'src/cart.js': 'export function addToCart(item) {}\n' }
const DEPLOY = { title: 'Drain the queue before deploying', trigger: { when: { commands: ['make deploy'] } } }

test('the tools are those of the plugin, on the store that it has open', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project(SHOP)
  const plugin = sandbox.open(root)
  await plugin.save(DEPLOY)
  const mcp = await connectMcp(t, { args: ['--hooks', '--root', root] })

  const { tools } = await mcp.client.listTools()
  const described = plugin.describe()
  for (const { name, description, parameters } of described.tools.filter((tool) => tool.name !== 'show_task_panel')) {
    const tool = tools.find((listed) => listed.name === name)
    assert.deepEqual([tool.description, tool.inputSchema], [description, parameters])
  }
  assert.ok(mcp.client.getInstructions().startsWith(described.guidance))
  assert.deepEqual(
    tools.filter((tool) => tool._meta?.['anthropic/alwaysLoad']).map((tool) => tool.name),
    ['query_memory', 'find_usages', 'outline', 'save_lesson', 'select_task', 'git_review'],
  )
  assert.deepEqual(
    ['query_memory', 'forget'].map((name) => tools.find((tool) => tool.name === name).annotations.readOnlyHint),
    [true, false],
  )

  assert.match(await mcp.tool('query_memory', { query: 'drain the queue' }), /Drain the queue before deploying/)
  await mcp.tool('save_lesson', { title: '发票号不能断号' })
  assert.match(await plugin.query('发票号'), /发票号不能断号/)
  await mcp.tool('select_task', { title: 'Ship the cart' })
  assert.match(await mcp.tool('list_tasks'), /Ship the cart \[current\]/)
  fs.appendFileSync(path.join(root, 'src/cart.js'), 'export function emptyCart() {}\n')
  assert.match(await mcp.tool('git_review'), /src\/cart\.js/)
  assert.match(await mcp.tool('query_memory', { query: 'emptyCart' }), /src\/cart\.js:2/)
})

for (const protocol of [undefined, '2026-07-28']) {
  test(`the project follows the client's roots, ${protocol ? 'without' : 'with'} a session`, async (t) => {
    const sandbox = createSandbox(t)
    const shop = sandbox.project(SHOP, 'my 店')
    const blog = sandbox.project({ 'post.py': 'def add_to_feed(post): pass\n' })
    await sandbox.open(blog).save({ title: 'Feeds are cached' })
    const roots = [path.join(sandbox.dir, 'gone'), shop, blog]
    const mcp = await connectMcp(t, { roots, protocol, cwd: blog })
    assert.match(await mcp.tool('query_memory', { query: 'add to' }), /src\/cart\.js:1/)
    assert.doesNotMatch(await mcp.tool('query_memory', { query: 'feeds cached' }), /Feeds are cached/)
    assert.match(await mcp.tool('query_memory', { query: 'feeds cached', root: blog }), /Feeds are cached/)
    roots.splice(0, 2)
    assert.match(await mcp.tool('query_memory', { query: 'add to' }), /post\.py:1/)
  })
}

test('an agent that was started in a subfolder searches the whole checkout, unless --root names that folder', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'docs/a.md': 'zeppelin\n', 'src/b.js': '' })
  const cwd = path.join(root, 'src')
  const search = async (options) => (await connectMcp(t, options)).tool('query_memory', { query: 'zeppelin' })
  for (const options of [{ roots: [cwd] }, { args: ['--root', '.'], cwd }])
    assert.ok((await search(options)).includes(`${path.join(root, 'docs', 'a.md')}:1`))
  assert.match(await search({ args: ['--root', 'src'], cwd: root }), /^No match/)
})

test('--root outranks the roots, and one that does not exist is named at the start', async (t) => {
  const sandbox = createSandbox(t)
  const mcp = await connectMcp(t, { args: ['--root', '.'], cwd: sandbox.project(SHOP), roots: [sandbox.project()] })
  assert.match(await mcp.tool('query_memory', { query: 'addToCart' }), /src\/cart\.js:1/)
  const { code, stdout, stderr } = await sandbox.cli(sandbox.dir, 'mcp', '--root', 'gone')
  assert.deepEqual([code, stdout], [1, ''])
  assert.match(stderr, /gone does not exist/)
})

test('with no project, or the home folder for one, nothing is indexed or saved', async (t) => {
  const sandbox = createSandbox(t)
  const cwd = sandbox.project(SHOP)
  for (const [roots, reason] of [
    [undefined, /--root/],
    [[], /--root/],
    [[sandbox.home], /unsafe root/],
  ]) {
    const mcp = await connectMcp(t, { cwd, roots })
    assert.match(await mcp.refused('query_memory', { query: 'addToCart' }), reason)
    assert.match(await mcp.refused('index_repo'), reason)
    assert.match(await mcp.refused('save_lesson', DEPLOY), reason)
  }
  assert.deepEqual([sandbox.cache, sandbox.store].filter(fs.existsSync), [])
})

test('bad arguments fail the call, an unknown tool fails the request, and the server goes on', async (t) => {
  const sandbox = createSandbox(t)
  const mcp = await connectMcp(t, { roots: [sandbox.project(SHOP)] })
  assert.match(await mcp.refused('query_memory', { query: 7 }), /`query`/)
  assert.ok(!(await mcp.refused('save_lesson', { title: `Use ${SECRET}` })).includes(SECRET))
  await assert.rejects(mcp.client.callTool({ name: 'teleport' }), { code: -32602 })
  await mcp.client.ping()
})

test('standard output holds nothing but replies, and the server ends with its input', async (t) => {
  const sandbox = createSandbox(t)
  const args = ['mcp', '--root', sandbox.project({ ...SHOP, 'broken.pdf': '%PDF-1.7 and no more' })]
  assert.deepEqual(await pipeTo(args, ''), { code: 0, signal: null, stdout: '', stderr: '' })
  const hello = { protocolVersion: '2024-11-05', capabilities: {}, clientInfo: { name: 'old', version: '1' } }
  const lines = [
    { id: 1, method: 'initialize', params: hello },
    { method: 'notifications/initialized' },
    { id: 2, method: 'tools/list' },
  ].map((message) => JSON.stringify({ jsonrpc: '2.0', ...message }))
  const { code, stdout } = await pipeTo(args, lines.toSpliced(2, 0, 'not JSON').join('\r\n') + '\n')
  const replies = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter((reply) => reply.result)
  assert.deepEqual(
    [code, replies.map((reply) => reply.id), replies[0].result.protocolVersion],
    [0, [1, 2], '2024-11-05'],
  )
})

for (const [agent, key] of [
  ['claude-code', 'claudecode/toolUseId'],
  ['codex', 'callId'],
]) {
  test(`a call that the hook of ${agent} announced belongs to the hook's conversation`, async (t) => {
    const sandbox = createSandbox(t)
    const cwd = sandbox.project()
    const mcp = await connectMcp(t, { roots: [cwd] })
    const [session, other] = ['first', 'other'].map((id) => hookedSession({ cwd, session_id: id }, { args: [agent] }))
    for (const [name, args] of [
      ['select_task', { title: 'Ship the cart' }],
      ['save_lesson', DEPLOY],
    ]) {
      await session.hold(`mcp__memory__${name}`, args, { tool_use_id: `call_${name}` })
      await mcp.tool(name, args, { [key]: `call_${name}` })
    }
    assert.equal(await session.bash('make deploy'), undefined, 'the model has just written this lesson')
    assert.match(await other.bash('make deploy'), /Drain the queue/)
    assert.match(await session.context('SessionStart', { source: 'compact' }), /Current task: Ship the cart/)
  })
}
