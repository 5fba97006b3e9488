import assert from 'node:assert/strict'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { test } from 'node:test'
import { CURRENT_HOST } from '../../scripts/lib/host.js'
import { atEnd } from '../support/cleanup.js'
import { writeFiles } from '../support/files.js'
import { textOf } from '../support/model.js'
import { bash, createRig } from '../support/rig.js'
import { converseTyping, typed } from '../support/typing.js'
import { eventually } from '../support/waiting.js'

const FAILING = [40, 700, 1300, 1900, 2460]
const FILES = {
  'cart.test.mjs': `import assert from 'node:assert/strict'
import { test } from 'node:test'
for (let n = 0; n < 2500; n++) {
  test(\`the cart totals basket number \${n}\`, () => assert.equal([${FAILING}].includes(n) ? n + 0.5 : n, n))
}
`,
  'build.mjs': 'for (let n = 0; n < 900; n++) console.log(`Compiling module ${n} of the shop`)\n',
  'src/cart.js': Array.from({ length: 300 }, (_, n) => `export const price${n} = ${n} // 单价\n`).join(''),
  '.dsh/skills/release/SKILL.md': '---\nname: release\ndescription: Cut a release\n---\nTag it.\n',
}
const RUN_TESTS = bash('node --test-reporter=tap cart.test.mjs')
const READ = { tool: 'read', args: { file_path: 'src/cart.js' } }
const configured = (config) => [{ id: 'throughline-budget', config }]
const keptIn = (text) => /\S+throughline-output\S+\.txt/.exec(text)[0]
const toolsOf = (step) => step.body.tools.map((tool) => tool.function.name)
const figure = (text, pattern) => Number((pattern.exec(text) ?? assert.fail(text))[1].replaceAll(',', ''))

const isAddition = (text) => text.includes('"tool_addition"')

/** The tools of a recorded request that the model sees. */
function loadedIn({ body }) {
  const additions = body.messages.map(textOf).filter(isAddition).join()
  const loaded = body.tools.filter((tool) => !tool.deferred || additions.includes(`"${tool.function.name}"`))
  return loaded.map((tool) => ({ ...tool, deferred: undefined }))
}

/** The characters of a recorded request: those tools, and all text in its messages. */
function sizeOf({ body }) {
  const calls = body.messages.flatMap((message) => message.tool_calls ?? [])
  const texts = [...body.messages.map(textOf), ...calls.map((call) => call.function.name + call.function.arguments)]
  return JSON.stringify(loadedIn({ body })).length + texts.filter((text) => !isAddition(text)).join('').length
}

function assertAgrees({ budget, steps }) {
  for (const [title, recorded] of [
    ['Last request', sizeOf(steps.at(-1))],
    ['All requests', steps.map(sizeOf).reduce((sum, size) => sum + size)],
  ]) {
    const reported = figure(budget, new RegExp(`${title}: \\S+ \\(([\\d,]+) characters`))
    assert.ok(Math.abs(reported / recorded - 1) < 0.01, `${title}: ${reported} against ${recorded}`)
  }
}

test('by default every result reaches the model unchanged, and /budget agrees with the requests', async (t) => {
  const rig = await createRig(t)
  const cwd = rig.project(FILES)
  const script = [
    READ,
    READ,
    { tools: [bash('node build.mjs'), bash('node build.mjs; exit 3'), bash('cat src/cart.js')] },
    {
      tools: [
        { tool: 'grep', args: { pattern: 'price1' } },
        { tool: 'glob', args: { pattern: '*.js' } },
      ],
    },
    {
      tools: [
        { tool: 'read', args: { file_path: 'absent' } },
        { tool: 'skill', args: { name: 'release' } },
      ],
    },
  ]
  const run = await converseTyping(rig, { cwd, script })
  const without = await rig.converse({ cwd, script, patch: [{ id: 'throughline-budget', disabled: true }] })

  assert.deepEqual(run.results, without.results)
  assert.deepEqual(run.steps.at(-1).body, without.steps.at(-1).body)
  assert.equal(run.stderr, '')
  assertAgrees(run)
  assert.match(run.budget, /^Context: 100 tokens · 0% cache hits · 1 turn, 6 steps, 9 tool calls/)
  assert.match(run.budget, new RegExp(`Tools: ${loadedIn(run.steps[0]).length} visible`))
  assert.match(run.budget, /Skill catalogue: 1 skill/)
  for (const key of ['tail', 'dedup', 'toolset', 'readMany']) {
    assert.match(run.budget, new RegExp(`${key}.enabled\\): off; would have saved (at most )?~[1-9]`))
  }
  assert.match(run.budget, /Net cost: ~[1-9]/)
})

