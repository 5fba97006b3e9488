import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { cached } from '../scripts/lib/cache.js'
import { capture } from '../scripts/lib/run.js'
import { recordsOf } from './runs.js'

/**
 * @typedef {object} Label
 * @property {string} corpus
 * @property {string} query
 * @property {string} category
 * @property {string[]} relevant
 * @property {string[]} secondary
 * @property {Record<string, string>} [same_as] for a translated page, the page it counts as
 * @property {Record<string, [number, number][]>} [functions] by file, the first and last line of each changed function
 */

/** @typedef {{ name: string, dir: string, queries: string[], isLarge?: boolean }} Corpus */

const DJANGO = 'django-5.2.7'
const DJANGO_URL = `https://files.pythonhosted.org/packages/b1/96/bd84e2bb997994de8bcda47ae4560991084e86536541d7214393880f01a8/${DJANGO}.tar.gz`
const DJANGO_SHA256 = 'e0f6f12e2551b1716a95a63a1366ca91bbcd7be059862c1b18f989b1da356cdd'

/**
 * @param {string} [given] the sdist or its unpacked folder
 * @returns {Promise<Corpus>}
 */
export async function djangoCorpus(given) {
  const queries = djangoQueries()
  if (given && fs.statSync(given).isDirectory()) return { name: 'django', dir: given, queries }
  const unpacked = await cached(DJANGO, async (dir) => {
    const sdist = given ? fs.readFileSync(given) : await download(DJANGO_URL)
    if (createHash('sha256').update(sdist).digest('hex') !== DJANGO_SHA256) {
      throw new Error(`${given ?? DJANGO_URL} is not the ${DJANGO} sdist: its SHA-256 differs.`)
    }
    fs.writeFileSync(path.join(dir, 'sdist.tar.gz'), sdist)
    await capture('tar', ['-xzf', 'sdist.tar.gz'], { cwd: dir })
  })
  return { name: 'django', dir: path.join(unpacked, DJANGO), queries }
}

/**
 * A tree about ten times Django's size. It is asked Django's questions, so that the two can be compared.
 * @param {string} dir
 * @returns {Corpus}
 */
export function largeCorpus(dir) {
  return { name: path.basename(dir), dir, queries: djangoQueries(), isLarge: true }
}

function djangoQueries() {
  return fs
    .readFileSync(new URL('django-queries.txt', import.meta.url), 'utf8')
    .trim()
    .split(/\r?\n/)
}

/**
 * The retrieval corpora as one repository, with all their questions.
 * @param {string} dir
 * @param {string} labelsDir
 * @returns {Corpus}
 */
export function mixedCorpus(dir, labelsDir) {
  return { name: 'mixed', dir, queries: readLabels(path.join(labelsDir, 'queries.jsonl')).map((label) => label.query) }
}

/**
 * @param {string} file
 * @returns {Label[]}
 */
export function readLabels(file) {
  return recordsOf(fs.readFileSync(file, 'utf8'))
}

/** @param {string} url */
async function download(url) {
  console.error(`Downloading ${url}`)
  const response = await fetch(url).catch(() => undefined)
  if (!response?.ok) throw new Error(`Cannot download ${url}. Fetch it yourself and pass it with --django.`)
  return Buffer.from(await response.arrayBuffer())
}
