import { type ComponentType, type KeyboardEvent, useContext, useId, useState } from 'react'
import { live, PlaceContext } from '../state/data'
import type { ViewId } from '../state/panel'
import { prefer, usePreference } from '../state/preferences'
import { useStore } from '../state/store'
import { useText } from '../text'
import { IconButton } from '../ui/controls'
import { Boundary, Callout, Empty } from '../ui/states'
import { ActivityView } from '../views/ActivityView'
import { BudgetView } from '../views/budget/BudgetView'
import { Glance } from '../views/Glance'
import { MemoryView } from '../views/memory/MemoryView'
import { SearchView } from '../views/search/SearchView'
import { TasksView } from '../views/tasks/TasksView'
import { Appearance } from './Appearance'

/** To add a view, name it under `views` in text/ and list it here. */
const VIEWS: Record<ViewId, ComponentType> = {
  tasks: () => (
    <>
      <TasksView />
      <Glance />
    </>
  ),
  memory: MemoryView,
  search: SearchView,
  activity: ActivityView,
  budget: BudgetView,
}
const IDS = Object.keys(VIEWS) as ViewId[]

export function Tabs() {
  const { shell, views } = useText()
  const place = useContext(PlaceContext)
  const placeId = place.sessionId ?? place.workspaceId
  const degraded = useStore(live, (state) => state.degraded)
  const isLost = useStore(live, (state) => state.lost?.code === 'unreachable')
  const preferred = usePreference('view')
  const active = IDS.find((view) => view === preferred) ?? 'tasks'
  const View = VIEWS[active]
  const id = useId()
  const [customising, setCustomising] = useState(false)

  function onKeyDown(event: KeyboardEvent) {
    const at = IDS.indexOf(active)
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % IDS.length, Home: 0, End: -1 }[event.key]
    if (to === undefined) return
    event.preventDefault()
    prefer({ view: IDS.at(to) })
    document.getElementById(id + IDS.at(to))?.focus()
  }

  return (
    <>
      <div className="tl-tab-bar">
        <div className="tl-tabs" role="tablist" aria-label={shell.views} onKeyDown={onKeyDown}>
          {IDS.map((view) => (
            <button
              key={view}
              id={id + view}
              type="button"
              role="tab"
              aria-selected={view === active}
              aria-controls={id}
              tabIndex={view === active ? 0 : -1}
              onClick={() => prefer({ view })}
            >
              {views[view]}
              {view === 'activity' && degraded > 0 && (
                <span className="tl-dot" role="img" aria-label={shell.degraded(degraded)} />
              )}
            </button>
          ))}
        </div>
        <IconButton
          icon="sliders"
          label={shell.appearance}
          aria-expanded={customising}
          onClick={() => setCustomising(!customising)}
        />
      </div>
      {customising && <Appearance />}
      <div
        key={`${placeId} ${active}`}
        id={id}
        className="tl-view"
        role="tabpanel"
        aria-labelledby={id + active}
        tabIndex={0}
      >
        {isLost && <Callout tone="error">{shell.lost}</Callout>}
        <Boundary>{placeId ? <View /> : <Empty icon="list" title={shell.nowhere} help={shell.nowhereHelp} />}</Boundary>
      </div>
    </>
  )
}
