// What a user reads is in their language and says what is switched off. What a model or a program reads stays English.
import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { createSandbox } from '../support/sandbox.js'

const FILES = { 'AGENTS.md': '- Never run `make wipe`.\n', '甲.js': 'export function 合计() {}\n' }
const DEPLOY = { title: '先排空队列', trigger: { when: { commands: ['make deploy'] } } }
/** Three English words in a row, outside of what is quoted as code. */
const ENGLISH = /\b[a-z]{2,} [a-z]+ [a-z]{2,}\b/i

async function inChinese(talk, line) {
  const [, name, input] = /^\/(\S+)(.*)$/s.exec(line)
  return (await talk.send('command', { name, input, language: 'zh' })).text
}

function assertChinese(text) {
  assert.match(text, /\p{Script=Han}/u)
  assert.doesNotMatch(text.replace(/`[^`]*`|\/\w+ \w+ \S+|revert \S+/g, ''), ENGLISH)
}

test('each verb answers and refuses in Chinese, and a model is still spoken to in English', async (t) => {
  const sandbox = createSandbox(t)
  const talk = sandbox.open(sandbox.project(FILES))
  const [task] = /tsk_\w+/.exec(await talk.command('/task new 退款'))
  const id = await talk.save({ ...DEPLOY, symbols: ['合计'], files: ['甲.js'] })
  const tasks = `todos ["甲", "乙"]|todos ["丙"]|todos 7|step 9 done|step x|note 备注|show|list --since 3d|list --since 某天|
    revert ${task} 9|rename ${task}|purge ${task}|archive ${task}|archive ${task}|list --all|delete ${task}|trash|unbind`
  const insights = `edit ${id} {"fix": "乙", "symbols": ["缺失"]}|show ${id}|revert ${id}|revert ${id} 7|share ${id}|promote ${id}|
    promote ${id}|save {"title": "丁", "trigger": {"when": {"ops": ["x"], "writes": ["*.js"]}}}|save {"kind": "x"}|save {|
    save {"steps": 3}|save {"x": 1}|list|review|drafts|failing|waiting|trust|delete ${id}|purge ${id}|rules|rules mute x:1|
    rules mute AGENTS.md:1|rules correct AGENTS.md:1 {"when": {}}|learn|list 1 2 3`
  for (const [name, lines] of Object.entries({ task: tasks, insight: insights })) {
    for (const line of lines.split('|')) {
      const text = await inChinese(talk, `/${name} ${line.trim()}`)
      assertChinese(text)
    }
  }
  assert.match(await talk.tool('save_lesson', DEPLOY), /Trigger: holds a call that would run `make deploy`/)
})

test("the panel's problems and refusals are in its language, and have none of Rust's types", async (t) => {
  const sandbox = createSandbox(t)
  const cwd = sandbox.project({ 'CLAUDE.md': 'x'.repeat(2 ** 20 + 1) })
  const talk = sandbox.open(cwd, { chunkChars: 'many', wacth: true })
  const ask = (language, endpoint, args) => talk.send('panel', { language, endpoint, arguments: args })
  await ask('zh', 'setSwitch', { key: 'autoContext.hold', on: false })
  await talk.send('toolStarting', { name: 'bash', arguments: { command: 'ls' } })

  const { config, degraded } = (await ask('zh', 'activity', { limit: 5 })).value
  assert.deepEqual(config, [
    '已忽略 chunkChars：应为不小于 0 的整数。',
    'wacth 不是已知的配置项。',
    '“拦截有风险的调用”（autoContext.hold）已在设置中关闭。',
  ])
  assert.deepEqual(
    degraded.map(({ feature, problem }) => [feature, problem]),
    [['规则文件', '未读取 CLAUDE.md：文件超过 1 MB。']],
  )
  assert.equal((await sandbox.json(cwd, 'doctor')).degraded[0].feature, 'rules files')

  const refusal = async (language) => (await ask(language, 'activity', { limit: -1 })).error.message
  assert.equal(await refusal('zh'), '参数 `limit` 有误：应为不小于 0 的整数。')
  assert.equal(await refusal('en'), 'Invalid argument `limit`: expected a whole number, 0 or more.')
})

test('a notice that was stored in English is told in Chinese', async (t) => {
  const sandbox = createSandbox(t)
  const cwd = sandbox.project()
  await sandbox.json(cwd, 'insight', 'save', JSON.stringify(DEPLOY))
  fs.writeFileSync(path.join(sandbox.data, 'memory.db'), 'torn'.repeat(2000))
  const text = await inChinese(sandbox.open(cwd), '/insight list')
  assert.match(text, /^Throughline 的记忆库已损坏，原文件另存为 .*备份/)
  assertChinese(text)
})

test('whatever promises an effect names the switch that keeps it from happening', async (t) => {
  const sandbox = createSandbox(t)
  const cwd = sandbox.project(FILES)
  const talk = sandbox.open(cwd)
  const id = await talk.save(DEPLOY)
  const printed = async (...args) => (await sandbox.cli(cwd, ...args)).stdout
  const ofTriggers = [
    () => talk.tool('save_lesson', DEPLOY),
    () => talk.command(`/insight edit ${id} {"fix": "Drain it"}`),
    () => talk.command(`/insight show ${id}`),
    () => talk.command('/insight rules'),
    () => talk.command('/insight rules unmute AGENTS.md:1'),
    () => talk.tool('memory_stats', {}),
    () => printed('gate', 'check'),
    () => printed('doctor'),
  ]
  const ofTasks = [
    () => talk.command('/task list'),
    () => talk.tool('list_tasks', {}),
    () => talk.tool('select_task', { title: 'Refunds' }),
    () => printed('doctor'),
  ]
  const note = () => talk.tool('remember', { problem: 'make says "linker exited badly"', solution: 'Clean first' })
  for (const ask of [...ofTriggers, ...ofTasks]) assert.doesNotMatch(await ask(), /is off\./)

  for (const [key, asks] of [
    ['autoContext.enabled', [...ofTriggers, note]],
    ['autoContext.hold', ofTriggers],
    ['tasklist.enabled', ofTasks],
  ]) {
    await talk.send('panel', { endpoint: 'setSwitch', arguments: { key, on: false } })
    for (const ask of asks) assert.match(await ask(), new RegExp(String.raw`, while .* \(${key}\) is off\.`), `${ask}`)
    await talk.send('panel', { endpoint: 'setSwitch', arguments: { key } })
  }
})
