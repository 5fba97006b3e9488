import type { Note } from '../protocol'

export function note(note: Note, fields: Record<string, string>): string {
  switch (note.kind) {
    case 'replaced': {
      const lost = note.lost.map(({ field, text }) => `${fields[field] ?? field}“${text}”`)
      return lost.length > 0 ? `替换了：${lost.join('、')}` : '之前的版本已存入历史。'
    }
    case 'opposed':
      return `另一条记忆的说法相反：“${note.says}”。两条都已保留，请删除错误的那条。`
    case 'similar':
      return `未与相似的“${note.says}”合并。如果本条取代了它，请删除那一条。`
    case 'promotedToProject':
      return `已有 ${note.tasks} 个任务遇到过，已提升为项目记忆。`
    case 'promotedToGlobal':
      return '另一个项目也记下了相同的内容，已提升为全局记忆。'
    case 'awaitsTrust':
      return '你信任之后，它才会用于其他项目。'
    case 'changeAwaitsTrust':
      return '你批准这处修改之前，其他项目仍使用已批准的内容。'
    case 'turnedDown':
      return '等待批准的修改已被拒绝，其内容已存入历史。'
    case 'codeGone':
      return `代码中已找不到：${note.names.join('、')}。在你修改它的符号或文件之前，它会一直待复核。`
    case 'anchoredToNamed':
      return `已关联到文中提到的代码：${note.names.join('、')}。`
    case 'anchoredElsewhere':
      return '它关联的代码在另一个项目中，关联保持不变。'
    case 'retired':
      return `按你的衰减或上限设置，另有 ${note.count} 条记忆已归档，可随时恢复。`
    case 'outsideFiles':
      return `以下文件不在项目内，未保存：${note.files.join('、')}。`
    case 'detail':
      return note.text
  }
}
