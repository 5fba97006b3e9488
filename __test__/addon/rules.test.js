import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { writeFiles } from '../support/files.js'
import { bytesUnder, commitAll, createSandbox, git, SECRET } from '../support/sandbox.js'

const RULES = `# Shop

- NEVER run \`make wipe\`, since it drops the zebra tables.
- Do not edit \`gen/\`.
- Always write kind error messages.
`

let conversations = 0

/** What a new conversation in the same process is told in place of running `command`. */
async function holdOf(talk, command) {
  const fresh = talk.other({ id: `talk ${conversations++}` })
  await fresh.step('Go on')
  return heldIn(fresh, command)
}

async function heldIn(talk, command) {
  const { hold, receipt } = await talk.send('toolStarting', { name: 'bash', arguments: { command } })
  if (receipt !== undefined) await talk.send('settled', { receipt, delivered: true })
  return hold
}

async function edit(talk, name, args, outcome = {}) {
  await talk.send('toolStarting', { name, arguments: args })
  return (await talk.send('toolFinished', { name, arguments: args, ...outcome })).message?.text
}

test('the file stays the truth: an edit or a branch switch applies at once, and the store holds none of it', async (t) => {
  const box = createSandbox(t)
  const root = box.project({ 'AGENTS.md': RULES })
  const talk = box.open(root)
  assert.match(await holdOf(talk, 'make wipe'), /\[rule AGENTS\.md:3, .*\] - NEVER run `make wipe`, since it drops/)

  git(root, 'checkout', '--quiet', '-b', 'other')
  commitAll(writeFiles(root, { 'AGENTS.md': RULES.replace('wipe', 'nuke') }))
  assert.equal(await holdOf(talk, 'make wipe'), undefined)
  assert.match(await holdOf(talk, 'make nuke'), /AGENTS\.md:3/)
  git(root, 'checkout', '--quiet', '-')
  assert.match(await holdOf(talk, 'make wipe'), /AGENTS\.md:3/)

  assert.equal((await box.json(root, 'rules')).rules[0].fired, 2)
  assert.ok(!bytesUnder(box.data).includes('zebra'))
})

