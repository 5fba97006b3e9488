// The memory row's engine, driven as dsh drives it.
import { EngineClient } from '../plugin/engine.js'
import { parseHits } from '../scripts/lib/hits.js'

/** @typedef {ReturnType<typeof open>} Driver */

/** @param {string} root */
export function open(root) {
  const engine = new EngineClient({ config: {} })
  const conversation = { id: 'bench', cwd: root }
  engine.describe()
  engine.notify({ method: 'start', conversation })
  /**
   * Resolves to the text that the model would get.
   * @param {string} name
   * @param {object} args
   */
  async function call(name, args) {
    const reply = await engine.request({ method: 'callTool', name, arguments: args, conversation })
    const { text, failed } = /** @type {{ text: string, failed: boolean }} */ (reply)
    if (failed) throw new Error(`${name}: ${text}`)
    return text
  }
  return {
    call,
    /** @type {(query: string) => Promise<string[]>} the files that the answer cites */
    search: async (query) => parseHits(await call('query_memory', { query })).map((hit) => hit.path),
    /** @type {(path: string) => void} not awaited, as in the plugin: the work falls to the next query */
    observe: (path) => void engine.notify({ method: 'fileObserved', path, conversation }),
    close: () => engine.close(),
  }
}
