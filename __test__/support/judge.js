// A scripted judge on loopback that speaks System One and chat JSON.
import { once } from 'node:events'
import fs from 'node:fs'
import http from 'node:http'
import https from 'node:https'
import path from 'node:path'
import { json } from 'node:stream/consumers'
import { atEnd } from './cleanup.js'

export const JUDGE_KEY = 'judge-key-for-tests'

/** The state and questions in the prompt for a chat model. */
export function askedIn(prompt) {
  const part = (label) => JSON.parse(new RegExp(`^${label}:\\n(.*)$`, 'm').exec(prompt)[1])
  return { state: part('State'), questions: part('Questions') }
}

/** `answer(id, state)` gives a probability, a whole answer, or nothing. */
export function answersTo({ state, questions }, answer) {
  const given = Object.keys(questions).map((id) => [id, answer(id, state)])
  return Object.fromEntries(given.map(([id, value]) => [id, typeof value === 'number' ? { noul: value } : value]))
}

/**
 * Set `judge.answer` as for `answersTo`, and `judge.intercept(response, asked)` to answer a request some other way:
 * it returns true for those that it has taken. With `tls`, a key and a certificate, it speaks HTTPS.
 */
export async function startJudge(t, answer = () => 0.5, tls) {
  const judge = { answer, intercept: () => false, requests: [] }
  const server = tls ? https.createServer(tls) : http.createServer()
  server.on('request', async (incoming, response) => {
    const body = await json(incoming)
    const isChat = incoming.url.endsWith('/chat/completions')
    const asked = {
      ...(isChat ? askedIn(body.messages[0].content) : body),
      body,
      url: incoming.url,
      headers: incoming.headers,
    }
    judge.requests.push(asked)
    if (await judge.intercept(response, asked)) return
    const answers = answersTo(asked, judge.answer)
    const content = `Here you are:\n\`\`\`json\n${JSON.stringify({ answers })}\n\`\`\``
    const reply = isChat
      ? { choices: [{ message: { content } }], usage: { prompt_tokens: 120, completion_tokens: 9 } }
      : { answers, usage: { input_tokens: 120, output_tokens: 9 } }
    response.end(JSON.stringify({ model: `${body.model}-1`, ...reply }))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const close = () => server.close().closeAllConnections()
  atEnd(t, close)
  const { port } = server.address()
  const baseUrl = `${tls ? 'https' : 'http'}://127.0.0.1:${port}`
  return Object.assign(judge, {
    port,
    close,
    /** An entry for `judges`. */
    entry: (more) => ({ baseUrl, model: 'small', apiKey: JUDGE_KEY, ...more }),
    /** The requests that had the question `id`. */
    asked: (id) => judge.requests.filter((request) => id in request.questions),
    /** Writes the provider record, where it is looked for under `home`. */
    writeRecord: (home, more) => writeConfig(judgeFilesUnder(home).JEV_SKILL_CONFIG, judge.entry(more)),
  })
}

/** Keeps a test away from the real files, and so from a real provider, whatever the environment or the platform. */
export function judgeFilesUnder(home) {
  const config = path.join(home, '.config')
  return {
    JEV_SKILL_CONFIG: path.join(config, 'typesafe-ai-jev-skill.json'),
    JEV_JUDGE_CONFIG: path.join(config, 'jev-judge', 'kernel.json'),
  }
}

export const writeKernel = (home, settings) => writeConfig(judgeFilesUnder(home).JEV_JUDGE_CONFIG, settings)

function writeConfig(file, value) {
  fs.mkdirSync(path.dirname(file), { recursive: true })
  fs.writeFileSync(file, JSON.stringify(value), { mode: 0o600 })
  return file
}

/** The ledger in one of our data folders. */
export function ledgerIn(data) {
  const file = path.join(data, 'logs', 'judge-ledger.ndjson')
  return fs.existsSync(file)
    ? fs
        .readFileSync(file, 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))
    : []
}

/** About 3,000 characters of lines that all have `word`. */
export function chunkOf(word) {
  return Array.from({ length: 60 }, (_, line) => `${word} ${line} `.padEnd(49, '.')).join('\n')
}