test('every kind of rules file is read, however it was saved, and none from outside the project', async (t) => {
  const box = createSandbox(t)
  const never = (target) => `Never run \`make ${target}\`.\n`
  const root = box.project({
    'CLAUDE.md': 'See @docs/rules.md and @../outside.md, but not `@docs/quoted.md`.\n',
    'docs/rules.md': `@../CLAUDE.md\r\n\r\n${never('imported')}`.replace(/\.\n/, '.\r\n'),
    'docs/quoted.md': never('quoted'),
    'AGENTS.local.md': Buffer.from('\ufeff禁止运行 `make local`。\n', 'utf16le'),
    '.cursorrules': never('cursor'),
    '.github/copilot-instructions.md': never('copilot'),
    '.cursor/rules/api/style.mdc': '---\nglobs: api/**/*.{ts,js}, *.vue\n---\nNever use `console.log`.\n',
    'web/AGENTS.md': never('web'),
    'node_modules/a/AGENTS.md': never('foreign'),
  })
  writeFiles(path.dirname(root), { 'outside.md': never('outside') })
  const talk = box.open(root)
  assert.match(await holdOf(talk, 'make imported'), /docs\/rules\.md:3/)
  for (const command of ['make local', 'make cursor', 'make copilot', 'cd web && make web']) {
    assert.match((await holdOf(talk, command)) ?? '', /Nothing ran/, command)
  }
  for (const command of ['make quoted', 'make outside', 'make web', 'cd node_modules/a && make foreign']) {
    assert.equal(await holdOf(talk, command), undefined, command)
  }

  const logs = (file) => ({ file_path: file, old_string: 'a', new_string: 'console.log(a)' })
  assert.equal(await edit(talk, 'edit', logs('web/a.ts')), undefined)
  assert.equal(await edit(talk, 'edit', logs('api/a.ts'), { failed: true }), undefined)
  writeFiles(root, { 'api/old.ts': 'console.log(1)\n' })
  assert.equal(await edit(talk, 'write', { file_path: 'api/old.ts', content: 'console.log(1)\nlet a\n' }), undefined)
  assert.match(
    await edit(talk, 'edit', logs('api/v1/a.ts')),
    /rules:\n- \[rule \.cursor\/rules\/api\/style\.mdc:4, adds/,
  )
})

test('a rule is listed in plain words, and stays muted or corrected when its line moves', async (t) => {
  const box = createSandbox(t)
  const root = box.project({ 'AGENTS.md': `${RULES}- Never run \`deploy --token ${SECRET}\`.\n` })
  const talk = box.open(root)
  const { stdout } = await box.cli(root, 'rules')
  assert.match(stdout, /^3 rules from AGENTS\.md, and 1 instruction not understood\./)
  assert.match(
    stdout,
    /AGENTS\.md:4, fired 0 times\n {2}> - Do not edit `gen\/`\.\n {2}It holds a call that would change gen\//,
  )
  assert.match(stdout, /Not understood.*\nAGENTS\.md:5 {2}- Always write kind/)
  assert.ok(!stdout.includes(SECRET))

  await box.json(root, 'rules', 'mute', 'AGENTS.md:3')
  await talk.command('/insight rules correct AGENTS.md:4 {"when":{"commands":["make regen"]}}')
  writeFiles(root, { 'AGENTS.md': `Hello.\n\n${RULES}` })
  assert.equal(await holdOf(talk, 'make wipe'), undefined)
  assert.equal(await holdOf(talk, 'touch gen/a'), undefined)
  assert.match(await holdOf(talk, 'make regen'), /AGENTS\.md:6.*Do not edit/)

  assert.match(
    await talk.refusedCommand('/insight rules correct AGENTS.md:6 {"when":{"ops":["nope"]}}'),
    /Nothing was changed/,
  )
  assert.match(await talk.refusedCommand('/insight rules mute AGENTS.md:1'), /No rule starts at/)
  await box.json(root, 'rules', 'unmute', 'AGENTS.md:5')
  await box.json(root, 'rules', 'reset', 'AGENTS.md:6')
  assert.match(await holdOf(talk, 'make wipe && touch gen/a'), /AGENTS\.md:5.*AGENTS\.md:6/s)

  const byTheAgent = { name: 'bash', arguments: { command: 'throughline rules mute AGENTS.md:5' } }
  assert.match((await talk.send('toolStarting', byTheAgent)).ask, /mute or change/)
})

test('one switch turns the rules off, and a file past the limit is named', async (t) => {
  const box = createSandbox(t)
  const root = box.project({ 'AGENTS.md': RULES, 'CLAUDE.md': 'a'.repeat(2 ** 20 + 1) })
  const off = box.open(root, { autoContext: { rules: false } })
  assert.equal(await holdOf(off, 'make wipe'), undefined)
  assert.match(
    await off.command('/insight rules'),
    /No rule is in force.*CLAUDE\.md is not read: it is larger than 1 MB/s,
  )
})

test('a folder may have 200 rules files and imports may go five deep, and the first past either is named', async (t) => {
  const box = createSandbox(t)
  const listed = async (count, fileAt) => {
    const files = Array.from({ length: count }, (_, at) => fileAt(at, `Never run \`make wipe${at}\`.\n`))
    const root = box.folder(Object.fromEntries(files))
    const { rules, unread } = await box.json(root, 'rules', '--root', root)
    return [rules.length, unread.length, (await box.cli(root, 'rules', '--root', root)).stdout]
  }
  const ofCursor = (at, rule) => [`.cursor/rules/${at < 198 ? '' : 'more/'}${at}.mdc`, rule]
  const chained = (at, rule) => [at ? `${at}.md` : 'AGENTS.md', `${rule}\n@${at + 1}.md\n`]
  for (const [most, fileAt, reason] of [
    [200, ofCursor, /more\/200\.mdc is not read: its folder has more than 200/],
    [6, chained, /6\.md is not read: it is imported more than 5 deep/],
  ]) {
    assert.deepEqual((await listed(most, fileAt)).slice(0, 2), [most, 0])
    const [rules, unread, text] = await listed(most + 1, fileAt)
    assert.deepEqual([rules, unread], [most, 1])
    assert.match(text, reason)
  }
})

test('a rule about a branch looks at the one that is checked out', async (t) => {
  const box = createSandbox(t)
  const root = box.project({ 'AGENTS.md': 'Never commit directly to main.' })
  const talk = box.open(root)
  git(root, 'branch', '--move', '--force', 'main')
  assert.match(await holdOf(talk, 'git commit -am a'), /AGENTS\.md:1/)
  assert.equal(await holdOf(talk, 'git switch -c topic && git commit -am a'), undefined)
  git(root, 'checkout', '--quiet', '-b', 'topic')
  assert.equal(await holdOf(talk, 'git commit -am a'), undefined)
})

test('a learned lesson cites its line, follows it, and is flagged when it changes', async (t) => {
  const box = createSandbox(t)
  const root = box.project({ 'AGENTS.md': RULES })
  const talk = box.open(root)
  const { request } = await talk.send('command', { name: 'insight', input: 'learn' })
  assert.match(request, /\{"at":"AGENTS\.md:5","text":"- Always write kind error messages\."\}$/)
  assert.doesNotMatch(request, /make wipe/)

  const id = await talk.save({ title: 'Be kind', files: ['AGENTS.md:5'], trigger: { when: { adds: ['stupid'] } } })
  const status = async () => (await box.json(root, 'insight', 'show', id)).status
  writeFiles(root, { 'AGENTS.md': `Hello.\n\n${RULES}- Do not panic.\n` })
  assert.equal(await status(), 'exact')
  assert.match(await talk.command('/insight rules'), new RegExp(`AGENTS.md:7, learned as ${id}`))
  assert.equal(await talk.command('/insight learn'), 'No instruction is left to learn.')

  writeFiles(root, { 'AGENTS.md': RULES.replace('kind error', 'kind, short error') })
  assert.equal(await status(), 'changed')
  assert.match(await talk.command('/insight review'), /Be kind/)
  await talk.command(`/insight confirm ${id}`)
  assert.equal(await status(), 'exact')
  fs.rmSync(path.join(root, 'AGENTS.md'))
  assert.equal(await status(), 'gone')
})

test('a lesson with no trigger gets one from its words, which follows them, or is said to hold nothing', async (t) => {
  const box = createSandbox(t)
  const talk = box.open(box.project())
  const reply = await talk.tool('save_lesson', { title: 'Never run `make firmware` without BOARD=x2' })
  assert.match(
    reply,
    /made from its own words.*holds a call that would run `make firmware`; not for `make firmware BOARD=x2`/s,
  )
  assert.match(await holdOf(talk, 'make firmware'), /BOARD=x2/)
  assert.equal(await holdOf(talk, 'make firmware BOARD=x2'), undefined)

  await talk.tool('save_lesson', { id: /ins_\S+/.exec(reply)[0], title: 'Never run `make flash`' })
  assert.equal(await holdOf(talk, 'make firmware'), undefined)
  assert.match(await holdOf(talk, 'make flash'), /Never run/)
  assert.match(await talk.tool('save_lesson', { title: 'Refunds take three days' }), /will hold nothing/)
})

test('a standing preference is drafted in the person’s words, and once confirmed reaches every conversation', async (t) => {
  const box = createSandbox(t)
  const root = box.project()
  const talk = box.open(root)
  await talk.step('Fix the cart. From now on always answer in French, please.')
  await talk.step('以后都用中文写提交信息。先看看 README')
  await talk.step('The doc says "from now on always retry". 改完以后都测一下。Will it work from now on?')
  const { items } = await box.json(root, 'insight', 'drafts')
  assert.deepEqual(items.map(({ title }) => title).sort(), [
    'From now on always answer in French, please.',
    '以后都用中文写提交信息。',
  ])
  assert.doesNotMatch((await talk.other({ id: 'before' }).step('Hello')) ?? '', /French/)

  await talk.command(`/insight confirm ${items.find(({ title }) => /French/.test(title)).id}`)
  const later = talk.other({ id: 'after' })
  assert.match(await later.step('Hello'), /always\] From now on always answer in French/)
  assert.equal(await later.step(), undefined)
  await later.send('compacted')
  await later.step()
  assert.match(await talk.other({ id: 'helper', parentId: 'after' }).step(), /French/)
})

test('gate replay needs no pool, and names a rule by its place', async (t) => {
  const box = createSandbox(t)
  const scenario = { id: 1, calls: [{ name: 'write', arguments: { file_path: 'gen/a.ts', content: '' } }] }
  const root = box.project({ 'AGENTS.md': RULES, 'scenarios.jsonl': JSON.stringify(scenario) })
  const { stdout } = await box.cli(box.home, 'gate', 'replay', '--root', root, path.join(root, 'scenarios.jsonl'))
  assert.deepEqual(JSON.parse(stdout), { id: 1, injected: ['AGENTS.md:4'], held: ['AGENTS.md:4'] })
})
