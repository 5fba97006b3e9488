// Compares `throughline usages` and `rg -w` with each language's own parser, and times them.
//
//   node bench/usages/main.js [--names N] [--misses] [--speed] LANGUAGE=FOLDER...
//
// LANGUAGE is python, typescript, go or java. It needs rg, and python3, go or java, on the search path.
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { parseArgs } from 'node:util'
import { ensurePackage } from '../../scripts/lib/packages.js'
import { ROOT } from '../../scripts/lib/paths.js'
import { table } from '../markdown.js'
import { percentile } from '../samples.js'
import { open } from '../driver.js'

const CLI = path.join(ROOT, 'bin', 'throughline.js')
const KINDS = ['definition', 'import', 'call', 'reference']
const here = (/** @type {string} */ name) => path.join(ROOT, 'bench', 'usages', name)

/** @type {Record<string, { files: RegExp, parser(): Promise<string[]> }>} */
const LANGUAGES = {
  python: { files: /\.pyi?$/, parser: async () => ['python3', here('names.py')] },
  typescript: {
    files: /\.[cm]?[jt]sx?$/,
    parser: async () => [process.execPath, here('names.cjs'), await ensurePackage('typescript', '5')],
  },
  go: { files: /\.go$/, parser: async () => ['go', 'run', here('names.go')] },
  java: { files: /\.java$/, parser: async () => ['java', here('Names.java')] },
}

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { names: { type: 'string', default: '200' }, misses: { type: 'boolean' }, speed: { type: 'boolean' } },
})
const home = fs.mkdtempSync(path.join(os.tmpdir(), 'throughline-usages-'))
process.env.THROUGHLINE_HOME = home
// Otherwise `go run` downloads the dependencies of the project that it is run in.
process.env.GO111MODULE = 'off'
try {
  const rows = []
  for (const [language = '', folder = ''] of positionals.map((given) => given.split('='))) {
    const root = fs.realpathSync(folder)
    const { truth, names, unparsed } = await parsed(language, root)
    rows.push([
      path.basename(root),
      ...(options.speed ? await speed(root, names) : accuracy(root, truth, names, unparsed)),
    ])
  }
  const head = options.speed
    ? ['find_usages, median', 'p90', 'rg -w, median', 'Median ratio', 'Ratio of totals']
    : ['Names', 'Lines', 'Recall', 'Precision', 'Same kind', 'rg -w recall', 'rg -w precision']
  console.log(table(['Project', ...head], rows))
} finally {
  fs.rmSync(home, { recursive: true, force: true })
}

/**
 * @param {string[]} command
 * @param {string} cwd
 * @param {string} [input]
 */
function recordsOf([program = '', ...args], cwd, input) {
  const { stdout, stderr, error, status } = spawnSync(program, args, {
    cwd,
    input,
    encoding: 'utf8',
    maxBuffer: 2 ** 29,
  })
  // rg exits with 1 when nothing matches.
  if (error || (status !== 0 && stderr)) throw new Error(`${program}: ${error?.message ?? stderr}`)
  return stdout.split('\n').filter(Boolean)
}

/**
 * The kind of each `path:line` for each name, and a fixed sample of the names that the project defines.
 * @param {string} language
 * @param {string} root
 */
