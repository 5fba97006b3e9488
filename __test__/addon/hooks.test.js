// The events have the shapes that Claude Code 2.1 and Codex 0.177 send.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { connectMcp, hookedSession, pipeTo } from '../support/agents.js'
import { bytesUnder, createSandbox, git, SECRET } from '../support/sandbox.js'

const lesson = (title, when) => ({ title, trigger: { when } })
const LESSONS = [
  lesson('Drain the queue first', { commands: ['make deploy'], intents: ['go live', '上线'] }),
  lesson('Subjects need a scope', { ops: ['git-commit'] }),
  lesson('The client is generated', { writes: ['api/client.ts'] }),
  lesson('That site needs a proxy', { ops: ['fetch-web'] }),
  lesson('Start the database first', { errors: ['ECONNREFUSED 127.0.0.1:5432'] }),
  { title: 'Safari viewport height hides the bottom bar' },
]

async function shop(t) {
  const sandbox = createSandbox(t)
  const cwd = sandbox.project({ 'api/client.ts': '' })
  const plugin = sandbox.open(cwd, {}, 'in-dsh')
  for (const args of LESSONS) await plugin.save(args)
  return { sandbox, cwd, plugin }
}

test('a session is told the open tasks, and each prompt what it calls for, once', async (t) => {
  const { sandbox, cwd, plugin } = await shop(t)
  await plugin.tool('select_task', { title: 'Ship the cart' })
  const session = hookedSession({ cwd })
  assert.match(await session.context('SessionStart', { source: 'startup' }), /Open tasks: "Ship the cart"/)
  const said = (prompt, source) => session.context('UserPromptSubmit', { prompt, source })
  assert.equal(await said('Time to go live', 'schedule_wakeup'), undefined)
  assert.match(await said('准备上线'), /Drain the queue first/)
  assert.equal(await said('Time to go live'), undefined)
  assert.match(await said(`Safari viewport height is off. My token is ${SECRET}`), /possibly related.*Safari/)
  assert.equal(await session.bash('make deploy'), undefined, 'the lesson has been read')
  assert.ok(!bytesUnder(sandbox.cache).includes(SECRET))
  assert.equal(git(cwd, 'status', '--porcelain', '--ignored'), '')
})

test('a matching call is held once in each conversation and subagent, and again after a compaction', async (t) => {
  const { cwd } = await shop(t)
  const session = hookedSession({ cwd })
  assert.equal(await session.bash('echo make deploy'), undefined)
  assert.match(await session.bash('make deploy'), /Nothing ran.*Drain the queue first/s)
  assert.equal(await session.bash('make drain'), undefined)
  assert.equal(await session.bash('make deploy'), undefined)
  assert.match(await session.bash('make deploy', { agent_id: 'a1' }), /Drain/)
  assert.match(await session.bash('make deploy', { session_id: '../second' }), /Drain/)
  await session.send('SessionStart', { source: 'resume' })
  assert.equal(await session.bash('make deploy'), undefined)
  for (const [name, fields] of [['PreCompact'], ['PostCompact'], ['SessionStart', { source: 'compact' }]]) {
    await session.send(name, fields)
    assert.match(await session.bash('make deploy'), /Drain/)
    assert.equal(await session.bash('make deploy'), undefined)
  }
})

test('a compaction before every call cannot hold it for ever', async (t) => {
  const session = hookedSession({ cwd: (await shop(t)).cwd })
  await session.send('PreCompact')
  assert.match(await session.bash('make deploy'), /Drain/)
  await session.send('PreCompact')
  assert.equal(await session.bash('make deploy'), undefined)
})

