import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { CURRENT_HOST, ensureHost } from '../../scripts/lib/host.js'
import { CACHE, ROOT } from '../../scripts/lib/paths.js'
import { assertCitationsHold } from '../support/citations.js'
import { atEnd } from '../support/cleanup.js'
import { writeFiles } from '../support/files.js'
import { startModel } from '../support/model.js'
import { launch } from '../support/process.js'
import { createRig, query } from '../support/rig.js'
import { transcriptOf } from '../support/transcript.js'
import { connectToWeb, waitFor } from '../support/web.js'

const skip = process.platform === 'win32' && 'Windows has no signal that the script could pass on to dsh'

/** Runs `npm start` with `script` on the search path as `dsh`, and resolves to what it printed on standard error. */
async function assertServes(t, rig, script) {
  const bin = writeFiles(path.join(rig.dir, 'bin'), { dsh: `#!/bin/sh\n${script}\n` })
  fs.chmodSync(path.join(bin, 'dsh'), 0o755)
  const model = await startModel({ script: [query('openPort'), 'done', query('openPort'), 'done'] })
  atEnd(t, () => model.close())
  const env = {
    ...rig.env,
    ...model.env,
    PATH: `${bin}${path.delimiter}${rig.env.PATH}`,
    THROUGHLINE_DEV_CACHE: CACHE,
    THROUGHLINE_SKIP_BUILD: '1',
    THROUGHLINE_START_HOME: path.join(rig.dir, 'start-home'),
  }
  const args = [path.join(ROOT, 'scripts', 'start.js'), ...rig.overlay(model), '--no-open', '--port', '0']
  const start = launch(process.execPath, args, { cwd: rig.project(), env, killSignal: 'SIGTERM' })

  try {
    const { call } = await connectToWeb(start)
    for (const [index, file] of ['first.py', 'second.py'].entries()) {
      const cwd = rig.project({ [file]: 'def openPort(number):\n    return number\n' })
      const { sessionId } = await call('session.create', { cwd })
      await call('session.prompt', {
        sessionId,
        mode: 'queue',
        content: [{ type: 'text', text: 'Follow the script.' }],
      })
      const answer = await waitFor(start, () => transcriptOf(model.requests).results[index])
      assert.deepEqual(
        assertCitationsHold(answer, cwd).map((hit) => hit.path),
        [file],
      )
    }
  } finally {
    start.child.kill('SIGTERM')
    await start.done
  }

  assert.equal(start.child.exitCode, 0, start.output.stderr)
  assert.deepEqual(fs.readdirSync(rig.dshHome), [], "the user's own dsh home is untouched")
  return start.output.stderr
}

test("npm start serves the user's own dsh, where each conversation searches its workspace", { skip }, async (t) => {
  const own = await ensureHost('0.1.5-rc.1')
  const rig = await createRig(t, { plugins: [], version: own.version })
  const calls = path.join(rig.dir, 'calls.txt')
  const stderr = await assertServes(t, rig, `echo "$1 $2" >> '${calls}'\nexec '${own.program}' '${own.args[0]}' "$@"`)
  assert.match(stderr, /Using your dsh 0\.1\.5-rc\.1/)
  assert.match(fs.readFileSync(calls, 'utf8'), /^--profile web$/m)
})

test('npm start brings its own dsh when the one on the path is another program', { skip }, async (t) => {
  const rig = await createRig(t, { plugins: [], version: CURRENT_HOST })
  assert.match(await assertServes(t, rig, `echo "Distributed Shell version 0.25.10"`), /Not using .*dsh/)
})
