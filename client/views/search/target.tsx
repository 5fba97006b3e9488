import { createContext, type ReactNode, useContext } from 'react'

/** The outline of a folder, a file or `file:line`, or the usages of a name. */
export type Target = { view: 'outline'; path: string } | { view: 'usages'; symbol: string }

export const GoContext = createContext<(target: Target) => void>(() => {})

export const outlineOf = (path: string): Target => ({ view: 'outline', path })
export const sourceAt = (path: string, line: number): Target => ({ view: 'outline', path: `${path}:${line}` })
export const usagesOf = (name: string, container?: string | null): Target => ({
  view: 'usages',
  symbol: container ? `${container}.${name}` : name,
})

/** Text that leads to `target`. */
export function Go({ to, children }: { to: Target; children: ReactNode }) {
  const go = useContext(GoContext)
  return (
    <button type="button" className="tl-link tl-go" onClick={() => go(to)}>
      {children}
    </button>
  )
}
