// Real faults of a machine: full and read-only disks, and another process that keeps the store locked.
import assert from 'node:assert/strict'
import { execFileSync, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { atEnd } from './cleanup.js'
import { launch } from './process.js'

const ENTER = fileURLToPath(new URL('./enter-mounts.js', import.meta.url))
const OWN_MOUNTS = ['--map-root-user', '--mount']

/** Options that skip a test unless this command works here. */
export function needs(what, command, ...args) {
  return { skip: spawnSync(command, args).status !== 0 && `this machine has no ${what}` }
}

const tryMount = 'mount -t tmpfs none /tmp && nsenter --version'
export const needsMounts = needs('private mount namespaces', 'unshare', ...OWN_MOUNTS, 'sh', '-c', tryMount)
export const needsSql = needs('Python with sqlite3', 'python3', '-c', 'import sqlite3')

/**
 * Mounts that only the programs started with `options` see, and that go when the test `t` ends. Their temporary
 * folders are the test's own too.
 */
export async function privateMounts(t, sandbox) {
  const holder = launch('unshare', [...OWN_MOUNTS, 'sh', '-c', 'echo; exec cat'], { stdio: 'pipe' })
  atEnd(t, () => holder.child.kill())
  await once(holder.child.stdout, 'data')
  const enter = ['--target', String(holder.child.pid), '--user', '--mount', '--preserve-credentials']
  const sh = (script, ...args) =>
    execFileSync('nsenter', [...enter, 'sh', '-ec', script, 'sh', ...args], { encoding: 'utf8', stdio: 'pipe' })
  const temp = fs.mkdtempSync(path.join(sandbox.dir, 'tmp-'))
  sh('mount -t tmpfs none /dev/shm')
  const env = { ...process.env, TMPDIR: temp, NSENTER: JSON.stringify(enter) }
  return {
    sh,
    temp,
    /** For `hookedSession`, `connectMcp` and `pipeTo`. */
    options: { cli: ENTER, env },
    cli: (cwd, ...args) => launch(process.execPath, [ENTER, ...args], { cwd, env }).done,
    /** Puts `folder`, with what it holds, on a disk that has not a block free. */
    fill(folder) {
      sh('mkdir -p "$1"; cd "$1"; mount -t tmpfs -o size=8m none "$1"; cp -a ./. "$1"', folder)
      sh('cat /dev/zero > "$1/filler" || true', folder)
    },
    free: (folder) => sh('rm "$1/filler"', folder),
    freeze: (folder) => sh('mkdir -p "$1"; mount --bind "$1" "$1"; mount -o remount,bind,ro "$1"', folder),
    thaw: (folder) => sh('mount -o remount,bind,rw "$1"', folder),
  }
}

const RUN_SQL = `import json, sqlite3, sys
store = sqlite3.connect(sys.argv[1], isolation_level=None, timeout=60)
print(json.dumps(store.execute(sys.argv[2], sys.argv[3:]).fetchall()), flush=True)
sys.stdin.read()`

/** Runs one statement in another process, and returns its rows. */
export function sql(file, statement, ...values) {
  return JSON.parse(execFileSync('python3', ['-c', RUN_SQL, file, statement, ...values], { input: '' }).toString())
}

/** Has another process begin a write and not end it. Resolves to what ends it, which fails if it had ended already. */
export async function lockStore(t, file) {
  const { child, done } = launch('python3', ['-c', RUN_SQL, file, 'BEGIN IMMEDIATE'], { stdio: 'pipe' })
  atEnd(t, () => child.kill())
  await once(child.stdout, 'data')
  return async () => {
    child.stdin.end()
    assert.equal((await done).code, 0)
  }
}