test('a deferred tool counts from when it is loaded, or from the start for a model that defers none', async (t) => {
  const rig = await createRig(t)
  const run = await converseTyping(rig, { script: [bash('true'), { tool: 'memory_stats' }, bash('true')] })
  assert.ok(loadedIn(run.steps[0]).length < run.tools.length)
  assertAgrees(run)
  assert.match(run.budget, new RegExp(`Tools: ${run.tools.length} visible`))

  const patch = [{ id: 'agent-default-model', config: { provider: 'deepseek-official', model: 'deepseek-v4-pro' } }]
  const whole = await converseTyping(rig, { patch, script: [bash('true')] })
  assert.equal(loadedIn(whole.steps[0]).length, whole.tools.length)
  assertAgrees(whole)
})

test('with shrinking on, a long failing suite arrives with every failure at a fraction of its size', async (t) => {
  const rig = await createRig(t)
  const cwd = rig.project(FILES)
  const readBack = ({ body }) => bash(`head -c 20000 '${keptIn(textOf(body.messages.at(-1)))}'`)
  const run = await converseTyping(rig, {
    cwd,
    patch: [{ id: 'throughline', disabled: true }],
    script: [RUN_TESTS, typed('/budget-set tail.enabled=true'), RUN_TESTS, readBack, bash('cat src/cart.js'), READ],
  })
  const [byHost, , shrunk, reread, source] = run.results
  const full = fs.readFileSync(keptIn(shrunk), 'utf8')

  for (const number of FAILING) {
    assert.ok(shrunk.includes(`not ok ${number + 1} - the cart totals basket number ${number}\n`), shrunk)
    assert.ok(shrunk.includes(`${number}.5 !== ${number}`), shrunk)
  }
  assert.match(shrunk, /cart\.test\.mjs:4/)
  assert.match(shrunk, /# fail 5\n[^]*\n\[exit code: 1\]$/)
  assert.ok(!byHost.includes('not ok 1301'), 'the host’s own cut loses the middle')
  assert.ok(shrunk.length < byHost.length / 5 && full.length > 4 * byHost.length, `${shrunk.length} of ${full.length}`)
  assert.equal(reread, full.slice(0, 20000))
  assert.equal(source, FILES['src/cart.js'])
  assert.ok(keptIn(shrunk).startsWith(rig.env.THROUGHLINE_HOME))

  assertAgrees(run)
  const [saved, rereads] = [/\(saved ~([\d,]+)/, /re-reads ~([\d,]+)/].map((pattern) => figure(run.budget, pattern))
  assert.ok(Math.abs(saved / ((4 * (byHost.length - shrunk.length)) / 2.2) - 1) < 0.01, run.budget)
  assert.equal(rereads, Math.round((3 * 20000) / 2.2))
})

test('a full text that is kept under /tmp, which the shell may not see, can be read and searched', async (t) => {
  const rig = await createRig(t)
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'throughline-home-'))
  atEnd(t, () => fs.rmSync(home, { recursive: true }))
  const lookAtIt = ({ body }) => {
    const file = keptIn(textOf(body.messages.at(-1)))
    const read = { tool: 'read', args: { file_path: file, offset: 451, limit: 1 } }
    return { tools: [read, { tool: 'grep', args: { pattern: 'module 450 ', path: file } }] }
  }
  const { results } = await rig.converse({
    cwd: rig.project(FILES),
    env: { THROUGHLINE_HOME: home },
    patch: configured({ tail: { enabled: true } }),
    script: [bash('node build.mjs'), lookAtIt],
  })
  assert.deepEqual(
    results.map((text) => text.includes('module 450 of')),
    [false, true, true],
  )
})

