// Every way in at once, on two checkouts of a project that keep changing, while processes are killed.
// THROUGHLINE_SOAK_SECONDS sets the length.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { connectMcp, hookedSession } from './support/agents.js'
import { createChurn, createLog, randomBelow, TOPICS } from './support/churn.js'
import { DRAIN } from './support/lessons.js'
import { startModel } from './support/model.js'
import { launch } from './support/process.js'
import { createRig, query } from './support/rig.js'
import { callEach, callsOf, createRecord, hookedWork, RULES, scriptOf } from './support/soak.js'
import { diskUseOf, processesIn, usageOf } from './support/usage.js'
import { eventually } from './support/waiting.js'

const SECONDS = Number(process.env.THROUGHLINE_SOAK_SECONDS) || 600
const skip = process.platform !== 'linux' && 'it reads /proc'
/** What a figure may gain besides a quarter, since it is sampled in the middle of work. */
const SLACK = { megabytes: 24, threads: 4, handles: 8, watches: 16, files: 40, kilobytes: 256 }
/** The row, its history and the backup's copy of both. */
const KILOBYTES_A_SAVE = 4
/** A task with its record, and the backup's copy. */
const KILOBYTES_A_TASK = 8
/** SQLite's write-ahead log fills to about half of this, and is then reused. */
const MAX_LOG_BYTES = 8 << 20

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1]

/** Waits for a launched program, killing it at some moment within `ms` unless it has ended by then. */
async function endOrKill({ child, done }, ms, record) {
  const timer = setTimeout(() => child.kill('SIGKILL'), randomBelow(ms))
  const { code, signal, stdout, stderr } = await done
  clearTimeout(timer)
  if (signal === 'SIGKILL') record.count('kills')
  else assert.equal(code, 0, `${signal}\n${stdout}${stderr}`)
  return signal ? undefined : stdout
}

/** Compares the second quarter of the run, when everything is warm, with the last. */
function growthIn(samples) {
  const quarter = (number) => samples.slice((samples.length * (number - 1)) / 4, (samples.length * number) / 4)
  return Object.entries(samples[0]).flatMap(([subject, figures]) =>
    Object.keys(figures).map((figure) => {
      const [early, late] = [2, 4].map((number) => median(quarter(number).map((sample) => sample[subject][figure])))
      return { subject, figure, early, late }
    }),
  )
}

