// `throughline setup --write` puts this file in the data folder, and agents start it in place of the package, whose
// path changes when Node or the package is upgraded. It runs the newest installation that it finds.
const fs = require('node:fs')
const path = require('node:path')

const PACKAGE = 'dsh-throughline'
const SCRIPT = path.join('bin', 'throughline.js')

/** Where the command's script may be. Among equal versions the first wins. */
function places() {
  const programs = (process.env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder))
  // On Windows npm puts a batch file on the PATH, and the package beside that.
  const command = process.platform === 'win32' ? path.join('node_modules', PACKAGE, SCRIPT) : 'throughline'
  const noted = path.join(__dirname, 'installed.txt')
  return [
    ...(fs.existsSync(noted) ? [fs.readFileSync(noted, 'utf8')] : []),
    ...programs.map((folder) => path.join(folder, command)),
    path.join(__dirname, 'package', SCRIPT),
  ]
}

/**
 * @param {string} place
 * @returns {{ script: string, version: string } | undefined}
 */
function installationAt(place) {
  try {
    const script = fs.realpathSync.native(place)
    const { name, version } = require(path.join(script, '..', '..', 'package.json'))
    // A release with no launcher does not know the arguments that `setup` writes.
    const fits = name === PACKAGE && fs.existsSync(path.join(script, '..', 'launcher.js'))
    return fits ? { script, version } : undefined
  } catch {
    return undefined
  }
}

/**
 * Text that sorts as the versions do, with a prerelease before its release. `Intl` would add a third to a hook's time.
 * @param {string} version
 */
function sortable(version) {
  return version.replace(/\d+/g, (number) => number.padStart(9, '0')) + '~'
}

let newest
for (const found of places().filter(fs.existsSync).map(installationAt)) {
  if (found && (!newest || sortable(found.version) > sortable(newest.version))) newest = found
}
if (!newest) throw new Error(`${PACKAGE} is not installed. Install it, and run \`throughline setup --write\`.`)
process.argv[1] = newest.script
require(newest.script)
