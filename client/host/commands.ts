import { answers, showAnswer } from '../state/answers'
import { openPanel } from '../state/panel'
import { currentText, type Text } from '../text'
import { announceLanguage, ask } from './channel'
import { meantCommand } from './mistyped'
import type { CommandResult, Context, MenuSource, WithService } from './types'

/** These declare no input, so that one Enter runs them. The host would send one with arguments to the model. */
const WITHOUT_INPUT = ['tasks', 'budget', 'budget-full']
const COMMANDS = [...WITHOUT_INPUT, 'task', 'insight', 'budget-set']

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
    // A command is being typed here. Pages on two machines both keep the focus, so that alone would not tell.
    if (position === 'leading') void announceLanguage()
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

/** Takes the lines that are meant for us, and that the host would send to the model. */
function claimStrayLines(ctx: Context): MenuSource['matchEnter'] {
  return async ({ sessionId }, draft) => {
    const line = draft.trim()
    const [, name = '', input = ''] = /^\/(\S+)(.*)$/s.exec(line) ?? []
    const commands = ctx.get('remote.commands')
    if (commands && input && WITHOUT_INPUT.includes(name)) {
      const submit = async () => {
        const answer = await commands.execute(sessionId, `/${name} ${input.trim()}`, [])
        if (!answer.ok) return { kind: 'error', text: answer.error.message }
        const result = answer.value?.result ?? { kind: 'error', text: currentText().commands.unknown(name) }
        show(sessionId, name, result, line)
        return { kind: 'success' }
      }
      return { claim: { token: `/${name} `, submit } }
    }

    const meant = await meantCommand(ctx, sessionId, name)
    if (!meant) return undefined
    const text = currentText().commands.mistyped(name, meant)
    showAnswer(sessionId, { line, name, text, failed: true, meant: `/${meant}${input}` })
    return 'handled'
  }
}

function show(sessionId: string, name: string, { kind, text = '' }: CommandResult, line?: string) {
  showAnswer(sessionId, { line, name, text, failed: kind === 'error' })
}

/** The view that a command is answered with, if it came without arguments. The host's event does not carry them. */
async function viewFor(sessionId: string, name: string) {
  if (name === 'tasks' || name === 'budget') return name
  return name === 'insight' && (await ask({ sessionId }, 'summons', {})).value?.byCommand ? 'memory' : undefined
}

/** Answers each command above the composer, or with the panel: `/tasks`, `/budget`, a bare `/insight` and the `/` menu. */
export function answerCommands(withService: WithService) {
  withService('inputTriggers', (triggers, scope) =>
    scope.effect(() => triggers.registerSource({ ...menuGroup, matchEnter: claimStrayLines(scope) })),
  )

  withService('commandUi', (_commands, scope) =>
    scope.on('command/executed', async (sessionId, name, result) => {
      if (!COMMANDS.includes(name)) return
      // Shown first, so that a slow question about the view cannot put this answer over a later one.
      show(sessionId, name, result)
      const shown = answers.get()[sessionId]
      const view = result.kind === 'error' ? undefined : await viewFor(sessionId, name)
      if (!view || answers.get()[sessionId] !== shown) return
      showAnswer(sessionId, undefined)
      openPanel(view)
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
