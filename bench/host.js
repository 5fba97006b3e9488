// What the plugin adds to a real dsh: to its boot, and to a step where nothing fires. Prints Markdown.
//
//   node bench/host.js
import { milliseconds, number, table } from './markdown.js'
import { percentile } from './samples.js'
import { printIfStarted } from './scratch.js'

/** One boot differs from the next by more than the plugin adds. */
const BOOTS = 40
const STEPS = 30
const LESSONS = 50

export async function hostSection() {
  // The tests' rig, which has no types.
  const { createRig } = await import(new URL('../__test__/support/rig.js', import.meta.url).href)
  /** @type {(() => void)[]} */
  const cleanups = []
  const lifetime = { after: (/** @type {() => void} */ cleanup) => cleanups.push(cleanup) }
  try {
    const [bare, ours] = [
      await sideOf(await createRig(lifetime, { plugins: [] })),
      await sideOf(await createRig(lifetime)),
    ]
    for (let n = 0; n < LESSONS; n++) {
      await ours.rig.save(ours.cwd, `Drain queue${n} first`, { commands: [`make deploy${n}`] })
    }
    // In turn, so that a slow spell of the machine falls on both. The first boot of each sets its profile up.
    for (let round = 0; round <= BOOTS; round++) {
      for (const side of round % 2 ? [bare, ours] : [ours, bare]) await side.converse(round > 0)
    }
    const rows = /** @type {const} */ ([
      ['Boot, to the first model request', 'boots'],
      ['A step that runs `true` in the shell', 'steps'],
    ]).map(([title, metric]) => {
      const [without = NaN, with_ = NaN] = [bare, ours].map((side) => percentile(side[metric], 50))
      return [title, milliseconds(without), milliseconds(with_), `${number((with_ / without - 1) * 100)}%`]
    })
    const method = `Medians of ${BOOTS} headless conversations of ${STEPS} steps, with ${LESSONS} lessons saved.`
    return `## In dsh\n\n${method}\n\n${table(['', 'dsh alone', 'With Throughline', 'Added'], rows)}`
  } finally {
    for (const cleanup of cleanups) cleanup()
  }
}

/** @param {any} rig */
async function sideOf(rig) {
  const cwd = rig.project({ 'index.js': 'export const answer = 42\n' })
  /** @type {{ boots: number[], steps: number[] }} */
  const { boots, steps } = { boots: [], steps: [] }
  /** @param {boolean} counted */
  async function converse(counted) {
    /** @type {number[]} */
    const asked = []
    const step = () => {
      asked.push(performance.now())
      return { tool: 'bash', args: { command: `true ${asked.length}`, description: 'Nothing' } }
    }
    const started = performance.now()
    await rig.converse({ cwd, script: Array(STEPS + 1).fill(step), env: { DSH_PERMISSION_MODE: 'danger-full-access' } })
    if (!counted) return
    const [boot = NaN, ...gaps] = asked.map((at, n) => at - (asked[n - 1] ?? started))
    boots.push(boot)
    steps.push(...gaps)
  }
  return { rig, cwd, boots, steps, converse }
}

await printIfStarted(import.meta.url, hostSection)
