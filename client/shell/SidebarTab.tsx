import { useLayoutEffect, useMemo } from 'react'
import { fileAddress, type OpenFile, OpenFileContext } from '../host/files'
import { useInView } from '../host/in-view'
import type { TabProps } from '../host/types'
import { PlaceContext } from '../state/data'
import { panel } from '../state/panel'
import { Icon } from '../ui/Icon'
import { Boundary } from '../ui/states'
import { Frame } from './Frame'
import { NoticeBar } from './NoticeBar'
import { Tabs } from './Tabs'

/** The panel as a tab of the host's right sidebar, which moves, resizes and remembers it. */
export function SidebarTab({ sessionId, useTabInfo, ...slot }: TabProps) {
  const { sidebar, tab } = useTabInfo()
  const { visible, actions } = tab
  const place = useMemo(() => ({ sessionId }), [sessionId])
  const workspace = slot.useSessions(({ byId }) => byId[sessionId]?.cwd)
  const isBehindAnotherTab = useInView(slot).place.sessionId === sessionId && sidebar.expanded

  useLayoutEffect(() => {
    if (!visible) return
    panel.set({ tab: actions, open: false })
    return () => {
      if (panel.get().tab === actions) panel.set({ tab: undefined })
    }
  }, [visible, actions])

  const openFile: OpenFile = (path, line) =>
    actions.openResource(fileAddress(sessionId, workspace, path), line ? { params: { line } } : {})

  // The host keeps the tabs of a closed sidebar, and of other conversations. Those must not go on asking for data.
  if (!visible && !isBehindAnotherTab) return null
  return (
    <div className="tl-root tl-sidebar-tab">
      <PlaceContext.Provider value={place}>
        <OpenFileContext.Provider value={openFile}>
          <Frame shape="tab">
            <Boundary>
              <Tabs />
            </Boundary>
            <NoticeBar />
          </Frame>
        </OpenFileContext.Provider>
      </PlaceContext.Provider>
    </div>
  )
}

export function SidebarTabTitle() {
  return (
    <>
      <Icon name="logo" />
      <span className="tl-tab-title">Throughline</span>
    </>
  )
}
