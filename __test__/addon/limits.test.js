// Below a limit nothing is dropped, past it the answer names it, and no file takes the host down.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseHits } from '../../scripts/lib/hits.js'
import { connectMcp } from '../support/agents.js'
import { writeFiles } from '../support/files.js'
import { notebookOf } from '../support/notebook.js'
import { pdfOf } from '../support/pdf.js'
import { createSandbox } from '../support/sandbox.js'
import { usageOf } from '../support/usage.js'

const [KB, MB] = [1 << 10, 1 << 20]
const linuxOnly = { skip: process.platform !== 'linux' }
const PATIENT = { indexWaitMs: 600_000 }
const pathsOf = (hits) => [...new Set(hits.map((hit) => hit.path))].sort()
const found = async (talk, query) => pathsOf(parseHits(await talk.query(query, { limit: 20 })))

/** The files in which the command line finds `zeppelin`, and why others are skipped. */
async function indexed(sandbox, files) {
  const root = sandbox.folder(files)
  const { skipped } = await sandbox.json(root, 'index')
  const { hits } = await sandbox.json(root, 'search', 'zeppelin', '--limit', '50')
  return { hits, skipped: Object.fromEntries(skipped.map(({ path, reason }) => [path, reason])) }
}

test('a text file of 10 MB is indexed to the end of its single line', async (t) => {
  const line = (bytes) => ' zeppelin'.padStart(bytes, `${' '.repeat(90)}filler`)
  const { hits, skipped } = await indexed(createSandbox(t), { 'at.txt': line(10 * MB), 'past.txt': line(10 * MB + 1) })
  assert.deepEqual(
    hits.map(({ path, line }) => [path, line]),
    [['at.txt', 1]],
  )
  assert.match(hits[0].snippet, /^….{0,320}zeppelin$/)
  assert.deepEqual(skipped, { 'past.txt': 'larger than 10 MB (maxFileSizeMb)' })
})

test('a PDF may have 50 MB and 1,000 pages', async (t) => {
  const ofPages = (count) => pdfOf([...Array(count - 1).fill(''), 'zeppelin'])
  // A comment after the last object moves none of them.
  const ofBytes = (bytes) => {
    const [objects, rest] = pdfOf(['zeppelin']).split(/(?=^xref)/m)
    const start = bytes - rest.length - 8
    return `${objects}%`
      .padEnd(start - 1, 'x')
      .concat('\n', rest.replace(/\d+(?=\n%%EOF)/, start))
      .padEnd(bytes, '\n')
  }
  const files = {
    'long.pdf': ofPages(1000),
    'longer.pdf': ofPages(1001),
    'big.pdf': ofBytes(50 * MB),
    'bigger.pdf': ofBytes(50 * MB + 1),
  }
  const { hits, skipped } = await indexed(createSandbox(t), files)
  assert.deepEqual(hits.map(({ path, page }) => [path, page]).sort(), [
    ['big.pdf', 1],
    ['long.pdf', 1000],
  ])
  assert.deepEqual(skipped, {
    'bigger.pdf': 'larger than 50 MB (maxFileSizeMb)',
    'longer.pdf': '1001 pages, more than the limit of 1000 (maxPdfPages)',
  })
})

test('a notebook may have 50 MB, and a rules file 1 MB', async (t) => {
  const sandbox = createSandbox(t)
  const notebook = (bytes) => notebookOf(['zeppelin = 1']).padStart(bytes)
  const rules = (bytes) => '\n\nNever run `make wipe`.'.padStart(bytes)
  const { hits, skipped } = await indexed(sandbox, {
    'at.ipynb': notebook(50 * MB),
    'past.ipynb': notebook(50 * MB + 1),
  })
  assert.deepEqual([pathsOf(hits), skipped], [['at.ipynb'], { 'past.ipynb': 'larger than 50 MB (maxFileSizeMb)' }])
  const listed = await sandbox.json(sandbox.project({ 'AGENTS.md': rules(MB), 'CLAUDE.md': rules(MB + 1) }), 'rules')
  assert.deepEqual(
    listed.rules.map(({ id }) => id),
    ['AGENTS.md:3'],
  )
  assert.match(JSON.stringify(listed.unread), /CLAUDE\.md.*larger than 1 MB/)
})

