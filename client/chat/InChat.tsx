import { type ReactNode, useMemo } from 'react'
import { OpenFileContext } from '../host/files'
import type { ChatProps } from '../host/types'
import { PlaceContext } from '../state/data'
import { useText } from '../text'
import { Boundary } from '../ui/states'

/** Around whatever we draw in the chat, which may be a subagent's and so not the conversation in view. */
export function InChat({ of: { sessionId, openFile }, children }: { of: ChatProps; children: ReactNode }) {
  const place = useMemo(() => ({ sessionId }), [sessionId])
  return (
    <div className="tl-root tl-in-chat" lang={useText().locale}>
      <PlaceContext.Provider value={place}>
        <OpenFileContext.Provider value={(path, line) => openFile(path, { line })}>
          <Boundary>{children}</Boundary>
        </OpenFileContext.Provider>
      </PlaceContext.Provider>
    </div>
  )
}
