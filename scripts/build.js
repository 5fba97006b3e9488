import { buildAddon, builtAddon } from './lib/build.js'
import { buildBundles } from './lib/bundles.js'
import { script } from './lib/run.js'

await script(async () => {
  await buildBundles()
  if (process.argv.includes('--if-missing') && builtAddon() === 'release') return
  await buildAddon()
})
