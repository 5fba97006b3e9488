// The gate as it is wired to the store and the command line. Its decisions are tested in Rust.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { bytesUnder, CLI, createSandbox } from '../support/sandbox.js'

const fixture = (name) => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url))
const jsonLines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
const hold = async (talk, command) => (await talk.send('toolStarting', { name: 'bash', arguments: { command } })).hold
const DEPLOY = {
  title: 'Migrate before deploying',
  trigger: { when: { commands: ['make deploy'], intents: ['go live'] } },
}

test('a lesson from another process holds at once, follows package scripts, and stops when it is archived', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'package.json': '{"scripts": {"ship": "make deploy"}}' })
  const talk = sandbox.open(root)
  await talk.step('hello')
  assert.equal(await hold(talk, 'npm run ship'), undefined)
  const { id } = await sandbox.json(root, 'insight', 'save', JSON.stringify(DEPLOY))
  assert.match(await hold(talk, 'npm run ship'), /Nothing ran.*Migrate before deploying/s)
  await talk.step()
  assert.equal(await hold(talk, 'npm run ship'), undefined)

  assert.match(await talk.other({ id: 'asking' }).step('Time to go live with the aardvark'), /Migrate before deploying/)
  assert.equal(await talk.other({ id: 'child', parentId: 'first' }).step('Time to go live'), undefined)
  const { records } = await sandbox.json(root, 'gate', 'log')
  assert.deepEqual(
    records.map(({ injected }) => [injected[0].id, injected[0].channel]),
    [
      [id, 'hold'],
      [id, 'trigger'],
    ],
  )
  assert.ok(!bytesUnder(path.join(sandbox.data, 'logs')).includes('aardvark'))

  assert.equal((await sandbox.json(root, 'insight', 'archive', id)).hitCount, 2)
  assert.equal(await hold(talk.other({ id: 'later' }), 'make deploy'), undefined)
})

test('a trigger that can never fire is reported when it is saved, and by gate check', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project()
  const reply = await sandbox
    .open(root)
    .tool('save_lesson', { title: 'Dead', trigger: { when: { ops: ['teleport'] } } })
  assert.match(reply, /teleport.*can never fire/s)
  assert.deepEqual(
    (await sandbox.json(root, 'gate', 'check')).items.map((item) => item.title),
    ['Dead'],
  )
})

test('gate ops reads at least 97% of the labelled calls exactly', (t) => {
  createSandbox(t)
  const input = fs.readFileSync(fixture('ops/cases.jsonl'), 'utf8')
  const answers = jsonLines(
    execFileSync(process.execPath, [CLI, 'gate', 'ops', '--root', '/home/dev/project'], { input, encoding: 'utf8' }),
  )
  const cases = jsonLines(input)
  const exact = cases.filter(({ ops, ops_optional: optional = [] }, index) => {
    const found = answers[index].ops.filter((op) => op !== 'shell-run' && !optional.includes(op))
    return found.sort().join() === ops.sort().join()
  })
  assert.ok(exact.length >= 0.97 * cases.length, `${exact.length} of ${cases.length}`)
})

test('gate replay has 97% recall at 88% precision on the reference set', async (t) => {
  const sandbox = createSandbox(t)
  const [pool, file] = [fixture('injection/pool.json'), fixture('injection/scenarios.jsonl')]
  const answers = jsonLines(
    (await sandbox.cli(sandbox.dir, 'gate', 'replay', '--root', '/home/dev/project', '--pool', pool, file)).stdout,
  )
  const scenarios = jsonLines(fs.readFileSync(file, 'utf8')).map((scenario, index) => ({
    ...scenario,
    given: answers[index].injected.filter((id) => !scenario.acceptable.includes(id)),
  }))
  const right = scenarios.flatMap(({ given, must }) => given.filter((id) => must.includes(id))).length
  assert.ok(right >= 0.88 * scenarios.flatMap(({ given }) => given).length, 'precision')
  assert.ok(right >= 0.97 * scenarios.flatMap(({ must }) => must).length, 'recall')
})
