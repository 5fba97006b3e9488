import { noticeIn } from './messages.js'

/**
 * @import { Bridge } from './bridge.js'
 * @import { MemoryMethods, Received } from './contract.js'
 * @import { RequestOf } from './engine.js'
 * @import { Agent, Message, Session } from './host.js'
 * @typedef {Promise<(Received.Reaction & Received.HostEffects) | undefined>} Reply
 */

/** The replies that a conversation's next step is to carry. The engine works on them while dsh does its own work. */
export class Deliveries {
  #bridge
  /** @type {WeakMap<Session, { isOfStep: boolean, replying: Reply }[]>} */
  #waiting = new WeakMap()

  /** @param {Bridge} bridge */
  constructor(bridge) {
    this.#bridge = bridge
  }

  /**
   * @param {RequestOf<Pick<MemoryMethods, 'step' | 'toolFinished'>>} request
   * @param {Agent} agent
   */
  ask(request, agent) {
    const waiting = this.#waiting.get(agent.session) ?? []
    waiting.push({ isOfStep: request.method === 'step', replying: this.#bridge.consultAhead(request, agent) })
    this.#waiting.set(agent.session, waiting)
  }

  /**
   * Waits for the replies, and tells the engine which of them reached the model.
   * @param {Session} session
   * @param {AbortSignal} signal
   * @param {(notice: Message) => boolean} put says whether the host took it
   */
  async handOver(session, signal, put) {
    const waiting = this.#waiting.get(session) ?? []
    this.#waiting.delete(session)
    const replies = await Promise.all(waiting.map(({ replying }) => replying))
    for (const [at, reply] of replies.entries()) {
      const isWanted = reply !== undefined && !signal.aborted
      const delivered = isWanted && (!reply.message || put(noticeIn(session, reply.message)))
      this.#bridge.settle(reply, session, { delivered })
      if (!delivered && waiting[at]?.isOfStep) this.#bridge.tell({ method: 'stepAborted' }, session)
    }
  }

  /**
   * No step follows, so the engine takes back what it has said.
   * @param {Session} session
   */
  drop(session) {
    void this.handOver(session, AbortSignal.abort(), () => false)
  }
}
