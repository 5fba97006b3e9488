// Holds, reads and export on disks that are really full or read-only.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { fileURLToPath } from 'node:url'
import { connectMcp, hookedSession } from '../support/agents.js'
import { atEnd } from '../support/cleanup.js'
import { needs, needsMounts, privateMounts } from '../support/faults.js'
import { writeFiles } from '../support/files.js'
import { projectWithLesson, SHARED_LESSON } from '../support/lessons.js'
import { launch } from '../support/process.js'
import { CLI, createSandbox } from '../support/sandbox.js'

const SAVER = fileURLToPath(new URL('../support/saver.js', import.meta.url))
const FAULTS = [
  { state: 'full', make: 'fill', mend: 'free' },
  { state: 'read-only', make: 'freeze', mend: 'thaw' },
]

async function assertHoldsOnce(hooks, command = 'make deploy', lesson = /Drain the queue/) {
  assert.match((await hooks.bash(command)) ?? '', lesson)
  assert.equal(await hooks.bash(command), undefined)
}

for (const { state, make, mend } of FAULTS) {
  for (const part of ['data', 'cache', 'data and cache']) {
    test(`with the ${part} ${state}, holds, reads and export work, and doctor says why`, needsMounts, async (t) => {
      const { sandbox, root, id } = await projectWithLesson(t)
      await sandbox.json(root, 'insight', 'trust', '--always')
      await sandbox.json(root, 'index')
      const machine = await privateMounts(t, sandbox)
      const folder = sandbox[part] ?? path.dirname(sandbox.data)
      machine[make](folder)
      writeFiles(root, { 'b.js': 'export function blimp() {}\n', '.throughline/seed.md': SHARED_LESSON })

      const hooks = hookedSession({ cwd: root }, machine.options)
      await assertHoldsOnce(hooks)
      await assertHoldsOnce(hooks, 'make seed', /Seed only a copy/)
      assert.match((await machine.cli(root, 'search', 'blimp')).stdout, /b\.js:1/)
      assert.match((await machine.cli(root, 'export', path.join(sandbox.dir, 'out'))).stdout, /1 insight/)
      assert.match((await machine.cli(root, 'doctor')).stdout, new RegExp(`Degraded: .* its disk is ${state}`))
      const mcp = await connectMcp(t, { args: ['--root', root], ...machine.options })
      assert.match(await mcp.tool('query_memory', { query: 'drain queue blimp' }), /Drain the queue/)
      if (part !== 'cache')
        assert.match(await mcp.refused('save_lesson', { title: 'No room' }), new RegExp(`its disk is ${state}`))

      machine[mend](folder)
      await mcp.tool('save_lesson', { title: 'Room again' })
      assert.equal(await hooks.bash('make deploy'), undefined)
      assert.equal(JSON.parse((await machine.cli(root, '--json', 'insight', 'show', id)).stdout).hitCount, 2)
      assert.match((await machine.cli(root, 'doctor')).stdout, /Health: ok/)
    })
  }

  for (const leftovers of ['the log and its index', 'the log']) {
    test(`a ${state} store is read whole when a crash has left ${leftovers}`, needsMounts, async (t) => {
      const sandbox = createSandbox(t)
      const root = sandbox.project()
      const saver = launch(process.execPath, [SAVER, root, 'logged', '100000'])
      await once(saver.child.stdout, 'data')
      saver.child.kill('SIGKILL')
      const [first] = (await saver.done).stdout.split('\n')
      if (leftovers === 'the log') fs.rmSync(`${sandbox.store}-shm`)
      const machine = await privateMounts(t, sandbox)
      machine[make](sandbox.data)
      const { stdout, stderr } = await machine.cli(root, 'insight', 'list')
      assert.ok(stdout.includes(first), stdout + stderr)
    })
  }

  test(`a damaged store that is too ${state} to restore is read from its backup`, needsMounts, async (t) => {
    const { sandbox, root } = await projectWithLesson(t)
    fs.writeFileSync(sandbox.store, 'garbage'.repeat(1000))
    const machine = await privateMounts(t, sandbox)
    machine[make](sandbox.data)
    await assertHoldsOnce(hookedSession({ cwd: root }, machine.options))
    assert.match((await machine.cli(root, 'doctor')).stdout, new RegExp(`damaged.*its disk is ${state}`))
  })
}

