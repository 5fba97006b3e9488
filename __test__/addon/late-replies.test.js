// The adapter stops waiting for a slow engine. Only the clock is faked, to make a quick one seem slow.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Bridge } from '../../plugin/bridge.js'
import { EngineClient } from '../../plugin/engine.js'
import { atEnd } from '../support/cleanup.js'
import { createSandbox } from '../support/sandbox.js'

const DEPLOY = { method: 'toolStarting', name: 'bash', arguments: { command: 'make deploy' }, nested: false }

test('a hold that came too late is not logged, and its lesson holds the next call', async (t) => {
  const sandbox = createSandbox(t)
  const cwd = sandbox.project()
  await sandbox.open(cwd).save({ title: 'Drain the queue', trigger: { when: { commands: ['make deploy'] } } })
  const engine = new EngineClient({ config: {} })
  const bridge = new Bridge({ get() {} }, engine)
  atEnd(t, () => bridge.close())
  const session = { header: { id: 'slow', cwd } }
  const consult = (request) => bridge.consult(request, { agent: { session } })
  const holdsLogged = async () => JSON.stringify(await sandbox.json(cwd, 'gate', 'log')).split('"hold"').length - 1

  const requests = t.mock.method(engine, 'request')
  t.mock.timers.enable({ apis: ['setTimeout'] })
  const givenUp = consult(DEPLOY)
  t.mock.timers.tick(60_000)
  t.mock.timers.reset()
  assert.equal(await givenUp, undefined)
  assert.match((await requests.mock.calls[0].result).hold, /Drain the queue/)
  assert.equal(await holdsLogged(), 0)

  await consult({ method: 'step', step: 2 })
  const reply = await consult(DEPLOY)
  assert.match(reply.hold, /Drain the queue/)
  bridge.settle(reply, session, { delivered: true })
  await bridge.finish()
  assert.equal(await holdsLogged(), 1)
})