test('the tools of both agents are understood, wherever a command runs', async (t) => {
  const { sandbox, cwd } = await shop(t)
  const calls = [
    ['Edit', { file_path: path.join(cwd, 'api/client.ts'), old_string: 'a', new_string: 'b' }],
    ['PowerShell', { command: 'Remove-Item api\\client.ts' }],
    ['apply_patch', { command: '*** Begin Patch\n*** Update File: api/client.ts\n*** End Patch' }],
    ['Bash', { command: 'rm client.ts' }, { cwd: path.join(cwd, 'api') }],
    ['Bash', { command: 'rm shop/api/client.ts' }, { cwd: path.dirname(cwd) }],
  ]
  for (const [id, call] of calls.entries()) {
    const session = hookedSession({ cwd, session_id: `s${id}` })
    await session.send('SessionStart')
    assert.match(await session.hold(...call), /The client is generated/)
  }
  const fetched = { tool_name: 'WebFetch', tool_input: { url: 'https://example.com' }, tool_response: { result: 'Hi' } }
  assert.match(await hookedSession({ cwd }).context('PostToolUse', fetched), /needs a proxy/)
  assert.equal(await hookedSession({ cwd: sandbox.project(), session_id: 'elsewhere' }).bash('make deploy'), undefined)
})

test('in Claude Code, what was called together with a held call is held with it', async (t) => {
  const session = hookedSession({ cwd: (await shop(t)).cwd }, { args: ['claude-code', '--batches'] })
  assert.match(await session.bash('git commit -m x'), /Subjects need a scope/)
  assert.match(await session.bash('git push'), /because an earlier one was/)
  assert.equal(await session.hold('Read', { file_path: 'a' }), undefined)
  await session.send('PostToolBatch', { tool_calls: [] })
  assert.deepEqual([await session.bash('git commit -m x'), await session.bash('git push')], [undefined, undefined])
})

test('a client that never reports the end of a batch does not jam', async (t) => {
  const { cwd } = await shop(t)
  const args = ['claude-code', '--batches']
  const unknown = hookedSession({ cwd }, { args })
  assert.match(await unknown.bash('make deploy'), /Drain/)
  assert.equal(await unknown.bash('make deploy'), undefined)
  assert.match(await unknown.bash('git commit -m x'), /Subjects need a scope/)
  assert.equal(await unknown.bash('make drain'), undefined)

  const cursor = { session_id: null, conversation_id: 'c1', cursor_version: '3.0', cwd: '', workspace_roots: [cwd] }
  const { hold } = hookedSession(cursor, { args })
  assert.match(await hold('Shell', { command: 'make deploy' }), /Drain/)
  assert.equal(await hold('Shell', { command: 'make drain' }), undefined)
})

test('the notice of a job is no prompt, and only that of a known job is read', async (t) => {
  const { sandbox, cwd } = await shop(t)
  const session = hookedSession({ cwd })
  const file = path.join(sandbox.dir, 'job.output')
  fs.writeFileSync(file, 'Error: connect ECONNREFUSED 127.0.0.1:5432\n')
  const notice = (id) => ({
    prompt: `<task-notification><tool-use-id>${id}</tool-use-id><output-file>${file}</output-file>
      <status>failed</status><summary>"go live" failed with exit code 1</summary></task-notification>`,
  })
  const started = { tool_name: 'Bash', tool_input: { command: 'npm test' }, tool_response: { backgroundTaskId: 'b1' } }
  await session.send('PostToolUse', { ...started, tool_use_id: 'known' })
  assert.equal(await session.context('UserPromptSubmit', notice('other')), undefined)
  const { systemMessage } = JSON.parse((await session.run('UserPromptSubmit', notice('known'))).stdout)
  assert.match(systemMessage, /^Throughline recalled: .*Start the database first$/)
})

test('the server answers events as the command does, and shares its state', async (t) => {
  const { cwd } = await shop(t)
  const { client, tool, refused } = await connectMcp(t)
  assert.ok((await client.listTools()).tools.every(({ name }) => name !== 'hook_event'))
  const event = { hook_event_name: 'PreToolUse', session_id: 'first', agent_id: '', cwd, tool_name: 'Bash' }
  const deploy = { ...event, tool_input: '{"command":"make deploy"}' }
  assert.match(await tool('hook_event', deploy), /"deny".*Drain the queue first/)
  assert.equal(await hookedSession({ cwd }).bash('make deploy'), undefined)
  assert.equal(await tool('hook_event', deploy), '{}')
  assert.match(await refused('hook_event', { ...deploy, session_id: 7 }), /The event cannot be read/)
})

