// What every client gets, when it is set up by `setup --write` alone.
import assert from 'node:assert/strict'
import path from 'node:path'
import { test } from 'node:test'
import { after, CLIENTS, FAILING_COMMAND, isolate, ran, shopWith } from '../support/clients.js'

const skip = await isolate(...Object.keys(CLIENTS))

for (const [name, { shell, write, ours }] of Object.entries(CLIENTS)) {
  test(`${name} searches, is held by a lesson and a rule, gets an error's lesson and resumes`, { skip }, async (t) => {
    const { user, cwd, converse } = await shopWith(t, name, { 'AGENTS.md': '- Never run `make release`.\n' })
    const first = await converse({
      prompt: 'Add coupons to the cart',
      script: [
        shell('make deploy'),
        after(cwd, [], shell('make deploy')),
        ours('query_memory', { query: 'where is the queue drained' }),
        shell(FAILING_COMMAND),
        write(path.join(cwd, 'src/coupon.js'), 'export const coupons = []'),
        ours('save_lesson', { title: 'Tags are signed', trigger: { when: { commands: ['git tag'] } } }),
        ours('select_task', { note: 'Rounding is still wrong' }),
        'The coupons are half done.',
      ],
    })
    assert.match(first.results[2], /src\/queue\.js:1/)
    assert.match(first.results[0], /Nothing ran.*Drain the queue first/s)
    assert.deepEqual(ran(cwd), ['deploy'])
    assert.match(first.added[4], /Start the database first/)
    assert.match(first.results[5], /holds a call that would run `git tag`/)

    const { tasks } = JSON.parse(await user.throughline(['--json', 'task', 'list'], cwd))
    assert.equal(tasks.length, 1)
    const second = await converse({
      script: [ours('select_task', { taskId: tasks[0].id }), shell('git tag v1'), shell('make release')],
    })
    assert.match(second.added[0], /Open tasks: .*Add coupons to the cart/)
    for (const kept of [/src\/coupon\.js/, /Rounding is still wrong/, /half done/])
      assert.match(second.results[0], kept)
    assert.match(second.results[1], /Nothing ran.*Tags are signed/s)
    assert.match(second.results[2], /Nothing ran.*AGENTS\.md:1.*Never run/s)
    assert.deepEqual(ran(cwd), ['deploy'])
    assert.match(await user.throughline(['setup', name, '--check']), /: ok/)
  })
}
