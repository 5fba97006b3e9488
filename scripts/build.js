import { buildAddon, builtAddon } from './lib/build.js'
import { buildClient } from './lib/client.js'
import { script } from './lib/run.js'

await script(async () => {
  await buildClient()
  if (process.argv.includes('--if-missing') && builtAddon() === 'release') return
  await buildAddon()
})
