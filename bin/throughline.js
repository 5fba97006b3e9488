#!/usr/bin/env node
// CommonJS, because a hook starts this for every tool call, and loading ES modules would add a third to its time.
const [, script = __filename, ...args] = process.argv

/** Where the addon is not found at once, the plugin's loader says what is wrong. */
async function load() {
  for (const name of [
    '../throughline.node',
    ...Object.keys(Object(require('../package.json')).optionalDependencies ?? {}),
  ]) {
    try {
      /** @type {import('../plugin/addon.js', { with: { 'resolution-mode': 'import' } }).Addon} */
      const addon = require(name)
      return { addon, file: require.resolve(name) }
    } catch {
      continue
    }
  }
  return { addon: (await import('../plugin/addon.js')).loadAddon() }
}

/** @param {Error} error */
function fail({ message: problem }) {
  if (args[0] === 'doctor' && args.includes('--json')) {
    console.log(JSON.stringify({ ok: false, degraded: [{ feature: 'addon', problem }] }))
  } else {
    console.error(`throughline: ${problem}`)
  }
  process.exitCode = args[0] === 'hook' ? 0 : 1
}

// The addon blocks this thread and prints by itself. A signal listener here would never run and so disable Ctrl-C,
// and touching process.stdout first would make a pipe non-blocking under the addon's writes.
load()
  .then(({ addon, file }) => (process.exitCode = addon.runCli(args, script, file)))
  .catch(fail)
