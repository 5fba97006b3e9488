// The parts of dsh that the adapter touches. The host's own packages are never imported, not even for types:
// they differ between the versions we run on.

import type { NativeEngine } from './addon.js'
import type { Received } from './contract.js'

export interface Context {
  fiber: { entry?: LoaderEntry }
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined
  inject<Name extends keyof Services>(names: Name[], use: (ctx: Context & Pick<Services, Name>) => void): unknown
  on<Name extends keyof Events>(name: Name, listener: Events[Name], options?: { prepend: boolean }): unknown
  emit<Name extends keyof Events>(name: Name, ...args: Parameters<Events[Name]>): void
  provide(name: string, service: object): unknown
  effect(setUp: () => () => void | Promise<void>): unknown
}

export interface Services {
  /** Ours, from the memory row to the git row. */
  throughlineReview: { withMemory(overview: string, changed: string[], exec: Execution): Promise<string> }
  /** Ours, from the budget and judge rows to the others. */
  throughlineBudget: { engine(): NativeEngine }
  throughlineJudge: { engine(): NativeEngine }
  /** Only a headless dsh has it. */
  headlessStartup: unknown
  loader: { await(): Promise<void>; entries(): Iterable<LoaderEntry> }
  tools: {
    register(tool: ToolDefinition): unknown
    get(name: string): ToolDefinition | undefined
    schemas(agent?: Agent): ToolSchema[]
    /** Only through an agent's own context. Returns what undoes it. */
    restrict(filter: { deny: string[] }): () => unknown
  }
  sandboxPolicy: { resolve(request: { session?: Session }): { mode: string } }
  shell: {
    sandboxMode?: string
    resolve(request: ShellRequest & { signal?: AbortSignal; sandboxPolicy?: object; onExpiry: 'kill' }): unknown
    run(spec: unknown): Promise<ShellResult>
    /** Later hosts have this in place of `run`. */
    execute?(spec: unknown): Promise<{ result(): Promise<ShellResult> }>
  }
  fs: {
    resolve(path: string, options: { cwd?: string; signal?: AbortSignal }): Promise<unknown>
    stat(target: unknown, signal?: AbortSignal): Promise<{ type: string; size?: number } | undefined>
    readText(target: unknown, signal?: AbortSignal): Promise<string>
  }
  commands: { register(command: CommandDefinition): () => void }
  systemPrompt: { section(section: { name: string; order: number; text: string }): unknown }
  connection: {
    /** From 0.1.5. */
    fetch?: { register(route: FetchRoute): () => void | Promise<void> }
    rpc: { handle(channel: string, handler: RpcHandler, options: { authority: 'trusted-host' }): unknown }
  }
  webServer: object
  /** From 0.2. */
  profileContext: { patchPath: string; home: string; overlays: Patch[] }
  /** From 0.2. */
  workingDirectory: { get(session: Session): string }
  sessions: { get(id: string): Session | undefined }
  workspaceRegistry: { list(): { id: string; path: string; sessionIds: readonly string[] }[] }
  settings: {
    register?(namespace: string, schema: object): unknown
  }
  llm: {
    stream(request: ModelRequest): AsyncIterable<ModelChunk>
    resolveModelInfo(provider: string, model: string, signal?: AbortSignal): Promise<ModelInfo>
  }
}

export interface Events {
  'fs/observed'(target: { displayPath: string }, observation: unknown, exec?: Execution): void
  'agent/created'(created: { agent: Agent }): void
  'agent/pre-step'(step: Step, next: () => Promise<StepDecision>): Promise<StepDecision>
  'agent/request'(step: Omit<Step, 'messages'>, next: () => Promise<unknown>): Promise<unknown>
  'agent/request-error'(step: Omit<Step, 'messages'>, next: () => Promise<Recovery>): Promise<Recovery>
  'tools/pre-execute'(exec: ToolExecution, next: () => Promise<ToolPermit>): Promise<ToolPermit>
  'tools/post-execute'(exec: ToolExecution, result: ToolResult, next: () => Promise<ToolOutcome>): Promise<ToolOutcome>
  'session/event'(session: Session, event: SessionEvent & LogEvent): void
  'agent/turn-stopping'(stop: { agent: Agent & { steer(message: Message): void }; signal: AbortSignal }): Promise<void>
  'throughline/lesson'(session: Session, lesson: string): void
  'session/disposed'(session: Session): void
}

export interface FetchRoute {
  path: string
  methods: 'POST'[]
  requestBody: 'buffered'
  fetch(request: Request): Promise<Response>
}

export type RpcHandler = (method: string, payload: unknown, signal: AbortSignal) => Promise<{ ok: true; value: object }>

export interface Patch {
  id?: string
  insert?: unknown
  config?: unknown
}

export interface LoaderEntry {
  options: { name?: string; config?: { patches?: unknown; maxInlineBytes?: unknown; maxInlineTokens?: unknown } }
  disabled?: boolean
  parent: { ctx: Context }
  /** Evaluates the source of a `!!js` value. */
  evaluate(source: string): unknown
}

