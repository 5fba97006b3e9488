import type { ComponentType } from 'react'
import { showHolds } from './chat/HeldRow'
import { TOOLS, ToolView } from './chat/ToolView'
import { TurnTail } from './chat/TurnTail'
import { connect } from './host/channel'
import { answerCommands } from './host/commands'
import { shareLanguage } from './host/language'
import { joinSidebar, TAB_ID } from './host/sidebar'
import type { Context, Services, SlotOptions } from './host/types'
import { SettingsCard, SettingsPage } from './SettingsCard'
import { CommandAnswer } from './shell/CommandAnswer'
import { Overlay } from './shell/Overlay'
import { SidebarButton } from './shell/SidebarButton'
import { SidebarTab, SidebarTabTitle } from './shell/SidebarTab'
import { installStyles } from './styles'
import { followLocale } from './text'

export const name = 'throughline'

// A missing top-level `inject`, or a throw from `apply`, blanks the whole page. So each part waits for its own
// service, and fails alone.
export function apply(ctx: Context) {
  const withService = <Name extends keyof Services>(
    service: Name,
    mount: (service: Services[Name], scope: Context) => unknown,
  ) =>
    contained(() =>
      ctx.inject([service], (scope) => contained(() => mount((scope as Pick<Services, Name>)[service], scope))),
    )

  contained(() => ctx.effect(installStyles))
  withService('connection', (connection, scope) => scope.effect(() => connect(connection)))
  withService('locale', (locale, scope) => scope.effect(() => followLocale(locale)))
  withService('connection', (_connection, scope) => scope.effect(() => shareLanguage(scope)))
  withService('slots', fillSlots)
  answerCommands(withService)
  contained(() =>
    ctx.inject(['slots', 'layout', 'sidebarRight', 'sidebarRightTabs'], (scope) =>
      contained(() => {
        if (!scope.sidebarRight.mounted.getSnapshot) return
        scope.effect(() => joinSidebar(scope))
        fillLaterSlots(scope.slots)
      }),
    ),
  )
}

function fillerOf(slots: Services['slots']) {
  return <Props,>(options: SlotOptions, component: ComponentType<Props>) =>
    contained(() => slots.inject(options.name, () => slots.register(options, component)))
}

function fillSlots(slots: Services['slots']) {
  const fill = fillerOf(slots)
  fill({ name: 'shell.overlay', id: name }, Overlay)
  fill({ name: 'sidebar.footer.action', id: name }, SidebarButton)
  fill({ name: 'conversation.input.dock', id: 'throughline-answer' }, CommandAnswer)
  // A host has one of these two, and never calls back for the other.
  fill({ name: 'settings.plugin.item', key: name }, SettingsCard)
  fill({ name: 'plugins.bundle.config', key: 'dsh-throughline' }, SettingsPage)
}

/** Earlier hosts have slots of these names too, with other rules. */
function fillLaterSlots(slots: Services['slots']) {
  const fill = fillerOf(slots)
  fill({ name: 'sidebar.right.pane.tab', key: TAB_ID }, SidebarTab)
  fill({ name: 'sidebar.right.pane.tab.title', key: TAB_ID }, SidebarTabTitle)
  fill({ name: 'conversation.chat.turnTail', id: name }, TurnTail)
  // Behind the usual priority, so that a plugin which owns one of these names keeps its own view.
  for (const key of TOOLS) fill({ name: 'tool.call.toolview', key, priority: 0.5 }, ToolView)
  contained(() => slots.inject('tool.call.toolview', () => showHolds(slots)))
}

function contained(work: () => unknown) {
  try {
    work()
  } catch (error) {
    console.error('throughline:', error)
  }
}
