import { useContext, useEffect, useRef, useState } from 'react'
import { type Arguments, ask, type Failure, type Name, type Place, type Reply } from '../host/channel'
import { useText } from '../text'
import { type Notice, useNotices } from './notices'
import { PlaceContext, usePlaceKey } from './place'
import { createStore, useKept } from './store'

const PULSE_MS = 500

export { PlaceContext }

/** What the last pulse found. */
export const live = createStore<{ degraded: number; lost?: Failure }>({ degraded: 0 })

const liveQueries = new Set<() => Promise<void>>()

/** Resolves once every query on screen has a new answer. */
export function refresh() {
  return Promise.all([...liveQueries].map((askAgain) => askAgain()))
}

/**
 * Runs `work` now, and again `everyMs` after each run while the tab is visible. Returns what stops it.
 *
 * A browser has six connections for all tabs of a host and dsh holds some open, so nothing here holds one.
 */
export function poll(work: (signal: AbortSignal) => Promise<unknown>, everyMs: number) {
  const stop = new AbortController()
  let timer: number | undefined
  async function run() {
    if (document.hidden) return document.addEventListener('visibilitychange', run, { once: true, signal: stop.signal })
    await work(stop.signal)
    if (!stop.signal.aborted) timer = setTimeout(run, everyMs)
  }
  void run()
  return () => {
    stop.abort()
    clearTimeout(timer)
  }
}

/** Keeps the queries current for as long as the caller is mounted. */
export function usePulse(place: Place) {
  useEffect(() => {
    let cursor: string | undefined
    return poll(async (signal) => {
      const { value, error } = await ask(place, 'pulse', {}, signal)
      if (signal.aborted) return
      live.set({ lost: error, degraded: value?.degraded ?? 0 })
      if (value && value.cursor !== cursor) void refresh()
      cursor = value?.cursor
    }, PULSE_MS)
  }, [place])
}

export interface Query<Value> {
  /** The last answer, kept on screen while the next is on its way. */
  value?: Value
  error?: Failure
  /** `value` answers other arguments. */
  outdated: boolean
}

/** The live answer of an endpoint. It is asked again when `cue` changes, which by default is on any change of data. */
export function useQuery<N extends Name>(endpoint: N, args: Arguments<N>, cue?: unknown): Query<Reply<N>> {
  const place = useContext(PlaceContext)
  const json = JSON.stringify(args)
  const [answer, setAnswer] = useState<{ place: Place; json: string; value?: Reply<N>; error?: Failure }>()
  const askAgain = useRef(async () => {})
  const isLive = cue === undefined

  useEffect(() => {
    const stop = new AbortController()
    const load = oneAtATime(async () => {
      const { value, error } = await ask(place, endpoint, JSON.parse(json), stop.signal)
      if (stop.signal.aborted) return
      setAnswer((last) => {
        const earlier = last?.place === place && last.json === json ? last.value : undefined
        return { place, json, value: error ? earlier : value, error }
      })
    })
    askAgain.current = load
    if (isLive) liveQueries.add(load)
    return () => {
      liveQueries.delete(load)
      stop.abort()
    }
  }, [place, endpoint, json, isLive])
  useEffect(() => void askAgain.current(), [place, endpoint, json, cue])

  if (answer?.place !== place) return { outdated: false }
  return { value: answer.value, error: answer.error, outdated: answer.json !== json }
}

/** Calls that come while `work` runs share one more run, so that fast changes neither pile up nor starve it. */
function oneAtATime(work: () => Promise<void>) {
  let [latest, isQueued] = [Promise.resolve(), false]
  return () => {
    if (isQueued) return latest
    isQueued = true
    latest = latest.then(() => {
      isQueued = false
      return work()
    })
    return latest
  }
}

/** Changes go one at a time, so that they arrive in the order in which they were made. */
let lastChange: Promise<unknown> = Promise.resolve()

/** Sends a change and resolves once it shows, so that the next edit starts from it. A failure is the caller's. */
export function useSend() {
  const [place, { dismiss }] = [useContext(PlaceContext), useNotices()]
  return async <N extends Name>(endpoint: N, args: Arguments<N>) => {
    dismiss()
    const change = lastChange.then(() => ask(place, endpoint, args))
    lastChange = change
    const outcome = await change
    if (outcome.error?.code !== 'unreachable') await refresh()
    return outcome
  }
}

/** Sends a change, and tells the user that it has failed, or else what `done` says. Resolves to whether it worked. */
export function useAct() {
  const [send, text, { notify }] = [useSend(), useText(), useNotices()]
  return async <N extends Name>(endpoint: N, args: Arguments<N>, done?: Notice | ((reply: Reply<N>) => Notice)) => {
    const outcome = await send(endpoint, args)
    if (outcome.error) notify({ text: text.failure(outcome.error), failed: true })
    else if (done) notify(typeof done === 'function' ? done(outcome.value) : done)
    return !outcome.error
  }
}

/** `useKept`, for the conversation in view alone. */
export function useKeptHere<Value>(name: string, initial: Value) {
  return useKept(`${usePlaceKey()} ${name}`, initial)
}

/** `value`, once it has stopped changing. */
export function useSettled<Value>(value: Value, afterMs = 200) {
  const [settled, setSettled] = useState(value)
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), afterMs)
    return () => clearTimeout(timer)
  }, [value, afterMs])
  return settled
}
