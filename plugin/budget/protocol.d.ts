// The JSON that crosses between the budget row and its engine. `src/host/budget.rs` reads the same shapes.

import type { EngineClient } from '../engine.js'
import type { TokenUsage } from '../host.js'

export type BudgetEngine = EngineClient<object, BudgetReply>

export interface BudgetReply {
  /** The conversation has no ledger: send its log from the start. */
  needsLog?: boolean
  /** A command's answer, or what to give the model in place of a tool's result. */
  text?: string
  failed?: boolean
  restoreTools?: boolean
}

export interface ToolSize {
  name: string
  description?: string
  /** The length of its schema as JSON. */
  chars: number
}

export interface HiddenTool extends ToolSize {
  restore(): unknown
}

export type Entry =
  | { type: 'turn' | 'step' }
  | { type: 'header'; system: string; tools: ToolSize[] }
  | { type: 'moved'; cwd: string }
  | { type: 'hidden'; tools: ToolSize[] }
  | { type: 'call'; id: string; name: string; arguments: string }
  | {
      type: 'message'
      seq: number
      role: Role
      source?: string
      text: string
      replaces?: (number | undefined)[]
      callId?: string
      usage?: TokenUsage
    }

export type Role = 'system' | 'user' | 'assistant' | 'tool'

export interface FileRequest {
  path: string
  maxBytes: number
}

export type FoundFile = { text: string } | { refused: string } | 'missing' | 'notAFile' | 'tooLarge'
