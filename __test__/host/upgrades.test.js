// dsh migrates a conversation's log when a later release opens it, and refuses a log that holds anything unexpected.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { filesAt } from '../../scripts/lib/files.js'
import { CURRENT_HOST, HOSTS, OLDEST_HOST } from '../../scripts/lib/host.js'
import { startJudge } from '../support/judge.js'
import { textOf } from '../support/model.js'
import { bash, createRig, query, subagent } from '../support/rig.js'

const FILES = {
  'build.mjs': 'for (let n = 0; n < 900; n++) console.log(`Compiling module ${n} of the shop`)\n',
  'migrate.sh': 'echo "error: the ledger database is locked" >&2; exit 3\n',
}
const CALLER = { insert: [{ id: 'caller', name: new URL('../support/plugins/caller.js', import.meta.url).href }] }
const TODOS = [{ content: 'Write the refund tests', status: 'in_progress' }]

/** What the model reads of each kind of message that we add to a conversation. */
const KINDS = {
  'a task card after a compaction': /\[Memory Inject\][^]*Write the refund tests/,
  'a lesson before a step': /\[Memory Inject\][^]*Tell support/,
  'a hold': /Nothing ran[^]*Drain the queue/,
  'a lesson beside a result': /\[Memory Inject\][^]*Stop the other migration/,
  'a shrunk result': /\[throughline\] Left out/,
  'the result of a tool of ours': /build\.mjs:1/,
  'a nudge from the judge': /^\[throughline\][^]*Take it now/,
}

function assertHoldsEveryKind({ steps }) {
  const texts = steps.at(-1).body.messages.map(textOf)
  const missing = Object.keys(KINDS).filter((kind) => !texts.some((text) => KINDS[kind].test(text)))
  assert.deepEqual(missing, [])
}

/** A dsh web home with every feature on that writes to a conversation. */
async function talkativeHome(t) {
  const rig = await createRig(t, { profile: 'web', version: OLDEST_HOST })
  const judge = await startJudge(t, (id, state) => Number(id === 'promised' && /Next I/.test(state.final_message)))
  const judging = {
    enabled: true,
    judges: { main: judge.entry() },
    modes: { default: 'off', 'turn.continue': 'active' },
  }
  const patch = [
    CALLER,
    { id: 'throughline-judge', config: judging },
    { id: 'throughline-budget', config: { tail: { enabled: true } } },
  ]
  const cwd = rig.project(FILES)
  await rig.save(cwd, 'Tell support', { intents: ['go live'] })
  await rig.save(cwd, 'Drain the queue', { commands: ['make deploy'] })
  await rig.save(cwd, 'Stop the other migration', { errors: ['the ledger database is locked'] })

  /** Starts a conversation with every kind of message, and returns its id. */
  async function converse(web) {
    const { sessionId } = await web.call('session.create', { cwd })
    await web.say(sessionId, 'Add partial refunds', [
      { tool: 'todo_write', args: { todos: TODOS } },
      { tool: 'caller', args: { action: 'type', line: '/tasks' } },
      subagent('Try the migration.', [bash('sh migrate.sh')]),
      bash('seq 400'),
      // dsh compacts and asks again, and our card is added in the middle of the step.
      { status: 400, error: 'context length exceeded' },
    ])
    const script = [bash('make deploy'), bash('sh migrate.sh'), bash('node build.mjs'), query('Compiling module')]
    assertHoldsEveryKind(await web.say(sessionId, 'Time to go live', [...script, 'Next I will run the tests.']))

    // The panel sets the host's todo list between turns.
    const ask = (endpoint, args) => web.askAsPanel({ sessionId, endpoint, arguments: args })
    const [{ id }] = (await ask('tasks', { archived: false, limit: 1 })).value.tasks
    for (const action of ['unbind', 'resume']) assert.ifError((await ask('changeTask', { action, id })).error)
    return sessionId
  }
  return { rig, cwd, converse, serve: () => rig.serve({ cwd, patch }) }
}

test('a conversation with every kind of message of ours goes on in each later dsh', async (t) => {
  const { rig, converse, serve } = await talkativeHome(t)
  const [oldest, middle, current] = HOSTS

  let web = await serve()
  const [stepByStep, inOneLeap] = [await converse(web), await converse(web)]
  await web.stop()

  await rig.upgrade(middle)
  web = await serve()
  await t.test(`from ${oldest} to ${middle}`, async () => assertHoldsEveryKind(await web.say(stepByStep, 'Go on')))
  const fromMiddle = await converse(web)
  await web.stop()

  await rig.upgrade(current)
  web = await serve()
  await t.test(`and from there to ${current}`, async () => assertHoldsEveryKind(await web.say(stepByStep, 'Go on')))
  await t.test(`from ${oldest} to ${current}`, async () => assertHoldsEveryKind(await web.say(inOneLeap, 'Go on')))
  await t.test(`from ${middle} to ${current}`, async () => assertHoldsEveryKind(await web.say(fromMiddle, 'Go on')))
  const fromCurrent = await converse(web)
  await web.stop()

  web = await serve()
  await t.test(`in ${current} after a restart`, async () => assertHoldsEveryKind(await web.say(fromCurrent, 'Go on')))
})

test('doctor finds the conversations that release 0.1.0 made unopenable, and repairs them', async (t) => {
  const { rig, cwd, converse, serve } = await talkativeHome(t)
  const doctor = async (...args) => JSON.parse((await rig.cli(['doctor', '--json', ...args], { cwd })).stdout)
  // That release wrote the source of the latest format into a log of any format.
  const messages = filesAt(path.join(rig.packageDir, 'dist')).find((file) =>
    fs.readFileSync(file, 'utf8').includes('NAMED_SOURCES_FORMAT = '),
  )
  const today = fs.readFileSync(messages, 'utf8')
  fs.writeFileSync(messages, today.replace(/NAMED_SOURCES_FORMAT = \d+/, 'NAMED_SOURCES_FORMAT = 0'))

  let web = await serve()
  const repairedWhileOpen = await converse(web)
  await t.test('while the old dsh has one open, and goes on writing to it', async () => {
    assert.equal((await doctor('--repair')).conversations.repaired.length, 2, 'with its subagent')
    await web.say(repairedWhileOpen, 'Remember the word pelican')
  })
  const refused = await converse(web)
  await web.stop()
  fs.writeFileSync(messages, today)
  await rig.upgrade(CURRENT_HOST)
  web = await serve()

  await t.test('after the new dsh has refused one', async () => {
    await assert.rejects(web.say(refused, 'Go on'), /unclassified message source/)
    assert.match((await rig.cli(['doctor'], { cwd })).stdout, /cannot open \d conversations.*--repair/)
    const { ok, conversations } = await doctor()
    const before = conversations.unopenable.map((log) => fs.readFileSync(log))
    assert.ok(!ok && conversations.unopenable.some((log) => log.includes(refused)))

    const { repaired } = (await doctor('--repair')).conversations
    assert.deepEqual(
      repaired.map(({ original }) => fs.readFileSync(original)),
      before,
    )
    assertHoldsEveryKind(await web.say(refused, 'Go on'))
    const resumed = await web.say(repairedWhileOpen, 'Go on')
    assertHoldsEveryKind(resumed)
    assert.match(JSON.stringify(resumed.steps[0].body), /pelican/)
  })
  await t.test('and a repeat finds nothing to do', async () => {
    assert.deepEqual((await doctor('--repair')).conversations, { unopenable: [], repaired: [], failed: [] })
  })
})
