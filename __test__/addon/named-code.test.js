// An insight that is saved without files or symbols is anchored to the code that its words name.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { writeFiles } from '../support/files.js'
import { createSandbox } from '../support/sandbox.js'

const API = "export const API_VERSION = 'v2'\nexport function ping() {}\n"
const FILES = {
  'src/api.js': API,
  'src/cart.py': 'class Cart:\n    def total(self):\n        return 1\n\ndef parse_cart():\n    pass\n',
  'src/a/index.js': 'export function loadAll() {}\n',
  'src/b/index.js': 'export function loadAll() {}\n',
  'test/helpers.js': 'export function fakeClock() {}\n',
  'config/limits.yml': 'timeout: 30\n',
  '文档/部署.md': '# 部署\n',
  'CHANGELOG.md': '# Changes\n',
  'package-lock.json': '{}\n',
  '.env.local': 'A=1\n',
}

const anchoredTo = (reply) => /Anchored to the code that it names: (.*)\. It is/.exec(reply)?.[1]

test('a note is marked when the constant that it names changes, and not for the rest of the file', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project(FILES)
  const talk = sandbox.open(root)
  const reply = await talk.tool('remember', { problem: 'Which version?', solution: 'API_VERSION in api.js is v2' })
  assert.equal(anchoredTo(reply), 'API_VERSION, src/api.js')

  writeFiles(root, { 'src/api.js': `${API}export function pong() {}\n` })
  assert.match(await talk.query('API_VERSION'), /status: exact/)
  writeFiles(root, { 'src/api.js': API.replace('v2', 'v3') })
  assert.match(await talk.query('API_VERSION'), /status: changed \(API_VERSION at src\/api\.js:1 has changed\)/)
})

test('only a name that can mean one thing is anchored', async (t) => {
  const sandbox = createSandbox(t)
  const talk = sandbox.open(sandbox.project(FILES))
  for (const [title, expected, more] of [
    ['The timeout is set in limits.yml.', 'config/limits.yml'],
    ['Cart in src\\cart.py counts cents', 'Cart, src/cart.py'],
    ['Cart.total rounds down, unlike parse_cart', 'Cart.total, parse_cart, src/cart.py'],
    ['接口版本由api.js里的ＡＰＩ＿ＶＥＲＳＩＯＮ决定', 'API_VERSION, src/api.js'],
    ['上线步骤见 文档/部署.md', '文档/部署.md'],
    ['loadAll in index.js is slow'],
    ['Use fakeClock with Node.js, and `ping` the Cart team'],
    ['Run `node src/api.js` before reading https://example.com/src/api.js'],
    ['Add a line to CHANGELOG.md, and keep package-lock.json and .env.local'],
    ['API_VERSION is a habit of mine', undefined, { scope: 'global' }],
    ['API_VERSION follows the limits', undefined, { files: ['config/limits.yml'] }],
  ]) {
    assert.equal(anchoredTo(await talk.tool('save_lesson', { title, fix: 'Mind it.', ...more })), expected, title)
  }
})

test('a project too large to read is looked up in the index, if there is one', async (t) => {
  const sandbox = createSandbox(t)
  const filler = Array.from({ length: 3001 }, (_, n) => [`data/${n}.txt`, ''])
  const talk = sandbox.open(sandbox.project({ ...FILES, ...Object.fromEntries(filler) }))
  const save = async (title) => anchoredTo(await talk.tool('save_lesson', { title, fix: 'Mind it.' }))
  assert.equal(await save('API_VERSION in src/api.js is v2'), 'API_VERSION, src/api.js')
  await talk.tool('index_repo', {})
  assert.equal(await save('parse_cart takes no text'), 'parse_cart, src/cart.py')
})
