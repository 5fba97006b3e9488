// Times indexing and searching for each kind of file under the given folders: node bench/files.js FOLDER...
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { ROOT } from '../scripts/lib/paths.js'

/** The first two are what the others are compared with. */
const KINDS = {
  Python: /\.py$/,
  Markdown: /\.md$/,
  'By patterns': /\.(scala|exs?|lua|dart|hs|zig|sql|proto)$/,
  Components: /\.(vue|svelte|astro)$/,
  Notebooks: /\.ipynb$/,
  Office: /\.(docx?|pptx?|xlsx?)$/,
  PDF: /\.pdf$/,
}
const QUERY = 'the first test value in a table'

/**
 * How many milliseconds the command takes, from the start of its process.
 * @param {string} scratch
 * @param {string[]} args
 */
function time(scratch, ...args) {
  const env = { ...process.env, THROUGHLINE_HOME: path.join(scratch, 'home') }
  const command = [path.join(ROOT, 'bin', 'throughline.js'), '--root', path.join(scratch, 'files'), ...args]
  const started = performance.now()
  execFileSync(process.execPath, command, { env, stdio: 'ignore' })
  return Math.round(performance.now() - started)
}

/** @param {string[]} files */
function measure(files) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'throughline-bench-'))
  try {
    for (const [at, file] of files.entries())
      fs.cpSync(file, path.join(scratch, 'files', `${at}-${path.basename(file)}`))
    const bytes = files.reduce((sum, file) => sum + fs.statSync(file).size, 0)
    const [index, search] = [time(scratch, 'index'), time(scratch, 'search', QUERY)]
    return { files: files.length, MB: Number((bytes / 1e6).toFixed(1)), 'index, ms': index, 'search, ms': search }
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true })
  }
}

const all = process.argv
  .slice(2)
  .flatMap((folder) =>
    fs.readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => path.join(folder, name)),
  )
  .filter((file) => fs.lstatSync(file).isFile())
/** @type {Record<string, object>} */
const rows = {}
for (const [kind, pattern] of Object.entries(KINDS)) {
  const files = all.filter((file) => pattern.test(file))
  if (files.length > 0) rows[kind] = measure(files)
}
console.table(rows)
