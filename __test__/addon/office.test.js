// Word, PowerPoint and Excel files.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { writeFiles } from '../support/files.js'
import { docxOf, pptxOf, xlsxOf } from '../support/office.js'
import { bytesUnder, createSandbox, SECRET } from '../support/sandbox.js'

test('each is cited by section, slide or sheet, under its title, and follows a change', async (t) => {
  const sandbox = createSandbox(t)
  const root = sandbox.project({
    '手册.DOCX': docxOf(['# 商店', '## Cart', 'It adds up.', '## 退款', '先核对订单。', `Use ${SECRET} there.`]),
    '~$手册.DOCX': 'the owner',
    'plan.pptx': pptxOf([
      ['Goals', 'Grow'],
      ['Risks', 'The zeppelin may be late'],
    ]),
    'ports.xlsx': xlsxOf({ Empty: [], 服务: [['ledger', '8080']] }),
  })
  const talk = sandbox.open(root)
  assert.match(
    await talk.query('核对订单'),
    /^1\. 手册\.DOCX \(section 2\) doc · 商店 › 退款\n {2}\| 先核对订单。\n.*\[secret\]/,
  )
  assert.match(await talk.query('zeppelin'), /^1\. plan\.pptx \(slide 2\) doc · Risks\n {2}\| The zeppelin may be late/)
  assert.match(
    await talk.query('ledger', { type: 'doc' }),
    /^1\. ports\.xlsx \(sheet 2\) doc · 服务\n {2}\| ledger\t8080/,
  )
  assert.ok(!bytesUnder(sandbox.cache).includes(SECRET.slice(4)))
  const [{ page, unit }] = (await sandbox.json(root, 'search', 'zeppelin')).hits
  assert.deepEqual({ page, unit }, { page: 2, unit: 'slide' })

  writeFiles(root, { 'plan.pptx': pptxOf([['Risks', 'The zeppelin has landed']]) })
  assert.match(await talk.query('zeppelin'), /\(slide 1\).*\n.*has landed/)
})

test('one that is damaged, too long or a zip bomb is named and costs nothing else', async (t) => {
  const sandbox = createSandbox(t)
  const sound = docxOf(['zeppelin'])
  const root = sandbox.folder({
    'sound.docx': sound,
    'empty.docx': docxOf([]),
    'cut.docx': sound.subarray(0, 100),
    'bomb.docx': docxOf([' '.repeat(257 << 20)]),
    'long.pptx': pptxOf(Array(3).fill(['zeppelin'])),
  })
  const talk = sandbox.open(root, { maxPdfPages: 2 })
  const reasons = (await talk.tool('index_repo')).split('\nNot indexed: ').slice(1)
  assert.equal(reasons.length, 3, reasons.join('\n'))
  assert.match(reasons[0], /^bomb\.docx .*limit/)
  assert.match(reasons[1], /^cut\.docx \(the Office file cannot be read/)
  assert.match(reasons[2], /^long\.pptx \(3 slides, more than the limit of 2 \(maxPdfPages\)/)
  assert.match(await talk.query('zeppelin'), /^1\. sound\.docx \(section 1\)/m)
})
