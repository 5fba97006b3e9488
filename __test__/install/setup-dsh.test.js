import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { assertAnswersInDsh } from '../support/installers.js'
import { launch } from '../support/process.js'
import { createRig } from '../support/rig.js'
import { CLI } from '../support/sandbox.js'

test('setup adds the plugin to dsh, checks it and removes it', { skip: process.platform === 'win32' }, async (t) => {
  const rig = await createRig(t, { plugins: [] })
  const words = [rig.host.program, ...rig.host.args].map((word) => `'${word}'`).join(' ')
  fs.writeFileSync(path.join(rig.dir, 'dsh-command'), `#!/bin/sh\nexec ${words} "$@"\n`, { mode: 0o755 })
  const bin = fs.mkdtempSync(path.join(rig.dir, 'bin-'))
  fs.symlinkSync(path.join(rig.dir, 'dsh-command'), path.join(bin, 'dsh'))
  const env = { ...rig.env, PATH: bin + path.delimiter + rig.env.PATH, npm_config_offline: 'true' }
  async function setup(expectedCode, action) {
    const { code, stdout, stderr } = await launch(process.execPath, [CLI, 'setup', 'dsh', action], { env }).done
    assert.equal(code, expectedCode, stdout + stderr)
    return stdout
  }

  assert.match(await setup(0, '--write'), /profile headless.*profile web/s)
  await setup(0, '--write')
  assert.match(await setup(0, '--check'), /server answers/)
  await assertAnswersInDsh(rig)
  await setup(0, '--remove')
  assert.ok(!fs.existsSync(rig.packageDir))
  assert.match(await setup(1, '--check'), /not set up/)
})
