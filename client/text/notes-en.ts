import type { Note } from '../protocol'

export function note(note: Note, fields: Record<string, string>): string {
  switch (note.kind) {
    case 'replaced': {
      const lost = note.lost.map(({ field, text }) => `${fields[field] ?? field} “${text}”`)
      return lost.length > 0 ? `Replaced: ${lost.join(', ')}` : 'The earlier version is in its history.'
    }
    case 'opposed':
      return `Another insight says the opposite: “${note.says}”. Both are kept; delete the one that is wrong.`
    case 'similar':
      return `Kept apart from the similar “${note.says}”. If this one replaces it, delete that one.`
    case 'promotedToProject':
      return `Promoted to the project: ${note.tasks} tasks have met it.`
    case 'promotedToGlobal':
      return 'Promoted to global: another project has learnt the same.'
    case 'awaitsTrust':
      return 'It reaches your other projects once you trust it.'
    case 'changeAwaitsTrust':
      return 'Your other projects keep the approved text until you approve the change.'
    case 'turnedDown':
      return 'What waited for approval was turned down. Any text in it is in the history.'
    case 'codeGone':
      return `Gone from the code: ${note.names.join(', ')}. It needs review until you edit its symbols or files.`
    case 'anchoredToNamed':
      return `Anchored to the code that it names: ${note.names.join(', ')}.`
    case 'anchoredElsewhere':
      return 'Its code is in another project, so its anchors were left as they are.'
    case 'retired':
      return `Your decay or cap setting archived ${note.count} more. You can restore them from the archive.`
    case 'outsideFiles':
      return `Left out, being outside the project: ${note.files.join(', ')}.`
    case 'detail':
      return note.text
  }
}
