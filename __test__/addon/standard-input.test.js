import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { test } from 'node:test'
import { CLI, createSandbox } from '../support/sandbox.js'

const CALL = '{"name": "write", "arguments": {"file_path": "café fermé.md"}}'

test('JSON on standard input is UTF-8, with or without a byte-order mark, while a file may be in an old encoding', (t) => {
  const cwd = createSandbox(t).project({
    'pool.json': '[]',
    'scenarios.jsonl': Buffer.from('{"id": "café fermé"}', 'latin1'),
  })
  const run = (input, ...args) => spawnSync(process.execPath, [CLI, ...args], { cwd, input, encoding: 'utf8' })

  assert.match(run(`\uFEFF${CALL}\r\n`, 'gate', 'ops').stdout, /café fermé/)
  assert.match(run('\uFEFF{"title": "Café"}\r\n', 'call', 'save_lesson', '-').stdout, /ins_/)
  assert.match(run('', 'gate', 'replay', '--pool', 'pool.json', 'scenarios.jsonl').stdout, /café fermé/)

  const refused = run(Buffer.from(CALL, 'latin1'), 'gate', 'ops')
  assert.equal(refused.status, 1)
  assert.match(refused.stderr, /Standard input must be UTF-8/)
})
