// Finds in the source what the engine can say to a user, and reads the catalogues that word it in Chinese.
import fs from 'node:fs'
import path from 'node:path'
import { filesAt } from '../../scripts/lib/files.js'
import { ROOT } from '../../scripts/lib/paths.js'

const STRING = String.raw`"((?:[^"\\]|\\[^])*)"`
/** An argument of a call, with its brackets two deep. */
const ARGUMENT = String.raw`(?:[^(),"]|\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))+`

const CODE = new RegExp(String.raw`\b(?:message!|phrase)\(\s*${STRING}`, 'g')
const NOUN = new RegExp(String.raw`\bcounted\(${ARGUMENT},\s*${STRING}`, 'g')
/** The name of a feature whose failure is reported. */
const FEATURE = /\b(?:report|unasked|failed)\((?:call,\s*)?["']([^"']+)["'],/g
/** The words of the crates that know nothing of messages. */
const ARM = /\b(?:Op|Skip)::\w+ => "([^"]+)"/g
/** An error that is plain English. */
const UNCODED = new RegExp(
  String.raw`\b(?:bail!\(|anyhow!\(|context\((?:\|\| \{?\s*format!\()?|ensure!\(${ARGUMENT},)\s*${STRING}`,
  'g',
)

/** Where an error can reach the panel or a command. The tools and the command line speak to models and in English. */
const FOR_USERS =
  /^(src\/panel|crates\/(base|memory|context\/src\/budget|index\/src\/(extract|live|paged|usages)|engine\/src\/(app|commands|config|rules)))/
const NOT_FOR_USERS = /\/(legacy\/|(reflection|read_many|trials|status|handoff|fingerprint|projects|patch)\.rs)/

function sources() {
  const files = ['crates', 'src', 'plugin', 'index.js'].flatMap((start) => filesAt(path.join(ROOT, start)))
  return files
    .map((file) => path.relative(ROOT, file).replaceAll(path.sep, '/'))
    .filter((file) => /\.(rs|js)$/.test(file) && !/\btests\b/.test(file))
    .map((file) => {
      const [code] = fs.readFileSync(path.join(ROOT, file), 'utf8').split(/#\[cfg\(test\)\]\s*mod tests \{/)
      return { file, code: code.replace(/^\s*\/\/.*/gm, '').replace(/\\\n\s*/g, '') }
    })
}

const unescaped = (literal) => literal.replace(/\\(.)/g, (_match, letter) => (letter === 'n' ? '\n' : letter))

/** `codes` are looked up as they are. `uncoded` errors are recognised by their text, whatever their values are called. */
export function messagesInSource() {
  const [codes, uncoded, all] = [new Map(), new Map(), sources()]
  for (const { file, code } of all) {
    const found = (pattern) => Array.from(code.matchAll(pattern), ([, literal]) => unescaped(literal))
    const nouns = found(NOUN).map((noun) => `# ${noun}`)
    for (const english of [...found(CODE), ...nouns, ...found(FEATURE), ...found(ARM)]) codes.set(english, file)
    if (FOR_USERS.test(file) && !NOT_FOR_USERS.test(file))
      for (const english of found(UNCODED)) uncoded.set(english, file)
  }
  return { codes, uncoded, text: unescaped(all.map(({ code }) => code).join('\n')) }
}

/** Each entry as `[english, chinese, file]`. */
export function chineseEntries() {
  return filesAt(path.join(ROOT, 'src/language/zh')).flatMap((file) => {
    const blocks = fs.readFileSync(file, 'utf8').split('\n')
    const lines = blocks
      .filter((line) => line && !line.startsWith('//'))
      .map((line) => line.replaceAll('\\n', '\n').replaceAll('\\s', ' '))
    return lines.flatMap((line, at) => (at % 2 === 0 ? [[line, lines[at + 1] ?? '', path.basename(file)]] : []))
  })
}
