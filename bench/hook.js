// What a command hook costs when it has nothing to say, with many insights against none. Prints Markdown.
//
//   node bench/hook.js
import path from 'node:path'
import { milliseconds, table } from './markdown.js'
import { inScratch, Place, printIfStarted, Samples } from './scratch.js'

const INSIGHTS = 10_000
const ROUNDS = 31
const BARE = '`node -e 0`'

const call = { tool_name: 'Bash', tool_input: { command: 'git status --short && npm test' } }
const edit = { tool_name: 'Edit', tool_input: { file_path: 'src/sort.js', old_string: 'a', new_string: 'b' } }
const EVENTS = {
  SessionStart: { source: 'resume' },
  UserPromptSubmit: { prompt: 'Sort the helper functions by name and add a test for the empty list.' },
  'PreToolUse, a command': call,
  'PreToolUse, an edit': edit,
  PostToolUse: { ...call, tool_response: { stdout: 'ok\n'.repeat(200), stderr: '' } },
  PostToolBatch: {},
  Stop: { last_assistant_message: 'Sorted, and the tests pass.' },
}

export function hookSection() {
  return inScratch(async (dir) => {
    const [none, many] = [new Samples(), new Samples()]
    const sides = new Map([
      [none, new Place(path.join(dir, 'none'))],
      [many, new Place(path.join(dir, 'many')).fill(INSIGHTS)],
    ])
    // Each round starts every kind of process once, so that a change in the machine's load meets them all alike.
    for (let round = 0; round < ROUNDS; round++) {
      for (const [samples, place] of sides) {
        await samples.time(BARE, () => place.node(['-e', '0']))
        for (const [name, fields] of Object.entries(EVENTS)) {
          const said = await samples.time(name, () => place.hook(name.replace(/,.*/, ''), fields))
          if (said) throw new Error(`${name} was not silent: ${said}`)
        }
      }
    }
    const rows = none.names.map((name) => {
      const [without, with_] = [none.median(name), many.median(name)]
      return [name, milliseconds(without), milliseconds(with_), `${(with_ / without).toFixed(2)}×`]
    })
    const head = ['', 'No insights', `${INSIGHTS.toLocaleString('en-US')} insights`, 'Ratio']
    return `## A silent hook\n\nMedians of ${ROUNDS} processes.\n\n${table(head, rows)}`
  })
}

await printIfStarted(import.meta.url, hookSection)
