// What is harder on Windows, where open files cannot be replaced and long paths are spelt differently. These run everywhere.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { ADDON_FILE } from '../../plugin/addon.js'
import { EngineClient } from '../../plugin/engine.js'
import { replace } from '../../scripts/lib/build.js'
import { assertCitationsHold } from '../support/citations.js'
import { writeFiles } from '../support/files.js'
import { titlesIn } from '../support/lessons.js'
import { launch } from '../support/process.js'
import { createSandbox } from '../support/sandbox.js'

const DEFINITION = 'export function zeppelin() {}\n'

test('a path of over 260 characters is in its project, and in its excluded folder', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.folder({ 'package.json': '{}' })
  // 262 characters in all, since Wine 8 cannot resolve much longer paths.
  const longUnder = (folder) => `${folder}/${'n'.repeat(248 - root.length - folder.length)}/zeppelin.md`
  const [open, closed] = [longUnder('docs'), longUnder('private')]
  writeFiles(root, { [open]: '# Zeppelin routes\n', [closed]: '# Zeppelin salaries\n' })
  const talk = sandbox.open(root, { roots: { exclude: [path.join(root, 'private')] } })
  assert.match(await talk.refused('index_doc', { file_path: closed }), /roots\.exclude/)
  const fromElsewhere = talk.other({ id: 'second', cwd: sandbox.folder() })
  assert.match(await fromElsewhere.refused('index_doc', { file_path: path.join(root, closed) }), /roots\.exclude/)
  await talk.tool('index_doc', { file_path: open })
  const cited = assertCitationsHold(await talk.query('zeppelin'), root).map((hit) => hit.path)
  assert.deepEqual(cited, [open])
})

test('an index is rebuilt while another process has it open, and the old files go later', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'a.js': DEFINITION })
  const talk = sandbox.open(root, { watch: false })
  await talk.query('zeppelin')
  const { files, updated, folder } = await sandbox.json(root, 'index', '--reindex')
  assert.deepEqual([files, updated], [1, 1])
  assert.equal(assertCitationsHold(await talk.query('zeppelin'), root).length, 1)
  writeFiles(root, { 'b.js': DEFINITION })
  await sandbox.json(root, 'index')
  const left = fs.readdirSync(folder, { recursive: true }).filter((name) => path.dirname(name) === 'discarded')
  assert.deepEqual(left, [])
})

test('an index outlasts a program that keeps its list of segments open', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'a.js': DEFINITION, 'b.js': '' })
  for (const name of ['a.js', 'b.js']) fs.utimesSync(path.join(root, name), 1, 1)
  const { folder } = await sandbox.json(root, 'index')
  const scanner = fs.openSync(path.join(folder, 'data', 'manifest'))
  writeFiles(root, { 'b.js': DEFINITION })
  // Whether this goes through at once depends on the version of Windows.
  await sandbox.cli(root, 'index')
  fs.closeSync(scanner)
  const { files, updated } = await sandbox.json(root, 'index')
  assert.ok(files === 2 && updated < 2, 'it was not built anew')
  assert.equal((await sandbox.json(root, 'search', 'zeppelin')).hits.length, 2)
})

for (const [damage, from] of Object.entries({ 'from its start': 0, 'past its first page': 4096 })) {
  test(`a store that is spoilt ${damage} is restored while another process has it open`, async (t) => {
    const sandbox = createSandbox(t)
    const root = sandbox.project()
    await sandbox.json(root, 'call', 'save_lesson', '{"title": "Before the damage"}')
    const talk = sandbox.open(root)
    assert.match(await talk.query('damage'), /Before the damage/)
    // In another process, because closing the file would drop this one's locks on it.
    const spoil = `const [, file, from] = process.argv
      fs.writeFileSync(file, fs.readFileSync(file).fill(0xff, Number(from)), { flag: 'r+' })`
    assert.equal((await launch(process.execPath, ['-e', spoil, sandbox.store, String(from)]).done).code, 0)

    const { stdout } = await sandbox.cli(root, 'call', 'save_lesson', '{"title": "Queue drained"}')
    assert.match(stdout, /restored from the backup/)
    await talk.save({ title: 'Cache warmed' })
    assert.deepEqual(await titlesIn(sandbox, root), ['Cache warmed', 'Queue drained', 'Before the damage'])
    assert.equal(fs.readdirSync(sandbox.data).filter((name) => /\.damaged-.*Z$/.test(name)).length, 1)
  })
}

test('closing waits for the reports that nobody awaited', async (t) => {
  createSandbox(t)
  const engine = new EngineClient({ config: {} })
  const ended = []
  for (const feature of ['one', 'two']) engine.report(feature, 'It broke.').then(() => ended.push(feature))
  await engine.close()
  assert.deepEqual(ended, ['one', 'two'])
})

test('a build replaces an addon that is loaded', async (t) => {
  const sandbox = createSandbox(t)
  const addon = path.join(sandbox.dir, 'throughline.node')
  fs.copyFileSync(ADDON_FILE, addon)
  const holder = launch(
    process.execPath,
    ['-e', 'require(process.argv[1]); console.log(); process.stdin.resume()', addon],
    { stdio: 'pipe' },
  )
  await once(holder.child.stdout, 'data')
  try {
    replace(addon, (staged) => fs.writeFileSync(staged, 'second'))
  } finally {
    holder.child.stdin.end()
  }
  assert.equal((await holder.done).code, 0)
  assert.equal(fs.readFileSync(addon, 'utf8'), 'second')
  replace(addon, (staged) => fs.writeFileSync(staged, 'third'))
  assert.deepEqual(
    fs.readdirSync(sandbox.dir).filter((name) => name.endsWith('.node')),
    ['throughline.node'],
  )
})
