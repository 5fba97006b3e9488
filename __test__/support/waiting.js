import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'

/** Only there to turn a hang into a failure. */
export const PATIENCE_MS = Number(process.env.THROUGHLINE_BROWSER_PATIENCE_MS) || 90_000

/** Waits until `read` gives `expected`. */
export async function eventually(read, expected) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(100)) {
    const actual = await read()
    try {
      return assert.deepEqual(actual, expected)
    } catch (error) {
      if (Date.now() > deadline) throw error
    }
  }
}
