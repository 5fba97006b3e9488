import { messageOf } from './failures.js'

const NAMESPACE = 'throughline'
const NO_FIELDS = { type: 'object', dict: {}, meta: {} }

/** As much of a schemastery schema as the host uses: it is called to resolve a value, walked, and sent to the page. */
const EMPTY_SCHEMA = Object.assign(() => ({}), NO_FIELDS, { toJSON: () => ({ uid: 0, refs: { 0: NO_FIELDS } }) })

/**
 * Earlier hosts draw a plugin's settings card only if it owns a settings namespace, so we claim an empty one. The
 * switches themselves are the engine's: they also reach the CLI, and do not move when the host's settings API does.
 * @param {import('./host.js').Context} ctx
 * @param {(problem: string) => unknown} report
 */
export function offerSettingsCard(ctx, report) {
  ctx.inject(['settings', 'connection'], ({ settings }) => {
    try {
      // dsh 0.2 has no namespaces, and draws the card unasked.
      settings.register?.(NAMESPACE, EMPTY_SCHEMA)
    } catch (error) {
      report(messageOf(error))
    }
  })
}
