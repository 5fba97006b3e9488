// A project with one lesson that holds a command, for the tests of faults.
import { createSandbox } from './sandbox.js'

export const DRAIN = { title: 'Drain the queue first', trigger: { when: { commands: ['make deploy'] } } }
export const SHARED_LESSON =
  '---\nid: seed\ntrigger:\n  when:\n    commands: [make seed]\n---\n\n# Seed only a copy\n\n## Fix\n\nCopy it first\n'

/** Leaves the store closed. */
export async function projectWithLesson(t, files = { 'a.js': 'export function zeppelin() {}\n' }) {
  const sandbox = createSandbox(t)
  const root = sandbox.project(files)
  const { id } = await sandbox.json(root, 'insight', 'save', JSON.stringify(DRAIN))
  return { sandbox, root, id }
}

/** The engine's reply to a shell call that is about to run. */
export function starting(talk, command, fields) {
  return talk.send('toolStarting', { name: 'bash', arguments: { command }, ...fields })
}

export async function titlesIn(sandbox, root) {
  return (await sandbox.json(root, 'insight', 'list')).items.map((item) => item.title)
}
