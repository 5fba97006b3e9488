// How the work with insights grows with their number: in a new process, and in one that is running. Prints Markdown.
//
//   node bench/insights.js
import fs from 'node:fs'
import path from 'node:path'
import { megabytes, milliseconds, table } from './markdown.js'
import { CLI, inScratch, Place, printIfStarted, Samples } from './scratch.js'

const SIZES = [1000, 10_000, 50_000]
const ROUNDS = 15
const [LIST, MEMORY] = ['One page of `insight list`', 'Its peak memory']
const QUESTION = 'why does publishing ship a stale bundle'
const PROMPT = 'Find out why the tests of the payment service fail after a database migration.'
/** On Linux, `maxRSS` may be that of the process that started this one. */
const PEAK_MEMORY = `process.on('exit', () => {
  const status = process.platform === 'linux' ? require('node:fs').readFileSync('/proc/self/status', 'utf8') : ''
  console.error('peak', /VmHWM:\\s*(\\d+)/.exec(status)?.[1] ?? process.resourceUsage().maxRSS)
})`

export function insightsSection() {
  return inScratch(async (dir) => {
    const preload = path.join(dir, 'peak.cjs')
    fs.writeFileSync(preload, PEAK_MEMORY)
    const sides = SIZES.map((size) => {
      const place = new Place(path.join(dir, `${size}`)).fill(size)
      return { place, engine: place.open(), samples: new Samples() }
    })
    // All sizes run in each round, so that a change in the machine's load meets them alike.
    for (let round = 0; round < ROUNDS; round++) {
      for (const side of sides) {
        await timeProcesses(side, round, preload)
        await timeRequests(side, round)
      }
    }
    for (const { place, engine, samples } of sides) {
      await engine.close()
      fs.rmSync(path.join(place.env.THROUGHLINE_HOME, 'cache'), { recursive: true, force: true })
      await samples.time('`insight list` once, with the cache emptied', () => place.node([CLI, 'insight', 'list']))
    }
    const rows = (sides[0]?.samples.names ?? []).map((name) => {
      const medians = sides.map(({ samples }) => samples.median(name))
      const ratio = (medians.at(-1) ?? NaN) / (medians[0] ?? NaN)
      return [
        name,
        ...medians.map((it) => (name === MEMORY ? megabytes(it) : milliseconds(it))),
        `${ratio.toFixed(2)}×`,
      ]
    })
    const head = ['Insights', ...SIZES.map((size) => size.toLocaleString('en-US')), 'Most against fewest']
    return `## Insights\n\nMedians of ${ROUNDS} rounds.\n\n${table(head, rows)}`
  })
}

/** @typedef {{ place: Place, engine: ReturnType<Place['open']>, samples: Samples }} Side */

/**
 * @param {Side} side
 * @param {number} round
 * @param {string} preload
 */
async function timeProcesses({ place, samples }, round, preload) {
  const page = await samples.time(LIST, () => place.node(['--require', preload, CLI, 'insight', 'list']))
  samples.add(MEMORY, Number(/^peak (\d+)/m.exec(page)?.[1]) * 1024)
  await samples.time('A prompt hook', () => place.hook('UserPromptSubmit', { session_id: `${round}`, prompt: PROMPT }))
  await samples.time('`search --type insight`', () => place.node([CLI, 'search', '--type', 'insight', QUESTION]))
  await samples.time('`insight save`', () => place.node([CLI, 'insight', 'save', JSON.stringify(lesson(2 * round))]))
}

/**
 * @param {Side} side
 * @param {number} round
 */
async function timeRequests({ place, engine, samples }, round) {
  /** @type {(name: string, request: any) => Promise<void>} */
  const time = async (name, request) => {
    const conversation = { id: `bench-${round}`, cwd: place.cwd }
    /** @type {any} */
    const reply = await samples.time(`Running: ${name}`, () => engine.request({ ...request, conversation }))
    if (reply.error || reply.failed) throw new Error(`${name}: ${JSON.stringify(reply)}`)
  }
  const page = { scope: 'project', shelf: 'current', kind: null, query: '', order: 'newest', page: 0 }
  await time('a step with a message', { method: 'step', step: 1, humanText: PROMPT })
  await time('before a command', { method: 'toolStarting', name: 'bash', arguments: { command: 'npm test' } })
  await time('recall', { method: 'callTool', name: 'query_memory', arguments: { query: QUESTION, type: 'insight' } })
  await time('save', { method: 'callTool', name: 'save_lesson', arguments: lesson(2 * round + 1) })
  await time("the panel's list", { method: 'panel', endpoint: 'insights', arguments: page })
  await time("the panel's search", { method: 'panel', endpoint: 'insights', arguments: { ...page, query: 'stale' } })
}

/** @param {number} n */
function lesson(n) {
  return { title: `The queue of worker${n} stalls under load`, fix: `Batch the jobs of shard${n}, then check again.` }
}

await printIfStarted(import.meta.url, insightsSection)
