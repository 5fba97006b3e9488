import { useMemo } from 'react'
import type { Place } from './channel'
import type { SessionList, SlotProps } from './types'

function sessionInView({ current, byId }: SessionList) {
  return current ?? Object.keys(byId).find((id) => (byId[id]?.retainedBy?.mainView ?? 0) > 0)
}

/** The conversation on screen, or else the workspace that a new one would start in. */
export function useInView({ useSessions, useWorkspaces }: SlotProps) {
  const sessionId = useSessions(sessionInView)
  const running = useSessions(({ byId }) => byId[sessionId ?? '']?.running ?? false)
  const updatedAt = useSessions(({ byId }) => byId[sessionId ?? '']?.updatedAt)
  const workspaceId = useWorkspaces(({ recentWorkspaceId, items }) =>
    sessionId ? undefined : (recentWorkspaceId ?? items?.[0]?.workspaceId),
  )
  const place = useMemo<Place>(() => ({ sessionId, workspaceId }), [sessionId, workspaceId])
  return { place, running, updatedAt }
}