test('a client with no hooks is promised no hold', async (t) => {
  const { client, tool } = await connectMcp(t, { roots: [(await shop(t)).cwd] })
  assert.doesNotMatch(client.getInstructions(), /Memory Inject/)
  const saved = await tool('save_lesson', lesson('Tags are signed', { commands: ['git tag'] }))
  assert.match(saved, /only query_memory finds/)
  assert.doesNotMatch(saved, /holds a call/)
})

test('in Codex, the transcript tells which calls were made together', async (t) => {
  const { sandbox, cwd } = await shop(t)
  const file = path.join(sandbox.dir, 'rollout.jsonl')
  const record = (type, id) =>
    fs.appendFileSync(file, `${JSON.stringify({ type: 'response_item', payload: { type, call_id: id } })}\n`)
  const session = hookedSession({ cwd, turn_id: 't1', transcript_path: file }, { args: [] })
  for (const id of ['c1', 'c2']) record('function_call', id)
  assert.match(await session.bash('git commit -m x', { tool_use_id: 'c1' }), /Subjects need a scope/)
  record('function_call_output', 'c1')
  assert.match(await session.bash('git push', { tool_use_id: 'c2' }), /because an earlier one was/)
  record('function_call', 'c3')
  assert.equal(await session.bash('git commit -m x', { tool_use_id: 'c3' }), undefined)
})

test('a failure brings the lesson about its error, and a success that prints the same does not', async (t) => {
  const { sandbox, cwd } = await shop(t)
  const output = 'Error: connect ECONNREFUSED 127.0.0.1:5432'
  const call = { tool_name: 'Bash', tool_input: { command: 'npm test' } }
  const claude = hookedSession({ cwd, ...call })
  assert.equal(await claude.context('PostToolUse', { tool_response: { stdout: output, stderr: '' } }), undefined)
  assert.equal(await claude.context('PostToolUseFailure', { error: output, is_interrupt: true }), undefined)
  assert.match(await claude.context('PostToolUseFailure', { error: `Exit code 1\n${output}` }), /Start the database/)

  const file = path.join(sandbox.dir, 'rollout.jsonl')
  const ended = (code) =>
    JSON.stringify({ payload: { type: 'item_completed', item: { id: `c${code}`, exit_code: code } } })
  fs.writeFileSync(file, `${ended(0)}\n${ended(1)}\n`)
  const codex = hookedSession({ cwd, ...call, tool_response: output, transcript_path: file }, { args: ['codex'] })
  const after = (id) => codex.context('PostToolUse', { tool_use_id: id, session_id: id })
  assert.equal(await after('c0'), undefined)
  for (const id of ['c1', 'unrecorded']) assert.match(await after(id), /Start the database/)
})

test('a command that fails and then works in another form leaves a draft', async (t) => {
  const { sandbox, cwd } = await shop(t)
  const session = hookedSession({ cwd, tool_name: 'Bash' })
  const error = 'Exit code 127\nbash: python: command not found'
  await session.send('PostToolUseFailure', { tool_input: { command: 'python tools/report.py' }, error })
  await session.send('PostToolUse', {
    tool_input: { command: 'python3 tools/report.py' },
    tool_response: { stdout: 'ok' },
  })
  const { items } = await sandbox.json(cwd, 'insight', 'list', '--all')
  assert.match(items.find((item) => item.status === 'draft').fix, /python3 tools\/report\.py/)
})

test('hooks that run at once lose none of each other’s holds', async (t) => {
  const session = hookedSession({ cwd: (await shop(t)).cwd })
  const all = () =>
    Promise.all(['make deploy', 'git commit', 'rm api/client.ts'].map((command) => session.bash(command)))
  assert.equal((await all()).filter(Boolean).length, 3)
  assert.equal((await all()).filter(Boolean).length, 0)
})

