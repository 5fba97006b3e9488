import { workspaceOf } from '../conversation.js'
import { messageOf } from '../failures.js'
import { entryOf, logOf } from './entries.js'

/**
 * @import { LogEvent, Session } from '../host.js'
 * @import { BudgetMethods, BudgetQuestions, Sent } from '../contract.js'
 * @import { EngineClient, ReplyTo, RequestOf } from '../engine.js'
 * @import { Defers } from './entries.js'
 * @typedef {EngineClient<BudgetMethods, BudgetQuestions>} BudgetEngine
 * @typedef {Sent.ToolSchema & { restore(): unknown }} HiddenTool
 * @typedef {Sent.LogEntry | Promise<Sent.LogEntry>} Entry
 * @typedef {{ entries: Entry[], end: number }} Batch the entries of a stretch of the log, and where that ends
 */

/** A long log is sent in slices of this many entries, with the event loop free in between. */
const SLICE = 64
/** Events wait this long for others, so that a step costs the host few requests. */
const GATHER_MS = 250

/** Keeps one session's ledger up with its log, in order and in the background. */
export class Feed {
  #engine
  #session
  #defers
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve()
  /** @type {Batch | undefined} the one that waits last in the queue, while more can join it */
  #waiting
  /** @type {HiddenTool[]} */
  #hidden = []
  #hasLedger = false
  /** Sends the batch that waits without further delay. */
  #hurry = () => {}

  /**
   * @param {BudgetEngine} engine
   * @param {Session} session
   * @param {Defers} defers
   */
  constructor(engine, session, defers) {
    this.#engine = engine
    this.#session = session
    this.#defers = defers
  }

  /** @param {LogEvent} event */
  observe(event) {
    try {
      const entry = entryOf(event, this.#defers)
      if (entry) this.#add([entry], event.seq + 1)
    } catch (error) {
      this.#engine.report('ledger', messageOf(error))
    }
  }

  /**
   * Gives back the tools that were hidden before.
   * @param {HiddenTool[]} tools
   */
  setHidden(tools) {
    for (const tool of this.#hidden) tool.restore()
    this.#hidden = tools
    this.#add([{ type: 'hidden', tools }], this.#session.seq)
  }

  /**
   * Sends a request once the ledger has every earlier event, and before it has any later one.
   * @template {RequestOf<BudgetMethods>} Request
   * @param {Request} request
   * @returns {Promise<ReplyTo<BudgetMethods, Request>>}
   */
  request(request) {
    this.#add([], this.#session.seq)
    this.#closeBatch()
    const reply = this.#queue.then(() => this.#send(request))
    this.#queue = reply.catch(() => {})
    return reply
  }

  /**
   * @param {Entry[]} entries
   * @param {number} end
   */
  #add(entries, end) {
    const batch = this.#waiting ?? { entries: [], end }
    if (!this.#waiting) {
      const gathered = new Promise((resolve) => {
        this.#hurry = () => resolve(undefined)
        setTimeout(this.#hurry, GATHER_MS).unref()
      })
      this.#queue = this.#queue.then(() => gathered).then(() => this.#record(batch))
    }
    batch.entries.push(...entries)
    batch.end = end
    this.#waiting = batch
    if (batch.entries.length >= SLICE) this.#closeBatch()
  }

  #closeBatch() {
    this.#waiting = undefined
    this.#hurry()
  }

  /** @param {Batch} batch */
  async #record(batch) {
    if (this.#waiting === batch) this.#waiting = undefined
    try {
      const entries = await Promise.all(batch.entries)
      if (this.#hasLedger && !(await this.#send({ method: 'record', entries })).needsLog) return
      this.#hasLedger = true
      await this.#replay(batch.end)
    } catch (error) {
      await this.#engine.report('ledger', messageOf(error))
    }
  }

  /**
   * Starts the ledger afresh from the session's log, up to `end`.
   * @param {number} end
   */
  async #replay(end) {
    await this.#send({ method: 'record', entries: [{ type: 'hidden', tools: this.#hidden }], fromStart: true })
    /** @type {Sent.LogEntry[]} */
    const entries = []
    for (const event of logOf(this.#session)) {
      if (event.seq >= end) break
      const entry = await entryOf(event, this.#defers)
      if (entry && entries.push(entry) === SLICE) await this.#send({ method: 'record', entries: entries.splice(0) })
    }
    await this.#send({ method: 'record', entries })
  }

  /**
   * @template {RequestOf<BudgetMethods>} Request
   * @param {Request} request
   * @returns {Promise<ReplyTo<BudgetMethods, Request>>}
   */
  #send(request) {
    // The workspace, because the ledger follows each change of folder in the log from there.
    const conversation = { id: this.#session.header.id, cwd: workspaceOf(this.#session) }
    return this.#engine.request({ ...request, conversation })
  }
}
