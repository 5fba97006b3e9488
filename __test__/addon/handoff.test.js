// Work is recorded as it happens, and resumed from that record.
import assert from 'node:assert/strict'
import { execSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { connectMcp, hookedSession } from '../support/agents.js'
import { writeFiles } from '../support/files.js'
import { bytesUnder, commitAll, createSandbox, git, posixOnly, SECRET } from '../support/sandbox.js'

const REQUEST = "Fix the rounding of refunds. They are a cent short for JPY.\nDon't push anything."
const FINDING = 'The cause is that toCents truncates before the tax is added.'
const FAILURE = 'FAILED tests/test_refund.py::test_yen - assert 99 == 100'
const FILES = { 'src/refund.js': 'export const a = 1\n', 'src/tax.js': 'export const b = 1\n', '.gitignore': '*.log\n' }

/** Plays an agent in `talk`: its files are really written, and a command is run unless its `exit` is given. */
function agentIn(talk, root) {
  return {
    say: (text) => talk.send('agentSpoke', { text }),
    stop: () => talk.send('turnEnded'),
    async write(file_path, content = `// ${Math.random()}\n`) {
      writeFiles(root, { [file_path]: content })
      await talk.send('toolFinished', { name: 'write', arguments: { file_path } })
    },
    async run(command, exit) {
      const call = { name: 'bash', arguments: { command } }
      await talk.send('toolStarting', call)
      exit ??= { exitCode: 0, stdout: execSync(command, { cwd: root, encoding: 'utf8' }) }
      await talk.send('toolFinished', { ...call, exit })
    },
  }
}

async function start(t, config) {
  const sandbox = createSandbox(t)
  const root = sandbox.project(FILES)
  git(root, 'config', 'user.name', 'Test')
  git(root, 'config', 'user.email', 'test@example.com')
  const talk = sandbox.open(root, config)
  const tasks = async () => (await sandbox.json(root, 'task', 'list', '--all')).tasks
  let others = 0
  const another = () => talk.other({ id: `other ${others++}` })
  const cardOf = async (taskId) => JSON.parse(await another().tool('select_task', { taskId })).card
  return { sandbox, root, talk, agent: agentIn(talk, root), tasks, another, cardOf }
}

/** Stops in the middle of a fix, with no list and no lesson. */
async function halfFixed(t) {
  const work = await start(t)
  const { talk, agent, tasks } = work
  await talk.step(REQUEST)
  await agent.run('cat src/tax.js', { exitCode: 0, stdout: FILES['src/tax.js'] })
  await agent.say(FINDING)
  await agent.write('src/refund.js')
  await agent.run('pytest -q 2>&1 | tail -5', { exitCode: 0, stdout: `${FAILURE}\n1 failed, 3 passed\n` })
  await agent.say('One test still fails.')
  await agent.stop()
  return { ...work, id: (await tasks())[0].id }
}

test('questions and chat make no task and store nothing', posixOnly, async (t) => {
  const { sandbox, talk, agent, tasks } = await start(t)
  await talk.step('Why are refunds a cent short?')
  await agent.run('cat src/refund.js > seen.log')
  await agent.run('pytest', { exitCode: 1, stdout: FAILURE })
  await agent.say(FINDING)
  await agent.stop()
  assert.deepEqual(await tasks(), [])
  assert.ok(!fs.existsSync(path.join(sandbox.data, 'work')))

  await talk.step('Yes, do it')
  await agent.run("sed -i.log 's/1/2/' src/refund.js")
  const [{ id, title }] = await tasks()
  assert.equal(title, 'Why are refunds a cent short?')
  assert.match(await talk.command(`/task card ${id}`), /toCents/)
})

test('one call gives a new conversation the constraint, the finding and the failing test', async (t) => {
  const { talk, another, id } = await halfFixed(t)
  assert.equal(await talk.step(), undefined, 'the conversation that did the work needs no card')
  const next = another()
  assert.match(await next.step('Carry on'), new RegExp(`Open tasks: "Fix the rounding of refunds" .*${id}`))
  const reply = await next.tool('select_task', { taskId: id })
  const { card } = JSON.parse(reply)
  assert.ok(reply.length <= 4000)
  for (const part of ["> Don't push anything.", FINDING, `FAILED: pytest -q`, FAILURE, 'It is not a new request']) {
    assert.ok(card.includes(part), `${part} in\n${card}`)
  }
  assert.match(card, /Edited: src\/refund\.js\nRead: src\/tax\.js/)
  assert.equal(await next.step(), undefined)

  await next.send('compacted')
  assert.ok((await next.step()).includes(FAILURE))
  assert.match(await next.tool('select_task', { taskId: id, page: 1 }), /page 1 of 1.*JPY.*still fails.*Carry on/s)
  assert.match(await next.refused('select_task', { taskId: id, page: 2 }), /pages 1 to 1/)
})

test('a check shows as it last ended, and undone changes and notes are kept', async (t) => {
  const { talk, agent, cardOf, id } = await halfFixed(t)
  await talk.step('Try the tax instead')
  await agent.write('src/tax.js')
  await agent.run('git checkout -- src/tax.js')
  await agent.run('pytest -q', { exitCode: 0, stdout: '4 passed' })
  await talk.tool('select_task', { note: 'Ruled out: the tax. Next: round half to even.' })
  await talk.command('/task note Ask finance first')
  assert.match(await talk.refused('select_task', { note: `Use ${SECRET}` }), /`note` holds a secret/)
  const card = await cardOf(id)
  assert.doesNotMatch(card, /FAILED/)
  for (const part of [
    /same as in HEAD.*src\/tax\.js/,
    /undid changes: git checkout/,
    /passed: pytest -q/,
    /half to even/,
    /finance/,
  ]) {
    assert.match(card, part)
  }
})

test('a message, a note and a record are kept whole up to their limits, and say what is past them', async (t) => {
  const { talk, agent, id } = await halfFixed(t)
  const shown = () => talk.command(`/task show ${id}`)
  const message = (name, length) => `${name} `.padEnd(length - 4, 'and so on ') + ' end'
  await talk.step(message('Whole', 24_000))
  await talk.step(message('Longer', 24_001))
  assert.ok((await shown()).includes(message('Whole', 24_000)))
  assert.match(await shown(), /Longer .*\n.*1 characters? w\w+ not kept.*\n.* end/)

  assert.match(await talk.refused('select_task', { note: message('Note', 4001) }), /4000 characters at most/)
  for (let note = 0; note < 8; note++) await talk.tool('select_task', { note: message(`Note ${note}`, 4000) })
  await talk.tool('select_task', { note: message('Last', 32 * 1024 - 8 * 4000) })
  assert.match(await talk.refused('select_task', { note: 'x' }), /32 KB/)

  for (const name of ['Third', 'Fourth', 'Fifth']) await talk.step(message(name, 24_000))
  await agent.stop()
  const record = await shown()
  const kept = ['JPY', 'Note 0', 'Whole', 'Longer', 'Fifth', FINDING].filter((part) => record.includes(part))
  assert.deepEqual(kept, ['JPY', 'Note 0', 'Longer', 'Fifth'])
})

test('the card is checked against the checkout', async (t) => {
  const { root, cardOf, id } = await halfFixed(t)
  assert.doesNotMatch(await cardOf(id), /Changed or gone|Committed meanwhile|but this checkout/)
  git(root, 'commit', '--quiet', '--all', '--message', 'Round once')
  git(root, 'switch', '--quiet', '--create', 'release')
  writeFiles(root, { 'src/tax.js': 'changed\n' })
  assert.match(
    await cardOf(id),
    /this checkout is on release\.\nChanged or gone.*: src\/tax\.js\nCommitted meanwhile: \w+ Round once/,
  )
})

test('a task without steps is done once its changes are committed, and can be reopened', async (t) => {
  const { root, talk, agent, tasks, another, id } = await halfFixed(t)
  git(root, 'stash', '--quiet')
  git(root, 'commit', '--quiet', '--allow-empty', '--message', 'Other work')
  assert.match(await another().step('Hello'), /Open tasks/, 'stashed is not committed')
  git(root, 'stash', 'pop', '--quiet')
  await talk.step('Commit that')
  await agent.run('git commit -qam "Round refunds once"')
  await agent.stop()
  assert.equal(await another().step('Hello'), undefined)
  assert.match(await talk.command(`/task card ${id}`), /done, committed.*- committed: \w+ Round refunds once/s)

  await talk.step('What time is it in Tokyo?')
  await talk.step('Rename the tax module')
  await agent.write('src/tax.js')
  assert.deepEqual(
    (await tasks()).map((task) => [task.title, task.done]),
    [
      ['Rename the tax module', false],
      ['Fix the rounding of refunds', true],
    ],
  )
  await talk.command(`/task reopen ${id}`)
  assert.match(await another().step('Hello'), /Fix the rounding/)
})

test("a new conversation hears of three unfinished tasks, this branch's first", async (t) => {
  const { root, another } = await start(t)
  for (const [branch, subject] of ['one/taxes', 'two/coupons', 'two/invoices', 'two/receipts'].map((it) =>
    it.split('/'),
  )) {
    git(root, 'checkout', '--quiet', '-B', branch)
    const talk = another()
    await talk.step(`Add ${subject}`)
    await agentIn(talk, root).write(`${subject}.js`)
  }
  git(root, 'switch', '--quiet', 'one')
  assert.match(
    await another().step('Hello'),
    /"Add taxes" .*"Add receipts" \([^)]*on two.*"Add invoices" [^"]* and others/,
  )
})

test('a list joins the task of its own request, and other work takes its record along', async (t) => {
  const { talk, agent, tasks, cardOf, id } = await halfFixed(t)
  const list = (...steps) => talk.send('todosWritten', { todos: steps.map((content) => ({ content })) })
  await talk.step('Upgrade the linter, but keep the rules')
  await agent.write('eslint.config.js')
  await list('Bump eslint', 'Migrate the flat config')
  const [linter, refunds] = await tasks()
  assert.deepEqual([linter.files, refunds.files], [['eslint.config.js'], ['src/refund.js', 'src/tax.js']])
  assert.match(await cardOf(linter.id), /keep the rules/)
  assert.doesNotMatch(await cardOf(id), /linter/)

  await talk.command(`/task switch ${id}`)
  await talk.step('Plan the rest of the rounding of refunds')
  await list('Round the refunds half to even')
  assert.deepEqual((await tasks()).map((task) => [task.id, task.steps.length])[0], [id, 1])
  assert.match(await cardOf(id), /toCents/)
})

test('files that a script or a formatter changes are found too', async (t) => {
  const { root, talk, agent, tasks } = await start(t)
  writeFiles(root, { 'format.log': 'require("fs").writeFileSync("src/tax.js", "formatted")' })
  await talk.step('Format the code')
  await agent.run(`node -e "require('fs').appendFileSync('src/refund.js', '//')"`)
  await agent.run('node < format.log')
  await agent.stop()
  assert.match(await talk.command(`/task card ${(await tasks())[0].id}`), /Edited: src\/tax\.js, src\/refund\.js/)
})

test('a fork keeps its task until it leaves it, and a near title offers the task that exists', async (t) => {
  const { another, tasks, id } = await halfFixed(t)
  const fork = another()
  await fork.send('forked', { from: 'first' })
  assert.match(await fork.step('Try another way'), /Current task: Fix the rounding/)
  await fork.command('/task unbind')
  await fork.send('forked', { from: 'first' })
  assert.match(await fork.command('/tasks'), /Latest:/)

  const { candidates } = JSON.parse(await fork.refused('select_task', { title: 'refund rounding' }))
  assert.equal(candidates[0].taskId, id)
  await fork.tool('select_task', { title: 'refund rounding', create: true })
  assert.equal((await tasks()).length, 2)
})

test('past work is found by time and by what was said, after the code', async (t) => {
  const { sandbox, root, talk, another, id } = await halfFixed(t)
  await talk.save({ kind: 'decision', title: 'Money is kept in integer cents', choice: 'Integers' })
  await talk.step('退款接口必须带幂等键')
  writeFiles(root, { 'timing.py': 'def last_time():\n    pass\n', 'cents.js': 'export function toCents(tax) {}\n' })
  const next = another()
  assert.match(await next.query('What did we decide last time?'), /^1\. tsk_\w+ task.*\n2\. ins_\S+ decision/s)
  assert.match(
    await next.query('toCents truncates'),
    new RegExp(`^1\\. cents\\.js.*${id} .*\\d{4}-\\d\\d-\\d\\d.*the agent said.*before the tax`, 's'),
  )
  assert.match(await next.query('退款幂等键', { type: 'task' }), /the user said.*必须带幂等键/)
  assert.doesNotMatch(await next.query('tax brackets table'), /tsk_/)

  assert.match(
    await next.tool('list_tasks', { since: 'yesterday' }),
    /^1 task.*still fails.*Decision ins_.*Commit \w+ Change/s,
  )
  assert.deepEqual((await sandbox.json(root, 'task', 'list', '--since', '2999-01-01')).tasks, [])
  assert.match(await next.refused('list_tasks', { since: 'soon' }), /like 3d/)
})

test('the record is masked, is not exported, and can be deleted for good by task or by age', async (t) => {
  const { sandbox, root, talk, agent, tasks, another, id } = await halfFixed(t)
  await talk.step(`The token is ${SECRET}`)
  await talk.send('todosWritten', { todos: [{ content: 'Fix the rounding of refunds' }] })
  await agent.stop()
  const other = another()
  await other.step('Add coupons for xylophones')
  await agentIn(other, root).write('coupons.js')
  const exported = path.join(sandbox.dir, 'export')
  await sandbox.json(root, 'export', exported)
  assert.ok(!bytesUnder(sandbox.data).includes(SECRET))
  assert.ok(['truncates', 'xylophones'].every((text) => !bytesUnder(exported).includes(text)))

  const [coupons] = await tasks()
  await talk.command(`/task delete ${coupons.id}`)
  assert.doesNotMatch(await talk.query('xylophones'), /tsk_/)
  await talk.command(`/task purge ${coupons.id}`)
  assert.ok(!bytesUnder(sandbox.data).includes('xylophon'))
  assert.match(await talk.command('/task purge --older-than 1d'), /record of 0 tasks/)
  assert.match(await talk.command('/task purge --older-than 0min'), /record of 1 task/)
  assert.ok(!bytesUnder(sandbox.data).includes('truncat'))
  assert.deepEqual(
    (await tasks()).map((task) => [task.id, task.steps.length]),
    [[id, 1]],
  )
})

test('one switch turns the record off', async (t) => {
  const { sandbox, talk, agent, tasks } = await start(t, { tasklist: { record: false } })
  await talk.step(REQUEST)
  await agent.write('src/refund.js')
  assert.deepEqual(await tasks(), [])
  await talk.send('todosWritten', { todos: [{ content: 'Round once' }] })
  await agent.say(FINDING)
  await agent.stop()
  assert.deepEqual((await tasks())[0].files, ['src/refund.js'])
  assert.match(await talk.refused('select_task', { note: 'x' }), /switched off/)
  assert.ok(!fs.existsSync(path.join(sandbox.data, 'work')))
})

test('projects that are joined keep both records, and a new store is shown neither', async (t) => {
  const { sandbox, root, talk, id } = await halfFixed(t)
  const blog = sandbox.project({ 'a.md': '' }, 'blog')
  const there = talk.other({ id: 'there', cwd: blog })
  await there.step('Write the launch post')
  await agentIn(there, blog).write('a.md')
  assert.doesNotMatch(await there.query('toCents truncates'), /tsk_/)
  await sandbox.json(blog, 'project', 'link', root)
  assert.equal((await sandbox.json(blog, 'task', 'list')).tasks.length, 2)
  assert.match((await sandbox.json(blog, 'task', 'card', id)).card, /toCents/)

  await talk.close()
  for (const name of ['memory.db', 'backups']) fs.rmSync(path.join(sandbox.data, name), { recursive: true })
  const stranger = commitAll(sandbox.folder({ 'b.md': '' }, 'stranger'))
  assert.equal((await sandbox.json(stranger, 'task', 'new', 'Unrelated')).tasks.length, 1)
})

test('work that the hooks saw, with a subagent and no Stop, resumes over MCP', async (t) => {
  const sandbox = createSandbox(t)
  const cwd = sandbox.project(FILES)
  const transcript_path = path.join(sandbox.dir, 'transcript.jsonl')
  const said = { type: 'assistant', message: { role: 'assistant', content: [{ type: 'text', text: FINDING }] } }
  const session = hookedSession({ cwd, transcript_path })
  await session.send('UserPromptSubmit', { prompt: REQUEST })
  fs.writeFileSync(transcript_path, `${JSON.stringify(said)}\n`)
  await session.send('PostToolUse', { agent_id: 'a', tool_name: 'Edit', tool_input: { file_path: 'src/refund.js' } })
  await session.send('PostToolUseFailure', {
    tool_name: 'Bash',
    tool_input: { command: 'pytest' },
    error: `Exit code 1\n${FAILURE}`,
  })
  const [taskId] = /tsk_\w+/.exec(await hookedSession({ cwd, session_id: 'next' }).context('SessionStart'))
  const mcp = await connectMcp(t, { roots: [cwd] })
  const { card } = JSON.parse(await mcp.tool('select_task', { taskId }))
  for (const part of ["Don't push", FINDING, FAILURE, 'src/refund.js']) assert.ok(card.includes(part), card)
})

test("a fork in Claude Code keeps its parent's task, although its transcript appears late", async (t) => {
  const sandbox = createSandbox(t)
  const cwd = sandbox.project(FILES)
  const edit = (file_path) => ({ tool_name: 'Edit', tool_input: { file_path } })
  const parent = hookedSession({ cwd, session_id: 'parent' })
  await parent.send('UserPromptSubmit', { prompt: REQUEST })
  await parent.send('PostToolUse', edit('src/refund.js'))

  const transcript_path = path.join(sandbox.dir, 'fork.jsonl')
  const fork = hookedSession({ cwd, session_id: 'fork', transcript_path })
  await fork.send('UserPromptSubmit', { prompt: 'Try another way' })
  const copied = ['grandparent', 'parent'].map((requestSessionId) => JSON.stringify({ requestSessionId }))
  fs.writeFileSync(transcript_path, `${copied.join('\n')}\n`)
  await fork.send('PostToolUse', edit('src/tax.js'))
  const { tasks } = await sandbox.json(cwd, 'task', 'list')
  assert.deepEqual(
    tasks.map((task) => task.files.toSorted()),
    [['src/refund.js', 'src/tax.js']],
  )
})

test("a purge leaves nothing in the hooks' state either", async (t) => {
  const sandbox = createSandbox(t)
  const cwd = sandbox.project(FILES)
  const session = hookedSession({ cwd })
  await session.send('UserPromptSubmit', { prompt: 'Add coupons for xylophones' })
  await session.send('PostToolUse', { tool_name: 'Edit', tool_input: { file_path: 'src/refund.js' } })
  const isKept = () => bytesUnder(path.dirname(sandbox.data)).includes('xylophon')
  assert.ok(isKept())
  await sandbox.json(cwd, 'task', 'purge', '--older-than', '0min')
  assert.ok(!isKept())
})
