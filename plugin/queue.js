import { setTimeout as sleep } from 'node:timers/promises'

/** An event that takes longer than this is waiting for another process to let go of the store. */
const OVERDUE_MS = 3000

/**
 * Keeps the events of one conversation and its subagents in order. Each save waits for the end of the one before.
 * Nothing else waits for one that is overdue, so a locked store delays no hold and no search for long.
 */
export class Queue {
  /** @type {Promise<unknown>} */
  #lastSave = Promise.resolve()
  /** @type {Promise<unknown>} */
  #caughtUp = Promise.resolve()

  /** Settles when every event so far has been handled or is overdue. */
  caughtUp() {
    return this.#caughtUp
  }

  /** Settles when every save so far has been made. */
  saved() {
    return this.#lastSave
  }

  /** @param {() => Promise<void>} send must not reject */
  add(send) {
    const handled = this.#caughtUp.then(send)
    this.#caughtUp = Promise.race([handled, sleep(OVERDUE_MS, undefined, { ref: false })])
    return handled
  }

  /** @param {() => Promise<void>} send must not reject */
  addSave(send) {
    const earlier = this.#lastSave
    const handled = this.add(() => earlier.then(send))
    this.#lastSave = handled
    return handled
  }
}
