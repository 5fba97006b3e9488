import { conversationOf, parentIdOf } from './conversation.js'
import { messageOf, tellUser } from './failures.js'
import { askModel } from './model.js'
import { withinPatience } from './patience.js'
import { peersOf } from './peers.js'
import { Queue } from './queue.js'

/**
 * @import { MemoryMethods, Received, Sent } from './contract.js'
 * @import { EngineClient, ReplyTo, RequestOf } from './engine.js'
 * @import { Agent, Context, Execution, Message, Session } from './host.js'
 * @typedef {RequestOf<MemoryMethods>} Request
 */

/**
 * @template {Request} Asked
 * @typedef {ReplyTo<MemoryMethods, Asked> & Received.HostEffects} Reply
 */

/** The events that change the store, and so may have to wait for it. */
const SAVES = ['todosWritten', 'lessonCaptured', 'turnEnded', 'forked']
/** The requests whose reply may carry lessons. */
const DELIVERIES = ['step', 'toolStarting', 'toolFinished']

/** Sends a conversation's requests to the engine in order, and does in the host what the replies ask. */
export class Bridge {
  #ctx
  #engine
  /** @type {WeakMap<Session, Queue>} */
  #queues = new WeakMap()
  /** @type {Map<Session, { timer: NodeJS.Timeout, reflect: () => void }>} */
  #idle = new Map()
  /** @type {Set<Promise<unknown>>} what nobody waits for, and has to end before the engine closes */
  #background = new Set()
  /** True while the host announces a todo list that came from us. */
  showingTodos = false

  /**
   * @param {Context} ctx
   * @param {EngineClient} engine
   */
  constructor(ctx, engine) {
    this.#ctx = ctx
    this.#engine = engine
  }

  /**
   * @template {Request} Asked
   * @param {Asked} request
   * @param {Execution} exec
   * @returns {Promise<Reply<Asked>>}
   */
  async ask(request, exec) {
    const sent = this.#enveloped(request, exec)
    if (exec.agent) await this.#queueOf(exec.agent.session).caughtUp()
    return this.#send(sent, exec)
  }

  /**
   * As `ask`, inside the agent's loop: a failure or a long wait gives `undefined`, and the turn goes on.
   * The caller has to `settle` a reply that may carry lessons.
   * @template {Request} Asked
   * @param {Asked} request
   * @param {Execution} exec
   * @returns {Promise<Reply<Asked> | undefined>}
   */
  async consult(request, exec) {
    const replying = this.ask(request, exec)
    try {
      return await withinPatience(replying)
    } catch (error) {
      this.#engine.report(request.method, messageOf(error))
      const session = exec.agent?.session
      // The engine may still answer, to nobody.
      if (session) replying.then((late) => this.settle(late, session, { delivered: false })).catch(() => {})
      return undefined
    }
  }

  /**
   * As `consult`, for a caller that does not wait at once. Later requests see its effect.
   * @template {Request} Asked
   * @param {Asked} request
   * @param {Agent} agent
   */
  consultAhead(request, agent) {
    const replying = this.consult(request, { agent })
    this.#track(this.#queueOf(agent.session).add(async () => void (await replying)))
    return replying
  }

  /**
   * Says whether the lessons of a reply reached the host. Until then they are not in the log.
   * @param {Received.HostEffects | undefined} reply
   * @param {Session} session
   * @param {{ delivered: boolean }} outcome
   */
  settle(reply, session, { delivered }) {
    if (typeof reply?.receipt === 'number') this.tell({ method: 'settled', receipt: reply.receipt, delivered }, session)
  }

  /**
   * Passes on an event without waiting. Later requests see its effect.
   * @param {Request} request
   * @param {Session} session
   */
  tell(request, session) {
    const queue = this.#queueOf(session)
    const sent = this.#enveloped(request, { agent: { session } })
    const send = () => this.#sendUnawaited(sent, session)
    this.#track(SAVES.includes(request.method) ? queue.addSave(send) : queue.add(send))
  }

