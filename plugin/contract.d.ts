// Generated from the Rust types by `THROUGHLINE_UPDATE_TYPES=1 cargo test typescript`.

export interface MemoryMethods {
  start: { request: Sent.Nothing; reply: Received.Nothing }
  callTool: { request: Sent.ToolRequest; reply: Received.Output }
  command: { request: Sent.CommandRequest; reply: Received.Output }
  service: { request: Sent.ServiceRequest; reply: Received.ServiceReply }
  panel: { request: Sent.PanelRequest; reply: Received.PanelReply }
  reviewWithMemory: { request: Sent.Review; reply: Received.ReviewWithMemory }
  step: { request: Sent.StepStart; reply: Received.Reaction }
  stepAborted: { request: Sent.Nothing; reply: Received.Reaction }
  compacted: { request: Sent.Nothing; reply: Received.Reaction }
  forked: { request: Sent.Fork; reply: Received.Reaction }
  agentSpoke: { request: Sent.AgentWords; reply: Received.Reaction }
  toolStarting: { request: Sent.ToolUse; reply: Received.Reaction }
  toolFinished: { request: Sent.ToolUse; reply: Received.Reaction }
  todosWritten: { request: Sent.TodosWritten; reply: Received.Reaction }
  turnEnded: { request: Sent.Nothing; reply: Received.Reaction }
  lessonCaptured: { request: Sent.LessonCaptured; reply: Received.Reaction }
  settled: { request: Sent.Settlement; reply: Received.Nothing }
  reflect: { request: Sent.Reflection; reply: Received.Nothing }
  fileObserved: { request: Sent.ObservedFile; reply: Received.Nothing }
  report: { request: Sent.Degraded; reply: Received.Nothing }
}

export interface BudgetMethods {
  record: { request: Sent.LogStretch; reply: Received.Recorded }
  toolResult: { request: Sent.ToolResult; reply: Received.Rewritten }
  command: { request: Sent.CommandRequest; reply: Received.BudgetCommandReply }
  callTool: { request: Sent.ReadRequest; reply: Received.OutputOrFileToRead }
  report: { request: Sent.Degraded; reply: Received.Nothing }
}

export interface BudgetQuestions {
  rewritesResults: { request: Sent.Nothing; reply: boolean }
  toolsToHide: { request: Sent.ToolTable; reply: Array<Received.ToolSchema> }
}

export interface JudgeMethods {
  step: { request: Sent.StepStart; reply: Received.Reaction }
  toolStarting: { request: Sent.ToolUse; reply: Received.Reaction }
  toolFinished: { request: Sent.ToolUse; reply: Received.Reaction }
  turnStopping: { request: Sent.TurnStop; reply: Received.Reaction }
  callTool: { request: Sent.ToolRequest; reply: Received.Output }
  listen: { request: Sent.Listening; reply: Received.Heard }
  modelAnswered: { request: Sent.ModelAnswered; reply: Received.Nothing }
  report: { request: Sent.Degraded; reply: Received.Nothing }
}

export interface JudgeQuestions {
  openLine: { request: Sent.Nothing; reply: number | null }
}

export interface GitMethods {
  callTool: { request: Sent.ReviewRequest; reply: Received.OverviewOrShellCommand }
  report: { request: Sent.Degraded; reply: Received.Nothing }
}

export namespace Sent {
  export type AgentWords = {
    text: string
  }

  export type Answer =
    | { text: string }
    | { error: string }

  /** The result so far. */
  export type Batch = {
    done: number
    text: string
    /** A file was cut short for the batch's sake. */
    full: boolean
  }

  export type CommandRequest = {
    name: string
    input?: string
    language?: Language
  }

  export type Conversation = {
    id?: string
    cwd?: string
    /** For a subagent, the user's conversation that it works for. */
    parentId?: string | null
  }

  /** A stream of which the host kept only `text`. This comes from the host itself, never from what a command printed. */
  export type CutStream = {
    text: string
    fullOutput?: string | null
  }

  /** A failure of the adapter's, for `memory_stats` and `doctor`. */
  export type Degraded = {
    feature: string
    problem: string
  }

  export type EngineOptions = {
    /** The memory row, unless another is named. */
    row?: string | null
    config?: unknown
    /** What the user has filed under the row of the plugin that ours replaces. */
    inheritedConfig?: unknown
    /** The patch entries that dsh was given and that list folders, whichever row they name. */
    patches?: Array<unknown>
  }

