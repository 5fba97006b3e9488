import { useEffect, useRef } from 'react'
import type { Failure } from '../host/channel'
import { useText } from '../text'
import { useKeptHere } from './data'
import { useNotices } from './notices'
import { usePlaceKey } from './place'
import { createStore, useStore } from './store'

/** What a box or a form holds, and why its last save was refused. */
type Entry<Value> = { key: string; value: Value; failure?: Failure }

/** The saves that are on their way. A reload forgets them, and leaves their text to be saved again. */
const saves = createStore<Record<string, boolean>>({})

export type Unsaved<Value> = ReturnType<typeof useUnsaved<Value>>

/**
 * What has been typed in a group of boxes or forms. Every one of the panel keeps its text here, where it stays until
 * it is saved or the user discards it: through a refusal, a change of view or conversation, and a reload.
 */
export function useUnsaved<Value>(group: string) {
  const [entries, setEntries, latest] = useKeptHere<Entry<Value>[]>(`unsaved ${group}`, [])
  const [text, { notify, dismiss }, place] = [useText(), useNotices(), usePlaceKey()]
  const saving = useStore(saves, (all) => all)
  const boxOf = (key: string) => `${place} ${group} ${key}`
  const find = (key: string) => latest().find((entry) => entry.key === key)

  const isInView = useRef(false)
  useEffect(() => {
    isInView.current = true
    return () => void (isInView.current = false)
  }, [])

  function write(entry: Entry<Value>) {
    const all = latest()
    setEntries(find(entry.key) ? all.map((other) => (other.key === entry.key ? entry : other)) : [...all, entry])
  }

  function put(key: string, value: Value) {
    dismiss((notice) => notice.box === boxOf(key))
    const failure = find(key)?.failure
    // Typing answers a refusal, but does not settle a conflict.
    write({ key, value, failure: failure?.code === 'conflict' ? failure : undefined })
  }

  const remove = (key: string) => setEntries(latest().filter((entry) => entry.key !== key))

  return {
    /** In the order in which they were begun. */
    entries,
    find,
    put,
    remove,
    isSaving: (key: string) => saving[boxOf(key)] === true,

    /** Removes an entry that holds typed text, and offers to bring it back. */
    discard(key: string, onUndo?: () => void) {
      const entry = find(key)
      if (!entry) return
      remove(key)
      const undo = () => {
        write(entry)
        onUndo?.()
      }
      notify({ text: text.common.discarded, box: boxOf(key), undo })
    },

    /** Runs `send` unless it is running already. It has to remove the entry once that is saved. */
    async save(key: string, send: () => Promise<Failure | undefined>) {
      if (saves.get()[boxOf(key)]) return
      saves.set({ [boxOf(key)]: true })
      const failure = await send()
      const entry = find(key)
      if (entry) write({ ...entry, failure })
      // The refusal shows beside the text, which is no use to someone who has moved on.
      if (failure && !(entry && isInView.current)) notify({ text: text.failure(failure), failed: true })
      saves.set({ [boxOf(key)]: false })
    },
  }
}
