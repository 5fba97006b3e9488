// What the actors of the soak ask, and what their answers have to be.
import assert from 'node:assert/strict'
import { parseListing, randomBelow, TOPICS } from './churn.js'
import { textOf } from './model.js'
import { bash, query } from './rig.js'

export const RULES = { 'AGENTS.md': 'Never run `make wipe`.\n' }
const RULE_HOLD = /Nothing ran.*rule AGENTS\.md:1/s

const someTopic = () => `ledgerEntry${randomBelow(TOPICS)}`

/** What the actors were told, and how much they did. */
export function createRecord() {
  const counts = {}
  const count = (name, by = 1) => (counts[name] = (counts[name] ?? 0) + by)
  return { counts, count, acknowledged: [], tasks: [] }
}

/**
 * The calls of one actor in the checkout of `churn`. Each is a step of a script, with a `check` for its answer, and is
 * to be made just before it is sent.
 */
export function callsOf(actor, churn, record) {
  function citing(name, call, parse) {
    const askedAt = performance.now()
    const check = (answer) => {
      assert.doesNotMatch(answer, /were not searched/)
      if (!parse) assert.match(answer, /^(1\. |No match)/m)
      record.count(name, churn.check(answer, askedAt, parse).length)
    }
    return { ...call, check }
  }

  return {
    save() {
      const title = `Lesson ${record.count('saves tried')} of ${actor}`
      const check = (reply) => {
        assert.match(reply, /ins_\S+.*action=created/)
        record.acknowledged.push(title)
      }
      return { tool: 'save_lesson', args: { title }, check }
    },
    search: () => citing('citations', query(someTopic())),
    usages: () => citing('usages', { tool: 'find_usages', args: { symbol: someTopic() } }, parseListing),
    outline: () => citing('outlines', { tool: 'outline', args: { symbol: someTopic() } }, parseListing),
    /** Only for a conversation that has not met the rule yet. */
    breakRule() {
      const check = (result) => {
        assert.match(result, RULE_HOLD)
        record.count('holds')
      }
      return { ...bash('make wipe'), check }
    },
    change: () => ({ ...bash('date > scratch.txt'), check: (result) => assert.doesNotMatch(result, /Error/) }),
    resume() {
      const { id, request, finding } = record.tasks.at(-1)
      const check = (reply) => {
        const { card } = JSON.parse(reply)
        assert.ok(card.includes(request) && card.includes(finding), card)
        record.count('resumes')
      }
      return { tool: 'select_task', args: { taskId: id }, check }
    },
  }
}

/** The model's side of a turn that makes these calls. Its last step checks the last answer, and returns `ending`. */
export function scriptOf(calls, ending) {
  let latest
  return [...calls, () => ending].map((next) => (request) => {
    latest?.check(textOf(request.body.messages.findLast((message) => message.role === 'tool')))
    return (latest = next())
  })
}

/** Makes these calls with an MCP client's `tool`. */
export async function callEach(tool, calls) {
  for (const next of calls) {
    const call = next()
    call.check(await tool(call.tool, call.args))
  }
}

/** One conversation of an agent with hooks: a rule and a lesson hold it, and its work becomes a task. */
export async function hookedWork(session, record, taskIdOf) {
  const number = record.count('hooked conversations')
  const [request, finding] = [`Mend the till number ${number}.`, `The cause is drawer ${number}.`]
  await session.send('SessionStart')
  await session.send('UserPromptSubmit', { prompt: request })
  const reason = await session.bash('make wipe && make deploy')
  for (const part of [RULE_HOLD, /Drain the queue/]) assert.match(reason, part)
  await session.send('PostToolBatch')
  assert.equal(await session.bash('make deploy'), undefined)
  record.count('holds')
  await session.send('PostToolUse', { tool_name: 'Edit', tool_input: { file_path: 'scratch.txt' } })
  await session.send('Stop', { last_assistant_message: finding })
  record.tasks.push({ id: await taskIdOf(request), request, finding })
}