  /** The members that any request may have beside those of its method. */
  export type Envelope = {
    conversation?: Conversation
    /** The conversation's workspace, which its `cwd` may have left. */
    startedIn?: string | null
    /** The sandbox lets nothing be written in the project. */
    readOnly?: boolean
    /** The answer to the `askModel` that this same request got the first time. */
    modelAnswer?: Answer | null
    /** A reply with lessons is to carry a `receipt`, and they count as delivered only once that is `settled`. */
    confirms?: boolean
    /** For the judge: the line on which it may put questions to the host's models. */
    line?: number | null
  }

  /** How a command ended. A host that has only one stream gives it as `stdout`. */
  export type Exit = {
    /** Anything but 0 is a failure. */
    exitCode?: number
    /** It goes on as a job, and this is its latest output. An error in that is answered now, but it has not yet failed. */
    running?: boolean
    stdout?: string
    stderr?: string
  }

  export type Fork = {
    /** The id of the other conversation. */
    from: string
  }

  /** What the host's file service made of a path. */
  export type Found =
    | 'missing' | 'notAFile' | 'tooLarge'
    | { text: string }
    | { refused: string }

  /** The size past which the host cuts a result itself, in whichever unit its version uses. Neither means never. */
  export type InlineLimit = {
    maxInlineBytes?: number | null
    maxInlineTokens?: number | null
  }

  export type JudgeUsage = {
    inputTokens?: number
    outputTokens?: number
  }

  export type Language = 'en' | 'zh'

  /** The judge has found a rule in the user's words. */
  export type LessonCaptured = {
    lesson: string
  }

  export type LineAnswer = {
    text?: string | null
    model?: string | null
    usage?: JudgeUsage | null
    error?: string | null
    status?: number | null
  }

  export type Listening = {
    /** The line. */
    on: number
  }

  export type LogEntry =
    | { type: 'turn' }
    | { type: 'step' }
    /** What precedes the messages of every request from now on. */
    | { type: 'header'; system: string; tools: Array<ToolSchema>; defers?: boolean }
    | { type: 'call'; id: string; name: string; arguments: string }
    | ({ type: 'message' } & Message)
    /** The conversation's working folder has changed. */
    | { type: 'moved'; cwd: string }
    /** The tools that we keep from this conversation now. */
    | { type: 'hidden'; tools: Array<ToolSchema> }

  export type LogStretch = {
    entries: Array<LogEntry>
    /** These are the first entries of the log. */
    fromStart?: boolean
  }

  export type Message = {
    /** Its place in the log. */
    seq: number
    role: Role
    /** The host's name for who wrote it: `user`, `plugin:throughline` and so on. */
    source?: string
    text: string
    /** The tools that it brings into the context. */
    addsTools?: Array<string>
    /** The first and last of the messages that it takes the place of. */
    replaces?: [number, number] | null
    callId?: string | null
    usage?: Usage | null
  }

  export type ModelAnswered = {
    id: number
    answer: LineAnswer
  }

  /** A request or reply with no members. */
  export type Nothing = object

  /** One that the agent has read, written or found missing. */
  export type ObservedFile = {
    path: string
  }

  export type Operation = 'recall' | 'remember' | 'forget' | 'stats'

  /** What an endpoint takes and gives is in `client/protocol.ts`. The adapter only passes it on. */
  export type PanelRequest = {
    endpoint: string
    arguments?: unknown
    language?: Language
    /** The host's todo list, if the conversation is open and between turns. */
    todos?: Array<Step> | null
  }

  export type ReadRequest = {
    arguments?: unknown
    inlineLimit?: InlineLimit
    progress?: Batch
    answer?: Found | null
  }

  export type Reflection = {
    taskId: string
  }

  /** What the git row has found. */
  export type Review = {
    overview: string
    changed: Array<string>
  }

  export type ReviewRequest = {
    arguments?: unknown
    workspace?: string | null
    /** The commands before the one that `answer` is about. */
    progress?: Array<Run>
    answer?: Run | null
  }

  export type Role = 'system' | 'user' | 'assistant' | 'tool'

  /** How one git command ended. */
  export type Run = {
    exitCode?: number | null
    timedOut?: boolean
    aborted?: boolean
    truncated?: boolean
    stdout?: string
    stderr?: string
    /** Why it could not be started. */
    error?: string | null
  }

