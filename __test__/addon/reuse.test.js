// What has been indexed once is not indexed again, and no query waits for a large file.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseHits } from '../../scripts/lib/hits.js'
import { assertCitationsHold } from '../support/citations.js'
import { writeFiles } from '../support/files.js'
import { commitAll, createSandbox, git } from '../support/sandbox.js'

const defining = (name) => `export function ${name}() {}\n`
const MODULES = Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`src/m${at}.js`, defining(`item${at}`)]))
const BEHIND = /Large and just changed.*: (\S+)\./
const segmentsIn = (folder) => fs.readdirSync(path.join(folder, 'data')).filter((name) => name.endsWith('.segment'))
const logOf = (lines) => Array.from({ length: lines }, (_, at) => `INFO request ${at % 100} was answered\n`).join('')

test('a second worktree starts from the first one’s index, and answers only from its own files', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ ...MODULES, 'a.js': defining('zeppelin') })
  const second = path.join(sandbox.dir, 'second')
  git(root, 'worktree', 'add', '--quiet', '--detach', second)
  writeFiles(root, { 'untracked.js': defining('blimp') })
  // Of the same size, so only its content tells.
  writeFiles(second, { 'a.js': defining('airplane') })
  const first = await sandbox.json(root, 'index')
  const { folder, files } = await sandbox.json(second, 'index')
  assert.equal(files, 13)
  assert.ok(segmentsIn(first.folder).every((name) => segmentsIn(folder).includes(name)))

  fs.rmSync(first.folder, { recursive: true })
  const found = async (query) => (await sandbox.json(second, 'search', query)).hits.map((hit) => hit.path)
  for (const [query, paths] of Object.entries({ item3: ['src/m3.js'], airplane: ['a.js'], zeppelin: [], blimp: [] }))
    assert.deepEqual(await found(query), paths, query)
})

test('nothing is taken from an index that is damaged or of other code, nor when asked to start anew', async (t) => {
  const sandbox = createSandbox(t)
  const indexed = (files, name, ...flags) => sandbox.json(sandbox.project(files, name), 'index', ...flags)
  const first = await indexed(MODULES, 'first')
  const sharesWithFirst = ({ folder }) => segmentsIn(folder).some((name) => segmentsIn(first.folder).includes(name))
  assert.ok(!sharesWithFirst(await indexed({ 'src/m1.js': defining('somethingElse') }, 'unrelated')))
  const anew = await indexed(MODULES, 'anew', '--reindex')
  assert.ok(!sharesWithFirst(anew))

  fs.rmSync(anew.folder, { recursive: true })
  for (const name of segmentsIn(first.folder)) fs.writeFileSync(path.join(first.folder, 'data', name), 'garbage')
  assert.equal((await indexed(MODULES, 'copy')).symbols, 12)
})

test('going back to a branch writes no segment, and many edits leave few', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ ...MODULES, 'a.js': defining('zeppelin') })
  const { folder } = await sandbox.json(root, 'index')
  git(root, 'checkout', '--quiet', '-b', 'other')
  writeFiles(root, { 'a.js': `\n${defining('zeppelin')}`, 'b.js': defining('blimp') })
  commitAll(root)
  await sandbox.json(root, 'index')
  const written = segmentsIn(folder)
  for (const [line, blimps] of [
    [1, 0],
    [2, 1],
  ]) {
    git(root, 'checkout', '--quiet', '-')
    assert.equal((await sandbox.json(root, 'search', 'zeppelin')).hits[0].line, line)
    assert.equal((await sandbox.json(root, 'search', 'blimp')).hits.length, blimps)
    assert.deepEqual(segmentsIn(folder), written)
  }

  const talk = sandbox.open(root, { watch: false })
  for (let round = 0; round < 40; round++) {
    writeFiles(root, { [`src/m${round % 12}.js`]: defining(`edited${round}`) })
    assert.equal(assertCitationsHold(await talk.query(`edited${round}`), root).length, 1)
  }
  await talk.close()
  assert.ok(segmentsIn(folder).length <= 16)
  assert.equal((await sandbox.json(root, 'search', 'edited28')).hits.length, 1)
  assert.equal((await sandbox.json(root, 'search', 'edited27')).hits.length, 0)
})

test('a query passes over a large file that has changed and says so, unless it finds nothing without it', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'a.js': defining('zeppelin'), 'out.log': `ERROR gondola lost\n${logOf(10_000)}` })
  const log = path.join(root, 'out.log')
  const search = async (query) => (await sandbox.cli(root, 'search', query)).stdout
  assert.doesNotMatch(await search('gondola'), BEHIND)

  fs.appendFileSync(log, 'ERROR ballast dropped\n')
  assert.equal(BEHIND.exec(await search('zeppelin'))?.[1], 'out.log')
  assert.equal((await sandbox.json(root, 'search', 'zeppelin')).partial, true)
  assert.match(await search('gondola'), /out\.log:1\b/, 'what it held before is still cited')
  assert.match(await search('ballast'), /out\.log:10002\b/)
  assert.doesNotMatch(await search('zeppelin'), BEHIND)

  // Longer, and with the same text at the same offset, but a line further down.
  fs.writeFileSync(log, `${fs.readFileSync(log, 'utf8').replace(' ', '\n')}more\n`)
  assert.doesNotMatch(await search('zeppelin ballast'), /out\.log:10002\b/)
  assert.match(await search('ballast'), /out\.log:10003\b/)
})

test('a running process catches up with large files by itself', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'a.js': defining('zeppelin') })
  const talk = sandbox.open(root, { watch: false })
  await talk.query('zeppelin')
  const large = { 'out.log': `${logOf(10_000)}zeppelin landed\n`, 'gone.log': logOf(10_000) }
  writeFiles(root, { ...large, 'table.h': `/* ${logOf(40_000)} */\nint zeppelin(void);\n` })
  let answer = await talk.query('zeppelin')
  assert.match(answer, /Large and just changed.*table\.h/)
  fs.rmSync(path.join(root, 'gone.log'))
  while (/Large and just changed/.test(answer)) answer = await sleep(50).then(() => talk.query('zeppelin'))
  assertCitationsHold(answer, root)
  const cited = parseHits(answer).map((hit) => hit.path)
  assert.deepEqual(cited.sort(), ['a.js', 'out.log', 'table.h'])
  assert.match(await talk.tool('index_repo'), /0 updated.*holds 3 files/s)
})
