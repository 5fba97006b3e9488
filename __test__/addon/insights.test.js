import assert from 'node:assert/strict'
import path from 'node:path'
import { test } from 'node:test'
import { panelOf } from '../support/memory.js'
import { bytesUnder, createSandbox, SECRET } from '../support/sandbox.js'

const DRIFT = { title: 'Prices drift when summed', fix: 'Round at the very end' }

function start(t, config) {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'src/cart.js': '' })
  return { sandbox, root, talk: sandbox.open(root, config) }
}

test('a correction is served and the old text kept, by a second save or by id', async (t) => {
  const { talk } = start(t)
  const lesson = { ...DRIFT, title: 'Money', pattern: DRIFT.title }
  const id = await talk.save({ ...lesson, trigger: { when: { writes: ['src/cart.js'] } } })
  assert.match(await talk.tool('save_lesson', lesson), new RegExp(`${id} .*action=reinforced`))
  assert.equal(await talk.save({ ...lesson, fix: 'Use decimals' }), id)
  assert.equal(await talk.save({ id, fix: 'Store integer cents' }), id)
  const answer = await talk.query('price drift')
  assert.match(answer, /Store integer cents/)
  assert.doesNotMatch(answer, /Round|decimals/)
  assert.match(await talk.command(`/insight show ${id}`), /integer cents.*src\/cart\.js.*decimals.*very end/s)
  assert.match(await talk.refused('save_lesson', { id: 'ins_unknown', fix: 'x' }), /"success":false.*No insight/)

  await talk.tool('remember', { problem: '支付网关重复发送回调', solution: '加锁' })
  assert.match(await talk.tool('remember', { problem: '支付网关重复发送回调', solution: '用幂等键' }), /^Updated note/)
  assert.match(await talk.query('重复回调', { type: 'experience' }), /solution: 用幂等键$/m)
})

test('opposite rules stay apart, and the reply shows the conflict', async (t) => {
  const { talk } = start(t)
  const always = await talk.save({ title: 'Always squash before merging' })
  assert.match(
    await talk.tool('save_lesson', { title: 'Never squash before merging' }),
    new RegExp(`created\nConflict: ${always}`),
  )
  assert.match(await talk.command('/insight list'), /^2 insights/)
})

test('150 lessons that share most of their words are all kept and recalled', async (t) => {
  const { talk } = start(t)
  const title = (number) => `The nightly export of warehouse ${number} needs the lock released first`
  for (let number = 0; number < 150; number++) await talk.save({ title: title(number), fix: 'Release the lock' })
  for (let number = 0; number < 150; number++) {
    assert.match(await talk.query(title(number), { type: 'insight', limit: 1 }), new RegExp(`warehouse ${number} `))
  }
})

test('forget trashes one insight, lists several, and the user can restore or purge', async (t) => {
  const { sandbox, talk } = start(t)
  const id = await talk.save({ title: 'The zeppelin cache goes stale', fix: 'Quokka purge' })
  await talk.save({ id, fix: 'Wombat purge' })
  const other = await talk.save({ title: 'The image cache is per host' })
  assert.match(
    await talk.tool('forget', { id_or_query: 'cache' }),
    new RegExp(`^Nothing was deleted(?=.*${id})(?=.*${other})`, 's'),
  )
  assert.match(await talk.tool('forget', { id_or_query: 'zeppelin cache' }), /^Moved 1 insight/)
  assert.doesNotMatch(await talk.query('zeppelin'), /stale/)
  assert.match(await talk.command('/insight trash'), new RegExp(id))
  await talk.command(`/insight restore project ${id}`)
  assert.match(await talk.query('zeppelin'), /stale/)

  await talk.command(`/insight purge ${id}`)
  await talk.close()
  const stored = bytesUnder(sandbox.data)
  assert.deepEqual(
    ['zeppelin', 'Quokka', 'Wombat', 'image cache'].map((text) => stored.includes(text)),
    [false, false, false, true],
  )
})

test('a secret is refused on every write path, naming the field', async (t) => {
  const { sandbox, talk } = start(t)
  const id = await talk.save(DRIFT)
  for (const [tool, args, field] of [
    ['save_lesson', { title: 'a', steps: ['b', SECRET] }, 'steps'],
    ['save_lesson', { title: 'a', trigger: { when: { commands: [`login ${SECRET}`] } } }, 'trigger.when.commands'],
    ['save_lesson', { id, fix: SECRET }, 'fix'],
    ['remember', { problem: 'a', solution: SECRET }, 'solution'],
    ['remember', { problem: 'a', solution: 'b', source_file: SECRET }, 'source_file'],
    ['select_task', { title: SECRET }, 'title'],
  ]) {
    assert.match(await talk.refused(tool, args), new RegExp(`\`${field}\` holds a secret`))
  }
  assert.match(await talk.refusedCommand(`/insight edit ${id} {"tags": ["${SECRET}"]}`), /`tags`/)
  await talk.step(`Use ${SECRET} to deploy`)
  await talk.send('todosWritten', { todos: [{ content: `Deploy with ${SECRET}`, status: 'pending' }] })
  assert.match(await talk.command('/tasks'), /Deploy with \[secret\]/)
  await talk.close()
  assert.ok(!bytesUnder(sandbox.data).includes(SECRET))
})