  export type ServiceRequest = {
    operation: Operation
    /** As the other plugin gave them, so they may be anything. */
    arguments?: unknown
  }

  /** Whether the reply that carried this receipt reached the model. */
  export type Settlement = {
    receipt: number
    delivered: boolean
  }

  /** One entry of the host's todo list, in the host's shape. */
  export type Step = {
    content: string
    status?: StepStatus
  }

  /** The model is about to be asked. */
  export type StepStart = {
    /** 1 at the start of a turn. */
    step: number
    /** Counted from the start of the conversation, if the host tells. */
    turn?: number | null
    /** What the person has said since the last step. */
    humanText?: string | null
    /** How much of the model's window the last request filled, from 0 to 1, if the host tells. */
    contextUsed?: number
  }

  export type StepStatus = 'in_progress' | 'completed' | 'pending'

  export type TodosWritten = {
    /** The whole list. */
    todos: Array<Step>
  }

  export type ToolRequest = {
    name: string
    /** As the model wrote them, so they may be anything. */
    arguments?: unknown
  }

  /** A call that succeeded, and whose result is all text. */
  export type ToolResult = {
    callId?: string
    name?: string
    arguments?: unknown
    text?: string
    /** Windows has codes past the range of `i32`. */
    exitCode?: number | null
    cuts?: Array<CutStream>
    /** For the output of a job, the command that the job runs. */
    jobCommand?: string | null
    /** The sandbox allows no writing in the workspace. */
    readOnly?: boolean
    inlineLimit?: InlineLimit
  }

  export type ToolSchema = {
    name: string
    description?: string
    deferred?: boolean
    /** The length of its JSON. */
    chars: number
  }

  /** The tools of a new agent, and the folder that it works in. */
  export type ToolTable = {
    cwd: string
    tools: Array<ToolSchema>
  }

  /** A call of any tool, ours or not. The members from `failed` on are for a call that has finished. */
  export type ToolUse = {
    callId?: string | null
    name?: string
    arguments?: unknown
    /** Made by the model's program in code mode. */
    nested?: boolean
    failed?: boolean
    /** If it ran a command. */
    exit?: Exit | null
    /** The text of the result, if it goes to the model and can be replaced. */
    text?: string | null
    /** The code that `text` goes with, if it is known. Windows has codes past the range of `i32`. */
    exitCode?: number | null
    /** The host has cut the output, and `text` is what is left of it. */
    isCut?: boolean
  }

  export type TurnStop = {
    /** The agent's last words. */
    reply: string
  }

  /** Tokens, as the provider counted them. */
  export type Usage = {
    /** Without those read from the cache or written to it. */
    inputTokens?: number
    cacheReadTokens?: number
    cacheWriteTokens?: number
    outputTokens?: number
    reasoningTokens?: number
  }
}

export namespace Received {
  export type Ask = {
    system: string
    prompt: string
    maxTokens: number
    timeoutMs: number
    provider?: string | null
    model?: string | null
  }

  /** The result so far. */
  export type Batch = {
    done: number
    text: string
    /** A file was cut short for the batch's sake. */
    full: boolean
  }

  export type BudgetCommandReply = {
    text: string
    failed: boolean
    /** The host is to undo its hiding of tools. */
    restoreTools: boolean
  }

  export type CommandDefinition = {
    name: string
    description: string
    /** A command without one takes no input, and runs on one Enter. */
    hint?: string | null
  }

  /** What a row has to register with dsh. */
  export type Description = {
    tools: Array<ToolDefinition>
    commands: Array<CommandDefinition>
    /** Fixed text for the system prompt. */
    guidance: string
    /** What is wrong with the row's config. */
    remarks: Array<string>
  }

  export type FileToRead = {
    path: string
    maxBytes: number
  }

  export type Heard = {
    /** There is none once the request is over. */
    question: LineQuestion | null
  }

  /** What any reply of this row may ask of the host. */
  export type HostEffects = {
    /** In place of a reply: put this to a model, and send the request again with the `modelAnswer`. */
    askModel?: Ask | null
    /** The adapter has to say, with `settled`, what became of the lessons in this reply. */
    receipt?: number | null
    /** The todo list to show. */
    todos?: Array<Step> | null
    reflect?: Reflect | null
    /** A request for the conversation's model, to be sent as a turn of its own. */
    request?: string | null
    /** A line for the terminal that runs the host. */
    log?: string | null
    /** What a tool's answer points to. */
    links?: Array<Link>
  }

