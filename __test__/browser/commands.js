// Commands answer above the composer, in the page's language, and never reach the model.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { eventually, newConversation, sharedWeb, textIn } from '../support/browser.js'

const CHINESE = { locale: 'zh-CN' }

/** A tab, with `enter` to send a line and `answer` for what it gets. */
async function typingIn(talk, options) {
  const tab = await talk.visit(options)
  const answer = tab.page.locator('.tl-answer')
  async function enter(line) {
    await tab.composer.press('ControlOrMeta+a')
    await tab.composer.press('Backspace')
    await eventually(() => textIn(tab.composer), '')
    await tab.composer.pressSequentially(line)
    await eventually(() => textIn(tab.composer), line)
    await tab.composer.press('Enter')
  }
  const expect = async (line, text) => {
    await enter(line)
    await answer.getByText(text).waitFor()
  }
  return { ...tab, answer, enter, expect }
}

/** Keeps the replies to commands from the page until the returned function is called. */
async function withholdReplies(page) {
  let release
  const released = new Promise((resolve) => (release = resolve))
  await page.route('**/api/commands/execute', async (route) => {
    const response = await route.fetch()
    await released
    await route.fulfill({ response })
  })
  return release
}

test('in an empty conversation every command is answered, and the model hears nothing', async (t) => {
  const talk = await newConversation(t)
  await talk.cli('task', 'new', 'Round the <b>cart</b> total')
  await talk.save({ title: 'Drain the queue first' })
  const { model } = await sharedWeb()
  const requests = model.requests.length
  const { answer, composer, expect } = await typingIn(talk)

  await expect('/task list', /^1 task\. Current: "Round the <b>cart<\/b> total"/)
  await expect('/insight list', /\[project lesson\] Drain the queue first/)
  await expect('/tasks frobnicate', /^`frobnicate` is not a task verb/)
  await expect('/budget now', '/budget takes no arguments')
  await expect('/budget-full please', '/budget-full takes no arguments')
  await expect('/budget-set tail.enabled=yes', 'Nothing was saved: tail.enabled: expected true or false.')

  await expect('/task switch nope', 'No task has the id nope.')
  await answer.getByRole('button', { name: 'Edit' }).click()
  await eventually(() => textIn(composer), '/task switch nope')

  await expect('/budget-st tail.enabled=null', 'Did you mean /budget-set?')
  await composer.press('Enter')
  assert.equal(await textIn(composer), '/budget-st tail.enabled=null')
  await answer.getByRole('button', { name: 'Correct it' }).click()
  await eventually(() => textIn(composer), '/budget-set tail.enabled=null')
  await composer.press('Enter')
  await answer.getByText('Saved: tail.enabled reset').waitFor()
  assert.equal(model.requests.length, requests)

  await talk.say('Hello', [])
  await answer.waitFor({ state: 'detached' })
})

test('a skill whose name is near that of a command still reaches the model', async (t) => {
  const skill = '---\nname: insights\ndescription: Sum up the week\n---\nSum up the week.\n'
  const talk = await newConversation(t, { '.agents/skills/insights/SKILL.md': skill })
  const { model } = await sharedWeb()
  const requests = model.requests.length
  const { answer, enter } = await typingIn(talk)
  await enter('/insights now')
  await eventually(() => model.requests.length > requests, true)
  assert.equal(await answer.count(), 0)
})

test('a command that is sent twice while its reply is slow runs once', async (t) => {
  const talk = await newConversation(t)
  const { page, answer, composer, enter } = await typingIn(talk)
  const titles = async () => (await talk.cli('task', 'list')).tasks.map(({ title }) => title)
  for (const [command, title, expected] of [
    ['/task', 'First', ['First']],
    ['/tasks', 'Second', ['Second', 'First']],
  ]) {
    const release = await withholdReplies(page)
    await enter(`${command} new ${title}`)
    await page.keyboard.press('Enter')
    await eventually(titles, expected)
    await page.keyboard.press('Enter')
    release()
    await answer.getByText(`Started "${title}"`).waitFor()
    await eventually(() => textIn(composer), '')
    assert.deepEqual(await titles(), expected)
    await page.unrouteAll()
  }
})

test('in Chinese, commands describe themselves, answer and refuse in Chinese', async (t) => {
  const talk = await newConversation(t, { 'AGENTS.md': '- Never run `make wipe`.\n' })
  const [{ id }] = (await talk.cli('task', 'new', '退款幂等')).tasks
  const { page, answer, composer, enter, expect } = await typingIn(talk, CHINESE)

  await composer.pressSequentially('/bud')
  await page.getByRole('option', { name: '查看本会话的上下文开销' }).waitFor()
  await expect(`/task switch ${id.slice(0, 9)}`, `已切换到“退款幂等”（${id}，还没有步骤）。`)
  await expect('/task switch nope', '没有 id 为 nope 的任务。')
  await expect('/insight rules', '将要运行 `make wipe` 时，先拦下调用')
  await expect('/insight save {"title": "甲", "confidence": "高"}', '参数 `confidence` 有误：应为数字。')
  await expect('/budget now', '/budget 不接受参数')
  await expect('/budget-set budget.warnAtTokens=many', '未保存：budget.warnAtTokens：应为')
  await expect('/budgetset a=1', '你是不是想输入 /budget-set？')

  const release = await withholdReplies(page)
  await enter('/task new 对账')
  await page.keyboard.press('Enter')
  release()
  await answer.getByText(/已新建“对账”.*共 2 个任务/s).waitFor()

  await talk.say('你好', [])
  await enter('/budget')
  await page.getByText(/^上下文：/).waitFor()
})

test('commands follow the page that the user turned to last', async (t) => {
  const talk = await newConversation(t)
  const chinese = await typingIn(talk, CHINESE)
  await chinese.expect('/task unbind', '本会话没有当前任务。')
  const english = await typingIn(talk)
  await english.expect('/task unbind', 'This conversation has no task.')
  await chinese.expect('/task show', '本会话没有当前任务。可用')
})

test("in Chinese, the panel has the engine's details in Chinese", async (t) => {
  const files = { 'broken.pdf': '%PDF-1.4 nothing', '.throughline/torn.md': 'no front matter' }
  const talk = await newConversation(t, files)
  await talk.save({ title: '先排空队列', trigger: { when: { writes: ['*.sql'] } } })
  await talk.cli('index')
  const { panel, show } = await talk.openPanel('记忆', CHINESE)
  await panel.getByText('.throughline/torn.md:1: 文件必须以两行').waitFor()
  await panel.getByText('先排空队列').click()
  await panel.getByText(/“修改这些文件前”.*范围太宽.*这个触发条件永远不会触发/).waitFor()
  await show('搜索')
  await panel.getByText('未能索引').click()
  await panel.getByText('PDF 已损坏').waitFor()
})
