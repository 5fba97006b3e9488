import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { after, CLIENTS, isolate, LONG_RUN, program, ran, shopWith, switchShrinkingOn } from '../support/clients.js'

const skip = await isolate('codex')
const { shell } = CLIENTS.codex
const run = (cmd) => `tools.exec_command({ cmd: '${cmd}' })`
const retrying = (times) =>
  program(`for (let n = 0; n < ${times}; n++) await ${run('make deploy')}.catch(() => {}); text('all is well')`)
const SIDE_BY_SIDE = program(`await Promise.allSettled([${run('make deploy')}, ${run('make deploy -s')}])`)

test('a program gets past no hold by hiding the error, retrying or calling side by side', { skip }, async (t) => {
  const { cwd, converse } = await shopWith(t, 'codex')
  for (const options of [{ script: [retrying(22)] }, { script: [SIDE_BY_SIDE], args: ['--ephemeral'] }]) {
    fs.rmSync(path.join(cwd, 'ran'), { force: true })
    const { added } = await converse({ ...options, script: [...options.script, after(cwd, [], shell('make deploy'))] })
    assert.equal(added[1].match(/Drain the queue first/g).length, 1)
    assert.deepEqual(ran(cwd), ['deploy'])
  }
})

test('without the event for a request, the transcript tells where a program ends', { skip }, async (t) => {
  const { user, cwd, converse } = await shopWith(t, 'codex')
  const file = path.join(user.home, '.codex/hooks.json')
  const { hooks } = JSON.parse(fs.readFileSync(file, 'utf8'))
  fs.writeFileSync(file, JSON.stringify({ hooks: { ...hooks, PreModelRequest: undefined } }))
  await converse({ script: [retrying(2), after(cwd, [], shell('make deploy'))] })
  assert.deepEqual(ran(cwd), ['deploy'])
})

test('a long result is shrunk for a plain call, and never fails a program', { skip }, async (t) => {
  const { user, converse } = await shopWith(t, 'codex', LONG_RUN)
  switchShrinkingOn(user)
  const inProgram = await converse({ script: [program(`await ${run('make test')}; text('went on')`)] })
  assert.match(inProgram.results[0], /Script completed.*went on/s)
  const plain = await converse({
    args: ['--model', 'gpt-5.5'],
    script: [{ tool: 'exec_command', args: { cmd: 'make check' } }],
  })
  assert.match(plain.results[0], /^Exit code: 0\n.*not ok 2000.*Left out/s)
})
