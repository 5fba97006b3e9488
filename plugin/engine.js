import { loadAddon } from './addon.js'
import { messageOf, tellUser } from './failures.js'

/**
 * @import { NativeEngine } from './addon.js'
 * @import { MemoryMethods, Received, Sent } from './contract.js'
 */

/**
 * Any request of a set of methods.
 * @template Methods
 * @typedef {{ [Name in keyof Methods]: { method: Name } & Part<Methods[Name], 'request'> }[keyof Methods] & Sent.Envelope} RequestOf
 */

/**
 * @template Methods
 * @template {{ method: keyof Methods }} Request
 * @typedef {Part<Methods[Request['method']], 'reply'>} ReplyTo
 */

/**
 * @template Method
 * @template {'request' | 'reply'} Name
 * @typedef {Method extends Record<Name, infer Type> ? Type : never} Part
 */

/**
 * The native engine of a row, with values in place of JSON text and an `AbortSignal` in place of `Cancel`.
 * @template [Methods=MemoryMethods]
 * @template [Questions={}]
 */
export class EngineClient {
  #addon = loadAddon()
  /** @type {Promise<unknown>} the reports so far, which nobody else need wait for */
  #reports = Promise.resolve()
  /** For other rows to hand over with their requests. */
  native

  /** @param {Sent.EngineOptions} options */
  constructor(options) {
    this.native = new this.#addon.Engine(encode(options))
  }

  /**
   * @param {Sent.Language} [language] of the commands' descriptions
   * @returns {Received.Description}
   */
  describe(language) {
    return JSON.parse(this.native.describe(language))
  }

  /**
   * Asks what the host cannot wait for.
   * @template {RequestOf<Questions>} Question
   * @param {Question} question
   * @returns {ReplyTo<Questions, Question>}
   */
  decide(question) {
    return JSON.parse(this.native.decide(encode(question)))
  }

  /**
   * @template {RequestOf<Methods>} Request
   * @param {Request} request
   * @param {AbortSignal} [signal]
   * @param {NativeEngine[]} [peers] the engines of the other rows that the request may use
   * @returns {Promise<ReplyTo<Methods, Request>>}
   */
  async request(request, signal, peers) {
    const cancel = new this.#addon.Cancel()
    const onAbort = () => cancel.cancel()
    if (signal?.aborted) onAbort()
    signal?.addEventListener('abort', onAbort)
    try {
      return JSON.parse(await this.native.request(encode(request), cancel, peers))
    } finally {
      signal?.removeEventListener('abort', onAbort)
    }
  }

  /**
   * Never rejects, so it need not be awaited: an unhandled rejection would end dsh.
   * @param {RequestOf<Methods>} request
   * @returns {Promise<void>}
   */
  async notify(request) {
    try {
      await this.request(request)
    } catch (error) {
      await this.report(String(request.method), messageOf(error))
    }
  }

  /**
   * Records a degraded feature for `memory_stats` and `throughline doctor`.
   * @param {string} feature
   * @param {string} problem
   */
  async report(feature, problem) {
    /** @type {RequestOf<Pick<MemoryMethods, 'report'>>} every row has this method */
    const request = { method: 'report', feature, problem }
    this.#reports = this.#reports
      .then(() => this.native.request(encode(request)))
      .catch(() => tellUser(`${feature}: ${problem}`))
    await this.#reports
  }

  async close() {
    await this.#reports
    try {
      await this.native.close()
    } catch (error) {
      tellUser(`Background work did not stop cleanly: ${messageOf(error)}`)
    }
  }
}

/**
 * JSON that Rust accepts. `JSON.stringify` writes a lone surrogate, in a key or a value, as an escape and a pair as
 * itself, so each surrogate escape is one to replace. Escaped backslashes are matched only to step over them.
 * @param {unknown} value
 */
function encode(value) {
  return JSON.stringify(value).replace(/(\\\\)|\\ud[89a-f][0-9a-f]{2}/g, (_match, backslash) => backslash ?? '\ufffd')
}
