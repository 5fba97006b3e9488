import type { Context } from './types'

/** How many letters may be wrong in each. `/task` and `/tasks` are too near to other words. */
const TOLERANCE = { 'budget-set': 2, 'budget-full': 2, budget: 1, insight: 1 }

/** The command of ours that `typed` was probably meant as, unless dsh has a command or a skill of that name. */
export async function meantCommand(ctx: Context, sessionId: string, typed: string) {
  const plain = typed.normalize('NFKC').toLowerCase()
  const [meant] = Object.entries(TOLERANCE).find(([name, edits]) => isWithin(edits, plain, name)) ?? []
  if (!meant || meant === typed) return undefined
  const [commands, skills] = await Promise.all([
    ctx.get('remote.commands')?.list(sessionId),
    ctx.get('remote.skills')?.list({ sessionId }),
  ])
  const names = [...(commands?.ok ? commands.value : []), ...(skills?.ok ? skills.value.skills : [])].map(
    ({ name }) => name,
  )
  return names.includes(meant) && !names.includes(typed) ? meant : undefined
}

/** Whether so many letters added, dropped, changed or swapped turn `from` into `to`. */
function isWithin(edits: number, from: string, to: string): boolean {
  if (from === to) return true
  if (from[0] === to[0]) return isWithin(edits, from.slice(1), to.slice(1))
  if (edits === 0) return false
  const swapped = from.slice(1, 2) + from.slice(0, 1) + from.slice(2)
  return [from.slice(1), to.slice(0, 1) + from, to.slice(0, 1) + from.slice(1), swapped].some((edited) =>
    isWithin(edits - 1, edited, to),
  )
}
