// The addon's exports, and the JSON that crosses them.

import type { Execution, Patch } from './host.js'

export interface Addon {
  setCliScript(script: string): void
  runCli(args: string[], script: string): number
  /** The entries of one of dsh's patch files, as JSON. A missing file has none. */
  readPatch(file: string): string
  Cancel: new () => NativeCancel
  Engine: new (options: string) => NativeEngine
}

export interface NativeCancel {
  cancel(): void
}

export interface NativeEngine {
  describe(): string
  decide(question: string): string
  request(request: string, cancel?: NativeCancel): Promise<string>
  close(): Promise<void>
}

export interface EngineOptions {
  /** The memory row, unless another is named. */
  row?: string
  config: unknown
  inheritedConfig?: unknown
  /** Every patch entry that sets `roots`, whatever its id. */
  patches?: Patch[]
}

export interface ToolDescription {
  name: string
  /** The name to take when another plugin owns `name`. */
  fallbackName?: string | null
  description: string
  parameters: object
  concurrencySafe: boolean
}

export interface Conversation {
  /** Absent for a call made outside any agent. */
  id?: string
  cwd: string
  /** For a subagent, the conversation that started it. */
  parentId?: string
}

export interface CommandDescription {
  name: string
  description: string
  /** A command without one takes no input. */
  hint?: string
}

export interface Description {
  tools: ToolDescription[]
  commands: CommandDescription[]
  /** Fixed text for the system prompt. */
  guidance: string
  /** What is wrong with the row's config. */
  remarks?: string[]
}

export interface Todo {
  content: string
  status: 'pending' | 'in_progress' | 'completed'
}

interface ToolUse {
  name: string
  arguments: unknown
  nested: boolean
}

/** How a command ended. */
export interface Exit {
  exitCode: number
  /** It goes on as a job, and this is its latest output. */
  running?: boolean
  stdout: string
  stderr?: string
}

export type Request =
  | { method: 'callTool'; name: string; arguments: unknown }
  | { method: 'command'; name: string; input: string; readOnly?: boolean }
  | { method: 'service'; operation: string; arguments: unknown; conversation: Conversation }
  | { method: 'panel'; endpoint: string; arguments: unknown; readOnly?: boolean; conversation?: Conversation }
  | { method: 'step'; step: number; humanText: string | undefined }
  | ({ method: 'toolStarting' } & ToolUse)
  | ({ method: 'toolFinished'; failed: boolean; exit?: Exit } & ToolUse)
  | { method: 'reviewWithMemory'; overview: string; changed: string[] }
  | { method: 'todosWritten'; todos: Todo[] }
  | { method: 'lessonCaptured'; lesson: string }
  | { method: 'reflect'; taskId: string }
  | { method: 'settled'; receipt: number; delivered: boolean }
  | { method: 'stepAborted' | 'compacted' | 'turnEnded' }

export interface Envelope {
  conversation: Conversation
  /** The conversation's workspace, which its `cwd` may have left. */
  startedIn?: string
  /** A reply with lessons is to carry a `receipt`, and they count as delivered only once that is `settled`. */
  confirms?: boolean
  /** The answer to the `askModel` that this same request got the first time. */
  modelAnswer?: ModelAnswer
}

export interface Outcome {
  text: string
  failed: boolean
}

/** Passes a row's tool calls and commands to its engine. */
export interface Asker {
  ask(request: Extract<Request, { method: 'callTool' | 'command' }>, exec: Execution): Promise<Outcome>
}

/** A tool needs the host: send the call again with `progress` as it is, and the host's `answer`. */
export interface ToolProgress<Ask> {
  askHost: Ask
  progress: unknown
}

interface Replies {
  callTool: Outcome
  command: Outcome
  service: { value?: unknown; error?: string }
  /** Typed in client/protocol.ts. The adapter only passes it on. */
  panel: { value?: unknown; error?: object }
  step: { message?: { text: string; summary: string } }
  reviewWithMemory: { text: string }
  /** `ask` is why the user has to approve the call. */
  toolStarting: { hold?: string; ask?: string }
  toolFinished: Replies['step']
}

export type Reply<Sent extends Request> = Effects &
  (Sent['method'] extends keyof Replies ? Replies[Sent['method']] : object)

/** What any reply may ask of the host. */
export interface Effects {
  askModel?: ModelQuestion
  todos?: Todo[]
  /** Send a `reflect` request once the conversation has been idle for this long, or has ended. */
  reflect?: { taskId: string; afterMs: number }
  log?: string
  /** The adapter has to say what became of the lessons in this reply. */
  receipt?: number
}

export interface ModelQuestion {
  system?: string
  prompt: string
  maxTokens: number
  timeoutMs: number
  provider?: string | null
  model?: string | null
}

export type ModelAnswer = { text: string } | { error: string }

/** A request that has no reply. */
export type Notice =
  | { method: 'start'; conversation: Conversation }
  | { method: 'fileObserved'; path: string; conversation: Conversation; startedIn?: string }
  | { method: 'report'; feature: string; problem: string }
