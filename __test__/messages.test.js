// What the engine says to a user has its Chinese in src/language/zh.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { chineseEntries, messagesInSource } from './support/messages.js'

const VALUE = /\{[^{}]*\}/g

const [entries, { codes, uncoded, text }] = [chineseEntries(), messagesInSource()]
const hasWords = (english) => /[a-z]{2}/i.test(english.replace(VALUE, ''))
const shapeOf = (english) => english.replace(VALUE, '{}')

test('every message has its Chinese', () => {
  const known = new Set(entries.map(([english]) => english))
  const shapes = new Set([...known].map(shapeOf))
  const lacking = [
    ...[...codes].filter(([english]) => !known.has(english)),
    ...[...uncoded].filter(([english]) => !shapes.has(shapeOf(english))),
  ].filter(([english]) => hasWords(english))
  assert.ok(codes.size > 300, `only ${codes.size} messages were found`)
  const listed = lacking.map(([english, file]) => `${file}: ${english.replaceAll('\n', '\\n')}`)
  assert.ok(lacking.length === 0, `Add these to src/language/zh, each followed by its Chinese:\n${listed.join('\n')}`)
})

test('each wording is Chinese, is given once, and has the values of its message', () => {
  const valuesOf = (wording) => [...new Set(wording.match(VALUE))].sort().join()
  const isWrong = ([english, chinese], at) =>
    valuesOf(english) !== valuesOf(chinese) ||
    english.startsWith('# ') !== /(^| )# /.test(chinese) ||
    (hasWords(english) && !/\p{Script=Han}/u.test(chinese)) ||
    entries.findIndex(([other]) => other === english) !== at
  assert.deepEqual(entries.filter(isWrong), [])
})

test('no wording outlives its message', () => {
  // What the system and libraries say is not in our source.
  const ours = entries.filter(([english, , file]) => file !== 'system.txt' && !codes.has(english))
  const isGone = ([english]) => english.split(VALUE).some((piece) => !text.includes(piece.trim()))
  assert.deepEqual(ours.filter(isGone), [])
})
