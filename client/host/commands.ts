import { openPanel } from '../state/panel'
import { currentText, type Text } from '../text'
import { ask } from './channel'
import type { Context, MenuSource, WithService } from './types'

const MENU: { value: string; label(text: Text): string; open(): void }[] = [
  { value: 'tasks', label: (text) => text.views.tasks, open: () => openPanel('tasks') },
  {
    value: 'project memory',
    label: (text) => text.menu.project,
    open: () => openPanel('memory', { scope: 'project' }),
  },
  { value: 'global memory', label: (text) => text.menu.global, open: () => openPanel('memory', { scope: 'global' }) },
]

const menuGroup: MenuSource = {
  trigger: '/',
  name: 'throughline',
  // After the commands, so that Enter on a typed command still runs it.
  order: 100,
  async candidates(_session, { query, position }) {
    const text = currentText()
    const typed = query.toLowerCase()
    return MENU.map(({ value, label }) => ({ value, name: label(text), section: 'Throughline' })).filter(
      ({ value, name }) => position === 'leading' && `${value} ${name}`.toLowerCase().includes(typed),
    )
  },
  onPick({ candidate }) {
    MENU.find((item) => item.value === candidate.value)?.open()
    return { text: '' }
  },
}

/** `/tasks` declares no input, so that one Enter runs it. The host would send `/tasks <verb>` to the model. */
function claimTaskVerbs(ctx: Context): MenuSource['matchEnter'] {
  return async ({ sessionId }, line) => {
    const [token] = /^\/tasks\s(?=\s*\S)/.exec(line) ?? []
    const commands = ctx.get('remote.commands')
    if (!token || !commands) return undefined
    const submit = async (verb: string) => {
      const answer = await commands.execute(sessionId, token + verb, [])
      if (!answer.ok) return { kind: 'error', text: answer.error.message }
      // An empty conversation draws no row, so the composer has to show a refusal.
      return answer.value?.result.kind === 'error' ? answer.value.result : { kind: 'success' }
    }
    return { claim: { token, submit } }
  }
}

/** Opens the panel from `/tasks`, `/budget`, a bare `/insight` and the `/` menu. */
export function openFromCommands(withService: WithService) {
  withService('inputTriggers', (triggers, scope) =>
    scope.effect(() => triggers.registerSource({ ...menuGroup, matchEnter: claimTaskVerbs(scope) })),
  )

  // The event also fires in an empty conversation, where no command row is drawn. It does not carry the arguments.
  withService('commandUi', (_commands, scope) =>
    scope.on('command/executed', async (sessionId, name) => {
      if (name === 'tasks') openPanel('tasks')
      if (name === 'budget') openPanel('budget')
      if (name === 'insight' && (await ask({ sessionId }, 'summons', {})).value?.byCommand) openPanel('memory')
    }),
  )

  // Hosts with `configForms` also have actions, which run on one Enter and leave no row.
  withService('configForms', () =>
    withService('commandUi', (commands, scope) => {
      scope.effect(() => commands.decorate(action('tasks', 'tasks')))
      scope.effect(() => commands.decorate(action('insight', 'memory')))
    }),
  )
}

function action(name: string, view: 'tasks' | 'memory') {
  return { name, available: () => true, ui: { kind: 'action', run: () => openPanel(view) } }
}
