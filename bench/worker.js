// One phase on one corpus, in a process of its own. It prints its samples as JSON.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setTimeout as sleep } from 'node:timers/promises'
import { readJson } from '../scripts/lib/files.js'

/**
 * @import { Metric, Samples } from './samples.js'
 * @import { Driver } from './driver.js'
 */

/**
 * @typedef {object} Job
 * @property {keyof typeof PHASES} phase
 * @property {string} root
 * @property {string[]} queries
 * @property {string[]} reports
 * @property {import('./edits.js').Edit[]} edits
 */

const ROUNDS = 5
const LARGE_BYTES = 9e6
/** An agent's next call comes no sooner. */
const PAUSE_MS = 100

const PHASES = {
  async index() {
    const [driver, delay, cpu] = [await open(), monitorEventLoopDelay({ resolution: 1 }), cpuTime()]
    delay.enable()
    await timed('index', () => driver.call('index_repo', {}))
    record('indexCpu', cpuTime() - cpu)
    record('stall', delay.max / 1e6)
    record('memoryPeak', process.resourceUsage().maxRSS * 1024 - bare.resident)
    await warmUp(driver)
    record('memoryAfterIndex', privateMemory() - bare.own)
    return driver
  },

  async worktree() {
    const driver = await open()
    await timed('worktree', () => driver.call('index_repo', {}))
    return driver
  },

  open: () =>
    timed('open', async () => {
      const driver = await open()
      await ask(driver, 0)
      return driver
    }),

  async serve() {
    const driver = await warmUp(await open())
    for (let round = 0; round < ROUNDS; round++) {
      for (const query of job.queries) await timed('query', () => driver.call('query_memory', { query }))
      for (const query of job.reports) await timed('report', () => driver.call('query_memory', { query }))
    }
    record('memoryServing', privateMemory() - bare.own)
    for (let round = 0; round < ROUNDS; round++) await timed('rescan', () => driver.call('index_repo', {}))
    return driver
  },

  async branch() {
    const driver = await warmUp(await open())
    for (let round = 0; round <= 2 * ROUNDS; round++) {
      execFileSync('git', ['checkout', '--quiet', round % 2 ? 'main' : 'other'], { cwd: job.root })
      await sleep(PAUSE_MS)
      await (round === 0 ? ask(driver, 0) : timed('branch', () => ask(driver, round)))
    }
    return driver
  },

  async edit() {
    const driver = await warmUp(await open())
    for (const edit of job.edits) {
      await sleep(PAUSE_MS)
      fs.appendFileSync(path.join(job.root, edit.path), edit.text)
      driver.observe(path.join(job.root, edit.path))
      const cited = await timed('edit', () => driver.search(edit.name))
      if (!cited.includes(edit.path)) throw new Error(`The edit to ${edit.path} is not cited`)
    }
    return driver
  },

  async large() {
    const [log, header] = [path.join(job.root, 'server-output.log'), path.join(job.root, 'registers.h')]
    const logLine = (/** @type {number} */ at) => `12:${at % 60} INFO worker ${at % 7} answered request ${at} in time\n`
    fs.writeFileSync(log, linesUpTo(LARGE_BYTES, logLine))
    const driver = await open()
    await driver.call('index_repo', {})
    await warmUp(driver)
    for (let round = 0; round < 3 * ROUNDS; round++) {
      fs.appendFileSync(log, logLine(round))
      await timed('grownLog', () => ask(driver, round))
      await sleep(PAUSE_MS)
    }
    for (let round = 0; round < ROUNDS; round++) {
      fs.writeFileSync(
        header,
        linesUpTo(LARGE_BYTES + round * 100, (at) => `#define REG_${at}_MASK 0x${(at + round).toString(16)}\n`),
      )
      await timed('generated', () => ask(driver, round))
      await sleep(PAUSE_MS)
    }
    return driver
  },
}

/** @type {Job} */
const job = readJson(process.argv[2] ?? '')
/** @type {Samples} */
const samples = {}
const bare = { own: privateMemory(), resident: process.memoryUsage.rss() }
await (await PHASES[job.phase]()).close()
console.log(JSON.stringify(samples))

/** Loading the addon is a part of opening. */
async function open() {
  return (await import('./driver.js')).open(job.root)
}

/**
 * @param {Driver} driver
 * @param {number} at
 */
function ask(driver, at) {
  return driver.search(job.queries[at % job.queries.length] ?? '')
}

/** @param {Driver} driver */
async function warmUp(driver) {
  for (const query of job.queries) await driver.search(query)
  await sleep(PAUSE_MS)
  return driver
}

/**
 * @param {number} bytes
 * @param {(at: number) => string} line
 */
function linesUpTo(bytes, line) {
  let text = ''
  for (let at = 0; text.length < bytes; at++) text += line(at)
  return text
}

/**
 * @param {Metric} metric
 * @param {number} value
 */
function record(metric, value) {
  ;(samples[metric] ??= []).push(value)
}

/**
 * @template T
 * @param {Metric} metric
 * @param {() => Promise<T>} work
 */
async function timed(metric, work) {
  const start = performance.now()
  const result = await work()
  record(metric, performance.now() - start)
  return result
}

function cpuTime() {
  const { user, system } = process.cpuUsage()
  // After the name come 13 fields, and then the time of ended children in hundredths of a second.
  const children = ofLinux('stat').split(') ')[1]?.split(' ').slice(13, 15) ?? []
  return (user + system) / 1000 + children.reduce((sum, ticks) => sum + 10 * Number(ticks), 0)
}

/** Only Linux tells it apart from the mapped files, which other processes share and the system can take back. */
function privateMemory() {
  globalThis.gc?.()
  const kilobytes = /^RssAnon:\s+(\d+)/m.exec(ofLinux('status'))?.[1]
  return kilobytes ? Number(kilobytes) * 1024 : process.memoryUsage.rss()
}

/** @param {string} name */
function ofLinux(name) {
  return process.platform === 'linux' ? fs.readFileSync(`/proc/self/${name}`, 'utf8') : ''
}
