// Runs Throughline and its peers on the same corpora, and prints the comparison as Markdown.
import fs from 'node:fs'
import path from 'node:path'
import { parseArgs } from 'node:util'
import { buildAddon } from '../scripts/lib/build.js'
import { script } from '../scripts/lib/run.js'
import { djangoCorpus, largeCorpus, mixedCorpus } from './corpora.js'
import { hookSection } from './hook.js'
import { hostSection } from './host.js'
import { insightsSection } from './insights.js'
import { measure } from './measure.js'
import { report } from './report.js'

const USAGE = `Usage: npm run bench -- [options]

  --django PATH    the Django 5.2.7 sdist, packed or unpacked (default: download it into the cache)
  --corpora DIR    a folder of corpora, indexed as one repository named "mixed"; needs --labels
  --labels DIR     a folder with their queries.jsonl
  --large DIR      a tree about ten times Django's size; may be repeated
  --corpus NAME    only this part: django, mixed, insights, host, hook or a large tree by name; may be repeated
  --cap SECONDS    stop any one measuring process after this long (default: 600)
  --json FILE      also write the raw figures there`

await script(async () => {
  const { values: options } = parseArgs({
    options: {
      django: { type: 'string' },
      corpora: { type: 'string' },
      labels: { type: 'string' },
      large: { type: 'string', multiple: true, default: [] },
      corpus: { type: 'string', multiple: true },
      cap: { type: 'string', default: '600' },
      json: { type: 'string' },
      help: { type: 'boolean' },
    },
  })
  if (options.help) return console.log(USAGE)
  const capMs = Number(options.cap) * 1000
  if (!(capMs > 0) || !options.corpora !== !options.labels) throw new Error(USAGE)

  const mixed = options.corpora && options.labels ? [mixedCorpus(typed(options.corpora), typed(options.labels))] : []
  const given = [...mixed, ...options.large.map((dir) => largeCorpus(typed(dir)))]
  const known = ['django', 'insights', 'host', 'hook', ...given.map((corpus) => corpus.name)]
  const wanted = options.corpus ?? known
  const unknown = wanted.find((name) => !known.includes(name))
  if (unknown) throw new Error(`Unknown corpus ${unknown}. Choose from ${known.join(', ')}.`)
  const corpora = given.filter((corpus) => wanted.includes(corpus.name))
  if (wanted.includes('django')) corpora.unshift(await djangoCorpus(options.django && typed(options.django)))
  const absent = corpora.find((corpus) => !fs.existsSync(corpus.dir))
  if (absent) throw new Error(`The corpus ${absent.name} is not at ${absent.dir}.`)

  await buildAddon()
  /** @type {import('./samples.js').Result[]} */
  const results = []
  for (const corpus of corpora) {
    results.push({ corpus, samples: await measure(corpus, capMs) })
    if (options.json) fs.writeFileSync(typed(options.json), JSON.stringify(results))
  }
  if (results.length > 0) console.log(report(results))
  if (wanted.includes('insights')) console.log(`\n${await insightsSection()}`)
  if (wanted.includes('host')) console.log(`\n${await hostSection()}`)
  if (wanted.includes('hook')) console.log(`\n${await hookSection()}`)
})

/**
 * A path as the user typed it; npm runs scripts in the package root.
 * @param {string} file
 */
function typed(file) {
  return path.resolve(process.env.INIT_CWD ?? '.', file)
}