test('markup comes back as written; bad fields and outside files are named', async (t) => {
  const { sandbox, root, talk } = start(t)
  const fix = `{{name}} <b onclick="x">'); DROP TABLE insights; -- $& \\n`
  const files = [path.join(root, 'src/cart.js'), '../elsewhere.js']
  assert.match(
    await talk.tool('save_lesson', { title: 'Markup', fix, files }),
    /outside the project: \.\.\/elsewhere\.js/,
  )
  const [item] = (await sandbox.json(root, 'insight', 'list')).items
  assert.deepEqual([item.fix, item.files], [fix, ['src/cart.js']])
  assert.ok((await talk.query('markup')).includes(fix))
  for (const [args, reason] of [
    [{ files: ['src/cart.js'] }, /needs a `title`/],
    [{ title: 'a', steps: 'x' }, /`steps`/],
    [{ title: 'a', confidence: 2 }, /`confidence`/],
    [{ title: 'a', fix: 'word '.repeat(7000) }, /32 KB/],
    [{ title: 'a', scope: 'task' }, /needs a `task_id`/],
  ]) {
    assert.match(JSON.parse(await talk.refused('save_lesson', args)).error, reason)
  }
})

test('scopes: the project by default, a task only its own, and promotion when a second task agrees', async (t) => {
  const { sandbox, root, talk } = start(t)
  const { taskId } = JSON.parse(await talk.tool('select_task', { title: 'Refunds' }))
  await talk.save(DRIFT)
  const own = { title: 'The sandbox gateway is slow', scope: 'task' }
  const id = await talk.save(own)
  const { items } = await sandbox.json(root, 'insight', 'list', '--scope', 'project')
  assert.deepEqual(
    items.map((item) => [item.title, item.sourceTaskIds]),
    [[DRIFT.title, [taskId]]],
  )

  const [second, third] = [talk.other({ id: 'second' }), talk.other({ id: 'third' })]
  assert.match(await talk.query('sandbox gateway'), /is slow/)
  assert.doesNotMatch(await third.query('sandbox gateway'), /is slow/)
  await second.tool('select_task', { title: 'Invoices' })
  assert.match(await second.tool('save_lesson', own), new RegExp(`${id} \\[scope=project\\]`))
  assert.match(await third.query('sandbox gateway'), /is slow/)

  assert.match(await talk.command(`/insight demote project ${id} ${taskId}`), /\[task lesson\]/)
  await talk.command(`/insight promote ${id}`)
  assert.match(await talk.command(`/insight promote ${id}`), /\[global lesson\]/)
})

test("a model's global insight waits for the user in other projects, and again after the model changes it", async (t) => {
  const { sandbox, talk } = start(t)
  const elsewhere = talk.other({ id: 'elsewhere', cwd: sandbox.project() })
  const id = await talk.save({ ...DRIFT, scope: 'global' })
  assert.match(await talk.query('prices'), /drift/)
  assert.doesNotMatch(await elsewhere.query('prices'), /drift/)
  assert.match(await elsewhere.refused('save_lesson', { id, fix: 'x' }), /untrusted/)
  assert.match(await elsewhere.command('/insight list global'), /untrusted\] Prices/)
  await elsewhere.command('/insight trust')
  assert.match(await elsewhere.query('prices'), /drift/)
  await talk.save({ id, fix: 'Something else' })
  assert.doesNotMatch(await elsewhere.query('prices'), /Something else/)
})

test('moving between scopes keeps the hits, the date and the trigger', async (t) => {
  const { sandbox, root, talk } = start(t)
  await talk.tool('select_task', { title: 'Refunds' })
  const id = await talk.save({ ...DRIFT, trigger: { when: { ops: ['deploy'] } } })
  await talk.query('prices drift')
  const kept = async () => {
    const { hitCount, createdAt, trigger } = await sandbox.json(root, 'insight', 'show', id)
    return { hitCount, createdAt, trigger }
  }
  const before = await kept()
  assert.ok(Object.values(before).every(Boolean))
  for (const verb of ['promote', 'demote', 'demote']) await talk.command(`/insight ${verb} ${id}`)
  assert.deepEqual(await kept(), before)
})

test('promotion to global takes evidence from two projects', async (t) => {
  const { sandbox, talk } = start(t)
  for (const title of ['One', 'Two', 'Three']) {
    await talk.tool('select_task', { title })
    assert.match(await talk.tool('save_lesson', DRIFT), /scope=project/)
  }
  assert.match(await talk.other({ id: 'b', cwd: sandbox.project() }).tool('save_lesson', DRIFT), /scope=global/)
})

test('a cap and decay archive, say so, spare triggers, and can be undone', async (t) => {
  const { sandbox, root, talk } = start(t, { insight: { maxProject: 2 } })
  const triggered = await talk.save({ title: 'Guarded', trigger: { when: { ops: ['deploy'] } } })
  const oldest = await talk.save({ title: 'Oldest' })
  assert.match(
    await talk.tool('save_lesson', { title: 'Newest' }),
    new RegExp(`Archived 1 insight, over the cap.*${oldest}`),
  )
  await talk.command(`/insight restore ${oldest}`)

  const impatient = sandbox.open(root, { insight: { decayDays: 1e-12 } })
  assert.match(await impatient.tool('save_lesson', { title: 'Last' }), /Archived 2 insights, unused/)
  const { items } = await sandbox.json(root, 'insight', 'list', '--all')
  assert.deepEqual([items.length, items.find((item) => item.id === triggered).archived], [4, false])
})

test("the panel's search finds what a model's query does, and matches as one types", async (t) => {
  const { talk } = start(t)
  const [refund, cache] = ['退款接口必须带幂等键', 'The zeppelin cache goes stale']
  for (const title of [refund, cache, '退款要在三天内到账', 'The image cache is per host']) await talk.save({ title })
  for (const [query, titles] of [
    ['退款幂等键', [refund]],
    ['幂', [refund]],
    ['zepp', [cache]],
    ['cache zep', [cache]],
    ['why is the zeppelin cache outdated', [cache]],
    ['aardvark', []],
  ]) {
    const found = (await panelOf(talk).cards({ query })).map((card) => card.form.title)
    assert.deepEqual(found, titles, query)
  }
})