test('each kind of todo list becomes a task, with the files that were edited', async (t) => {
  const { sandbox, cwd } = await shop(t)
  const created = (id, subject) => ['TaskCreate', { subject }, { task: { id, subject } }]
  const lists = {
    'Add coupons': [
      [
        'TodoWrite',
        {
          todos: [
            { content: 'Model', status: 'completed' },
            { content: 'View', status: 'pending' },
          ],
        },
      ],
    ],
    'Add invoices': [
      [
        'update_plan',
        {
          plan: [
            { step: 'Model', status: 'completed' },
            { step: 'View', status: 'pending' },
          ],
        },
      ],
    ],
    'Add refunds': [
      ...['Schema', 'Spare', 'View'].map((subject, id) => created(`${id}`, subject)),
      ['TaskUpdate', { taskId: '0', subject: 'Model', status: 'completed' }],
      ['TaskUpdate', { taskId: '1', status: 'deleted' }],
    ],
  }
  for (const [prompt, calls] of Object.entries(lists)) {
    const session = hookedSession({ cwd, session_id: prompt })
    await session.send('UserPromptSubmit', { prompt })
    for (const [name, input, response] of [['Write', { file_path: path.join(cwd, 'model.ts') }], ...calls]) {
      await session.send('PostToolUse', { tool_name: name, tool_input: input, tool_response: response })
    }
    const task = (await sandbox.json(cwd, 'task', 'list')).tasks.find(({ title }) => title === prompt)
    assert.deepEqual(task.steps, [
      { content: 'Model', status: 'completed' },
      { content: 'View', status: 'pending' },
    ])
    assert.match(JSON.stringify(task.files), /model\.ts/)
  }
})

test('an event is UTF-8, and is read despite a byte-order mark, a stray byte or the spelling of its name', async (t) => {
  const { cwd } = await shop(t)
  const event = (id, name) =>
    JSON.stringify({ session_id: id, cwd, hook_event_name: name, prompt: '准备上线', agent_id: null })
  const inputs = [
    `\uFEFF${event('a', 'user-prompt-submit')}\r\n`,
    Buffer.concat([Buffer.from('{"note":"\xff",', 'latin1'), Buffer.from(event('b', 'UserPromptSubmit').slice(1))]),
  ]
  for (const input of inputs) assert.match((await pipeTo(['hook'], input)).stdout, /"hookEventName":"UserPromptSubmit"/)
  const refused = await pipeTo(['hook'], Buffer.from(`\uFEFF${event('c', 'UserPromptSubmit')}`, 'utf16le'))
  assert.deepEqual([refused.code, refused.stdout], [0, ''])
  assert.match(refused.stderr, /JSON/)
})

test('bad input exits 0 and blocks nothing', async (t) => {
  const { sandbox, cwd } = await shop(t)
  const deploy = { hook_event_name: 'PreToolUse', cwd, tool_name: 'Bash', tool_input: { command: 'make deploy' } }
  const passes = async (input, args = []) => {
    const { code, stdout, stderr } = await pipeTo(
      ['hook', ...args],
      typeof input === 'string' ? input : JSON.stringify(input),
    )
    assert.deepEqual([code, stdout], [0, ''])
    return stderr
  }
  for (const input of ['', '{', '[]', '\0', { ...deploy, session_id: 7 }])
    assert.match(await passes(input), /The event/)
  assert.match(await passes({ ...deploy, padding: 'x'.repeat(9 << 20) }), /8 MB/)
  assert.match(await passes(deploy, ['vim']), /claude-code/)
  for (const fields of [
    { hook_event_name: 'Teleport' },
    { tool_input: 7 },
    { cwd: sandbox.home },
    { cwd: path.join(cwd, 'gone') },
  ]) {
    await passes({ ...deploy, session_id: JSON.stringify(fields), ...fields })
  }
})

test('a damaged state file only costs what the conversation was told', async (t) => {
  const { sandbox, cwd } = await shop(t)
  const session = hookedSession({ cwd })
  await session.bash('make deploy')
  const folder = path.join(sandbox.cache, 'sessions')
  for (const name of fs.readdirSync(folder)) fs.truncateSync(path.join(folder, name), 20)
  assert.match(await session.bash('make deploy'), /Drain/)
  assert.equal(await session.bash('make deploy'), undefined)
})