test('a PDF that is locked, or that crashes its parser, is named and costs nothing else', async (t) => {
  const nested = `/Extra ${'['.repeat(2 * MB)}`
  const [id, hash] = [16, 32].map((bytes) => `<${'5a'.repeat(bytes)}>`)
  const lock = `/ID [${id} ${id}] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${hash} /U ${hash} >>`
  const { hits, skipped } = await indexed(createSandbox(t), {
    'locked.pdf': pdfOf(['zeppelin'], { trailer: lock }),
    'nested.pdf': pdfOf(['zeppelin'], { stream: nested }),
    'sound.pdf': pdfOf(['zeppelin']),
  })
  assert.deepEqual(pathsOf(hits), ['sound.pdf'])
  assert.match(skipped['locked.pdf'], /needs a password/)
  // Where a crash is slow, as under Wine, the time limit comes first.
  assert.match(skipped['nested.pdf'], process.platform === 'win32' ? /damaged|takes more than/ : /damaged/)
})

test('deep nesting, of folders or in a file, hides no text', async (t) => {
  const units = { 'a.md': '> ', 'b.md': '[', 'a.json': '[ ', 'a.rs': 'mod a {', 'a.sh': '$(', 'a.rb': 'def a\n' }
  const files = Object.fromEntries(
    Object.entries(units).map(([name, unit]) => [name, `${unit.repeat(20_000)} zeppelin`]),
  )
  files[`${'d/'.repeat(100)}a.md`] = 'zeppelin'
  assert.deepEqual(pathsOf((await indexed(createSandbox(t), files)).hits), Object.keys(files).sort())
})

test('a project is indexed up to maxScanFiles, and a capped scan deletes nothing', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.folder()
  const talk = sandbox.open(root, { maxScanFiles: 3 })
  const add = (...names) => writeFiles(root, Object.fromEntries(names.map((name) => [name, 'zeppelin'])))
  add('a', 'b')
  assert.match(await talk.tool('index_repo'), /holds 2 files[^\n]*$/)
  add('c')
  assert.match(await talk.tool('index_repo'), /holds 3 files[^\n]*$/)
  add(...'defghijk')
  assert.match(await talk.tool('index_repo'), / 0 removed.*more than 3 files.*maxScanFiles/s)
  assert.match(await talk.query('zeppelin'), /maxScanFiles/)
})

test('a file that grows past the limit loses its old entries', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.folder({ 'a.md': 'zeppelin' })
  const talk = sandbox.open(root, { ...PATIENT, maxFileSizeMb: 0.001 })
  assert.deepEqual(await found(talk, 'zeppelin'), ['a.md'])
  writeFiles(root, { 'a.md': 'zeppelin '.repeat(200) })
  assert.match(await talk.query('zeppelin'), /maxFileSizeMb.*No match in 0 indexed files/s)
})

test('a limit of 0 is no limit, and a bad one is the default', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.folder({ 'docs/a.pdf': pdfOf(['zeppelin']), 'b.md': 'zeppelin' })
  const keys = [
    'chunkChars',
    'maxChunksPerFile',
    'maxFileSizeMb',
    'maxPdfPages',
    'maxScanFiles',
    'maxScanDepth',
    'maxOutputChars',
    'watchInterval',
  ]
  for (const value of [0, -1, 'NaN']) {
    const talk = sandbox.open(root, { ...PATIENT, ...Object.fromEntries(keys.map((key) => [key, value])) })
    assert.match(await talk.query('zeppelin'), /^(?=.*a\.pdf \(page 1\))(?=.*b\.md:1)/s, String(value))
  }
})

test('a query and an insight may have 32 KB', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.folder({ 'a.md': 'zeppelin' })
  const talk = sandbox.open(root, PATIENT)
  for (const bytes of [32 * KB - 1, 32 * KB]) assert.deepEqual(await found(talk, 'zeppelin'.padStart(bytes)), ['a.md'])
  assert.match(await talk.refused('query_memory', { query: 'zeppelin'.padStart(32 * KB + 1) }), /limit of 32 KB/)

  const lesson = (bytes) => ({
    kind: 'lesson',
    title: 'Long',
    fix: 'quokka'.padStart(bytes - 'lessonLong'.length, 'word '),
  })
  for (const bytes of [32 * KB - 1, 32 * KB]) {
    const id = await talk.save(lesson(bytes))
    assert.equal((await sandbox.json(root, 'insight', 'show', id)).fix, lesson(bytes).fix)
  }
  assert.match(await talk.refused('save_lesson', lesson(32 * KB + 1)), /32 KB at most/)
})

