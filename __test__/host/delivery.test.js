// A hold arrives whatever else is slow, and counts only if it did arrive.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { atEnd } from '../support/cleanup.js'
import { launch } from '../support/process.js'
import { bash, createRig, query, subagent } from '../support/rig.js'
import { waitFor } from '../support/web.js'

const DEPLOY = bash('sh deploy.sh')
const HELD = /Nothing ran.*Drain the queue/s
const STOPPER = { insert: [{ id: 'stopper', name: new URL('../support/plugins/stopper.js', import.meta.url).href }] }
const HOLD_WRITE_LOCK = `new (require('node:sqlite').DatabaseSync)(process.argv[1], { timeout: 60_000 }).exec('BEGIN IMMEDIATE')
console.log('locked')
setInterval(() => {}, 1000)`

async function shop(t, options) {
  const rig = await createRig(t, { profile: 'web' })
  const cwd = rig.project({ 'deploy.sh': 'touch deployed\n' })
  await rig.save(cwd, 'Drain the queue', { commands: ['sh deploy.sh'] })
  const web = await rig.serve({ cwd, ...options })
  return {
    rig,
    cwd,
    web,
    open: async () => (await web.call('session.create', { cwd })).sessionId,
    json: async (...args) => JSON.parse((await rig.cli(['--json', ...args], { cwd })).stdout),
  }
}

/** A turn that the stopper ends at its one call, so that the model never has its last words. */
async function stoppedTurn(web, sessionId, text, call) {
  web.model.follow([call], sessionId)
  await web.call('session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text }] })
  await waitFor(web.dsh, () => web.model.requests.some(({ calls }) => calls.length > 0))
  await web.idle(sessionId)
}

test('a todo list that waits for the store stalls no hold or search', async (t) => {
  const { rig, web, open } = await shop(t)
  const store = path.join(rig.env.THROUGHLINE_HOME, 'data', 'memory.db')
  // The host's Node, which has SQLite built in.
  const writer = launch(rig.host.program, ['-e', HOLD_WRITE_LOCK, store])
  atEnd(t, () => writer.child.kill() && writer.done)
  await waitFor(writer, () => writer.output.stdout.includes('locked'))

  const plan = { tool: 'todo_write', args: { todos: [{ content: 'Ship it', status: 'in_progress' }] } }
  const [planner, other] = await Promise.all([
    web.say(await open(), 'Plan the release', [plan, DEPLOY, subagent('Deploy it.', [DEPLOY])]),
    web.say(await open(), 'Release it', [query('drain the queue')]),
  ])
  assert.match(planner.results[1], HELD)
  assert.match(planner.subagents.results[0], HELD)
  assert.match(other.results[0], /Drain the queue/)
  assert.match((await web.say(await open(), 'Release it', [DEPLOY])).results[0], HELD)
})

test('a hold that the user stopped is not logged, and holds the next attempt', async (t) => {
  const { cwd, web, open, json } = await shop(t, { patch: [STOPPER] })
  const sessionId = await open()
  await stoppedTurn(web, sessionId, 'Release it', DEPLOY)

  assert.match((await web.say(sessionId, 'Try again', [DEPLOY])).results[0], HELD)
  assert.ok(!fs.existsSync(path.join(cwd, 'deployed')))
  await web.stop()
  assert.equal(JSON.stringify(await json('gate', 'log')).match(/"hold"/g).length, 1)
})

test("an error's lesson that no step carried is not logged, and comes with the next failure", async (t) => {
  const stopper = { insert: [{ ...STOPPER.insert[0], config: { at: 'tools/post-execute' } }] }
  const { rig, cwd, web, open, json } = await shop(t, { patch: [stopper] })
  await rig.save(cwd, 'Start the broker', { errors: ['broker is unreachable'] })
  const [sessionId, fail] = [await open(), bash('echo "Error: broker is unreachable" >&2; exit 1')]
  await stoppedTurn(web, sessionId, 'Send it', fail)

  const { injected } = await web.say(sessionId, 'Try again', [fail])
  assert.doesNotMatch(injected[0].join(), /Start the broker/)
  assert.match(injected[1].join(), /Start the broker/)
  await web.stop()
  const log = JSON.stringify(await json('gate', 'log'))
  assert.equal(log.match(/"injected":\[\{/g).length, 1, log)
})
