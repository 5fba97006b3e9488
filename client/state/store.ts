import { useCallback, useSyncExternalStore } from 'react'

export interface Store<State> {
  get(): State
  set(change: Partial<State>): void
  subscribe(listener: () => void): () => void
}

/** State that several of our slots share. They have no common React parent. */
export function createStore<State extends object>(initial: State): Store<State> {
  let state = initial
  const listeners = new Set<() => void>()
  return {
    get: () => state,
    set(change) {
      state = { ...state, ...change }
      for (const listener of listeners) listener()
    },
    subscribe(listener) {
      listeners.add(listener)
      return () => listeners.delete(listener)
    },
  }
}

export function useStore<State, Value>(store: Store<State>, select: (state: State) => Value) {
  return useSyncExternalStore(store.subscribe, () => select(store.get()))
}

/** The number goes up when a kept value changes its shape, so that an upgraded page does not read the old one. */
const STORED_AS = 'throughline 1 '

const kept = createStore<Record<string, unknown>>(restored())

function restored() {
  try {
    const own = Object.keys(sessionStorage).filter((name) => name.startsWith(STORED_AS))
    return Object.fromEntries(own.map((name) => [name.slice(STORED_AS.length), JSON.parse(sessionStorage[name])]))
  } catch {
    // Storage is blocked, so there is nothing to bring back.
    return {}
  }
}

function keep(key: string, value: unknown) {
  kept.set({ [key]: value })
  try {
    if (value === undefined) sessionStorage.removeItem(STORED_AS + key)
    else sessionStorage.setItem(STORED_AS + key, JSON.stringify(value))
  } catch {
    // It is still kept until the page is reloaded.
  }
}

/**
 * State that outlives its component and a reload, for as long as the browser's tab is open. It has to be JSON.
 * The third member reads the value as it is now, for code that runs after a slow reply.
 */
export function useKept<Value>(key: string, initial: Value) {
  const read = (all: Record<string, unknown>) => all[key] as Value | undefined
  const value = useStore(kept, read) ?? initial
  return [value, useCallback((next: Value) => keep(key, next), [key]), () => read(kept.get()) ?? initial] as const
}
