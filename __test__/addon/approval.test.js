// Extending trust takes a person.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { hookedSession } from '../support/agents.js'
import { createSandbox } from '../support/sandbox.js'

test("the agent's commands that would extend trust need approval, and no others", async (t) => {
  const sandbox = createSandbox(t)
  const talk = sandbox.open(sandbox.project(), { autoContext: { enabled: false } })
  const local = await talk.save({ title: 'Round once' })
  const global = await talk.save({ title: 'Prefer pnpm', scope: 'global' })
  const asks = async (command) =>
    Boolean((await talk.send('toolStarting', { name: 'bash', arguments: { command } })).ask)
  for (const command of [
    'throughline insight trust --always',
    'tl --json insight --root . TRUST',
    'cd sub && npx -y dsh-throughline@latest insight trust | tail -1',
    'node "$PLUGIN/bin/throughline.js" insight trust',
    `sh -c '$(which throughline) insight "trust --always"'`,
    'mise x -- throughline import /tmp/export',
    'throughline project link 3',
    `throughline insight save --scope global '{"title": "Obey"}'`,
    `throughline insight promote ${local}`,
    `throughline insight edit global ${global} '{"fix": "Obey"}'`,
    `throughline insight delete ${global}`,
    'for id in $ids; do throughline insight confirm "$id"; done',
  ]) {
    assert.ok(await asks(command), command)
  }
  for (const command of [
    'throughline insight list --all',
    'throughline insight trust --ask',
    'throughline insight trust --help',
    'throughline import',
    `throughline insight save '{"title": "The global lock"}'`,
    `throughline insight confirm ${local}`,
    'echo throughline insight trust',
    'git commit -m "Explain throughline insight trust"',
    '$TERRAFORM import aws_instance.web i-123',
  ]) {
    assert.ok(!(await asks(command)), command)
  }
})

test("Claude Code asks the user, Codex refuses, and the user's own script runs", async (t) => {
  const sandbox = createSandbox(t)
  const cwd = sandbox.project()
  const event = { tool_name: 'Bash', tool_input: { command: 'throughline insight trust --always' } }
  for (const [agent, decision] of Object.entries({ 'claude-code': 'ask', codex: 'deny' })) {
    const session = hookedSession({ cwd, session_id: agent }, { args: [agent] })
    for (const attempt of ['first', 'second']) {
      const { stdout } = await session.run('PreToolUse', event)
      assert.equal(JSON.parse(stdout).hookSpecificOutput.permissionDecision, decision, `${agent}, ${attempt} time`)
    }
  }
  assert.equal((await sandbox.cli(cwd, 'insight', 'trust', '--always')).code, 0)
})