export interface Session {
  /** `version` is the format of its log. */
  header: {
    version: number
    id: string
    cwd?: string
    origin?: string
    delegationDepth?: number
    parentSession?: string
  }
  /** The `seq` of the next event. */
  seq: number
  events?: readonly LogEvent[]
  /** Later hosts have this in place of `events`. */
  snapshotEvents?(): readonly LogEvent[]
  append(type: 'todo/write', data: { todos: Received.Step[] }): unknown
  append(type: 'user/message', data: Message, options: { surfaceOp: 'append' }): unknown
  append(type: 'developer/message', data: ToolAddition, options: { surfaceOp: 'append' }): unknown
  /** From 0.2: the tools that the conversation began with, and those that its messages have added. */
  toolHistory?(): { tools: DeclaredTool[]; updates: { additions: DeclaredTool[] }[] }
  requestHeader(): { config?: Partial<Route> } | undefined
}

export interface DeclaredTool {
  name: string
  deferLoading?: true
}

export interface ToolAddition {
  turn: number
  step: number
  /** The event that holds the tools' definitions. */
  headerSeq: number
  message: { id: string; role: string; content: { type: string; toolName: string }[]; source: { kind: string } }
}

export interface Execution {
  agent?: Pick<Agent, 'session' | 'followup'>
  signal?: AbortSignal
}

export type SessionEvent =
  | { type: 'todo/write'; data: { todos: Received.Step[] } }
  | { type: 'assistant/message' | 'compaction/summary' | 'request/header' | 'turn/start' | 'turn/end' }

export interface Message {
  id: string
  role: 'user'
  content: (TextBlock | { type: 'image' })[]
  source?: { kind: string }
}

export interface Step {
  agent: { session: Session }
  /** Only what is new since the last step. */
  messages: Message[]
  turn: number
  step: number
  signal: AbortSignal
}

export type StepDecision = { kind: 'enter'; messages: Message[] } | { kind: 'reject' }

export type Recovery = { kind: 'retry' } | undefined

export interface ToolExecution extends Execution {
  callId: string
  name: string
  arguments: unknown
  /** Set for a call made by the model's program in code mode. */
  parent?: unknown
}

export type ToolPermit =
  { kind: 'allow' } | { kind: 'deny' | 'ask'; reason: string; info?: { name: string; code: string } }

export interface ToolResult {
  isError: boolean
  content: Block[]
  /** Any value at all; this is a shell tool's, or that of `job_output`. */
  value?: Partial<ShellResult & { job: { kind: string; label: string } }> | null
}

export interface ToolOutcome {
  kind: 'accept' | 'block'
  content?: Block[]
}

export interface CommandDefinition {
  name: string
  description: string
  input?: { hint: string }
  handler(exec: Execution & { rawInput: string }): Promise<{ kind: 'success' | 'error'; text: string }>
}

export interface ToolDefinition {
  name: string
  description: string
  parameters: object
  /** Hosts before 0.2 ignore it. */
  deferLoading?: true
  output: {
    schema: object
    render(args: unknown, value: string): TextBlock[]
    /** Kept with the result for the page, and never shown to the model. */
    presentationMeta?(args: unknown): object
  }
  isConcurrencySafe(): boolean
  execute(args: unknown, exec: Execution): Promise<string>
}

export interface TextBlock {
  type: 'text'
  text: string
}

export interface Route {
  provider: string
  model: string
}

export interface ModelInfo {
  reasoning?: { efforts: { id: string }[] }
  /** How a tool is added during a conversation, if one can be. */
  toolUpdate?: string
}

export interface ModelRequest extends Route {
  system?: string
  messages: Message[]
  maxTokens: number
  reasoningEffort?: string
  signal: AbortSignal
}

export type ModelChunk =
  | { type: 'text-delta'; text: string }
  | { type: 'finish'; reason: { kind: string; failure?: { message: string; status?: number } } }
  | { type: 'usage'; usage: { inputTokens: number; outputTokens: number; cacheReadTokens?: number } }
  | { type: 'block-start' | 'block-end' }

export interface Agent {
  session: Session
  ctx?: Pick<Services, 'tools'>
  /** Queues a message as a turn of its own, and wakes the agent. */
  followup?(message: Message): void
}

export interface ToolSchema extends DeclaredTool {
  description: string
  parameters: object
}

/** A part of a message. Which fields it has depends on its type. */
export interface Block {
  type: string
  text?: string
  name?: string
  arguments?: string
  toolCallId?: string
  toolName?: string
  content?: Block[]
}

export interface LoggedMessage {
  content: Block[]
  source?: { kind: string; plugin?: string }
  toolCallId?: string
}

export interface TokenUsage {
  inputTokens: number
  outputTokens: number
  cacheReadTokens?: number
}

/** Any event of a session's log. Which fields its data has depends on its type. */
export interface LogEvent {
  type: string
  seq: number
  surfaceOp?: 'append' | { start: number; end: number } | { startSeq: number; endSeq: number }
  data: LoggedMessage & {
    message?: LoggedMessage
    usage?: TokenUsage
    header: { config: Route; system?: string; tools?: ToolSchema[] }
    cwd: string
    contextWindow: number
    todos: Received.Step[]
    callId: string
    name: string
    arguments: string
  }
}

export interface ShellRequest {
  command: string
  workdir: string
  env: Record<string, string>
  timeoutMs: number
  stdoutMaxBytes: number
}

export interface ShellResult {
  exitCode: number | null
  timedOut: boolean
  aborted: boolean
  stdout: ShellStream
  stderr: ShellStream
}

export interface ShellStream {
  text: string
  truncated: boolean
  spillPath?: string
}
