import assert from 'node:assert/strict'
import fs from 'node:fs'
import path from 'node:path'
import { test } from 'node:test'
import { filesAt } from '../scripts/lib/files.js'
import { ROOT } from '../scripts/lib/paths.js'

const NAMES = ['README.md', 'README.zh-CN.md', 'CHANGELOG.md', 'docs']

const read = (file) => fs.readFileSync(file, 'utf8')

test('every link in the docs leads to a file, and to a heading where it names one', () => {
  const pages = NAMES.flatMap((name) => filesAt(path.join(ROOT, name)))
  const anchorsOf = (page) =>
    Array.from(read(page).matchAll(/^#+ (.+)$/gm), ([, title]) =>
      title
        .toLowerCase()
        .replace(/\]\(.*?\)/g, '')
        .replace(/[^\p{L}\p{N} _-]/gu, '')
        .replaceAll(' ', '-'),
    )
  const broken = []
  for (const page of pages.filter((file) => file.endsWith('.md'))) {
    for (const [link, file, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)/g)) {
      const target = file ? path.resolve(path.dirname(page), file) : page
      if (!fs.existsSync(target) || (anchor && !anchorsOf(target).includes(anchor))) broken.push(`${page} ${link}`)
    }
  }
  assert.deepEqual(broken, [])
})
