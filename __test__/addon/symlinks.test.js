// A path trigger holds a write to its file, by whichever links the project or the file is reached.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { hookedSession } from '../support/agents.js'
import { createSandbox, posixOnly } from '../support/sandbox.js'

async function linkedProject(t) {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'a.js': '', 'b.js': '', 'AGENTS.md': '', 'db/migrations/1.sql': '' })
  const link = path.join(sandbox.dir, 'link')
  for (const [name, target] of Object.entries({
    [link]: root,
    [`${sandbox.home}/shop`]: root,
    [`${root}/sql`]: 'db/migrations',
    [`${root}/alias.js`]: 'a.js',
    [`${root}/next.sql`]: 'db/migrations/2.sql',
    [`${root}/CLAUDE.md`]: 'AGENTS.md',
    [`${root}/vendor`]: sandbox.folder(),
    [`${root}/loop`]: 'loop',
  }))
    fs.symlinkSync(target, name)
  const talk = sandbox.open(link)
  for (const pattern of ['/a.js', '/db/migrations/*', '/CLAUDE.md', '/vendor/*', `${link}/b.js`])
    await talk.save({ title: `Mind ${pattern.replace(link, 'linked')}`, trigger: { when: { writes: [pattern] } } })
  return { root, link, talk }
}

test('file tools and shell commands are held through links', posixOnly, async (t) => {
  const { root, link, talk } = await linkedProject(t)
  let conversations = 0
  const hold = async (cwd, name, args) =>
    (await talk.other({ id: `c${conversations++}`, cwd }).send('toolStarting', { name, arguments: args })).hold ?? ''
  for (const [file, lesson] of Object.entries({
    [`${link}/a.js`]: '/a.js',
    '~/shop/a.js': '/a.js',
    'alias.js': '/a.js',
    'sql/../../a.js': '/a.js',
    [`${link}/sql/new.sql`]: '/db/migrations/*',
    'next.sql': '/db/migrations/*',
    'AGENTS.md': '/CLAUDE.md',
    [`${link}/vendor/x.js`]: '/vendor/*',
    [`${root}/b.js`]: 'linked/b.js',
  })) {
    for (const cwd of [root, link]) {
      assert.ok((await hold(cwd, 'write', { file_path: file })).includes(`Mind ${lesson}`), file)
      assert.ok((await hold(cwd, 'bash', { command: `echo x > ${file}` })).includes(`Mind ${lesson}`), file)
    }
  }
  assert.match(await hold(root, 'bash', { command: `cd ${link}/sql && rm 1.sql` }), /Mind \/db/)
  for (const command of ['rm alias.js', `touch ${link}/db/a.js`, 'touch loop/a.js'])
    assert.equal(await hold(link, 'bash', { command }), '', command)
  const edit = { file_path: path.join(link, 'a.js') }
  assert.match(await hookedSession({ cwd: link }).hold('Edit', edit), /Mind \/a\.js/)
})
