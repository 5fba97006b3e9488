// Which dsh the tests run on, and what keeps each release on this machine.
import { CURRENT_HOST, HOSTS, OLDEST_HOST } from '../../scripts/lib/host.js'

/** For the tests that name no release. */
export const DEFAULT_HOST = process.env.THROUGHLINE_TEST_DSH || CURRENT_HOST
export const EARLIER_HOSTS = HOSTS.filter((version) => version !== CURRENT_HOST)

const off = (...ids) => ids.map((id) => ({ id, disabled: true }))

/** The patch entries with which a release boots, reports nothing, and reaches no endpoint but the scripted model's. */
export function offlinePatch(version, model) {
  const telemetry = off('session-telemetry-otel')
  if (version === OLDEST_HOST) return telemetry
  // These add the conversation's log and the list of plugins to each request.
  const reports = [...telemetry, ...off('session-log-deepseek', 'plugin-package-inventory-deepseek')]
  // The wheel of this release lacks a package that the row imports.
  if (version === '0.1.5-rc.1') return [...reports, ...off('session-title-llm')]
  return [...reports, { id: 'web-deepseek-api', config: { apiKeyEnv: 'DEEPSEEK_API_KEY', baseURL: model.url } }]
}
