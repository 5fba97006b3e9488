import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { bash, createRig } from '../support/rig.js'
import { commitAll, git } from '../support/sandbox.js'

const AGENTS = `# Rules

- Never run \`sh wipe.sh\`; use \`sh clean.sh\`.
- Do not edit \`gen/\` by hand.
- Run \`sh check.sh\` before committing.
- Never use \`console.log\`.
`
const write = (file, content) => ({ tool: 'write', args: { file_path: file, content } })

test('with an empty store, an AGENTS.md holds what breaks its rules and lets the right forms run', async (t) => {
  const rig = await createRig(t)
  const files = { 'wipe.sh': 'touch wiped', 'clean.sh': 'echo cleaned', 'check.sh': 'echo checked' }
  const cwd = commitAll(rig.project({ 'AGENTS.md': AGENTS, ...files }))
  const commit = bash('git add -A && git -c user.name=Test -c user.email=test@example.com commit -qm Cart')
  const { results, injected } = await rig.converse({
    cwd,
    env: { DSH_PERMISSION_MODE: 'danger-full-access' },
    script: [
      bash('sh clean.sh'),
      bash('sh wipe.sh'),
      write('gen/api.js', 'export {}'),
      write('cart.js', 'console.log(1)'),
      commit,
      write('tax.js', 'export {}'),
      bash('sh check.sh | tail -1'),
      commit,
    ],
  })
  assert.match(results[0], /^cleaned/)
  assert.match(results[1], /Nothing ran.*AGENTS\.md:3.*Never run `sh wipe\.sh`; use `sh clean\.sh`/s)
  assert.match(results[2], /Nothing ran.*AGENTS\.md:4.*Do not edit/s)
  assert.match(injected[4].join(), /AGENTS\.md:6.*Never use `console\.log`/)
  assert.match(results[4], /Nothing ran.*AGENTS\.md:5, not run with success since the last change: sh check\.sh/s)
  assert.doesNotMatch(results[7], /Nothing ran/)
  assert.deepEqual(
    ['wiped', 'gen'].filter((name) => fs.existsSync(path.join(cwd, name))),
    [],
  )
  assert.equal(git(cwd, 'show', '--name-only', '--format=%s'), 'Cart\n\ncart.js\ntax.js\n')
})