test(
  `${SECONDS} s of dsh web, headless runs, MCP servers, hooks and commands on one changing project`,
  { skip },
  async (t) => {
    const [rig, headless] = [await createRig(t, { profile: 'web' }), await createRig(t)]
    const { env } = rig
    const cwd = rig.project()
    const cli = path.join(rig.packageDir, 'bin', 'throughline.js')
    const churn = createChurn(cwd, RULES)
    const worktree = churn.addWorktree(path.join(rig.dir, 'worktree'))
    const growingLog = createLog(path.join(cwd, 'server.log'))
    const record = createRecord()
    const json = async (...args) => JSON.parse((await rig.cli(['--json', ...args], { cwd })).stdout)
    await rig.save(cwd, DRAIN.title, DRAIN.trigger.when)

    const { model, dsh: web, call, say } = await rig.serve({ cwd })
    const server = await connectMcp(t, { cli, env, cwd, roots: [cwd] })
    const worktreeServer = await connectMcp(t, { cli, env, cwd: worktree.root, roots: [worktree.root] })

    function saveAndAsk(actor, checkout, tool) {
      const { save, search, usages, outline } = callsOf(actor, checkout, record)
      return callEach(tool, [save, search, usages, search, outline, search])
    }

    async function hookedConversation() {
      const checkout = randomBelow(2) ? churn : worktree
      const session = hookedSession({ cwd: checkout.root, session_id: `hooks ${record.tasks.length}` }, { cli, env })
      const taskIdOf = async (request) =>
        (await json('task', 'list')).tasks.find(({ title }) => `${title}.` === request).id
      await hookedWork(session, record, taskIdOf)
      await callEach(worktreeServer.tool, [callsOf('the worktree', worktree, record).resume])
    }
    await hookedConversation()

    let sessionId
    async function webTurn() {
      const { save, search, usages, outline, breakRule, change, resume } = callsOf('web', churn, record)
      const isNew = record.count('web turns') % 20 === 1
      if (isNew) ({ sessionId } = await call('session.create', { cwd }))
      model.requests.length = 0
      const calls = [...(isNew ? [resume, breakRule] : []), save, search, change, randomBelow(2) ? usages : outline]
      await say(sessionId, 'Follow the script.', scriptOf(calls, query('ledger')))
    }

    async function headlessRun() {
      const { save, search, breakRule, change } = callsOf('headless', churn, record)
      const steps = scriptOf([save, change, breakRule, search], 'Done.')
      const doomed = record.count('headless runs') % 2 === 0
      const killSoon = (request) => {
        setTimeout(() => run.child.kill('SIGKILL'), randomBelow(300))
        return steps[0](request)
      }
      const model = await startModel({ script: doomed ? [killSoon, ...steps.slice(1)] : steps })
      const run = headless.boot(model, ['Follow the script.'], { cwd, env: { THROUGHLINE_HOME: env.THROUGHLINE_HOME } })
      const { code, signal, stderr } = await run.done
      await model.close()
      // A request that the kill cut off is an error of the model's too.
      assert.ifError(model.errors.find((error) => error instanceof assert.AssertionError))
      if (doomed && signal) record.count('kills')
      else assert.equal(code, 0, stderr)
    }

    async function doomedServer() {
      const { client, tool } = await connectMcp({ after() {} }, { cli, env, cwd, roots: [cwd] })
      let killed = false
      const timer = setTimeout(() => (killed = process.kill(client.transport.pid, 'SIGKILL')), randomBelow(3000))
      try {
        for (;;) await saveAndAsk('a doomed server', churn, tool).then(() => sleep(300))
      } catch (error) {
        if (!killed || error instanceof assert.AssertionError) throw error
        record.count('kills')
      } finally {
        clearTimeout(timer)
        await client.close()
      }
    }

    async function commands() {
      const run = (ms, ...args) => endOrKill(launch(process.execPath, [cli, ...args], { cwd, env }), ms, record)
      const { save, search, usages, outline } = callsOf('a command', churn, record)
      for (const [ms, next] of [
        [1000, save],
        [2000, [search, usages, outline][randomBelow(3)]],
      ]) {
        const { tool, args, check } = next()
        const answer = await run(ms, 'call', tool, JSON.stringify(args))
        if (answer) check(answer)
      }
      await run(1000, 'index', ...(randomBelow(4) ? [] : ['--reindex']))
      record.count('commands', 3)
    }

    async function change(checkout) {
      await checkout.editMany()
      await sleep(randomBelow(3000))
      await checkout.switchBranch()
      record.count('mass edits and branch switches')
    }

    const samples = []
    function sample() {
      const [cache, data] = ['cache', 'data'].map((name) => diskUseOf(path.join(env.THROUGHLINE_HOME, name), '-wal'))
      for (const name of ['memory.db-wal', 'work/work.db-wal']) {
        const log = fs.statSync(path.join(env.THROUGHLINE_HOME, 'data', name), { throwIfNoEntry: false })
        assert.ok((log?.size ?? 0) <= MAX_LOG_BYTES, `${name} has ${log?.size} bytes`)
      }
      samples.push({
        'dsh web': usageOf(web.child.pid),
        'MCP server': usageOf(server.client.transport.pid),
        'MCP server of the worktree': usageOf(worktreeServer.client.transport.pid),
        cache,
        data,
      })
    }

    const end = Date.now() + SECONDS * 1000
    const failures = []
    async function repeat(pauseMs, action) {
      try {
        while (Date.now() < end && failures.length === 0) await Promise.all([action(), sleep(pauseMs)])
      } catch (error) {
        failures.push(error)
      }
    }
    await Promise.all([
      repeat(3000, webTurn),
      repeat(15_000, headlessRun),
      repeat(1500, () => saveAndAsk('the server', churn, server.tool)),
      repeat(4000, () => saveAndAsk('the worktree', worktree, worktreeServer.tool)),
      repeat(8000, hookedConversation),
      repeat(6000, doomedServer),
      repeat(3000, commands),
      repeat(4000, () => change(churn)),
      repeat(9000, () => change(worktree)),
      repeat(500, () => growingLog.grow()),
      repeat(500, sample),
    ])
    assert.ifError(failures[0])
    t.diagnostic(JSON.stringify({ ...record.counts, 'saves acknowledged': record.acknowledged.length }))
    for (const name of ['citations', 'usages', 'outlines', 'holds', 'resumes', 'kills', 'web turns'])
      assert.ok(record.counts[name] > 0, `no ${name}`)

    // At rest, both indexes have caught up with every file.
    growingLog.grow('zeppelin landed\n')
    await eventually(
      async () => /server\.log.*zeppelin landed/s.test(await server.tool('query_memory', { query: 'zeppelin' })),
      true,
    )
    for (const [checkout, { tool }] of [
      [churn, server],
      [worktree, worktreeServer],
    ]) {
      for (let topic = 0; topic < TOPICS; topic++) {
        const askedAt = performance.now()
        const [best] = checkout.check(await tool('query_memory', { query: `ledgerEntry${topic}` }), askedAt)
        assert.match(best?.path ?? '', new RegExp(`topic${topic}\\.`))
      }
    }

    web.child.kill('SIGKILL')
    await Promise.all([web.done, server.client.close(), worktreeServer.client.close()])
    for (let tries = 0; tries < 100 && processesIn(rig.dir).length > 0; tries++) await sleep(100)
    assert.deepEqual(processesIn(rig.dir), [], 'orphans')

    const kept = new Set((await json('insight', 'list')).items.map((item) => item.title))
    assert.deepEqual(
      record.acknowledged.filter((title) => !kept.has(title)),
      [],
      'lost saves',
    )
    const tasks = new Set((await json('task', 'list', '--all')).tasks.map((task) => task.id))
    assert.deepEqual(
      record.tasks.filter(({ id }) => !tasks.has(id)),
      [],
      'lost tasks',
    )
    assert.deepEqual((await json('doctor')).degraded, [])

    const growth = growthIn(samples)
    for (const { subject, figure, early, late } of growth) t.diagnostic(`${subject}, ${figure}: ${early} → ${late}`)
    // Half of the run lies between the two quarters. Each hooked conversation leaves its state, and a lock for that.
    const stored = (kept.size * KILOBYTES_A_SAVE + tasks.size * KILOBYTES_A_TASK) / 2
    const allowances = { 'data kilobytes': stored, 'cache files': record.tasks.length }
    const earned = ({ subject, figure }) => allowances[`${subject} ${figure}`] ?? 0
    // dsh 0.2.1 grows by as much without the plugin, so the engine's memory is judged in the MCP server.
    const isOurs = ({ subject, figure }) => subject !== 'dsh web' || figure !== 'megabytes'
    assert.deepEqual(
      growth.filter(isOurs).filter((row) => row.late > 1.25 * row.early + SLACK[row.figure] + earned(row)),
      [],
    )
  },
)