  export type Injection = {
    text: string
    /** For the collapsed row that the user sees. */
    summary: string
  }

  export type LineQuestion = {
    id: number
    system: string
    prompt: string
    maxTokens: number
    timeoutMs: number
    provider?: string | null
    model?: string | null
  }

  export type Link =
    /** `file` is absolute, and `cited` is how the answer names the place. */
    | { kind: 'file'; file: string; line: number | null; cited: string; text: string }
    | { kind: 'insight'; id: string; text: string }

  /** A request or reply with no members. */
  export type Nothing = object

  export type Output = {
    text: string
    failed: boolean
  }

  /** The reply of a tool that may need the host's services. */
  export type OutputOrFileToRead = Output | { askHost: FileToRead; progress: Batch }

  export type Overview = {
    text: string
    failed: boolean
    /** The paths to ask the memory row about. A failure has none. */
    changed?: Array<string> | null
  }

  /** The reply of a tool that may need the host's services. */
  export type OverviewOrShellCommand = Overview | { askHost: ShellCommand; progress: Array<Run> }

  export type PanelReply =
    | { value: unknown }
    | { error: Refusal }

  export type Reaction = {
    /** To be added to what the model reads. */
    message?: Injection | null
    /** The call must not run, and the model reads this in place of its result. */
    hold?: string | null
    /** Why the user should approve the call first. */
    ask?: string | null
    /** What the model gets in place of the tool's result. */
    text?: string | null
    /** The agent is to read this and go on. */
    nudge?: string | null
    /** To be passed on to memory, as the event `lessonCaptured`. */
    lesson?: string | null
  }

  export type Recalled = {
    id: string
    kind: string
    title: string
    snippet: string
    citation: string
    /** For a task or insight: how the code that it is anchored to stands. */
    status?: Status | null
  }

  export type Recorded = {
    /** The conversation has no ledger: send its log from the start. */
    needsLog: boolean
  }

  /** Asks for a `reflect` request, once the conversation has been idle for `after_ms` or has ended. */
  export type Reflect = {
    taskId: string
    afterMs: number
  }

  /** Why a request was not carried out. The panel acts on the first four, and words them itself. */
  export type Refusal =
    | { code: 'conflict' }
    | { code: 'readOnly' }
    | { code: 'repeatedStep' }
    | { code: 'secret'; field: string }
    | { code: 'failed'; message: string }

  export type ReviewWithMemory = {
    text: string
  }

  export type Rewritten = {
    /** What to give the model in place of the result, if anything. */
    text: string | null
  }

  /** How one git command ended. */
  export type Run = {
    exitCode: number | null
    timedOut: boolean
    aborted: boolean
    truncated: boolean
    stdout: string
    stderr: string
    /** Why it could not be started. */
    error: string | null
  }

  export type ServiceReply =
    | { value: ServiceValue }
    | { error: string }

  export type ServiceValue = { results: Array<Recalled> } | { id: string; action: string; notes: Array<string> } | { deleted: number; ids: Array<string> } | { deleted: number; candidates: Array<string> } | Record<string, unknown>

  export type ShellCommand = {
    command: string
    workdir: string
    env: Record<string, string>
    timeoutMs: number
    stdoutMaxBytes: number
  }

  export type Status =
    | 'unanchored' | 'exact' | 'changed' | 'gone'
    /** The same code is in another file or class. */
    | 'moved'

  /** One entry of the host's todo list, in the host's shape. */
  export type Step = {
    content: string
    status: StepStatus
  }

  export type StepStatus = 'in_progress' | 'completed' | 'pending'

  export type ToolDefinition = {
    name: string
    fallbackName?: string | null
    description: string
    parameters: Record<string, unknown>
    concurrencySafe: boolean
    tier: ToolTier
  }

  export type ToolSchema = {
    name: string
    /** The length of its JSON. */
    chars: number
  }

  /** When a host that can defer tools shows one to the model. */
  export type ToolTier =
    /** In every request. */
    | 'core'
    /** Housekeeping too, but shown where the host has no search for tools, since a call of it loads the others. */
    | 'loader'
    /** Only once it is asked for. */
    | 'housekeeping'
}