async function parsed(language, root) {
  const known = LANGUAGES[language]
  if (!known) throw new Error(`Choose a language from ${Object.keys(LANGUAGES).join(', ')}.`)
  const { skipped } = JSON.parse(recordsOf([process.execPath, CLI, 'index', '--json', '--root', root], root).join(''))
  const passedOver = new Set(skipped.map((/** @type {{ path: string }} */ file) => file.path))
  const files = recordsOf(['rg', '--files', '--hidden', '--glob', '!.git'], root)
  const sources = files.filter((file) => known.files.test(file) && !passedOver.has(file))
  /** @type {Map<string, Map<string, string>>} */
  const truth = new Map()
  const [defined, unparsed] = [new Set(), new Set(sources)]
  for (const record of recordsOf(await known.parser(), root, sources.join('\n'))) {
    const file = JSON.parse(record)
    unparsed.delete(file.path)
    for (const [name, line, kind] of file.names) {
      const [places, place] = [truth.get(name) ?? new Map(), `${file.path}:${line}`]
      truth.set(
        name,
        places.set(
          place,
          KINDS.find((first) => first === kind || first === places.get(place)),
        ),
      )
      if (kind === 'definition') defined.add(name)
    }
  }
  // Most of the names that are only defined are tests, about which nobody asks.
  const used = [...defined].filter((name) => (truth.get(name)?.size ?? 0) > 2)
  const shuffled = new Map(used.map((name) => [createHash('sha256').update(name).digest('hex'), name]))
  const names = [...shuffled.keys()].sort().map((hash) => shuffled.get(hash))
  return { truth, names: names.slice(0, Number(options.names)), unparsed }
}

/**
 * A line in a file of another language counts against both sides. A file that the parser refuses counts for neither.
 * @param {string} root
 * @param {Map<string, Map<string, string>>} truth
 * @param {string[]} names
 * @param {Set<string>} unparsed
 */
function accuracy(root, truth, names, unparsed) {
  const sum = { wanted: 0, given: 0, right: 0, sameKind: 0, grepped: 0, greppedRight: 0 }
  for (const name of names) {
    const wanted = truth.get(name) ?? new Map()
    const { usages } = JSON.parse(
      recordsOf([process.execPath, CLI, 'usages', name, '--json', '--root', root], root).join(''),
    )
    const given = new Map()
    for (const { path, line, kind } of usages)
      if (kind !== 'text' && !unparsed.has(path)) given.set(`${path}:${line}`, kind)
    const matches = recordsOf(['rg', '-wFn', '--only-matching', '--', name, '.'], root).map((line) =>
      line.slice(2).split(':'),
    )
    const grepped = new Set(
      matches.filter(([file = '']) => !unparsed.has(file)).map(([file, line]) => `${file}:${line}`),
    )
    sum.wanted += wanted.size
    sum.given += given.size
    sum.grepped += grepped.size
    for (const place of new Set([...wanted.keys(), ...given.keys()])) {
      sum.right += Number(wanted.has(place) && given.has(place))
      sum.sameKind += Number(wanted.get(place) === given.get(place))
      sum.greppedRight += Number(wanted.has(place) && grepped.has(place))
      if (options.misses && wanted.get(place) !== given.get(place)) {
        console.error(`${name} ${place} parser: ${wanted.get(place)}, ours: ${given.get(place)}`)
      }
    }
  }
  const { wanted, given, right, sameKind, grepped, greppedRight } = sum
  const shares = [right / wanted, right / given, sameKind / right, greppedRight / wanted, greppedRight / grepped]
  return [`${names.length}`, `${wanted}`, ...shares.map((share) => share.toFixed(4))]
}

/**
 * Each name is asked once, of an open index and then of rg, so that a change in load meets both alike.
 * @param {string} root
 * @param {string[]} names
 */
async function speed(root, names) {
  const side = open(root)
  await side.call('index_repo', {})
  await side.call('find_usages', { symbol: 'main' })
  const samples = []
  for (const symbol of names) {
    const started = performance.now()
    await side.call('find_usages', { symbol })
    const answered = performance.now()
    recordsOf(['rg', '-wFn', '--', symbol, '.'], root)
    samples.push({ ours: answered - started, rg: performance.now() - answered })
  }
  await side.close()
  const [ours, rg] = [samples.map((sample) => sample.ours), samples.map((sample) => sample.rg)]
  const total = (/** @type {number[]} */ times) => times.reduce((sum, time) => sum + time, 0)
  const times = [percentile(ours, 50), percentile(ours, 90), percentile(rg, 50)]
  const ratios = [
    percentile(
      samples.map((sample) => sample.rg / sample.ours),
      50,
    ),
    total(rg) / total(ours),
  ]
  return [...times.map((time) => `${time?.toFixed(1)} ms`), ...ratios.map((ratio) => `${ratio?.toFixed(1)}×`)]
}