  /**
   * Adds what a `step` gave to a step that has already begun.
   * @param {Message} message
   * @param {Session} session
   * @returns {boolean} whether the host took it
   */
  append(message, session) {
    try {
      session.append('user/message', message, { surfaceOp: 'append' })
      return true
    } catch (error) {
      this.#engine.report('injection', messageOf(error))
      return false
    }
  }

  /**
   * The conversation goes on, so what was to happen once it is idle does not.
   * @param {Session} session
   */
  resumed(session) {
    clearTimeout(this.#idle.get(session)?.timer)
    this.#idle.delete(session)
  }

  /** @param {Session} session */
  async ended(session) {
    await this.#queueOf(session).saved()
    this.#idle.get(session)?.reflect()
  }

  /** Does now what was waiting for any conversation to be idle. */
  async finish() {
    await Promise.all(this.#background)
    for (const { reflect } of this.#idle.values()) reflect()
    await Promise.all(this.#background)
  }

  async close() {
    await this.finish()
    await this.#engine.close()
  }

  /**
   * A subagent works on its parent's task, so the two share a queue.
   * @param {Session} session
   * @returns {Queue}
   */
  #queueOf(session) {
    const known = this.#queues.get(session)
    if (known) return known
    const parentId = parentIdOf(session)
    const parent = parentId && this.#ctx.get('sessions')?.get(parentId)
    const queue = parent ? this.#queueOf(parent) : new Queue()
    this.#queues.set(session, queue)
    return queue
  }

  /** @param {Promise<void>} work must not reject */
  #track(work) {
    this.#background.add(work)
    work.then(() => this.#background.delete(work))
  }

  /**
   * Notes where the conversation is now, because it may move while the request waits its turn.
   * @template {Request} Asked
   * @param {Asked} request
   * @param {Execution} exec
   * @returns {Asked & Sent.Envelope}
   */
  #enveloped(request, exec) {
    return {
      conversation: conversationOf(this.#ctx, exec),
      startedIn: exec.agent?.session.header.cwd,
      confirms: DELIVERIES.includes(request.method),
      ...request,
    }
  }

  /**
   * @param {Request} request
   * @param {Session} session
   */
  async #sendUnawaited(request, session) {
    try {
      await this.#send(request, { agent: { session } })
    } catch (error) {
      await this.#engine.report(request.method, messageOf(error))
    }
  }

  /**
   * @template {Request} Asked
   * @param {Asked & Sent.Envelope} sent
   * @param {Execution} exec
   * @returns {Promise<Reply<Asked>>}
   */
  async #send(sent, exec) {
    const peers = sent.method === 'panel' ? peersOf(this.#ctx) : undefined
    const send = (/** @type {Asked} */ request) =>
      /** @type {Promise<Reply<Asked>>} */ (this.#engine.request(request, exec.signal, peers))
    let reply = await send(sent)
    if (reply.askModel) reply = await send({ ...sent, modelAnswer: await askModel(this.#ctx, reply.askModel, exec) })
    if (exec.agent) this.#carryOut(reply, exec.agent.session)
    return reply
  }

  /**
   * @param {Received.HostEffects} effects
   * @param {Session} session
   */
  #carryOut({ todos, reflect, log }, session) {
    if (log) tellUser(log)
    if (todos) this.#showTodos(todos, session)
    if (!reflect) return
    const start = () => {
      if (reflect.afterMs > 0) this.resumed(session)
      const request = this.#enveloped({ method: 'reflect', taskId: reflect.taskId }, { agent: { session } })
      this.#track(this.#sendUnawaited(request, session))
    }
    if (reflect.afterMs === 0) return start()
    this.resumed(session)
    this.#idle.set(session, {
      timer: setTimeout(start, Math.min(reflect.afterMs, 2 ** 31 - 1)).unref(),
      reflect: start,
    })
  }

  /**
   * @param {Received.Step[]} todos
   * @param {Session} session
   */
  #showTodos(todos, session) {
    this.showingTodos = true
    try {
      session.append('todo/write', { todos })
    } catch (error) {
      this.#engine.report('todo list', messageOf(error))
    } finally {
      this.showingTodos = false
    }
  }
}
