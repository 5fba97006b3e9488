import { createContext, useContext } from 'react'
import type { Place } from '../host/channel'

export const PlaceContext = createContext<Place>({})

/** Names the conversation in view, for state that must not follow the user into another. */
export function usePlaceKey() {
  const { sessionId, workspaceId } = useContext(PlaceContext)
  return sessionId ?? workspaceId ?? ''
}
