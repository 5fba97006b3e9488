// The protocols in which agents talk to a model. dsh uses chat completions up to 0.1.5, and Anthropic Messages from 0.2.
// Each reads a request into the chat-completions shape, so that a test checks every host alike, and streams an answer.

/** The text of a wire message, whose content is a string or a list of parts. */
export function textOf(message) {
  const content = message?.content ?? ''
  return Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : content
}

const OUTPUT_TOKENS = 8
const argumentText = (args) => (typeof args === 'string' ? args : JSON.stringify(args))
const sendEvent = (response, type, fields) =>
  response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`)

const CHAT_COMPLETIONS = {
  path: '/chat/completions',
  read: (body) => body,

  stream(response, { model, text, calls, promptTokens, cachedTokens }) {
    const send = (choice, extra) => {
      const chunk = { id: 'scripted', object: 'chat.completion.chunk', model, choices: [{ index: 0, ...choice }] }
      response.write(`data: ${JSON.stringify({ ...chunk, ...extra })}\n\n`)
    }
    send({ delta: { role: 'assistant', content: text } })
    calls.forEach(({ id, tool, args }, index) => {
      const call = { name: tool, arguments: argumentText(args) }
      send({ delta: { tool_calls: [{ index, id, type: 'function', function: call }] } })
    })
    const usage = {
      prompt_tokens: promptTokens,
      prompt_cache_hit_tokens: cachedTokens,
      completion_tokens: OUTPUT_TOKENS,
      total_tokens: promptTokens + OUTPUT_TOKENS,
    }
    send({ delta: {}, finish_reason: calls.length > 0 ? 'tool_calls' : 'stop' }, { usage })
    response.end('data: [DONE]\n\n')
  },
}

const MESSAGES = {
  path: '/messages',

  read({ system, messages, tools, ...rest }) {
    const opening = system ? [{ role: 'system', content: textOf({ content: system }) }] : []
    return { ...rest, messages: [...opening, ...messages.flatMap(chatMessagesOf)], tools: tools?.map(chatToolOf) }
  },

  stream(response, { model, text, calls, promptTokens, cachedTokens = 0 }) {
    const send = (type, fields) => sendEvent(response, type, fields)
    let index = 0
    const sendBlock = (opening, delta) => {
      send('content_block_start', { index, content_block: opening })
      send('content_block_delta', { index, delta })
      send('content_block_stop', { index: index++ })
    }
    const usage = { input_tokens: promptTokens - cachedTokens, cache_read_input_tokens: cachedTokens }
    send('message_start', {
      message: { id: `scripted_${calls[0]?.id ?? 'text'}`, role: 'assistant', model, content: [], usage },
    })
    if (text || calls.length === 0) sendBlock({ type: 'text', text: '' }, { type: 'text_delta', text })
    for (const { id, tool, args } of calls) {
      const opening = { type: 'tool_use', id, name: tool, input: {} }
      sendBlock(opening, { type: 'input_json_delta', partial_json: argumentText(args) })
    }
    const delta = { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' }
    send('message_delta', { delta, usage: { output_tokens: OUTPUT_TOKENS } })
    send('message_stop')
    response.end()
  },
}

/** Codex's. A call whose arguments are text is that of a free-form tool, such as a program. */
const RESPONSES = {
  path: '/responses',

  read({ instructions, input, tools = [], ...rest }) {
    const messages = [{ role: 'system', content: instructions }]
    for (const { role, content, call_id, output } of input) {
      if (output !== undefined) messages.push({ role: 'tool', tool_call_id: call_id, content: output })
      else if (role && content) messages.push({ role, content })
    }
    return { ...rest, messages, tools: [...tools, ...input.flatMap((item) => item.tools ?? [])] }
  },

  stream(response, { text, calls, promptTokens }) {
    const send = (type, fields) => sendEvent(response, type, fields)
    const items = calls.map(({ id: call_id, tool: name, args }) =>
      typeof args === 'string'
        ? { type: 'custom_tool_call', call_id, name, input: args }
        : { type: 'function_call', call_id, name, arguments: argumentText(args) },
    )
    if (text) items.unshift({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] })
    send('response.created', { response: { id: 'scripted' } })
    for (const item of items) send('response.output_item.done', { item })
    const usage = {
      input_tokens: promptTokens,
      output_tokens: OUTPUT_TOKENS,
      total_tokens: promptTokens + OUTPUT_TOKENS,
    }
    send('response.completed', { response: { id: 'scripted', usage } })
    response.end()
  },
}

/** dsh joins neighbouring user messages and tool results into one message, in which each is a block. */
function chatMessagesOf({ role, content }) {
  const blocks = typeof content === 'string' ? [{ type: 'text', text: content }] : content
  if (role !== 'assistant') {
    return blocks.map((block) =>
      block.type === 'tool_result'
        ? { role: 'tool', tool_call_id: block.tool_use_id, content: textOf(block) }
        : { role, content: block.text ?? JSON.stringify(block) },
    )
  }
  const calls = blocks
    .filter((block) => block.type === 'tool_use')
    .map(({ id, name, input }) => ({ id, type: 'function', function: { name, arguments: JSON.stringify(input) } }))
  return { role, content: textOf({ content: blocks }), ...(calls.length > 0 && { tool_calls: calls }) }
}

function chatToolOf({ name, description, input_schema, defer_loading }) {
  const tool = { type: 'function', function: { name, description, parameters: input_schema } }
  return defer_loading ? { ...tool, deferred: true } : tool
}

export function protocolAt(url) {
  return [CHAT_COMPLETIONS, MESSAGES, RESPONSES].find(({ path }) => url.split('?')[0].endsWith(path))
}
