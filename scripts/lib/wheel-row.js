// A dsh plugin that wheel.js loads into the wheel's executable. Only code in there can read its packages as files.
import fs from 'node:fs'
import path from 'node:path'

/**
 * The executable's virtual file system does not support `fs.cpSync`.
 * @param {string} from
 * @param {string} to
 */
function copy(from, to) {
  if (!fs.statSync(from).isDirectory()) {
    fs.writeFileSync(to, fs.readFileSync(from), { mode: 0o755 })
    return
  }
  fs.mkdirSync(to, { recursive: true })
  for (const name of fs.readdirSync(from)) copy(path.join(from, name), path.join(to, name))
}

copy(path.join(path.dirname(String(process.argv[1])), 'node_modules'), String(process.env.UNPACK_TO))
process.exit(0)
