// Every way in at once, on one project that keeps changing, while processes are killed.
// THROUGHLINE_SOAK_SECONDS sets the length.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { connectMcp } from './support/agents.js'
import { createChurn, randomBelow, TOPICS } from './support/churn.js'
import { startModel, textOf } from './support/model.js'
import { launch } from './support/process.js'
import { createRig, query } from './support/rig.js'
import { diskUseOf, processesIn, usageOf } from './support/usage.js'

const SECONDS = Number(process.env.THROUGHLINE_SOAK_SECONDS) || 600
const skip = process.platform !== 'linux' && 'it reads /proc'
/** What a figure may gain besides a quarter, since it is sampled in the middle of work. */
const SLACK = { megabytes: 24, threads: 4, handles: 8, watches: 16, files: 40, kilobytes: 256 }
/** The row, its history and the backup's copy of both. */
const KILOBYTES_A_SAVE = 4
/** SQLite's write-ahead log fills to about half of this, and is then reused. */
const MAX_LOG_BYTES = 8 << 20

const median = (values) => values.sort((a, b) => a - b)[values.length >> 1]
const someTopic = () => `ledgerEntry${randomBelow(TOPICS)}`

/** What the actors were told, and how much they did. */
function createRecord(churn) {
  const counts = {}
  const count = (name, by = 1) => (counts[name] = (counts[name] ?? 0) + by)
  const acknowledged = []
  return {
    counts,
    count,
    acknowledged,
    newLesson: (actor) => ({ title: `Lesson ${count('saves tried')} of ${actor}` }),
    saved({ title }, reply) {
      assert.match(reply, /ins_\S+.*action=created/)
      acknowledged.push(title)
    },
    answered(answer, askedAt) {
      assert.doesNotMatch(answer, /were not searched/)
      assert.match(answer, /^(1\. |No match)/m)
      count('answers')
      count('citations', churn.check(answer, askedAt).length)
    },
  }
}

/** The model's side of a turn that saves a lesson and asks a question. */
function turnOf(actor, record) {
  const lesson = record.newLesson(actor)
  const resultIn = (request) => textOf(request.body.messages.findLast((message) => message.role === 'tool'))
  let askedAt
  return [
    { tool: 'save_lesson', args: lesson },
    (request) => {
      record.saved(lesson, resultIn(request))
      askedAt = performance.now()
      return query(someTopic())
    },
    (request) => {
      record.answered(resultIn(request), askedAt)
      return 'Done.'
    },
  ]
}

async function saveAndAsk(actor, record, tool) {
  const lesson = record.newLesson(actor)
  record.saved(lesson, await tool('save_lesson', lesson))
  for (let round = 0; round < 3; round++) {
    const askedAt = performance.now()
    record.answered(await tool('query_memory', { query: someTopic() }), askedAt)
  }
}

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
  `${SECONDS} s of dsh web, headless runs, MCP servers and commands on one changing project`,
  { skip },
  async (t) => {
    const [rig, headless] = [await createRig(t, { profile: 'web' }), await createRig(t)]
    const { env } = rig
    const cwd = rig.project()
    const cli = path.join(rig.packageDir, 'bin', 'throughline.js')
    const churn = createChurn(cwd)
    const record = createRecord(churn)

    const { model, dsh: web, call, say } = await rig.serve({ cwd })
    const server = await connectMcp(t, { cli, env, cwd, roots: [cwd] })

    let sessionId
    async function webTurn() {
      if (record.count('web turns') % 20 === 1) ({ sessionId } = await call('session.create', { cwd }))
      model.requests.length = 0
      const [save, ask, check] = turnOf('web', record)
      const checkedLast = (request) => check(request) && query(someTopic())
      await say(sessionId, 'Follow the script.', [save, ask, checkedLast])
    }

    async function headlessRun() {
      const steps = turnOf('headless', record)
      const doomed = record.count('headless runs') % 2 === 0
      const killSoon = () => {
        setTimeout(() => run.child.kill('SIGKILL'), randomBelow(300))
        return steps[0]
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
        for (;;) await saveAndAsk('a doomed server', record, tool).then(() => sleep(300))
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
      const lesson = record.newLesson('a command')
      const reply = await run(1000, 'call', 'save_lesson', JSON.stringify(lesson))
      if (reply) record.saved(lesson, reply)
      const askedAt = performance.now()
      const answer = await run(2000, 'search', someTopic())
      if (answer) record.answered(answer, askedAt)
      await run(1000, 'index', ...(randomBelow(4) ? [] : ['--reindex']))
      record.count('commands', 3)
    }

    async function change() {
      await churn.editMany()
      await sleep(randomBelow(3000))
      await churn.switchBranch()
      record.count('mass edits and branch switches')
    }

    const samples = []
    function sample() {
      const [cache, data] = ['cache', 'data'].map((name) => diskUseOf(path.join(env.THROUGHLINE_HOME, name), '-wal'))
      const log = fs.statSync(path.join(env.THROUGHLINE_HOME, 'data', 'memory.db-wal'), { throwIfNoEntry: false })
      assert.ok((log?.size ?? 0) <= MAX_LOG_BYTES, `the write-ahead log has ${log?.size} bytes`)
      samples.push({
        'dsh web': usageOf(web.child.pid),
        'MCP server': usageOf(server.client.transport.pid),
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
      repeat(1500, () => saveAndAsk('the server', record, server.tool)),
      repeat(6000, doomedServer),
      repeat(3000, commands),
      repeat(4000, change),
      repeat(500, sample),
    ])
    assert.ifError(failures[0])
    t.diagnostic(JSON.stringify({ ...record.counts, 'saves acknowledged': record.acknowledged.length }))
    assert.ok(['citations', 'kills', 'web turns'].every((name) => record.counts[name] > 0))

    // At rest, the index has caught up with every file.
    for (let topic = 0; topic < TOPICS; topic++) {
      const askedAt = performance.now()
      const [best] = churn.check(await server.tool('query_memory', { query: `ledgerEntry${topic}` }), askedAt)
      assert.match(best?.path ?? '', new RegExp(`topic${topic}\\.`))
    }

    web.child.kill('SIGKILL')
    await Promise.all([web.done, server.client.close()])
    for (let tries = 0; tries < 100 && processesIn(rig.dir).length > 0; tries++) await sleep(100)
    assert.deepEqual(processesIn(rig.dir), [], 'orphans')

    const json = async (...args) => JSON.parse((await rig.cli(['--json', ...args], { cwd })).stdout)
    const kept = new Set((await json('insight', 'list')).items.map((item) => item.title))
    assert.deepEqual(
      record.acknowledged.filter((title) => !kept.has(title)),
      [],
      'lost saves',
    )
    assert.deepEqual((await json('doctor')).degraded, [])

    const growth = growthIn(samples)
    for (const { subject, figure, early, late } of growth) t.diagnostic(`${subject}, ${figure}: ${early} → ${late}`)
    const earned = ({ subject, figure }) =>
      subject === 'data' && figure === 'kilobytes' ? (kept.size / 2) * KILOBYTES_A_SAVE : 0
    // dsh 0.2.1 grows by as much without the plugin, so the engine's memory is judged in the MCP server.
    const isOurs = ({ subject, figure }) => subject !== 'dsh web' || figure !== 'megabytes'
    assert.deepEqual(
      growth.filter(isOurs).filter((row) => row.late > 1.25 * row.early + SLACK[row.figure] + earned(row)),
      [],
    )
  },
)
