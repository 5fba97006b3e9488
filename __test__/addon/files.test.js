// Which files are indexed, and how they are read.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { parseHits } from '../../scripts/lib/hits.js'
import { writeFiles } from '../support/files.js'
import { pdfOf } from '../support/pdf.js'
import { bytesUnder, createSandbox, git, posixOnly, SECRET } from '../support/sandbox.js'

const pathsOf = (answer) => [...new Set(parseHits(answer).map((hit) => hit.path))].sort()

test('exactly the files that git would not ignore are searched', async (t) => {
  const sandbox = createSandbox(t)
  const marked = (...names) => Object.fromEntries(names.map((name) => [name, 'marker\n']))
  const root = sandbox.project({
    '.gitignore': 'out/\n*.log\n!keep.log\n',
    '.ignore': 'dist\n',
    'src/.gitignore': 'local.js\n',
    ...marked(
      '.github/ci.yml',
      'dist/a.js',
      'out/b.js',
      'out/forced.js',
      'a.log',
      'keep.log',
      'src/local.js',
      'App.vue',
    ),
  })
  git(root, 'add', '--force', 'out/forced.js')
  writeFiles(root, { ...marked('untracked.sql', 'excluded.md'), '.git/info/exclude': 'excluded.md\n' })

  const listed = git(root, 'ls-files', '--cached', '--others', '--exclude-standard').trim().split('\n')
  const answer = await sandbox.open(root).query('marker', { limit: 20 })
  assert.deepEqual(pathsOf(answer), listed.filter((name) => !/ignore$/.test(name)).sort())
})

test('secrets, lock files, minified and binary files stay out, each with its reason', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({
    '.env': 'marker=1\n',
    'server.key': 'marker\n',
    'yarn.lock': 'marker\n',
    'bundle.js': 'var marker=function(a){return a+1};'.repeat(200),
    'blob.dat': 'marker\0',
    '.dsh-project-memory/log.jsonl': 'marker\n',
    'client.js': `// marker\nexport function connect(key = '${SECRET}') {}\n`,
  })
  const { skipped } = await sandbox.json(root, 'index')
  assert.deepEqual(Object.fromEntries(skipped.map(({ path, reason }) => [path, reason])), {
    '.env': 'may hold secrets',
    'blob.dat': 'binary',
    'bundle.js': 'minified',
    'server.key': 'may hold secrets',
    'yarn.lock': 'lock file',
  })
  const talk = sandbox.open(root)
  assert.deepEqual(pathsOf(await talk.query('marker')), ['client.js'])
  assert.match(await talk.query('connect'), /2\| export function connect\(key = '\[secret\]'\)/)
  assert.match(await talk.query(SECRET.slice(4)), /^No match/)
  assert.ok(!bytesUnder(sandbox.cache).includes(SECRET.slice(4)))
  assert.match(await talk.refused('index_doc', { file_path: '.env' }), /never indexed/)
})

test('an answer with no match says what was not searched', posixOnly, async (t) => {
  const sandbox = createSandbox(t)
  const images = Object.fromEntries([1, 2, 3, 4, 5].map((number) => [`${number}.png`, '']))
  const root = sandbox.project({ '.env': 'zeppelin=1\n', 'yarn.lock': 'zeppelin\n', 'a.md': 'marker\n', ...images })
  fs.symlinkSync(sandbox.folder({ 'b.md': 'zeppelin\n' }), path.join(root, 'shared'))
  const note =
    'Not searched: what git ignores; symbolic links (shared); files that may hold secrets (.env); ' +
    'lock files (yarn.lock); binary files (1.png, 2.png, 3.png and 2 more).'
  const talk = sandbox.open(root)
  const [first, second] = (await talk.query('zeppelin')).split('\n')
  assert.match(first, /^No match/)
  assert.equal(second, note)
  assert.deepEqual((await sandbox.json(root, 'search', 'zeppelin')).notes, [note])
  assert.doesNotMatch(await talk.query('marker'), /Not searched/)
})

test('a template for .env, and source with a NUL in it, are searched', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({
    '.env.example': `SMTP_RELAY=localhost\nGITHUB_TOKEN=${SECRET}\n`,
    'join.js': "export const SEPARATOR = '\0'\nexport function joinKeys(keys) {}\n",
  })
  const talk = sandbox.open(root)
  assert.match(await talk.query('SMTP_RELAY GITHUB_TOKEN'), /1\| SMTP_RELAY=localhost\n {2}2\| GITHUB_TOKEN=\[secret\]/)
  assert.match(await talk.query('joinKeys'), /^1\. join\.js:2 function/)
})

