// A home and projects of their own for the benchmarks of memory, and the processes that they time there.
import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { EngineClient } from '../plugin/engine.js'
import { ROOT } from '../scripts/lib/paths.js'
import { percentile } from './samples.js'

export const CLI = path.join(ROOT, 'bin', 'throughline.js')
const POOL = path.join(ROOT, '__test__', 'fixtures', 'injection', 'pool.json')

/**
 * Runs `work` with a folder that is removed afterwards.
 * @template Result
 * @param {(dir: string) => Promise<Result>} work
 */
export async function inScratch(work) {
  const dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'throughline-bench-')))
  try {
    return await work(dir)
  } finally {
    fs.rmSync(dir, { recursive: true, force: true })
  }
}

/**
 * Prints the section if its module is the script that was started.
 * @param {string} url
 * @param {() => Promise<string>} section
 */
export async function printIfStarted(url, section) {
  if (process.argv[1] === fileURLToPath(url)) console.log(await section())
}

/** A git repository and the home that serves it. */
export class Place {
  /**
   * @param {string} dir
   * @param {string} [files] a folder to start the repository with
   */
  constructor(dir, files) {
    this.dir = dir
    /** @type {string} */
    this.cwd = path.join(dir, 'project')
    // Nothing else is passed on: NODE_OPTIONS, for one, would slow a bare start too, and so flatter a ratio.
    /** @type {NodeJS.ProcessEnv & { THROUGHLINE_HOME: string }} */
    this.env = { PATH: process.env.PATH, HOME: dir, USERPROFILE: dir, THROUGHLINE_HOME: path.join(dir, 'ours') }
    if (files) fs.cpSync(files, this.cwd, { recursive: true, filter: (file) => path.basename(file) !== '.git' })
    else fs.mkdirSync(this.cwd, { recursive: true })
    this.git('init', '--quiet')
    this.git('add', '--all')
    this.git('commit', '--quiet', '--allow-empty', '--message', 'Start')
  }

  /** @param {string[]} args */
  git(...args) {
    const config = ['user.name=Bench', 'user.email=bench@example.com', 'gc.auto=0'].flatMap((it) => ['-c', it])
    return execFileSync('git', [...config, ...args], { cwd: this.cwd, env: this.env, maxBuffer: Infinity }).toString()
  }

  /**
   * Runs Node in the project, and throws if it fails.
   * @param {string[]} args
   * @param {string} [input]
   */
  node(args, input) {
    const options = { cwd: this.cwd, env: this.env, input, maxBuffer: Infinity }
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { ...options, encoding: 'utf8' })
    if (status !== 0) throw new Error(`${args.join(' ')} failed: ${stdout}${stderr}`)
    return stdout + stderr
  }

  /**
   * What the hook printed.
   * @param {string} name
   * @param {object} fields
   */
  hook(name, fields) {
    const event = { session_id: 'bench', cwd: this.cwd, hook_event_name: name, ...fields }
    return this.node([CLI, 'hook', 'claude-code', '--batches'], JSON.stringify(event))
  }

  /** An engine in this process, as dsh has one. */
  open() {
    process.env.THROUGHLINE_HOME = this.env.THROUGHLINE_HOME
    return new EngineClient({ config: { insight: { globalFile: path.join(this.dir, 'none.json') } } })
  }

  /**
   * Imports the insights of the injection set over and over, each under a title of its own, and lists them once.
   * @param {number} count
   */
  fill(count) {
    if (count === 0) return this
    const [pool, now] = [JSON.parse(fs.readFileSync(POOL, 'utf8')), new Date().toISOString()]
    const items = Array.from({ length: count }, (_, n) => {
      const insight = pool[n % pool.length]
      const own = { id: `ins_${n}`, scope: 'project', title: `${insight.title} (service ${n})` }
      return { ...insight, ...own, createdAt: now, updatedAt: now }
    })
    const folder = fs.mkdtempSync(path.join(this.dir, 'export-'))
    fs.writeFileSync(path.join(folder, 'insights.json'), JSON.stringify({ version: 2, migratedAt: now, items }))
    this.node([CLI, 'import', folder])
    const { total } = JSON.parse(this.node([CLI, 'insight', 'list', '0', '1', '--json']))
    if (total !== count) throw new Error(`The store has ${total} of ${count} insights.`)
    return this
  }
}

/** Samples by name. */
export class Samples {
  /** @type {Map<string, number[]>} */
  #values = new Map()

  get names() {
    return [...this.#values.keys()]
  }

  /**
   * @param {string} name
   * @param {number} value
   */
  add(name, value) {
    this.#values.set(name, [...(this.#values.get(name) ?? []), value])
  }

  /**
   * Adds the milliseconds that `work` takes.
   * @template Result
   * @param {string} name
   * @param {() => Result | Promise<Result>} work
   */
  async time(name, work) {
    const began = performance.now()
    const result = await work()
    this.add(name, performance.now() - began)
    return result
  }

  /** @param {string} name */
  median(name) {
    return percentile(this.#values.get(name), 50) ?? NaN
  }
}
