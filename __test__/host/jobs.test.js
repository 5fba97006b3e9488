// A command that outlasts its call becomes a job, and its output arrives in parts.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { CURRENT_HOST } from '../../scripts/lib/host.js'
import { writeFiles } from '../support/files.js'
import { textOf } from '../support/model.js'
import { bash, createRig } from '../support/rig.js'
import { eventually } from '../support/waiting.js'

const ERROR = 'error: the ledger database is locked by another migration'
const FILES = {
  'await.sh': 'until [ -e "$1" ]; do sleep 0.05; done\n',
  'old.log': `${ERROR}\n`,
  'migrate.sh': `sh await.sh go; [ -n "$LEDGER_URL" ] || { echo "${ERROR}" >&2; exit 3; }\n`,
}

/** The id of the job that the conversation started last. */
const jobIn = ({ body }) =>
  [
    ...body.messages
      .map(textOf)
      .join('\n')
      .matchAll(/\bbash-[\da-f]+/g),
  ].at(-1)[0]
const read = (request, args) => ({ tool: 'job_output', args: { job_id: jobIn(request), ...args } })

test('lessons for an error, in a job', async (t) => {
  const rig = await createRig(t, { version: CURRENT_HOST })
  async function converse(scriptFor, when = { errors: [ERROR] }) {
    const cwd = rig.project(FILES)
    await rig.save(cwd, 'Stop the other migration', when)
    const letGo = (file) => (request) => writeFiles(cwd, { [file]: '' }) && read(request, { wait: true })
    const onceThere = (file, step) => async (request) => {
      await eventually(() => fs.existsSync(path.join(cwd, file)), true)
      return step(request)
    }
    const run = await rig.converse({ cwd, script: scriptFor({ letGo, onceThere }) })
    const { items } = JSON.parse((await rig.cli(['--json', 'insight', 'list', '--all'], { cwd })).stdout)
    const drafts = items.filter(({ status }) => status === 'draft').map(({ fix }) => fix)
    return { ...run, drafts, firedAt: run.injected.findIndex((messages) => messages.length > 0) }
  }

  await t.test('come with the output from before it became one', async () => {
    const slow = bash(`echo '${ERROR}' >&2; sh await.sh end`, { timeoutMs: 2000 })
    const { results, injected, firedAt } = await converse(({ letGo }) => [slow, letGo('end')])
    assert.match(results[0], /is locked.*moved to background job/s)
    assert.equal(firedAt, 1)
    assert.match(injected[1][0], /Stop the other migration/)
  })

  await t.test('come with output that is read while it still runs', async () => {
    const server = bash(`echo '${ERROR}'; touch printed; sh await.sh end`, { run_in_background: true })
    const readSoon = (request) => read(request, { wait: true, timeout_ms: 1000 })
    const { firedAt } = await converse(({ letGo, onceThere }) => [server, onceThere('printed', readSoon), letGo('end')])
    assert.equal(firedAt, 2)
  })

  await t.test('come with the rest of its output, unless the command only shows a file', async () => {
    const { firedAt } = await converse(({ letGo }) => [
      bash('sh await.sh shown; cat old.log; exit 1', { timeoutMs: 100 }),
      letGo('shown'),
      bash('sh migrate.sh', { timeoutMs: 100 }),
      letGo('go'),
    ])
    assert.equal(firedAt, 4)
  })

  await t.test('are drafted from a job that failed, and not from one that was only slow', async () => {
    const grumbling = `echo 'error: a retry was needed for the mirror' >&2; sh await.sh fetched\n`
    const { drafts } = await converse(
      ({ letGo }) => [
        { tool: 'write', args: { file_path: 'fetch.sh', content: grumbling } },
        bash('sh fetch.sh', { timeoutMs: 1000 }),
        letGo('fetched'),
        bash('MIRROR=eu sh fetch.sh'),
        bash('sh migrate.sh', { timeoutMs: 100 }),
        letGo('go'),
        bash('LEDGER_URL=local sh migrate.sh'),
      ],
      { commands: ['make unrelated'] },
    )
    assert.deepEqual(drafts, ['Run `LEDGER_URL=local sh migrate.sh` instead.'])
  })
})
