// Mangled files, commits, reports and conversations, through the tools that read them.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { parseHits } from '../../scripts/lib/hits.js'
import { ROOT } from '../../scripts/lib/paths.js'
import { writeFiles } from '../support/files.js'
import { createFuzzer } from '../support/fuzz.js'
import { docxOf, pptxOf, xlsxOf } from '../support/office.js'
import { createSandbox, git } from '../support/sandbox.js'
import { eventually } from '../support/waiting.js'

const PATIENT = { indexWaitMs: 600_000 }
const SAMPLES = path.join(ROOT, 'crates/index/src/symbols/samples')
const PANIC = /internal error/
const REPORT = `Please fix this:
## Cart.total doesn't round 退款
<!-- Describe the bug -->
Calling \`add_item()\` raises. See src/cart.py:12.

\`\`\`
  File "/srv/shop/cart.py", line 12, in total
\`\`\`
`

/** A tool's answer or refusal, neither of which may come from a panic. */
async function answerOf(talk, name, args) {
  const { text } = await talk.send('callTool', { name, arguments: args })
  assert.doesNotMatch(text, PANIC, `${name} ${JSON.stringify(args)}: ${text}`)
  return text
}

test('a mangled Office file is read or named, and costs no other file', async (t) => {
  const [sandbox, fuzzer] = [createSandbox(t), createFuzzer('office')]
  const root = sandbox.folder({ 'sound.docx': docxOf(['quokka']) })
  const talk = sandbox.open(root, PATIENT)
  const rows = Array(3).fill(['退款', 'zeppelin'])
  for (const round of fuzzer.rounds(2)) {
    const spoil = (xml) => fuzzer.choice([fuzzer.mutated(xml), xml.replace(/(?<=")\w+(?=")/g, fuzzer.mutated)])
    const files = {
      'a.docx': docxOf(['# Shop', 'zeppelin', '## 退款', `zeppelin ${round}`], spoil),
      'a.pptx': pptxOf(rows, spoil),
      'a.xlsx': xlsxOf({ 服务: rows }, spoil),
    }
    writeFiles(root, files)
    await answerOf(talk, 'index_repo', {})
    for (const path of Object.keys(files)) {
      assert.match(await answerOf(talk, 'outline', { path }), /\(text in \d+ |is not indexed: \S/)
    }
    assert.doesNotMatch(await answerOf(talk, 'query_memory', { query: 'zeppelin' }), /were not searched/)
  }
  assert.match(await talk.query('quokka'), /^1\. sound\.docx/m)
})

test('mangled code gives outlines, usages and hits for mangled reports, all on lines that it has', async (t) => {
  const [sandbox, fuzzer] = [createSandbox(t), createFuzzer('code')]
  const root = sandbox.folder()
  const talk = sandbox.open(root, PATIENT)
  const samples = fs
    .readdirSync(SAMPLES)
    .map((name) => [path.basename(name, '.txt'), fs.readFileSync(path.join(SAMPLES, name), 'utf8')])
  let checked = 0
  for (const round of fuzzer.rounds(2)) {
    const files = Object.fromEntries(samples.map(([name, text]) => [name, fuzzer.mutated(text)]))
    writeFiles(root, files)
    assert.doesNotMatch(await answerOf(talk, 'index_repo', {}), /parser gave up/, `round ${round}`)
    await answerOf(talk, 'outline', {})
    await answerOf(talk, 'outline', { path: '.' })
    for (const [name, text] of Object.entries(files)) {
      const symbol = fuzzer.choice(text.match(/[a-z]\w{3,}/gi))
      await answerOf(talk, 'outline', { path: fuzzer.choice([name, `${name}:9`, fuzzer.mutated(`${name}:3-9`)]) })
      await answerOf(talk, 'outline', { symbol: fuzzer.choice([symbol, fuzzer.mutated(`Cart.${symbol}`)]) })
      assert.match(await answerOf(talk, 'find_usages', { symbol }), new RegExp(`^${symbol}: \\d+ usage`, 'im'))
      for (const hit of parseHits(await answerOf(talk, 'query_memory', { query: fuzzer.mutated(REPORT + symbol) }))) {
        const lines = files[hit.path].split(/\r?\n/)
        assert.ok(hit.line <= hit.endLine && hit.endLine <= lines.length, JSON.stringify([hit, lines]))
        checked++
      }
    }
  }
  assert.ok(checked > 0)
})

test('whatever a commit says, its words find its file', async (t) => {
  const [sandbox, fuzzer] = [createSandbox(t), createFuzzer('commits')]
  const root = sandbox.project({ 'a.js': 'let a\n' })
  const names = Array.from(fuzzer.rounds(12), (round) => [`zeppelin${round}x`, `${round} 文件.js`])
  for (const [word, name] of names) {
    writeFiles(root, { [name]: 'export function total() {}\n' })
    git(root, 'add', '--all')
    git(root, 'commit', '--quiet', '--message', `${word} ${fuzzer.mutated('Round 退款\n\nIt was short.')}\x1e\x1f`)
  }
  const talk = sandbox.open(root, PATIENT)
  for (const [word, name] of names) {
    await eventually(async () => parseHits(await talk.query(`total ${word}`))[0].path, name)
  }
})

test('whatever is said and run, the record gives a card that fits', async (t) => {
  const [sandbox, fuzzer] = [createSandbox(t), createFuzzer('record')]
  const talk = sandbox.open(sandbox.project({ 'a.js': 'let a\n' }), PATIENT)
  for (const round of fuzzer.rounds(8)) {
    const worker = talk.other({ id: `worker ${round}` })
    await worker.step(fuzzer.mutated(REPORT))
    await worker.send('agentSpoke', { text: fuzzer.mutated('The cause is 时区. "OR" NEAR(a b)*\n\n- one\n- two') })
    await worker.send('toolFinished', { name: 'write', arguments: { file_path: 'a.js' } })
    await worker.send('toolFinished', {
      name: 'bash',
      arguments: { command: fuzzer.mutated('cd api && pytest -q 2>&1 | tail -5') },
      exit: { exitCode: 1, stdout: fuzzer.mutated('FAILED tests/test_a.py::test_yen - assert 99 == 100\n1 failed\n') },
    })
    await worker.send('turnEnded')
    const [, taskId] = /^(tsk_\w+) .*\[current\]/m.exec(await answerOf(worker, 'list_tasks', {}))
    const { card } = JSON.parse(await talk.other({ id: `heir ${round}` }).tool('select_task', { taskId }))
    assert.ok([...card].length <= 4000 && card.includes('a.js'), card)
    await talk.query(`What did we find last time? ${fuzzer.mutated('cause "OR" 时区* NEAR(a')}`, { type: 'task' })
  }
  assert.doesNotMatch(await talk.tool('memory_stats'), /Degraded/)
})