test('with nowhere to remember a hold, the lesson comes with the call and the user is told', needsMounts, async (t) => {
  const { sandbox, root } = await projectWithLesson(t)
  const machine = await privateMounts(t, sandbox)
  for (const folder of [path.dirname(sandbox.data), machine.temp, '/dev/shm']) machine.freeze(folder)
  const hooks = hookedSession({ cwd: root }, machine.options)
  const { stdout } = await hooks.run('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'make deploy' } })
  const { hookSpecificOutput, systemMessage } = JSON.parse(stdout)
  assert.match(JSON.stringify(hookSpecificOutput), /Drain the queue/)
  assert.notEqual(hookSpecificOutput.permissionDecision, 'deny')
  assert.match(systemMessage, /its disk is read-only/)
})

// Without its capabilities, even root is bound by a file's mode.
const AS_PLAIN_USER = ['--map-user=1000', '--map-group=1000']
const needsPlainUser = needs('user namespaces', 'unshare', ...AS_PLAIN_USER, 'true')

for (const stored of [true, false]) {
  test(`a home that may not be written, ${stored ? 'with' : 'without'} a store`, needsPlainUser, async (t) => {
    const { sandbox, root } = await projectWithLesson(t)
    const ours = path.dirname(sandbox.data)
    if (!stored) fs.rmSync(sandbox.data, { recursive: true })
    writeFiles(root, { '.throughline/seed.md': SHARED_LESSON })
    const env = { ...process.env, TMPDIR: sandbox.folder() }
    const run = async (...args) => {
      const command = [...AS_PLAIN_USER, process.execPath, CLI, ...args]
      const { stdout, stderr } = await launch('unshare', command, { cwd: root, env }).done
      return stdout + stderr
    }
    execFileSync('chmod', ['-R', 'a-w', ours])
    atEnd(t, () => execFileSync('chmod', ['-R', 'u+w', ours]))
    assert.match(await run('search', 'zeppelin'), /a\.js:1/)
    assert.match(await run('insight', 'list'), stored ? /Seed only a copy.*Drain the queue/s : /Seed only a copy/)
    assert.match(await run('insight', 'save', '{"title":"Refused"}'), /Nothing was written.*read-only for this user/)
    assert.match(await run('doctor'), /Degraded: saving: .*read-only for this user/)
  })
}

test('a full cache costs the index nothing, and with no spare room it still answers', needsMounts, async (t) => {
  const { sandbox, root } = await projectWithLesson(t)
  await sandbox.json(root, 'index')
  const machine = await privateMounts(t, sandbox)
  for (const folder of [sandbox.cache, machine.temp, '/dev/shm']) machine.fill(folder)
  writeFiles(root, { 'b.js': 'export function blimp() {}\n' })
  assert.match((await machine.cli(root, 'search', 'zeppelin')).stdout, /its disk is full.*a\.js:1/s)
  machine.free(sandbox.cache)
  assert.equal(JSON.parse((await machine.cli(root, '--json', 'index')).stdout).updated, 1)
})

test('running out of open files never wipes the index', needs('prlimit', 'prlimit', '--version'), async (t) => {
  const { sandbox, root } = await projectWithLesson(t)
  const { folder } = await sandbox.json(root, 'index')
  const generation = () => fs.readFileSync(path.join(folder, 'data', 'generation'), 'hex')
  const before = generation()
  for (let limit = 20; limit <= 36; limit++) {
    writeFiles(root, { 'b.js': `export const blimp = ${limit}\n` })
    await launch('prlimit', [`--nofile=${limit}`, process.execPath, CLI, 'search', 'blimp'], { cwd: root }).done
    assert.equal(generation(), before, `with ${limit} files`)
  }
  assert.equal((await sandbox.json(root, 'search', 'blimp')).hits.length, 1)
})

const needsFuse = {
  skip: needsMounts.skip || needs('bindfs with FUSE', 'sh', '-c', 'bindfs -V && test -w /dev/fuse').skip,
}

test('on a file system that may be remote, the store keeps no write-ahead log', needsFuse, async (t) => {
  const { sandbox, root } = await projectWithLesson(t)
  const WRITE_VERSION_OFFSET = 18
  const keepsLog = () => fs.readFileSync(sandbox.store)[WRITE_VERSION_OFFSET] === 2
  assert.ok(keepsLog())
  const machine = await privateMounts(t, sandbox)
  machine.sh('bindfs --no-allow-other "$1" "$1"', sandbox.data)
  try {
    const save = (title) => machine.cli(root, 'insight', 'save', JSON.stringify({ title }))
    await save('Alone')
    await Promise.all(['Apples', 'Pears', 'Plums'].map(save))
    assert.match((await machine.cli(root, 'insight', 'list')).stdout, /^5 insights/)
    assert.ok(!keepsLog())
  } finally {
    machine.sh('umount -l "$1"', sandbox.data)
  }
})

test('doctor tries everything and leaves nothing behind', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project()
  const everything = () => fs.readdirSync(sandbox.dir, { recursive: true }).sort()
  for (const prepare of [() => {}, () => sandbox.json(root, 'insight', 'save', '{"title":"Kept"}')]) {
    await prepare()
    const stored = () => fs.existsSync(sandbox.store) && fs.readFileSync(sandbox.store)
    const before = [everything(), stored()]
    assert.equal((await sandbox.json(root, 'doctor')).ok, true)
    assert.deepEqual([everything(), stored()], before)
  }
})
