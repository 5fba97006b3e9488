import { createStore } from './store'

export interface Answer {
  /** As it was typed. Absent where the host ran the command, and told us only its name. */
  line?: string
  name: string
  text: string
  failed: boolean
  /** The line that was probably meant. */
  meant?: string
}

/** What the last command of each conversation answered. */
export const answers = createStore<Record<string, Answer | undefined>>({})

export function showAnswer(sessionId: string, answer: Answer | undefined) {
  answers.set({ [sessionId]: answer })
}