test('symlinks and pipes are never followed or opened', posixOnly, async (t) => {
  const sandbox = createSandbox(t)
  const outside = sandbox.folder({ 'private.md': 'marker outside\n' })
  const root = sandbox.project({ 'a.md': 'marker\n' })
  fs.symlinkSync(outside, path.join(root, 'linked'))
  fs.symlinkSync(path.join(outside, 'private.md'), path.join(root, 'b.md'))
  fs.symlinkSync(root, path.join(root, 'loop'))
  execFileSync('mkfifo', [path.join(root, 'pipe.md')])
  const talk = sandbox.open(root)
  assert.deepEqual(pathsOf(await talk.query('marker')), ['a.md'])
  for (const file_path of ['b.md', 'linked/private.md']) {
    assert.match(await talk.refused('index_doc', { file_path }), /symlink that leads out/)
  }
})

test('a file gives the same hit however it was saved', async (t) => {
  const sandbox = createSandbox(t)
  const clean = '# Guide\n\nIntro.\n\n## 退款\n\n先核对订单。\n'
  const windows = clean.replaceAll('\n', '\r\n')
  const gbk = { 退款: 'cdcbbfee', '先核对订单。': 'cfc8bacbb6d4b6a9b5a5a1a3' }
  const files = {
    'clean.md': clean,
    'bom crlf.MD': `\ufeff${windows}`,
    '文档/十六.md': Buffer.from(`\ufeff${windows}`, 'utf16le'),
    'gbk.markdown': Buffer.concat(
      windows.split(/(退款|先核对订单。)/).map((part) => Buffer.from(gbk[part] ?? part, gbk[part] && 'hex')),
    ),
  }
  const { hits } = await sandbox.json(sandbox.project(files), 'search', '核对订单')
  assert.deepEqual(hits.map((hit) => hit.path).sort(), Object.keys(files).sort())
  for (const { line, title, snippet } of hits) {
    assert.deepEqual({ line, title, snippet }, { line: 7, title: 'Guide › 退款', snippet: '先核对订单。' })
  }
})

test('a PDF is cited by page, and a damaged or oversize file is named while the rest goes on', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({
    'manual.PDF': pdfOf(['Unpacking the kettle', 'Descaling with vinegar']),
    'long.pdf': pdfOf(['a', 'b', 'c']),
    'broken.pdf': '%PDF-1.4 nothing more',
    'huge.txt': 'vinegar\n'.repeat(20_000),
  })
  const talk = sandbox.open(root, { maxPdfPages: 2, maxFileSizeMb: 0.1 })
  assert.match(
    await talk.query('vinegar'),
    /^1\. manual\.PDF \(page 2\) doc · manual\.PDF\n {2}\| Descaling with vinegar$/m,
  )
  const report = await talk.tool('index_repo')
  for (const reason of [/broken\.pdf \(damaged PDF/, /huge\.txt .*maxFileSizeMb/, /long\.pdf .*maxPdfPages/]) {
    assert.match(report, reason)
  }
})

test('short columns of a PDF are read one by one, and a table row by row', async (t) => {
  const sandbox = createSandbox(t)
  const grid = (columns) => columns.flatMap((lines, x) => lines.map((text, y) => [40 + 190 * x, 700 - 14 * y, text]))
  const columns = grid([
    ['Billing charges each card', 'once a day and sends the', 'customer a receipt.'],
    ['Shipping prints the labels', 'at noon and hands every', 'parcel to the courier.'],
    ['Search rebuilds its index', 'at night and never shows', 'a stale product.'],
  ])
  const heading = [40, 730, 'The three services of the shop, and how they work together on each day of the week']
  const table = grid([
    ['Name', 'ledger', 'mailer'],
    ['Port', '8080', '9090'],
  ])
  const byRow = (lines) => lines.toSorted((a, b) => b[1] - a[1])
  const root = sandbox.project({ 'a.pdf': pdfOf([[heading, ...columns], [heading, ...byRow(columns)], byRow(table)]) })
  const { hits } = await sandbox.json(root, 'search', 'labels courier')
  assert.deepEqual(hits.map((hit) => hit.page).sort(), [1, 2])
  for (const { snippet } of hits) assert.match(snippet, /labels\nat noon and hands every\nparcel to the courier/)
  assert.match((await sandbox.json(root, 'search', 'mailer')).hits[0].snippet, /mailer +9090/)
})

test('a long document is indexed whole, unless a cap is set and then says so', async (t) => {
  const sandbox = createSandbox(t)
  const sections = Array.from({ length: 300 }, (_, index) => `# Part ${index}\ntext\n`).join('')
  const root = sandbox.project({
    'book.md': `${sections}${'filler '.repeat(5000)}zeppelin ${'filler '.repeat(5000)}\n`,
  })
  assert.match(await sandbox.open(root).query('zeppelin'), /^ {2}601\| ….*zeppelin.*…$/m)
  assert.match(await sandbox.open(root, { maxChunksPerFile: 40 }).query('zeppelin'), /maxChunksPerFile/)
})

