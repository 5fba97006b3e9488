import { useEffect } from 'react'
import { ask } from '../host/channel'
import type { Episode } from '../protocol'
import { poll } from '../state/data'
import { createStore, useStore } from '../state/store'

const POLL_MS = 3000
const NONE: Episode[] = []

/** By conversation. A chat has a reader for each turn and each hold, and they share one request. */
const episodes = createStore<Record<string, Episode[] | undefined>>({})
const watches = new Map<string, { readers: number; cursor?: string; stop(): void }>()

/** Asks now, and drops the answer to any earlier request. */
export function reloadReminders(sessionId: string) {
  const watch = watches.get(sessionId)
  if (!watch) return Promise.resolve()
  watch.stop()
  return new Promise<void>((resolve) => {
    watch.stop = poll(async (signal) => {
      // Of the readers that appear together, only the last one sends its request.
      await Promise.resolve()
      const reply = signal.aborted
        ? null
        : await ask({ sessionId }, 'reminders', { cursor: watch.cursor ?? null }, signal)
      if (reply?.value && !signal.aborted) {
        watch.cursor = reply.value.cursor
        episodes.set({ [sessionId]: reply.value.episodes })
      }
      resolve()
    }, POLL_MS)
  })
}

/** What has been sent to a conversation, oldest first. */
export function useReminders(sessionId: string) {
  useEffect(() => {
    const watch = watches.get(sessionId) ?? { readers: 0, stop() {} }
    watches.set(sessionId, watch)
    watch.readers += 1
    // A new reader is a turn that has just ended, or a call that has just been held.
    void reloadReminders(sessionId)
    return () => {
      watch.readers -= 1
      if (watch.readers > 0) return
      watch.stop()
      watches.delete(sessionId)
      episodes.set({ [sessionId]: undefined })
    }
  }, [sessionId])
  return useStore(episodes, (all) => all[sessionId] ?? NONE)
}
