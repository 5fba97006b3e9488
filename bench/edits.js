// What is changed in a corpus, and pasted from it.
import fs from 'node:fs'
import path from 'node:path'
import { filesAt } from '../scripts/lib/files.js'

/** @typedef {{ path: string, name: string, text: string }} Edit text to append to a file; it declares `name` */

/** @type {Record<string, string>} */
const DECLARATIONS = {
  '.c': 'int NAME(void) {\n  return 0;\n}',
  '.cc': 'int NAME(void) {\n  return 0;\n}',
  '.go': 'func NAME() {}',
  '.java': 'class NAME {}',
  '.js': 'function NAME() {}',
  '.md': '# NAME\n\nA new section.',
  '.php': 'function NAME() {}',
  '.py': 'def NAME():\n    pass',
  '.rb': 'def NAME\nend',
  '.rs': 'pub fn NAME() {}',
  '.ts': 'function NAME() {}',
}
const EDITS = 15
const REPORTS = 12
const REPORT_CHARS = 4096

/**
 * The source files of a corpus that are not empty or hidden, in order of path.
 * @param {string} root
 */
export function sourceFiles(root) {
  return filesAt(root)
    .filter((file) => path.extname(file) in DECLARATIONS && fs.statSync(file).size > 0)
    .map((file) => path.relative(root, file).replaceAll(path.sep, '/'))
    .filter((file) => !/(^|\/)\./.test(file))
    .sort()
}

/**
 * Not to scripts, of which some are minified and so never indexed.
 * @param {string[]} sources
 * @returns {Edit[]}
 */
export function planEdits(sources) {
  const written = sources.filter((file) => !file.endsWith('.js'))
  return spread(written, EDITS).map((file, at) => {
    const name = `zqwombat${at}`
    return { path: file, name, text: `\n${DECLARATIONS[path.extname(file)]?.replace('NAME', name)}\n` }
  })
}

/**
 * Each is a question, and below it lines from the middle of one of the longer files.
 * @param {string} root
 * @param {string[]} sources
 * @param {string[]} queries
 */
export function planReports(root, sources, queries) {
  const long = sources.filter((file) => fs.statSync(path.join(root, file)).size > 3 * REPORT_CHARS)
  return spread(long, REPORTS).map((file, at) => {
    const text = fs.readFileSync(path.join(root, file), 'utf8')
    return `${queries[at]} is wrong\n\n${text.slice(text.length / 2)}`.slice(0, REPORT_CHARS)
  })
}

/**
 * @param {string[]} all
 * @param {number} count
 */
function spread(all, count) {
  return all.filter((_, at) => at % Math.ceil(all.length / count) === 0)
}
