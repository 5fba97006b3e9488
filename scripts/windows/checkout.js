// The copy of the clone that is built and tested for Windows, so that the clone keeps its own addon.
import fs from 'node:fs'
import path from 'node:path'
import { ROOT } from '../lib/paths.js'
import { capture } from '../lib/run.js'

/**
 * Makes `copy` hold what the clone does. Only files that differ are written, so cargo rebuilds no more than it must,
 * whichever clone was copied last.
 * @param {string} copy
 */
export async function copyClone(copy) {
  const listed = await capture('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'])
  const names = new Set(listed.split('\0').filter((name) => name && fs.existsSync(path.join(ROOT, name))))
  const modules = path.join(copy, 'node_modules')
  fs.mkdirSync(copy, { recursive: true })
  fs.rmSync(modules, { force: true })
  for (const name of fs.readdirSync(copy, { recursive: true, encoding: 'utf8' })) {
    const file = path.join(copy, name)
    if (!names.has(name) && !fs.lstatSync(file).isDirectory()) fs.rmSync(file)
  }
  for (const name of names) {
    const [content, file] = [fs.readFileSync(path.join(ROOT, name)), path.join(copy, name)]
    if (fs.existsSync(file) && fs.readFileSync(file).equals(content)) continue
    fs.mkdirSync(path.dirname(file), { recursive: true })
    fs.writeFileSync(file, content)
  }
  fs.symlinkSync(path.join(ROOT, 'node_modules'), modules)
}
