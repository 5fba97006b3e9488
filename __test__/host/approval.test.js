// ../browser/approval.js has what a user sees in dsh web.
import assert from 'node:assert/strict'
import path from 'node:path'
import { test } from 'node:test'
import { bash, createRig } from '../support/rig.js'

test("where nobody can approve it, the agent's command to extend trust is refused in every permission mode", async (t) => {
  const rig = await createRig(t)
  const cli = `node '${path.join(rig.packageDir, 'bin', 'throughline.js')}'`
  for (const mode of ['read-only', 'workspace-write', 'danger-full-access']) {
    const { results } = await rig.converse({
      env: { DSH_PERMISSION_MODE: mode },
      script: [bash(`echo started; ${cli} insight trust --always`), bash(`echo started; ${cli} insight list`)],
    })
    assert.match(results[0], /^Error: .*(approval|rejected)/, mode)
    assert.match(results[1], /^started/, mode)
  }
})
