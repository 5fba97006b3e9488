/** @import { LogEvent, Session } from './host.js' */

/** Follows how full each conversation's context is, by what the provider counted for its last request. */
export class ContextGauge {
  /** @type {WeakMap<Session, { window?: number, tokens?: number }>} */
  #readings = new WeakMap()

  /**
   * @param {Session} session
   * @param {LogEvent} event
   */
  observe(session, { type, data }) {
    const reading = this.#readings.get(session) ?? {}
    if (type === 'request/context') reading.window = data.contextWindow
    else if (type === 'compaction/summary') reading.tokens = 0
    else if (type === 'assistant/message')
      reading.tokens = (data.usage?.inputTokens ?? 0) + (data.usage?.cacheReadTokens ?? 0)
    else return
    this.#readings.set(session, reading)
  }

  /**
   * From 0 to 1, and 0 while it is not known.
   * @param {Session} session
   */
  used(session) {
    const { window, tokens = 0 } = this.#readings.get(session) ?? {}
    return window ? tokens / window : 0
  }
}
