import { panel } from '../state/panel'
import { currentText } from '../text'
import { Icon } from '../ui/Icon'
import type { Context, Services } from './types'

export const TAB_ID = 'dsh-throughline'
const KIND = 'throughline'

type Scope = Context & Pick<Services, 'layout' | 'sidebarRight' | 'sidebarRightTabs'>

/** Makes the panel a kind of tab in the host's right sidebar. Returns what undoes that. */
export function joinSidebar({ layout, sidebarRight, sidebarRightTabs }: Scope) {
  const title = () => 'Throughline'
  const description = () => currentText().shell.about
  const unregister = sidebarRightTabs.register({
    id: TAB_ID,
    kind: KIND,
    title,
    // So that a list of hits is where it was, after a look at one of its files.
    keepMounted: true,
    guide: [{ id: KIND, order: 50, title, description, icon: Artwork }],
  })

  function openTab() {
    try {
      sidebarRight.openTab(KIND)
      return true
    } catch {
      // Each conversation has its own sidebar, and none is on screen.
      return false
    }
  }
  panel.set({ sidebar: { openTab, showConversation: () => layout.selectPanel(null) } })

  return () => {
    panel.set({ sidebar: undefined })
    unregister()
  }
}

function Artwork({ size }: { size: number }) {
  return (
    <span className="tl-root tl-artwork" style={{ width: size, height: size }}>
      <Icon name="logo" />
    </span>
  )
}
