// Installs the packed plugin into dsh homes.
import fs from 'node:fs'
import path from 'node:path'
import { cached } from '../../scripts/lib/cache.js'
import { addPlugin } from '../../scripts/lib/host.js'
import { packPlugin } from '../../scripts/lib/pack.js'

/** Stands for our own tarball in a list of plugins. */
export const THROUGHLINE = Symbol('throughline')

/** Has `host` add `plugins` to a profile of a new dsh home, one after another. */
export async function installPlugins(host, dshHome, profile, plugins) {
  const tarball = await packPlugin()
  // Beside the tarball, so that each build's copy of the addon leaves the cache with it.
  const store = path.join(path.dirname(tarball), 'pnpm-store')
  const add = (home, plugin) =>
    addPlugin(host, { dshHome: home, profile, store, spec: plugin === THROUGHLINE ? tarball : plugin })

  fs.mkdirSync(dshHome, { recursive: true })
  if (plugins.length === 1 && plugins[0] === THROUGHLINE) {
    // Nearly every test wants just this, so it is installed once for each build and copied.
    const name = path.join(path.dirname(tarball), `${profile}-${host.version}`)
    const template = await cached(name, (home) => add(home, THROUGHLINE))
    fs.cpSync(template, dshHome, { recursive: true, verbatimSymlinks: true })
  } else {
    for (const plugin of plugins) await add(dshHome, plugin)
  }
}
