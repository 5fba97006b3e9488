import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { CACHE } from './paths.js'

const HEARTBEAT_MS = 2000
const ABANDONED_AFTER_MS = 30_000

/**
 * Returns a folder of the cache, which `fill` fills the first time. Concurrent callers wait for the one that does.
 * It is filled in place, because package managers write absolute paths.
 * @param {string} name relative to the cache, or the path of a folder inside it
 * @param {(dir: string) => Promise<unknown>} fill
 */
export async function cached(name, fill) {
  const dir = path.resolve(CACHE, name)
  const ready = path.join(dir, '.ready')
  if (fs.existsSync(ready)) return dir
  await withLock(`${dir}.lock`, async () => {
    if (fs.existsSync(ready)) return
    fs.rmSync(dir, { recursive: true, force: true })
    fs.mkdirSync(dir)
    await fill(dir)
    fs.writeFileSync(ready, '')
  })
  return dir
}

/**
 * A short name for some content, so that a cache entry is replaced when what it was made from changes.
 * @param {Iterable<string | Uint8Array>} parts
 */
export function fingerprint(parts) {
  const hash = createHash('sha256')
  for (const part of parts) hash.update(part).update('\0')
  return hash.digest('hex').slice(0, 12)
}

/**
 * The holder keeps touching the lock, so one left by a killed process expires.
 * @param {string} lock
 * @param {() => Promise<void>} work
 */
export async function withLock(lock, work) {
  fs.mkdirSync(path.dirname(lock), { recursive: true })
  while (!tryCreate(lock)) {
    const touched = fs.statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()
    if (Date.now() - touched > ABANDONED_AFTER_MS) fs.rmSync(lock, { force: true })
    await sleep(200)
  }
  const heartbeat = setInterval(() => fs.writeFileSync(lock, String(Date.now())), HEARTBEAT_MS)
  try {
    await work()
  } finally {
    clearInterval(heartbeat)
    fs.rmSync(lock, { force: true })
  }
}

/** @param {string} file */
function tryCreate(file) {
  try {
    fs.writeFileSync(file, '', { flag: 'wx' })
    return true
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code === 'EEXIST') return false
    throw error
  }
}
