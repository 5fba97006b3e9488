import fs from 'node:fs'
import path from 'node:path'
import { ensureHost, OLDEST_HOST } from '../scripts/lib/host.js'
import { OLD_PLUGIN } from '../scripts/lib/old-plugin.js'
import { ensurePackage } from '../scripts/lib/packages.js'

/** Installs the old plugin from the registry, links in the host's packages as dsh does, and returns its folder. */
export async function ensureOldPlugin() {
  const [host, dir] = await Promise.all([ensureHost(OLDEST_HOST), ensurePackage(OLD_PLUGIN.name, OLD_PLUGIN.version)])
  const link = path.join(dir, '..', '..', '@deepseek-ai')
  if (fs.lstatSync(link, { throwIfNoEntry: false })) fs.unlinkSync(link)
  fs.symlinkSync(path.join(host.modules, '@deepseek-ai'), link, 'junction')
  return dir
}