test('the tool table, repeat reads and read_many each work from one switch', async (t) => {
  const rig = await createRig(t)
  const cwd = rig.project({ ...FILES, 'logo.png': Buffer.from([137, 0, 1, 2]) })
  writeFiles(rig.dshHome, {
    'cordis.patch.yml': '- id: context-budget\n  config: {dedup: {enabled: true}}\n',
    'context-budget.json': '{"readMany": {"enabled": true}}',
  })
  const file = path.join(cwd, 'src', 'cart.js')
  function editKeepingTime() {
    const { atime, mtime } = fs.statSync(file)
    fs.writeFileSync(file, FILES['src/cart.js'].replace('price0', 'costs0'))
    fs.utimesSync(file, atime, mtime)
    return READ
  }
  const files = [
    { path: 'src/cart.js', offset: 2, limit: 1 },
    { path: 'absent' },
    { path: 'src' },
    { path: 'logo.png' },
  ]
  const run = await converseTyping(rig, {
    cwd,
    patch: configured({ toolset: { enabled: true } }),
    script: [
      READ,
      READ,
      editKeepingTime,
      { tool: 'read_many', args: { files } },
      typed('/budget-full'),
      { tools: ['/budget-full', '/budget-set tail.enable=1', '/budget-set enabled=false', '/budget'].map(typed) },
      { tools: [READ, typed('/budget-set enabled=true')] },
    ],
  })
  const [first, repeat, edited, many] = run.results
  assert.match(repeat, /^\[throughline\] Unchanged: src\/cart\.js/)
  assert.match(edited, /\n1: export const costs0 .*\n\[throughline\] Unchanged: src\/cart\.js \(lines 2-300\)/)
  assert.equal(run.results.at(-2), first.replace('price0', 'costs0'), 'the master switch stops the pointers')
  assert.match(many, /^=== src\/cart\.js \(lines 2-2 of 300\) ===\n2: export const price1 = 1 \/\/ 单价\n/)
  assert.match(many, /absent \(error: not found[^]*src \(error: not a regular file[^]*logo\.png \(error: .*binary/)

  const hidden = toolsOf(run.steps.at(-1)).filter((name) => !run.tools.includes(name))
  assert.ok(hidden.includes('workflow'), `${hidden}`)
  for (const name of ['read', 'write', 'edit', 'glob', 'grep', 'todo_write']) assert.ok(run.tools.includes(name))
  for (const step of run.steps.slice(1, 5)) assert.deepEqual(step.body.tools, run.steps[0].body.tools)

  const answers = run.answers.map(({ kind, text }) => `${kind}: ${text}`)
  assert.match(answers[0], new RegExp(`^success: Restored ${hidden.length} tools.*prefix cache`))
  assert.match(answers[1], /^success: No tools are hidden/)
  assert.match(answers[2], /^error: Nothing was saved: tail\.enable is not a known key/)
  assert.match(answers[4], /The budget is off/)
  // Switched off and on again, the ledger has been made afresh from the session's log.
  assertAgrees(run)
  assert.match((await rig.cli(['doctor'], { cwd })).stdout, /change `id: context-budget` to `id: throughline-budget`/)
})

test('a result that the host has pruned is read whole again, and the ledger follows the pruning', async (t) => {
  const rig = await createRig(t)
  const run = await converseTyping(rig, {
    cwd: rig.project(FILES),
    patch: [
      ...configured({ dedup: { enabled: true } }),
      { id: 'compaction-basic', config: { thresholdRatio: 0.02, retainRatio: 0.001 } },
    ],
    script: [READ, READ, bash('node build.mjs; node build.mjs'), READ],
  })
  const [first, repeat, , afterPruning] = run.results
  const shown = run.steps[3].body.messages.map(textOf)
  assert.match(repeat, /Unchanged/)
  assert.ok(!shown.includes(first), 'the host did prune it')
  assert.equal(afterPruning, first)
  assertAgrees(run)
})

test('a job is shrunk, an overlapping read brings only new lines, and a restart changes no saving', async (t) => {
  const rig = await createRig(t, { profile: 'web', version: CURRENT_HOST })
  const web = await rig.serve()
  const { workspace } = await web.call('workspace.create', { path: rig.project(FILES) })
  const { sessionId } = await web.call('session.create', { workspaceId: workspace.workspaceId })
  const ask = async (served, endpoint, args = {}) => {
    const { error, value } = await served.askAsPanel({ endpoint, arguments: args, sessionId })
    assert.ifError(error)
    return value
  }
  // The session and its agent are there already, as when "New Session" takes up an empty one.
  for (const feature of ['tail', 'dedup', 'toolset']) await ask(web, 'switchBudget', { feature, on: true })

  const readJob = ({ body }) => ({
    tool: 'job_output',
    args: { job_id: /\bbash-[\da-f]+/.exec(textOf(body.messages.at(-1)))[0], wait: true },
  })
  const { results, tools } = await web.say(sessionId, 'Build it', [
    { tool: 'read', args: { ...READ.args, offset: 101, limit: 100 } },
    READ,
    bash('node build.mjs', { run_in_background: true }),
    readJob,
  ])
  assert.match(results[1], /price99 .*\n\[throughline\] Unchanged: src\/cart\.js \(lines 101-200\).*\n201: /)
  assert.match(results[3], /module 899 .*\n\[throughline\] Left out .*\n\[status: completed.*\]$/)
  assert.ok(!tools.some((name) => name === 'workflow' || name.startsWith('schedule_')), `${tools}`)

  const savings = async (served) => {
    const { features } = (await ask(served, 'budget')).report
    return features.slice(0, 3).map(({ saved }) => saved.perStep)
  }
  await eventually(async () => (await savings(web)).every((chars) => chars > 3000), true)
  const before = await savings(web)
  await web.stop()
  const restarted = await rig.serve()
  await restarted.say(sessionId, 'Go on')
  await eventually(() => savings(restarted), before)
})
