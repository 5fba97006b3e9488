import assert from 'node:assert/strict'
import { execFileSync, execSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { filesAt } from '../../scripts/lib/files.js'
import { ROOT } from '../../scripts/lib/paths.js'
import { connectMcp } from '../support/agents.js'
import { writeFiles } from '../support/files.js'
import { createSandbox } from '../support/sandbox.js'

const AGENTS = ['claude-code', 'codex', 'opencode', 'cursor']
const THEIR_HOOKS =
  '"hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "audit" }] }] }'
const THEIR_FILES = {
  '.claude.json': '{"numStartups":3,"mcpServers":{}}',
  '.claude/settings.json': `\uFEFF{\r\n\t// 我的设置\r\n\t"permissions": { "allow": ["Bash(ls)"] },\r\n\t${THEIR_HOOKS}\r\n}\r\n`,
  '.codex/config.toml': '# 我的设置\r\nmodel = "x"  # mine\r\nmcp_servers = { docs = { command = "docs" } }\r\n',
  '.codex/hooks.json': `{ ${THEIR_HOOKS} }`,
  '.config/opencode/opencode.jsonc': '{\n  /* 我的设置 */\n  "theme": "dark",\n}\n',
  '.cursor/mcp.json': '',
}

function user(t, files = {}) {
  const sandbox = createSandbox(t)
  writeFiles(sandbox.home, files)
  const at = (file) => path.join(sandbox.home, file)
  const read = (file) => fs.readFileSync(at(file), 'utf8')
  const names = () => filesAt(sandbox.home).map((file) => path.relative(sandbox.home, file).replaceAll('\\', '/'))
  return {
    sandbox,
    at,
    read,
    edit: (file, from, to) => fs.writeFileSync(at(file), read(file).replace(from, to)),
    snapshot: () => Object.fromEntries(names().map((file) => [file, read(file)])),
    async setup(expectedCode, ...args) {
      const { code, stdout, stderr } = await sandbox.cli(sandbox.dir, 'setup', ...args)
      assert.equal(code, expectedCode, stdout + stderr)
      return stdout
    },
  }
}

test('settings keep all that the user had, a repeat changes nothing, and removal restores every byte', async (t) => {
  const { setup, snapshot, read } = user(t, THEIR_FILES)
  for (const agent of AGENTS) assert.match(await setup(0, agent, '--write'), /Changed ~.*The backup is/)
  const written = snapshot()
  for (const [file, text] of Object.entries(THEIR_FILES)) {
    assert.equal(read(`${file}.throughline.bak`), text)
    assert.match(read(file), /throughline\.cjs/)
    for (const kept of text.match(/我的设置|# mine|audit|Bash\(ls\)|docs|\uFEFF/g) ?? [])
      assert.ok(read(file).includes(kept))
    assert.equal(/(?<!\r)\n/.test(read(file)), !text.includes('\r\n'), file)
  }
  assert.match(read('.claude/settings.json'), /"mcp__throughline__save_lesson"/)
  assert.doesNotMatch(read('.claude/settings.json'), /forget|archive_task|"mcp__throughline"/)
  assert.match(read('.config/opencode/opencode.jsonc'), /"throughline_forget": "ask"/)
  assert.doesNotMatch(read('.codex/config.toml'), /pre_tool_use:0:0/, "the user's own hook is not ours to trust")

  for (const agent of AGENTS) {
    assert.match(await setup(0, agent, '--write'), /set up already/)
    assert.match(await setup(agent === 'claude-code' ? 1 : 0, agent, '--check'), /server answers/)
  }
  assert.match(await setup(1, 'claude-code', '--check'), /ignores ~\/\.claude\/settings\.json until the comment/)
  assert.deepEqual(snapshot(), written)
  for (const agent of AGENTS) await setup(0, agent, '--remove')
  assert.deepEqual(snapshot(), THEIR_FILES)
})

test('from an empty home, removal leaves no file, and the launcher goes with the last agent', async (t) => {
  const { sandbox, setup, snapshot } = user(t)
  const withOtherSettings = (action) => {
    process.env.CODEX_HOME = path.join(sandbox.home, 'codex-at-work')
    return setup(0, 'codex', action).finally(() => delete process.env.CODEX_HOME)
  }
  await withOtherSettings('--write')
  for (const agent of AGENTS) await setup(0, agent, '--write')
  for (const agent of AGENTS) await setup(0, agent, '--remove')
  await withOtherSettings('--check')
  await withOtherSettings('--remove')
  assert.deepEqual([snapshot(), fs.readdirSync(sandbox.data)], [{}, []])
})

test('removal keeps what the user has changed since, and the trust of their later hooks', async (t) => {
  const { setup, read, edit, at } = user(t, THEIR_FILES)
  for (const agent of ['claude-code', 'codex']) await setup(0, agent, '--write')
  edit('.claude/settings.json', '"Bash(ls)"', '"Bash(ls)", /* new */ "Read"')
  const { hooks } = JSON.parse(read('.codex/hooks.json'))
  const later = { hooks: [{ type: 'command', command: 'notify' }] }
  fs.writeFileSync(at('.codex/hooks.json'), JSON.stringify({ hooks: { ...hooks, Stop: [...hooks.Stop, later] } }))
  const key = JSON.stringify(`${at('.codex/hooks.json')}:stop:1:0`)
  fs.appendFileSync(at('.codex/config.toml'), `[hooks.state.${key}]\r\ntrusted_hash = "theirs"\r\n`)

  for (const agent of ['claude-code', 'codex']) await setup(0, agent, '--remove')
  assert.match(read('.claude/settings.json'), /我的设置.*\/\* new \*\/\s+"Read".*audit/s)
  assert.doesNotMatch(read('.claude/settings.json'), /throughline|Stop/)
  assert.deepEqual(JSON.parse(read('.codex/hooks.json')).hooks, { PreToolUse: [hooks.PreToolUse[0]], Stop: [later] })
  assert.match(read('.codex/config.toml'), /# mine.*:stop:0:0["']\]\r\ntrusted_hash = "theirs"/s)
  assert.doesNotMatch(read('.codex/config.toml'), /sha256|throughline\.cjs/)
})

test('what was merged by hand is replaced, not doubled', async (t) => {
  const old = [{ hooks: [{ type: 'command', command: 'node /old/bin/throughline.js hook claude-code --batches' }] }]
  const server = { command: 'node', args: ['/old/bin/throughline.js', 'mcp'], env: { KEY: 'mine' } }
  const { setup, read } = user(t, {
    '.claude.json': JSON.stringify({ mcpServers: { throughline: server } }),
    '.claude/settings.json': JSON.stringify({ hooks: { PreToolUse: old } }),
  })
  assert.match(await setup(1, 'claude-code', '--check'), /server does not start.*Cannot find module/)
  await setup(0, 'claude-code', '--write')
  assert.doesNotMatch(read('.claude.json') + read('.claude/settings.json'), /\/old\//)
  assert.equal(JSON.parse(read('.claude/settings.json')).hooks.PreToolUse.length, 1)
  assert.deepEqual(JSON.parse(read('.claude.json')).mcpServers.throughline.env, server.env)
  await setup(0, 'claude-code', '--remove')
  assert.doesNotMatch(read('.claude.json') + read('.claude/settings.json'), /throughline/)
})

test('a file that cannot be parsed or is read-only is named, and none of that agent’s is changed', async (t) => {
  const { setup, snapshot, at } = user(t, {
    '.claude/settings.json': '{ "model": ',
    '.codex/config.toml': 'model = ',
    '.config/opencode/opencode.json': Buffer.from('\uFEFF{}', 'utf16le'),
    '.cursor/mcp.json': '{}',
  })
  fs.chmodSync(at('.cursor/mcp.json'), 0o444)
  const before = snapshot()
  const said = []
  for (const agent of AGENTS) said.push(await setup(1, agent, '--write'))
  assert.match(
    said.join(''),
    /settings\.json cannot be.*config\.toml cannot be.*opencode\.json cannot be.*mcp\.json is read-only/s,
  )
  assert.deepEqual(snapshot(), before)
})

test('a linked file stays a link, and a private one private', { skip: process.platform === 'win32' }, async (t) => {
  const { setup, at, read } = user(t, { 'dotfiles/mcp.json': '{}' })
  fs.chmodSync(at('dotfiles/mcp.json'), 0o640)
  fs.mkdirSync(at('.cursor'))
  fs.symlinkSync('../dotfiles/mcp.json', at('.cursor/mcp.json'))
  await setup(0, 'cursor', '--write')
  assert.match(read('dotfiles/mcp.json'), /throughline/)
  for (const file of ['mcp.json', 'mcp.json.throughline.bak']) {
    assert.equal(fs.statSync(at(`.cursor/${file}`)).mode & 0o777, 0o640)
  }
  await setup(0, 'cursor', '--remove')
  assert.deepEqual([fs.readlinkSync(at('.cursor/mcp.json')), read('dotfiles/mcp.json')], ['../dotfiles/mcp.json', '{}'])
})

test('the check and doctor name what keeps hooks from running', async (t) => {
  const { sandbox, setup, edit } = user(t)
  assert.match(await setup(1, 'codex', '--check'), /not set up/)
  for (const agent of ['claude-code', 'codex']) await setup(0, agent, '--write')
  edit('.codex/config.toml', /sha256:\w+/, 'sha256:0')
  edit('.codex/config.toml', '"THROUGHLINE_HOME", ', '')
  assert.match(await setup(1, 'codex', '--check'), /lacks THROUGHLINE_HOME.*not trusted for SessionStart\./s)
  edit('.claude/settings.json', '{', '{ "disableAllHooks": true,')
  const { ok, degraded } = await sandbox.json(sandbox.project(), 'doctor')
  assert.equal(ok, false)
  assert.match(JSON.stringify(degraded), /"claude-code".*disableAllHooks.*"codex".*not trusted/)
  await setup(0, 'codex', '--write')
  await setup(0, 'codex', '--check')
})

test('the settings outlive the installation that wrote them, and follow a newer one', async (t) => {
  const { sandbox, setup, read } = user(t)
  await setup(0, 'cursor', '--write')
  // The copy that setup keeps is a whole package, and so can stand for any other.
  const install = (prefix) => {
    const folder = path.join(sandbox.dir, prefix, 'node_modules', 'dsh-throughline')
    const kept = path.join(sandbox.data, 'agents', 'package')
    fs.cpSync(kept, folder, { recursive: true, filter: (file) => !file.endsWith('.node') })
    fs.linkSync(path.join(kept, 'throughline.node'), path.join(folder, 'throughline.node'))
    return folder
  }
  execFileSync(process.execPath, [path.join(install('node-20'), 'bin', 'throughline.js'), 'setup', 'cursor', '--write'])
  fs.rmSync(path.join(sandbox.dir, 'node-20'), { recursive: true })
  await setup(0, 'cursor', '--check')

  const newer = writeFiles(install('node-24'), {
    'package.json': JSON.stringify({ name: 'dsh-throughline', version: '10.0.0' }),
    'bin/throughline.js': 'console.log("newer")',
  })
  const PATH = path.join(sandbox.dir, 'node-24')
  if (process.platform !== 'win32')
    fs.symlinkSync(path.join(newer, 'bin/throughline.js'), path.join(PATH, 'throughline'))
  const { args } = JSON.parse(read('.cursor/mcp.json')).mcpServers.throughline
  assert.equal(execFileSync(process.execPath, args, { env: { ...process.env, PATH }, encoding: 'utf8' }), 'newer\n')
})

test('without an option it only prints, and that works from a folder whose name a shell would trip over', async (t) => {
  const { sandbox, snapshot } = user(t)
  const [cwd, folder] = [sandbox.project(), path.join(sandbox.dir, "it's my 插件")]
  fs.symlinkSync(ROOT, folder, 'junction')
  const printed = (agent) => {
    const args = [path.join(folder, 'bin', 'throughline.js'), 'setup', agent, '--json', '--profile', 'web']
    return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' })).files.map((file) => file.text)
  }
  const [cli, , ...args] = JSON.parse(printed('cursor')[0]).mcpServers.throughline.args
  const mcp = await connectMcp(t, { cli, args, cwd, roots: [cwd] })
  await mcp.tool('save_lesson', { title: 'Drain first', trigger: { when: { commands: ['make deploy'] } } })

  const event = { hook_event_name: 'PreToolUse', cwd, tool_name: 'Bash', tool_input: { command: 'make deploy' } }
  const { command } = JSON.parse(printed('codex')[1]).hooks.PreToolUse[0].hooks[0]
  assert.match(execSync(command, { input: JSON.stringify(event), encoding: 'utf8' }), /"deny".*Drain first/)
  assert.deepEqual(snapshot(), {})
})
