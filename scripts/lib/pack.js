import fs from 'node:fs'
import path from 'node:path'
import { builtAddon } from './build.js'
import { buildBundles } from './bundles.js'
import { cached, fingerprint } from './cache.js'
import { filesAt, readJson } from './files.js'
import { CACHE, ROOT } from './paths.js'
import { capture, npm } from './run.js'

const PACKS = path.join(CACHE, 'packs')
const PACKS_KEPT = 3
/** A younger one may be in use by the tests of another clone. */
const KEPT_AT_LEAST_MS = 20 * 60_000

/**
 * Packs the plugin, unless the same files were packed before, and returns the tarball. Its name holds their
 * fingerprint, because pnpm keeps the old code when a rebuilt tarball is added under the same path.
 */
export async function packPlugin() {
  const addon = builtAddon()
  if (!addon) throw new Error('There is no addon to pack. Run `npm run build` first.')
  await buildBundles()
  const id = fingerprint(packedContents())
  return addon === 'dev' ? packForTests(id) : packWithNpm(id)
}

/** @param {string} id */
async function packWithNpm(id) {
  const name = `throughline-${id}.tgz`
  const dir = await cached(path.join(PACKS, id), async (dir) => {
    removeOldPacks()
    await npm(['pack', '--ignore-scripts', '--pack-destination', dir])
    const [packed = ''] = fs.readdirSync(dir)
    fs.renameSync(path.join(dir, packed), path.join(dir, name))
  })
  return path.join(dir, name)
}

/**
 * npm would leave out the link to the unoptimised addon, and compressing that addon takes longer than building it.
 * With its installed copies such a pack takes half a gigabyte, so a clone keeps only its latest.
 * @param {string} id
 */
async function packForTests(id) {
  const name = `throughline-${id}.tar`
  const ofThisClone = path.join(PACKS, `dev-${fingerprint([ROOT])}`)
  const dir = await cached(path.join(ofThisClone, id), async (cwd) => {
    removeOldPacks()
    const earlier = fs.readdirSync(ofThisClone).filter((entry) => !entry.startsWith(id))
    for (const entry of earlier) fs.rmSync(path.join(ofThisClone, entry), { recursive: true, force: true })
    const top = path.join(cwd, 'package')
    fs.symlinkSync(ROOT, top)
    await capture('tar', ['-chf', name, ...packedNames().map((file) => `package/${file}`)], { cwd })
    fs.unlinkSync(top)
  })
  return path.join(dir, name)
}

/** @returns {string[]} */
function packedNames() {
  return ['package.json', ...readJson(path.join(ROOT, 'package.json')).files]
}

function* packedContents() {
  for (const name of packedNames()) {
    for (const file of filesAt(path.join(ROOT, name))) yield* [path.relative(ROOT, file), fs.readFileSync(file)]
  }
}

function removeOldPacks() {
  const newestFirst = fs
    .readdirSync(PACKS, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map((entry) => path.join(PACKS, entry.name))
    .map((dir) => ({ dir, age: Date.now() - (fs.statSync(dir, { throwIfNoEntry: false })?.mtimeMs ?? 0) }))
    .sort((a, b) => a.age - b.age)
  for (const { dir, age } of newestFirst.slice(PACKS_KEPT)) {
    if (age > KEPT_AT_LEAST_MS) fs.rmSync(dir, { recursive: true, force: true })
  }
}
