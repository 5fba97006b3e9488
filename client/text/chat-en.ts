import type { TaskNews } from '../protocol'

/** What was done in a turn. */
export interface Tally {
  held: number
  lessons: number
  rules: number
  news: TaskNews['kind'][]
}

const some = (number: number, noun: string) => (number === 0 ? [] : [`${number} ${noun}${number === 1 ? '' : 's'}`])

const NEWS = {
  task: 'the task',
  taskLeft: 'word that the task was left',
  openTasks: 'the open tasks',
  noteWanted: 'a request for a note',
}

export const chat = {
  turn: 'What Throughline did in this turn',
  did({ held, lessons, rules, news }: Tally) {
    const sent = [...some(lessons, 'lesson'), ...some(rules, 'rule'), ...news.map((kind) => NEWS[kind])]
    const deeds = some(held, 'call').map((calls) => `held ${calls}`)
    return [...deeds, ...(sent.length > 0 ? [`sent ${new Intl.ListFormat('en').format(sent)}`] : [])].join(' · ')
  },
  failed: 'Failed',
  exchange: 'What the agent asked and read',
  tools: {
    query_memory: 'Search the project',
    find_usages: 'Find usages',
    outline: 'Outline',
    save_lesson: 'Save a lesson',
    remember: 'Save a note',
    forget: 'Forget',
    list_tasks: 'List tasks',
    select_task: 'Update the task',
    archive_task: 'Archive a task',
    show_task_panel: 'Show the tasks',
    index_repo: 'Index the project',
    index_doc: 'Index a document',
    watch_repo: 'Watch for changes',
    memory_stats: 'Check memory',
    pm_stats: 'Check memory',
    git_review: 'Review changes',
    read_many: 'Read files',
    judge_items: 'Judge a list',
  },
}