const canLimitWatches = spawnSync('unshare', ['-Ur', 'test', '-w', '/proc/sys/user/max_inotify_watches']).status === 0

for (const [resource, most] of [
  ['watches', 5],
  ['instances', 0],
]) {
  const skip = !canLimitWatches && 'needs a Linux user namespace'

  test(`with inotify's ${resource} used up, changes still show at once, and the user is told`, { skip }, async (t) => {
    const sandbox = createSandbox(t)
    const root = sandbox.project(Object.fromEntries([...'abcdefgh'].map((name) => [`${name}/a.md`, 'filler'])))
    // The limit is that of the new namespace alone.
    const launcher = [
      'unshare',
      '-Ur',
      'sh',
      '-c',
      `echo ${most} > /proc/sys/user/max_inotify_${resource} && exec "$@"`,
      'sh',
    ]
    const mcp = await connectMcp(t, { roots: [root], launcher })
    await mcp.tool('index_repo')
    for (const name of 'hgf') {
      writeFiles(root, { [`${name}/new.md`]: `zeppelin${name}` })
      assert.match(await mcp.tool('query_memory', { query: `zeppelin${name}` }), new RegExp(`${name}/new.md:1`))
    }
    assert.match(await mcp.tool('memory_stats'), /Degraded: file watching: .*scanned before each query/)
  })
}

test('50 projects in one process hold no more than a few do, and each keeps its own answers', linuxOnly, async (t) => {
  const sandbox = createSandbox(t)
  const first = sandbox.open(sandbox.dir, PATIENT)
  const talks = Array.from({ length: 50 }, (_, number) =>
    first.other({ id: `c${number}`, cwd: sandbox.folder({ [`${number}.md`]: 'zeppelin' }) }),
  )
  const visit = async (talk, number) => {
    await talk.save({ title: `The zeppelin of project ${number}` })
    const answer = await talk.query('zeppelin')
    assert.deepEqual(
      [pathsOf(parseHits(answer)), answer.match(/project \d+/g)],
      [[`${number}.md`], [`project ${number}`]],
    )
  }
  const before = usageOf(process.pid)
  // A dozen at a time: SQLite keeps a handle for each of the reads that once overlapped, to use it again.
  const waiting = talks.entries()
  const visitor = async () => {
    for (const [number, talk] of waiting) await visit(talk, number)
  }
  await Promise.all(Array.from({ length: 12 }, visitor))
  await visit(talks[0], 0)
  // Eight indexes stay open, and the others wind down in the background.
  const excess = () =>
    Object.entries({ watches: 8 * 3, threads: 8 * 3, handles: 8 * 8 }).filter(
      ([name, most]) => usageOf(process.pid)[name] - before[name] > most,
    )
  for (let tries = 0; tries < 600 && excess().length > 0; tries++) await sleep(100)
  assert.deepEqual(excess(), [], JSON.stringify([before, usageOf(process.pid)]))
})

test('a pipe or a looping link, under a name that is read, stalls nothing', linuxOnly, async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'a.md': 'zeppelin', '.dsh-project-memory/keep': '', '.throughline/keep': '' })
  const pipes = ['package.json', 'a.pdf', '.dsh-project-memory/tasks.json', '.throughline/a.md']
  assert.equal(spawnSync('mkfifo', pipes, { cwd: root }).status, 0)
  for (const name of ['Cargo.toml', 'b.md', '.dsh-project-memory/insights.json'])
    fs.symlinkSync(path.basename(name), path.join(root, name))
  const talk = sandbox.open(root, PATIENT)
  await talk.save({ title: 'Guarded', trigger: { when: { commands: ['make deploy'] } } })
  await talk.step('hello')
  assert.equal(
    (await talk.send('toolStarting', { name: 'bash', arguments: { command: 'npm run ship' } })).hold,
    undefined,
  )
  assert.deepEqual(await found(talk, 'zeppelin'), ['a.md'])
  for (const file_path of ['a.pdf', 'b.md']) await talk.refused('index_doc', { file_path })
})