test('index_doc adds an ignored or outside document, which outlasts scans and the cache', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ '.gitignore': 'notes/\n', 'notes/plan.md': '# Plan\nzeppelin\n', 'a.js': '' })
  const outside = path.join(sandbox.folder({ 'spec.txt': 'zeppelin\n' }), 'spec.txt')
  const talk = sandbox.open(root)
  assert.match(await talk.tool('index_doc', { file_path: 'notes/plan.md' }), /^Plan @ notes\/plan\.md:1$/m)
  assert.match(await talk.tool('index_doc', { file_path: 'notes/plan.md' }), /unchanged, 1 chunk/)
  await talk.tool('index_doc', { file_path: outside })
  assert.match(await talk.refused('index_doc', { file_path: 'a.js' }), /not a document/)
  await talk.close()
  fs.rmSync(sandbox.cache, { recursive: true })
  assert.deepEqual(pathsOf(await sandbox.open(root).query('zeppelin')), [outside, 'notes/plan.md'].sort())
})

test('unsafe, missing and excluded roots are refused before anything is created', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'a.js': 'marker', 'private/b.js': 'marker' })
  git(sandbox.home, 'init', '--quiet')
  const talk = sandbox.open(root, { roots: { exclude: [path.join(root, 'private')] } })
  for (const [given, reason] of [
    ['~', /roots\.allow/],
    ['typo', /does not exist/],
    ['a.js', /is a file/],
    ['private', /roots\.exclude/],
  ]) {
    assert.match(await talk.refused('index_repo', { root: given }), reason)
  }
  assert.match(await sandbox.open(sandbox.home).refused('query_memory', { query: 'marker' }), /unsafe root/)
  assert.ok(!fs.existsSync(sandbox.cache) && !fs.existsSync(path.join(root, 'typo')))
  assert.deepEqual(pathsOf(await talk.query('marker')), ['a.js'])
  assert.ok(!fs.existsSync(sandbox.data), 'a search makes no store')
})

test('a symlink is the folder that it leads to, for the index, the memory and the deny list', posixOnly, async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'a b.md': 'marker\n', 'a_b.md': 'another marker\n' })
  const link = path.join(sandbox.dir, 'link')
  fs.symlinkSync(root, link)
  await sandbox.open(link).save({ title: 'The marker is shared' })
  for (const spelling of [root, `${link}/`, `${root}/../shop/.`]) {
    const answer = await sandbox.open(spelling).query('marker')
    assert.deepEqual([pathsOf(answer), answer.includes('is shared')], [['a b.md', 'a_b.md'], true])
  }
  assert.equal(fs.readdirSync(path.join(sandbox.cache, 'indexes')).length, 1)
  for (const [denied, used] of [
    [root, link],
    [link, root],
  ]) {
    assert.match(await sandbox.open(used, { roots: { deny: [denied] } }).refused('index_repo'), /roots\.deny/)
  }
})

test('a root that is gone, or is a path of another system, is not created', posixOnly, async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'a.md': 'marker\n' })
  const talk = sandbox.open(root)
  await talk.query('marker')
  await talk.refused('index_repo', { root: 'C:\\work\\shop' })
  assert.equal(git(root, 'status', '--porcelain'), '')
  fs.rmSync(root, { recursive: true })
  await talk.refused('watch_repo', { watch: false })
  await talk.close()
  assert.ok(!fs.existsSync(root) && !fs.existsSync(sandbox.data))
})

test('a folder that a patch file keeps out stays out while that file has a typing error', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'a.js': 'marker', 'private/b.js': 'marker' })
  const searchWith = (patch) => {
    writeFiles(sandbox.home, { '.dsh/cordis.patch.yml': patch })
    return sandbox.cli(root, 'search', 'marker')
  }
  const patch = `- id: throughline\n  config:\n    roots:\n      exclude:\n        - ${JSON.stringify(path.join(root, 'private'))}\n`
  for (const readable of [patch, `${patch}        -\n`])
    assert.deepEqual(pathsOf((await searchWith(readable)).stdout), ['a.js'])
  const { code, stderr } = await searchWith(patch.replaceAll('  ', '\t'))
  assert.equal(code, 1)
  assert.match(stderr, /until this is repaired: .*cordis\.patch\.yml: .*line/)
  assert.equal((await searchWith('- id: [unclosed')).code, 0)
})
