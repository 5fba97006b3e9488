import { textOf } from './model.js'

/**
 * What the model saw, from the requests it received.
 *   steps        the agent's requests, in order
 *   pluginCalls  the requests a plugin made itself
 *   tools        the names of the tools offered at the first step
 *   injected     for each step, the messages of ours in its request
 *   results      the text returned for each scripted tool call, in order
 *   subagents    the same for the subagents that had a script of their own, which the others leave out
 */
export function transcriptOf(requests) {
  const [own, delegated] = [false, true].map((wanted) => requests.filter((it) => Boolean(it.ofSubagent) === wanted))
  return { ...partsOf(own), subagents: partsOf(delegated) }
}

function partsOf(requests) {
  const steps = requests.filter((request) => request.kind === 'agent')
  const messages = steps.flatMap((step) => step.body.messages)
  const resultOf = (call) => textOf(messages.find((message) => message.tool_call_id === call.id))
  return {
    steps,
    pluginCalls: requests.filter((request) => request.kind === 'plugin'),
    tools: steps[0]?.body.tools.map((tool) => tool.function.name) ?? [],
    injected: steps.map((step) => step.body.messages.map(textOf).filter((text) => text.startsWith('[Memory Inject]'))),
    results: steps.flatMap((step) => step.calls).map(resultOf),
  }
}
