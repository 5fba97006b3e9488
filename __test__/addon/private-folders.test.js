// Folders that hold credentials or conversations, and those that the user keeps out, however they are named.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { connectMcp, hookedSession } from '../support/agents.js'
import { writeFiles } from '../support/files.js'
import { createSandbox, posixOnly } from '../support/sandbox.js'

const LEAK = 'marker zeppelin\n'
const REFUSED = /is private and never indexed/

test('a private folder is refused through every argument that can name it', posixOnly, async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'a.md': 'marker\n' })
  const inHome = ['.docker', '.kube', '.ssh/keys', '.aws/sso', '.claude/projects/x', '.codex/sessions', '.dsh/sessions']
  const folders = [...inHome.map((name) => path.join(sandbox.home, name)), sandbox.cache, `${sandbox.data}/logs`]
  const [talk, mcp] = [sandbox.open(root), await connectMcp(t, { roots: [root] })]
  for (const [index, folder] of folders.entries()) {
    writeFiles(folder, { 'notes.md': LEAK, 'package.json': '{}' })
    fs.symlinkSync(folder, path.join(root, `link${index}`))
    for (const given of [folder, path.relative(root, folder), `link${index}`, folder.replace(sandbox.home, '~')]) {
      assert.match(await talk.refused('query_memory', { query: 'marker', root: given }), REFUSED)
      assert.match(await talk.refused('index_repo', { root: given }), REFUSED)
      assert.match(await talk.refused('watch_repo', { root: given }), REFUSED)
      assert.match(await talk.refused('index_doc', { file_path: `${given}/notes.md` }), REFUSED)
    }
    assert.match(await mcp.refused('query_memory', { query: 'marker', root: folder }), REFUSED)
    assert.match(await sandbox.open(folder).refused('query_memory', { query: 'marker' }), REFUSED)
  }
  assert.match((await sandbox.cli(root, 'search', 'marker', '--root', folders[0])).stderr, REFUSED)
})

test('a root above a private folder is searched without it', posixOnly, async (t) => {
  const sandbox = createSandbox(t)
  const dotfiles = sandbox.project({ 'a.md': 'marker\n', 'kube/notes.md': LEAK })
  fs.symlinkSync(path.join(dotfiles, 'kube'), path.join(sandbox.home, '.kube'))
  writeFiles(sandbox.home, {
    '.claude/skills/a.md': 'marker\n',
    '.claude/projects/x/1.jsonl': LEAK,
    '.claude/history.jsonl': LEAK,
    '.config/a.md': 'marker\n',
    '.config/gh/hosts.yml': LEAK,
    'backup/.docker/a.md': 'marker\n',
    'backup/.docker/config.json': LEAK,
  })
  const talk = sandbox.open(dotfiles, { allowUnsafeRoots: true })
  for (const root of ['.', '~/.claude', '~/.config', '~/backup/.docker', '~']) {
    const answer = await talk.query('marker', { root, limit: 20 })
    assert.ok(answer.includes('a.md') && !answer.includes('zeppelin'), answer)
  }
})

test('a project’s own .docker is searched, and roots.allow opens a private folder that it names', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ '.docker/Dockerfile': 'marker\n' })
  writeFiles(sandbox.home, { '.kube/notes.md': LEAK })
  assert.match(await sandbox.open(root).query('marker', { root: '.docker' }), /Dockerfile/)
  assert.match(
    await sandbox.open(root, { roots: { allow: ['~/.kube'] } }).query('marker', { root: '~/.kube' }),
    /zeppelin/,
  )
})

test('an added document goes when its folder is kept out', async (t) => {
  const sandbox = createSandbox(t)
  const [root, outside] = [sandbox.project({ 'a.md': 'marker\n' }), sandbox.folder({ 'b.md': LEAK })]
  const first = sandbox.open(root)
  await first.tool('index_doc', { file_path: path.join(outside, 'b.md') })
  await first.close()
  assert.doesNotMatch(await sandbox.open(root, { roots: { exclude: [outside] } }).query('marker'), /zeppelin/)
})

test('a folder stays out when its entry is filed wrongly, and doctor names the line', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'a.md': 'marker\n', 'private/b.md': LEAK })
  const roots = `roots: {exclude: [${JSON.stringify(path.join(root, 'private'))}]}`
  for (const entry of [
    `id: dsh-throughline\n  config: {${roots}}`,
    `id: Throughline\n  config: {${roots}}`,
    `id: througline\n  config: {${roots}}`,
    `id: throughline-budget\n  config: {${roots}}`,
    `id: throughline\n  ${roots}`,
  ]) {
    writeFiles(sandbox.home, { '.dsh/profiles/web/cordis.patch.yml': `# mine\n- ${entry}\n` })
    const answers = [
      await sandbox.open(root).query('marker'),
      await (await connectMcp(t, { roots: [root] })).tool('query_memory', { query: 'marker' }),
      (await sandbox.cli(root, 'search', 'marker')).stdout,
    ]
    for (const answer of answers) assert.ok(answer.includes('a.md') && !answer.includes('zeppelin'), answer)
    const { stdout } = await sandbox.cli(root, 'doctor')
    assert.match(stdout, /web.cordis\.patch\.yml:2: .*stay out/)
    assert.doesNotMatch(stdout, /Health: ok/)
  }
  await sandbox.open(root).save({ title: 'Ask first', trigger: { when: { commands: ['make deploy'] } } })
  const { stdout } = await hookedSession({ cwd: path.join(root, 'private') }).run('PreToolUse', {
    tool_name: 'Bash',
    tool_input: { command: 'make deploy' },
  })
  assert.doesNotMatch(stdout, /Ask first/)
})
