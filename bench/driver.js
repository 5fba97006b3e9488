import { EngineClient } from '../../plugin/engine.js'
import { parseHits } from '../../scripts/lib/hits.js'

/** @type {import('./side.js').SideModule['open']} */
export async function open({ root, config }) {
  const engine = new EngineClient({ config })
  const conversation = { id: 'bench', cwd: root }
  engine.describe()
  engine.notify({ method: 'start', conversation })
  return {
    async call(name, args) {
      const reply = await engine.request({ method: 'callTool', name, arguments: args, conversation })
      const { text, failed } = /** @type {{ text: string, failed: boolean }} */ (reply)
      if (failed) throw new Error(`${name}: ${text}`)
      return text
    },
    // Not awaited, as in the plugin: whatever work the edit causes falls to the next query.
    observe: async (path) => void engine.notify({ method: 'fileObserved', path, conversation }),
    citedPaths: (answer) => parseHits(answer).map((hit) => hit.path),
    close: () => engine.close(),
  }
}
