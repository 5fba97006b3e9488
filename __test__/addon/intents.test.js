import assert from 'node:assert/strict'
import { test } from 'node:test'
import { createSandbox } from '../support/sandbox.js'

test('an intent fires for a question or a complaint, and not where it is quoted, pasted or forbidden', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({ 'README.md': '# Shop' })
  const lesson = { title: 'Send an idempotency key', trigger: { when: { intents: ['refund'] } } }
  await sandbox.json(root, 'insight', 'save', JSON.stringify(lesson))
  const fires = async (message) => {
    const injected = await sandbox.open(root, {}, message).step(message)
    return injected?.includes(lesson.title) ?? false
  }

  for (const message of [
    'Explain how the refund flow works',
    "Customers don't receive their refund",
    "Don't break the refund page",
  ]) {
    assert.ok(await fires(message), message)
  }
  for (const message of ['Rename "Refund" to "Return"', 'Count these:\n```\nrefund 12\n```', "Don't refund it yet"]) {
    assert.ok(!(await fires(message)), message)
  }
})
