import assert from 'node:assert/strict'
import fs from 'node:fs'
import { test } from 'node:test'
import { envWithPrograms, NO_TELEMETRY } from '../../scripts/lib/host.js'
import { packPlugin } from '../../scripts/lib/pack.js'
import { capture } from '../../scripts/lib/run.js'
import { createRig, query } from '../support/rig.js'

test('after `dsh plugin remove`, dsh boots and a conversation that used the plugin goes on', async (t) => {
  const rig = await createRig(t, { plugins: [], profile: 'web' })
  const cwd = rig.project({ 'queue.js': 'export function drainQueue() {}\n' })
  const plugin = (...args) =>
    capture(rig.host.program, [...rig.host.args, 'plugin', '--profile', 'web', ...args, '--workspace-root'], {
      env: {
        ...envWithPrograms(rig.host.programDirs),
        ...NO_TELEMETRY,
        DSH_HOME: rig.dshHome,
        npm_config_store_dir: rig.env.TMPDIR,
      },
    })

  /** Boots dsh web for one turn, and resolves to the conversation's id and the turn's last request. */
  async function turn(text, script, knownId) {
    const web = await rig.serve({ cwd })
    const sessionId = knownId ?? (await web.call('session.create', { cwd })).sessionId
    const { steps } = await web.say(sessionId, text, script)
    await web.stop()
    return { sessionId, ...steps.at(-1).body }
  }

  await plugin('add', await packPlugin())
  const lesson = { title: 'Drain before a release', trigger: { when: { intents: ['shipment'] } } }
  await rig.cli(['call', 'save_lesson', JSON.stringify(lesson)], { cwd })
  const { sessionId } = await turn('Prepare the shipment', [query('drainQueue')])
  await plugin('remove', 'dsh-throughline')
  assert.ok(!fs.existsSync(rig.packageDir))

  const { messages, tools } = await turn('Go on', [], sessionId)
  assert.match(JSON.stringify(messages), /Drain before a release.*queue\.js:1.*Go on/s)
  assert.ok(!JSON.stringify(tools).includes('query_memory'))
})
