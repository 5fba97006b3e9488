import { type MouseEvent, useRef, useState } from 'react'

/** The second click of a double click lands on whatever the first has put under the pointer, unread. */
export function isRepeatedClick({ detail }: { detail: number }) {
  return detail > 1
}

/**
 * The props that make a button act once: not on the second click of a double click, and not again while the promise
 * that `act` gave is pending.
 */
export function usePress(act: ((event: MouseEvent<HTMLButtonElement>) => unknown) | undefined, repeats = false) {
  const [isBusy, whileBusy] = useBusy()
  return {
    ...(isBusy && { 'aria-disabled': true, 'data-busy': true }),
    onClick(event: MouseEvent<HTMLButtonElement>) {
      if (!repeats && isRepeatedClick(event)) event.preventDefault()
      else whileBusy(() => act?.(event))
    },
  }
}

export function useBusy() {
  const [isBusy, setBusy] = useState(false)
  const running = useRef(false)
  function whileBusy(work: () => unknown) {
    if (running.current) return
    const result = work()
    if (!(result instanceof Promise)) return
    const mark = (busy: boolean) => setBusy((running.current = busy))
    mark(true)
    void result.finally(() => mark(false))
  }
  return [isBusy, whileBusy] as const
}
