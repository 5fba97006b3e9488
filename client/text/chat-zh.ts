import type { chat as english } from './chat-en'

const some = (number: number, noun: string) => (number === 0 ? [] : [`${number} ${noun}`])

const NEWS = { task: '当前任务', taskLeft: '已离开任务的通知', openTasks: '未完成的任务', noteWanted: '留下笔记的请求' }

export const chat: typeof english = {
  turn: 'Throughline 在本轮做了什么',
  did({ held, lessons, rules, news }) {
    const sent = [...some(lessons, '条教训'), ...some(rules, '条规则'), ...news.map((kind) => NEWS[kind])]
    const deeds = some(held, '次调用').map((calls) => `拦下 ${calls}`)
    return [...deeds, ...(sent.length > 0 ? [`送达：${sent.join('、')}`] : [])].join(' · ')
  },
  failed: '失败',
  exchange: '智能体的请求和读到的内容',
  tools: {
    query_memory: '搜索项目',
    find_usages: '查找引用',
    outline: '查看大纲',
    save_lesson: '保存教训',
    remember: '保存经验',
    forget: '删除记忆',
    list_tasks: '列出任务',
    select_task: '更新任务',
    archive_task: '归档任务',
    show_task_panel: '显示任务',
    index_repo: '索引项目',
    index_doc: '索引文档',
    watch_repo: '监视变更',
    memory_stats: '检查记忆状态',
    pm_stats: '检查记忆状态',
    git_review: '审查改动',
    read_many: '批量读取文件',
    judge_items: '判定列表',
  },
}
