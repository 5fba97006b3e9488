// What our hooks add to each tool call in real Claude Code: node bench/claude-code.js [lessons]. Prints Markdown.
import fs from 'node:fs'
import path from 'node:path'
import { ROOT } from '../scripts/lib/paths.js'
import { table } from './markdown.js'
import { percentile } from './samples.js'

const ROUNDS = 3
const CALLS = 20
const LESSONS = Number(process.argv[2] ?? 100)

// The tests' rig, which has no types.
const { CLIENTS, createUser, isolate, SHOP } = await import(
  new URL('../__test__/support/clients.js', import.meta.url).href
)
const { connectMcp } = await import(new URL('../__test__/support/agents.js', import.meta.url).href)
const obstacle = await isolate('claude-code')
if (obstacle) throw new Error(`Nothing was measured, because ${obstacle}.`)

/** @type {(() => unknown)[]} */
const cleanups = []
const lifetime = { after: (/** @type {() => unknown} */ cleanup) => cleanups.push(cleanup) }
try {
  const user = await createUser(lifetime, ['claude-code'])
  const cwd = user.project(SHOP)
  await user.throughline(['setup', 'claude-code', '--write'])
  const mcp = await connectMcp(lifetime, { env: user.env, roots: [cwd] })
  for (let n = 0; n < LESSONS; n++) {
    await mcp.tool('save_lesson', { title: `Drain queue${n} first`, trigger: { when: { commands: [`make job${n}`] } } })
  }

  const file = path.join(user.home, '.claude', 'settings.json')
  const settings = JSON.parse(fs.readFileSync(file, 'utf8'))
  const command = `node '${path.join(ROOT, 'bin', 'throughline.js')}' hook claude-code --batches`
  const asCommands = Object.keys(settings.hooks).map((event) => [event, [{ hooks: [{ type: 'command', command }] }]])
  const sides = [
    { name: 'None', hooks: {} },
    { name: 'As `setup` writes them', hooks: settings.hooks },
    { name: 'A command for each event', hooks: Object.fromEntries(asCommands) },
  ].map((side) => ({ ...side, steps: /** @type {number[]} */ ([]) }))

  // The sides take turns, so that a change in the machine's load meets them all alike.
  for (let round = 0; round < ROUNDS; round++) {
    for (const { hooks, steps } of sides) {
      fs.writeFileSync(file, JSON.stringify({ ...settings, hooks }))
      let last = 0
      const timed = (/** @type {number} */ n) => () => {
        if (n > 0) steps.push(performance.now() - last)
        last = performance.now()
        return CLIENTS['claude-code'].shell(`echo ${n}`)
      }
      await user.converse('claude-code', { cwd, script: Array.from({ length: CALLS + 1 }, (_, n) => timed(n)) })
    }
  }
  const medians = sides.map(({ steps }) => percentile(steps, 50) ?? NaN)
  const rows = medians.map((ms, at) => [
    sides[at]?.name ?? '',
    `${ms.toFixed(0)} ms`,
    `${(ms - (medians[0] ?? NaN)).toFixed(0)} ms`,
  ])
  console.log(`Medians of ${ROUNDS * CALLS} steps that run \`echo\`, with ${LESSONS} lessons.\n`)
  console.log(table(['Hooks', 'A step', 'Added'], rows))
} finally {
  for (const cleanup of cleanups) await cleanup()
}
