// Generated from the Rust types by `THROUGHLINE_UPDATE_TYPES=1 cargo test typescript`.

export interface Endpoints {
  pulse: { arguments: GetPulse; reply: Pulse }
  summons: { arguments: GetSummons; reply: Summons }
  standing: { arguments: Subject; reply: string }
  tasks: { arguments: ListTasks; reply: TaskList }
  earlierSteps: { arguments: GetEarlierSteps; reply: Array<EarlierSteps> }
  timeline: { arguments: GetTimeline; reply: Array<Moment> }
  changeTask: { arguments: ChangeTask; reply: null }
  insights: { arguments: ListInsights; reply: InsightPage }
  insight: { arguments: GetInsight; reply: InsightDetail | null }
  homes: { arguments: GetHomes; reply: Homes }
  createInsight: { arguments: CreateInsight; reply: Saved }
  editInsight: { arguments: EditInsight; reply: Saved }
  changeInsight: { arguments: ChangeInsight; reply: Array<Note> }
  revertInsight: { arguments: RevertInsight; reply: Array<Note> }
  shareInsight: { arguments: ShareInsight; reply: Written }
  trustAll: { arguments: TrustAll; reply: number }
  drafts: { arguments: GetDrafts; reply: Drafts }
  rules: { arguments: ListRules; reply: RuleShelf }
  steerRule: { arguments: SteerRule; reply: null }
  tryTrigger: { arguments: TryTrigger; reply: Trial }
  search: { arguments: SearchFiles; reply: Hits }
  outline: { arguments: GetOutline; reply: CitedOutline }
  usages: { arguments: GetUsages; reply: UsageList }
  stamp: { arguments: GetStamp; reply: string }
  index: { arguments: GetIndex; reply: IndexState | null }
  startIndexing: { arguments: StartIndexing; reply: null }
  activity: { arguments: GetActivity; reply: Activity }
  reminders: { arguments: GetReminders; reply: Reminders | null }
  muteLesson: { arguments: MuteLesson; reply: null }
  glance: { arguments: GetGlance; reply: Glance | null }
  verdicts: { arguments: GetVerdicts; reply: Verdicts }
  budget: { arguments: GetBudget; reply: BudgetPage | null }
  switchBudget: { arguments: SwitchBudget; reply: null }
  switches: { arguments: GetSwitches; reply: Array<SwitchState> }
  setSwitch: { arguments: SetSwitch; reply: null }
}

export type Action =
  | { kind: 'command'; pattern: string }
  | { kind: 'op'; op: Op }
  | { kind: 'write'; pattern: string }

export type Activity = {
  /** The latest first. */
  episodes: Array<Episode>
  total: number
  /** The project's lessons whose error comes back, the worst first. */
  failing: Array<FailingLesson>
  injecting: boolean
  logging: boolean
  degraded: Array<Problem>
  config: Array<string>
}

export type Amount = {
  /** How many tools, results or steps. */
  hits: number
  /** Characters in the next request. */
  perStep: number
  /** Characters in all requests so far. */
  total: number
}

export type AnchoredLesson = {
  id: string
  title: string
  text: string
  status: Status
}

/** When a change to a setting takes effect. */
export type Applies = 'atOnce' | 'toNewSessions' | 'afterRestart'

export type BudgetFeature = {
  name: FeatureName
  enabled: boolean
  applies: Applies
  saved: Amount
  /** What it would have saved where it was off. For `readMany` this is an upper bound, and `hits` are steps. */
  wouldHaveSaved: Amount
}

export type BudgetPage = {
  report: BudgetReport
  overruled: Array<Overruled>
}

export type BudgetReport = {
  /** The master switch, `enabled`. While it is off nothing is recorded. */
  enabled: boolean
  /** Divides characters into an estimate of tokens. */
  charsPerToken: number
  turns: number
  steps: number
  toolCalls: number
  /** The latest requests, oldest first. Empty until the model has answered once. */
  history: Array<BudgetStep>
  /** All requests, including those that have left `history`. */
  sentChars: number
  /** What the next request will carry. */
  context: Sizes
  prefix: Prefix
  tools: ToolTable
  skillCount: number
  largestResults: Array<LargeResult>
  /** The sum over all requests, if the provider reports usage. */
  usage: Usage2 | null
  /** The part of all prompt tokens that came from the cache, from 0 to 1. */
  cacheHitShare: number | null
  features: Array<BudgetFeature>
  savings: Savings
  /** What is wrong with the settings, or without effect. */
  remarks: Array<string>
}

/** One request to the model. */
export type BudgetStep = {
  /** Counted from 1 over the whole conversation. */
  step: number
  turn: number
  /** The sum of `sizes`. */
  chars: number
  sizes: Sizes
  usage: Usage2 | null
}

export type ChangeInsight = {
  id: string
  action: InsightAction
  /** The scope and the text that the card showed: a move starts from the one, and an approval is of the other. */
  scope: Scope
  digest: string
}

export type ChangeTask =
  | { action: 'start'; title: string }
  | { action: 'resume'; id: string }
  | { action: 'unbind'; id: string }
  | { action: 'rename'; id: string; from: string; to: string }
  | { action: 'archive'; id: string }
  | { action: 'restore'; id: string }
  | { action: 'reopen'; id: string }
  | { action: 'note'; id: string; text: string }
  | { action: 'delete'; id: string }
  | { action: 'purge'; id: string }
  | { action: 'trust'; id: string; digest: string }
  | { action: 'steps'; id: string; edit: StepEdit }

export type Channel =
  | 'trigger' | 'hint'
  /** It stopped a call. */
  | 'hold'

/** What has become of all the anchors of an insight. */
export type Checked = {
  status: Status
  anchors: Array<Sighting>
}

export type CitedFile = {
  /** As it is found from the conversation's folder. */
  path: string
  absolute: string
}

export type CitedOutline = {
  found: FoundOutline
  cited: Record<string, CitedFile>
}

export type CreateInsight = {
  scope: Scope
  form: Form
}

/** What has one name. */
export type Definitions = {
  name: string
  shown: Array<Excerpt>
  /** The other places that define it. */
  others: Array<OutlinePlace>
  /** If nothing has the name, those that may have been meant. */
  near: Array<string>
}

export type Drafts = {
  count: number
  /** Of the one to look at first. */
  scope: Scope
}

export type EarlierSteps = {
  steps: Array<Step>
  replacedAt: string
}

export type EditInsight = {
  id: string
  /** The form as it was opened. Only what differs from it is written. */
  base: Form
  form: Form
}

export type Effect =
  | { kind: 'trimmed'; bytesBefore: number; bytesAfter: number }
  | { kind: 'withheld'; count: number; passages: number }
  | { kind: 'selected'; count: number; items: number }
  | { kind: 'approval' }
  | { kind: 'verify' }
  | { kind: 'goOn' }
  | { kind: 'draft' }

/** One message to a model, or one hold. */
export type Episode = {
  at: string
  /** Of the conversation that is asking. */
  turn: number | null
  /** Counted from 1, in the order in which they appear. */
  subagent: number | null
  held: boolean
  call: LoggedCall | null
  /** The later calls of the same batch, which were held only because this one was. */
  alsoHeld: Array<LoggedCall>
  news: TaskNews | null
  /** The title of the task in `news`, unless that is gone. */
  task: string | null
  sent: Array<Mention>
  /** The log keeps only the first few. */
  leftOut: Array<Mention>
  leftOutCount: number
}

export type Excerpt = {
  path: string
  /** Absent for lines that were asked for by number. */
  entry: OutlineEntry | null
  /** Consecutive lines of the file, the first being `source_line`. */
  source: string
  sourceLine: number
  /** What follows the source, where that is only the beginning of a long class or module. */
  members: Array<OutlineEntry>
}

/** What a trigger does, for wording in any language. */
export type Explanation = {
  /** The calls that it stops. */
  holds: Array<Action>
  /** The calls whose result it comes with. */
  accompanies: Array<Action>
  intents: Array<string>
  errors: Array<string>
  paths: Array<string>
  notPaths: Array<string>
  hosts: Array<string>
  tags: Array<string>
  adds: Array<string>
  always: boolean
  notCommands: Array<string>
  unlessRan: Array<string>
  afterChanging: Array<string>
  branches: Array<string>
  unlessAsked: boolean
}

export type FailingLesson = {
  id: string
  title: string
  outcomes: Outcomes
}

export type FailureKind =
  | 'auth' | 'payment_required' | 'timeout' | 'rate_limited' | 'server' | 'bad_request' | 'network' | 'malformed' | 'config' | 'cancelled'
  /** Not asked, because it has failed too often of late. */
  | 'paused'

export type FeatureName = 'tail' | 'dedup' | 'toolset' | 'readMany'

export type FileOutline = {
  path: string
  lines: number
  entries: Array<OutlineEntry>
}

/** It quotes a file that may not be trusted, so it is for the user alone. */
export type FileProblem = {
  file: string
  line: number
  problem: string
}

export type FileSummary = {
  path: string
  /** Its largest public symbols, or a document's title. */
  main: Array<string>
  /** How many symbols it has in all. */
  symbols: number
}

export type FileUsages = {
  path: string
  usages: Array<Usage>
}

export type FolderOutline = {
  path: string
  folders: Array<Subfolder>
  files: Array<FileSummary>
}

export type Form = {
  kind: Kind
  title: string
  pattern: string
  fix: string
  topic: string
  choice: string
  reason: string
  problem: string
  solution: string
  body: string
  steps: Array<string>
  tags: Array<string>
  files: Array<string>
  symbols: Array<string>
  trigger: TriggerForm
}

export type FoundOutline = {
  outline: Outline
  /** Only for the project. */
  facts: ProjectFacts | null
  /** Those anchored to the symbols shown. */
  lessons: Array<AnchoredLesson>
  /** What the paths are relative to. */
  root: string
  partial: boolean
  /** What was skipped or unchecked. */
  notes: Array<string>
}

export type GetActivity = {
  limit: number
}

export type GetBudget = Record<string, never>

export type GetDrafts = Record<string, never>

export type GetEarlierSteps = {
  id: string
}

export type GetGlance = Record<string, never>

export type GetHomes = {
  id: string
}

export type GetIndex = Record<string, never>

export type GetInsight = {
  id: string
}

export type GetOutline = {
  /** A folder, a file or `file:line`. Without it, the project. */
  path: string | null
}

export type GetPulse = Record<string, never>

export type GetReminders = {
  /** That of the last reply. */
  cursor: string | null
}

/** The index learns of an edit only when it is next searched, so the view looks at the files that it shows. */
export type GetStamp = {
  files: Array<string>
}

export type GetSummons = Record<string, never>

export type GetSwitches = Record<string, never>

export type GetTimeline = {
  id: string
}

export type GetUsages = {
  symbol: string
}

export type GetVerdicts = {
  limit: number
  /** Also those that change nothing. */
  all: boolean
}

export type Glance = {
  unfinished: number
  insights: number
  ruleFiles: Array<string>
  /** A switch keeps every rule from firing. */
  rulesOff: boolean
  /** The first few of those in force. */
  rules: Array<ListedRule>
  ruleCount: number
}

export type Hit = {
  path: string
  /** The symbol's lines, or the snippet's if there is none or it lies deep in a long one. In a PDF, the page. */
  line: number
  endLine: number
  page?: number | null
  /** What `page` counts. */
  unit?: Unit | null
  /** In a notebook, counted from 1. */
  cell?: number | null
  /** `doc`, `text`, or the kind of the symbol. */
  kind: string
  /** The signature or heading. */
  title: string
  symbol?: string | null
  container?: string | null
  /** Consecutive lines of the file, the first being `snippet_line`. */
  snippet: string
  snippetLine: number
  /** Always `exact`: a hit is made only from a file that was just found unchanged. */
  status: string
  score: number
  /** For a document, the symbols that it mentions; for a symbol, the documents that mention it. */
  references?: Array<Reference>
  /** Other versions of this page, which are not shown. */
  copies?: Array<string>
}

export type Hits = {
  hits: Array<MarkedHit>
  cited: Record<string, CitedFile>
  /** The index was not complete. */
  partial: boolean
}

/** The projects that a global insight can be demoted to, by the names of their folders. */
export type Homes = {
  here: string
  /** If that is known, and is another project. */
  cameFrom: string | null
}

export type HotFile = {
  path: string
  edited: boolean
}

export type IndexState = {
  files: number
  documents: number
  symbols: number
  indexedAt: string | null
  /** Present while a scan runs. */
  progress: Progress | null
  troubles: Array<Skipped>
  troubleCount: number
}

export type InsightAction =
  | 'confirm' | 'trust' | 'promote' | 'demote' | 'archive' | 'delete' | 'restore' | 'purge'
  /** Demotes a global insight to the project that it came from. */
  | 'sendHome'
  /** Drops the change that waits for approval. */
  | 'turnDown'

export type InsightCard = {
  id: string
  /** As much of the id as tells it from every other insight's. */
  shortId: string
  offers: Array<Offer>
  scope: Scope
  state: State
  /** False until the user approves it for every project. */
  trusted: boolean
  /** Stands for its text as shown, with the change that waits. */
  digest: string
  /** The approved text, if a change waits. */
  form: Form
  waiting: WaitingChange | null
  /** For a changed shared file, the text that stays in use until it is approved. */
  replaces: Wording | null
  /** Absent if it has no trigger that can fire. */
  fires: Explanation | null
  triggerNotes: Array<string>
  taskTitle: string | null
  source: string
  archivedBecause: string | null
  hits: number
  lastHitAt: string | null
  createdAt: string
  revisions: number
  checked: Checked
  shared: Sharing | null
  /** The shared file with its id, from which it would come back after a purge. */
  heldBy: string | null
  /** For a draft, how often its failure was met. */
  occurrences: number
  outcomes: Outcomes
}

export type InsightDetail = {
  card: InsightCard
  /** The latest first. */
  history: Array<Version>
}

export type InsightPage = {
  insights: Array<InsightCard>
  page: number
  pageSize: number
  /** How many pass the filters in each scope. */
  found: ScopeCounts
  /** How many in this scope wait for the user's trust, whatever the filters. */
  untrusted: number
  drafts: number
  /** The files in `.throughline/` that cannot be read. */
  problems: Array<FileProblem>
}

export type JudgeUsage = {
  inputTokens: number
  outputTokens: number
}

export type Kind = 'lesson' | 'decision' | 'procedure' | 'experience'

export type LargeResult = {
  tool: string
  /** The command, path or pattern, with secrets masked. */
  label: string
  step: number
  chars: number
}

export type Link =
  /** `file` is absolute, and `cited` is how the answer names the place. */
  | { kind: 'file'; file: string; line: number | null; cited: string; text: string }
  | { kind: 'insight'; id: string; text: string }

export type ListInsights = {
  scope: Scope
  shelf: Shelf
  kind: Kind | null
  query: string
  order: Order
  /** Counted from 0. One past the end gives the last. */
  page: number
}

export type ListRules = {
  query: string
  /** Of each of the two lists. */
  limit: number
}

export type ListTasks = {
  archived: boolean
  /** With `archived`: those in the trash. */
  trashed?: boolean
  limit: number
}

export type ListedRule = {
  /** `path:line` */
  id: string
  /** Changes with its text, and not with its line. */
  key: string
  /** The folder that it is for, if not the whole project. */
  folder: string | null
  text: string
  state: RuleState
  /** Also while it is muted. */
  isCorrected: boolean
  /** What it does, or would do if it were not muted. */
  does: Array<Explanation>
  /** The lessons that cite its line. */
  lessons: Array<string>
  fired: number
  lastFiredAt: string | null
}

/** A call that was held, or whose result brought something. */
export type LoggedCall = {
  /** The host's, if it gives one. */
  id: string | null
  tool: string
  /** The start of its command, or of the paths that it writes. */
  text: string
  held: boolean
}

/** A field as it read before it was replaced. */
export type Lost = {
  field: string
  text: string
}

export type MarkedHit = {
  hit: Hit
  /** The hit's snippet. */
  lines: Array<MarkedLine>
  /** The line with the most of the query in it. */
  line: number
}

export type MarkedLine = {
  /** The line in pieces. Every second one is a match. */
  pieces: Array<string>
}

export type Mention = {
  reminder: Reminder
  channel: Channel
  /** The two halves of the log's reason, as in `command:make deploy`. */
  cause: string
  detail: string
}

export type Moment = {
  at: string
  kind: MomentKind
  /** The words, the command, or a commit's short hash and subject. */
  text: string
  /** The lines in which a check failed. */
  detail: string
  /** A later moment with the same subject takes this one's place. Only checks and commits have one. */
  subject: string
}

export type MomentKind =
  | 'personNote' | 'agentNote' | 'passed' | 'commit'
  /** A message of the person's. */
  | 'person'
  /** Words of the agent's. */
  | 'agent'
  /** A check, such as a run of the tests, by how it ended. */
  | 'failed'
  /** A check whose outcome neither its exit code nor its output told. */
  | 'ran'
  /** A command that took changes back. */
  | 'undo'

/** A muted lesson is an archived one. */
export type MuteLesson = {
  id: string
  muted: boolean
}

export type Note =
  /** `version` is the one to go back to. A change that waits for approval is undone without one. */
  | { kind: 'replaced'; id: string; version: number | null; lost: Array<Lost> }
  | { kind: 'opposed'; id: string; says: string }
  | { kind: 'similar'; id: string; says: string }
  | { kind: 'promotedToProject'; tasks: number }
  | { kind: 'promotedToGlobal' }
  | { kind: 'awaitsTrust' }
  /** A model changed or forgot a global insight that the user had approved. */
  | { kind: 'changeAwaitsTrust' }
  /** Changes that waited for approval were dropped. */
  | { kind: 'turnedDown'; count: number }
  /** Anchored symbols or files that were not found again. */
  | { kind: 'codeGone'; names: Array<string> }
  /** It was saved without files or symbols, and its own words name these. */
  | { kind: 'anchoredToNamed'; names: Array<string> }
  /** A global insight is tied to the code of another project. */
  | { kind: 'anchoredElsewhere' }
  /** Decay or a cap archived others; `ids` are the first few. */
  | { kind: 'retired'; count: number; ids: Array<string>; reason: string }
  | { kind: 'outsideFiles'; files: Array<string> }
  /** Such as why a symbol could not be anchored. */
  | { kind: 'detail'; text: string }

export type Offer =
  | 'confirm' | 'trust' | 'share' | 'promote' | 'demote' | 'archive' | 'delete' | 'restore' | 'purge'
  /** Its text, or a return to an earlier version. */
  | 'edit'

export type Op =
  | 'deploy' | 'fetch-web' | 'file-delete' | 'file-write' | 'git-commit' | 'git-push' | 'go-public' | 'index-doc' | 'migrate' | 'npm-publish' | 'query-memory' | 'read-image' | 'release' | 'render-doc' | 'run-bench'
  /** A shell call with no other op. */
  | 'shell-run'

export type Order = 'newest' | 'mostUsed'

/** Counted in conversations, since its text last changed. */
export type Outcomes = {
  shown: number
  cameBack: number
}

export type Outline =
  | ({ form: 'project' } & Overview)
  | ({ form: 'folder' } & FolderOutline)
  | ({ form: 'file' } & FileOutline)
  | ({ form: 'pages' } & PagedOutline)
  | { form: 'symbols'; symbols: Array<Definitions> }

export type OutlineEntry = {
  name: string
  container: string | null
  /** `heading`, `text`, or the kind of the symbol. */
  kind: string
  /** The signature or heading. */
  title: string
  line: number
  endLine: number
  /** How many entries enclose it. */
  depth: number
}

export type OutlinePlace = {
  path: string
  entry: OutlineEntry
}

/** A feature that has no effect in this conversation's folder, however its switch stands. */
export type Overruled = {
  feature: FeatureName
  /** The config key that decides so. */
  by: string
}

export type Overview = {
  files: number
  /** Files of code, by extension. */
  languages: Array<Tally>
  /** The top-level folders with their files, the project's own code first. Those with code name their largest folders. */
  layout: Array<Tally>
  /** How many top-level folders are left out. */
  moreFolders: number
  rootFiles: Array<string>
  /** The files or packages that most others import, with their main symbols. */
  mostUsed: Array<Tally>
  /** Whether the importers were counted in a sample of the files. */
  isSampled: boolean
}

export type PagedOutline = {
  path: string
  unit: Unit
  /** Only those that hold text. */
  pages: Array<TitledPage>
}

export type Point = 'tool.admission' | 'tool.injection' | 'tool.risk' | 'turn.completion' | 'turn.continue' | 'memory.capture' | 'judge.items' | 'cli.judge' | 'mcp.judge_ask'

/** The system prompt and tool table, which every request starts with. */
export type Prefix = {
  chars: number
  systemChars: number
  /** The part of `systemChars` that is a skill catalogue. */
  skillChars: number
  warnAtTokens: number
  tooLarge: boolean
}

export type Problem = {
  feature: string
  problem: string
  at: string
}

export type Progress = {
  read: number
  planned: number
}

export type ProjectCommand = {
  purpose: Purpose
  command: string
  /** The file that gives it. */
  source: string
}

export type ProjectFacts = {
  name: string
  about: string | null
  commands: Array<ProjectCommand>
}

export type Proposer = 'modelHere' | 'modelElsewhere' | 'import'

export type Pulse = {
  /** Changes whenever any process changes anything that the panel shows, except the index. */
  cursor: string
  degraded: number
}

export type Purpose = 'build' | 'test' | 'lint'

export type Reference = {
  /** The symbol's name, or the document's heading. */
  name: string
  path: string
  line: number
  page?: number | null
}

/** Why a request was not carried out. The panel acts on the first four, and words them itself. */
export type Refusal =
  | { code: 'conflict' }
  | { code: 'readOnly' }
  | { code: 'repeatedStep' }
  | { code: 'secret'; field: string }
  | { code: 'failed'; message: string }

/** A lesson or rule as it is now. */
export type Reminder =
  | { kind: 'lesson'; id: string; title: string; advice: string; scope: Scope; state: State }
  /** `id` is its `path:line`, and `file` is absolute. */
  | { kind: 'rule'; id: string; key: string; text: string; file: string; line: number; muted: boolean }
  | { kind: 'lessonGone' }
  /** It has been reworded or removed. */
  | { kind: 'ruleGone'; id: string }

export type Reminders = {
  cursor: string
  /** Oldest first. */
  episodes: Array<Episode>
}

export type RevertInsight = {
  id: string
  version: number
}

export type RuleCard = {
  rule: ListedRule
  /** Where a correction starts from. */
  form: TriggerForm
}

export type RuleChange =
  | { to: 'muted' }
  | { to: 'unmuted' }
  | { to: 'corrected'; trigger: TriggerForm }
  | { to: 'asRead' }

export type RuleShelf = {
  files: Array<string>
  /** Files that could not be read. */
  unread: Array<string>
  rules: Array<RuleCard>
  ruleCount: number
  unclear: Array<RuleCard>
  unclearCount: number
}

export type RuleState =
  | 'understood' | 'corrected' | 'muted' | 'unclear'
  /** Not understood, but a lesson cites its line. */
  | 'learned'

export type SampleKind =
  | 'command' | 'message'
  /** The path of a file that the agent edits. */
  | 'write'
  /** What an edit adds. */
  | 'text'

export type Saved = {
  id: string
  scope: Scope
  /** It went into an insight that it repeats or corrects. */
  merged: boolean
  notes: Array<Note>
  /** As it was stored, for a user who has gone on typing. */
  form: Form
}

/** Characters over all requests. */
export type Savings = {
  /** Only what the model would have received after the host's own cuts. */
  saved: number
  /** Output that was left out and then read back. */
  rereads: number
  /** Throughline's own schemas, guidance and injections. */
  ownCost: number
  /** `saved` less the other two. */
  net: number
  /** Results that were shortened by an unknown amount, which `saved` and `net` leave out. */
  unmeasured: number
}

export type Scope = 'task' | 'project' | 'global'

export type ScopeCounts = {
  task: number
  project: number
  global: number
}

export type SearchFiles = {
  query: string
  within: Within
}

export type SetSwitch = {
  key: Switch
  /** Absent to follow the config again. */
  on: boolean | null
}

export type ShareInsight = {
  id: string
  /** Of the text that the card showed. */
  digest: string
}

/** How an insight stands to its file in this checkout. */
export type Sharing = {
  file: string
  /** It has been changed here since, and the file has not. */
  outdated: boolean
}

export type Shelf =
  | 'drafts' | 'untrusted' | 'archived' | 'trash'
  /** Neither archived nor in the trash. */
  | 'current'
  /** In use, and its code has changed or gone. */
  | 'review'

export type ShownInsight = {
  id: string
  digest: string
}

/** What has become of one anchor. */
export type Sighting = {
  status: Status
  symbol: string | null
  /** Where it was anchored. */
  file: string
  /** Where it is now, unless it is gone. */
  path: string | null
  line: number | null
  endLine: number | null
  /** It is not in its file, and the index was not ready to say where else it may be. */
  partial: boolean
}

/** A request's characters, by where they come from. */
export type Sizes = {
  /** The system prompt, less a skill catalogue and Throughline's guidance in it. */
  system: number
  /** The schemas of all tools but Throughline's. */
  tools: number
  ownTools: number
  guidance: number
  skills: number
  /** What the human wrote. */
  user: number
  /** Instructions, notices and summaries from the host and other plugins. */
  host: number
  /** Throughline's lessons and task cards, and its answers to the calls that it held. */
  injections: number
  /** The model's text, reasoning and tool arguments. */
  assistant: number
  results: number
}

export type Skipped = {
  path: string
  reason: string
}

export type StartIndexing = Record<string, never>

/** Whether an insight is served, and if not, why. */
export type State = 'active' | 'untrusted' | 'draft' | 'archived' | 'trashed'

export type Status =
  | 'unanchored' | 'exact' | 'changed' | 'gone'
  /** The same code is in another file or class. */
  | 'moved'

export type SteerRule = {
  /** Not its line, which may have moved since the page was drawn. */
  key: string
  change: RuleChange
}

/** One entry of the host's todo list, in the host's shape. */
export type Step = {
  content: string
  status: StepStatus
}

export type StepEdit =
  | { kind: 'add'; text: string }
  | { kind: 'status'; step: StepRef; status: StepStatus }
  | { kind: 'text'; step: StepRef; text: string }
  /** `step` takes the place of `to`. */
  | { kind: 'move'; step: StepRef; to: StepRef }
  | { kind: 'remove'; step: StepRef }
  /** Back to earlier steps, counted from 1 for the oldest; by default the latest. */
  | { kind: 'revert'; version: number | null }

/** The step that someone means. */
export type StepRef = {
  /** Counted from 0. */
  at: number
  /** What they saw there. It finds the step if the list has shifted since. */
  content: string | null
}

export type StepStatus = 'in_progress' | 'completed' | 'pending'

export type Subfolder = {
  /** Down to where it branches, as `src/main/java/org/shop` does. */
  path: string
  files: number
}

export type Subject =
  | { of: 'task'; id: string }
  | { of: 'insight'; id: string }
  | { of: 'rule'; key: string }

/** Whether this conversation has asked for the panel. */
export type Summons = {
  /** How long ago the model called `show_task_panel`. Not a time, because the browser may have another clock. */
  byToolMsAgo: number | null
  /** The last command had no arguments. */
  byCommand: boolean
}

/** Named by its config key. */
export type Switch = 'autoContext.enabled' | 'autoContext.hold' | 'autoContext.rules' | 'tasklist.enabled' | 'tasklist.record' | 'tasklist.syncHostOnAdopt' | 'lazyIndexing' | 'reflection.enabled' | 'llmQueryExpansion'

export type SwitchBudget = {
  /** Absent for the master switch. */
  feature: FeatureName | null
  on: boolean
}

export type SwitchState = {
  key: Switch
  on: boolean
  /** Set in the card, and no longer by the config. */
  chosen: boolean
  needs: Switch | null
  /** The switch that keeps it from having its effect, which may be itself. Absent while it is in force. */
  stoppedBy: Switch | null
}

export type Tally = {
  name: string
  count: number
  parts: Array<string>
}

export type TaskCard = {
  id: string
  /** As much of the id as tells it from every other task's. */
  shortId: string
  title: string
  steps: Array<Step>
  /** How many earlier versions of the steps there are. */
  versions: number
  /** Hottest first. */
  files: Array<HotFile>
  insights: Array<TaskInsight>
  insightCount: number
  branch: string | null
  done: boolean
  bound: boolean
  archived: boolean
  trashed: boolean
  trusted: boolean
  /** Of what `trust` would approve. */
  digest: string
  lastActiveAt: string
}

export type TaskInsight = {
  id: string
  kind: Kind
  title: string
  draft: boolean
}

export type TaskList = {
  /** The conversation's own first, then the most recently active. */
  tasks: Array<TaskCard>
  open: number
  archived: number
  trashed: number
}

/** What a step was told about tasks. */
export type TaskNews =
  | { kind: 'task'; id: string }
  | { kind: 'taskLeft' }
  | { kind: 'openTasks' }
  | { kind: 'noteWanted' }

export type TitledPage = {
  number: number
  /** Its title, after those that it stands under. A PDF's pages have none. */
  headings: Array<string>
}

export type ToolSize = {
  name: string
  chars: number
}

export type ToolTable = {
  count: number
  chars: number
  largest: Array<ToolSize>
  hidden: Array<ToolSize>
}

export type Trial = {
  fires: Explanation | null
  notes: Array<string>
  /** Absent for a blank sample. */
  outcome: TrialOutcome | null
  /** What the gate takes the sample call to do. */
  readAs: Array<Action>
}

export type TrialOutcome = 'held' | 'delivered' | 'quiet'

export type TriggerForm = {
  commands: Array<string>
  ops: Array<string>
  writes: Array<string>
  intents: Array<string>
  errors: Array<string>
  paths: Array<string>
  notPaths: Array<string>
  hosts: Array<string>
  tags: Array<string>
  adds: Array<string>
  notCommands: Array<string>
  unlessRan: Array<string>
  afterChanging: Array<string>
  branches: Array<string>
  unlessAsked: boolean
  always: boolean
  prevents: string
  hold: boolean
}

export type TrustAll = {
  scope: Scope
  /** The cards on screen. Whatever has arrived or changed since goes on waiting. */
  shown: Array<ShownInsight>
}

export type TryTrigger = {
  trigger: TriggerForm
  sample: string
  sampleKind: SampleKind
}

/** What a document is divided into. */
export type Unit =
  | 'page' | 'slide' | 'sheet'
  /** A Word file has no pages until it is laid out, so it is cut at its headings. */
  | 'section'

/** One line that holds the name. */
export type Usage = {
  line: number
  kind: UsageKind
  /** The enclosing symbol, as `Cart.total` for a method, or in a document the heading. */
  within: string | null
  test: boolean
  /** The line, trimmed and clipped. */
  source: string
  /** Which of the meanings it has, if imports and containers show that. */
  meaning: number | null
}

/** Tokens, as the provider counted them. */
export type Usage2 = {
  /** Without those read from the cache or written to it. */
  inputTokens: number
  cacheReadTokens: number
  cacheWriteTokens: number
  outputTokens: number
  reasoningTokens: number
}

/** Where a line has the name more than once, it counts as the first of these that applies. */
export type UsageKind =
  | 'definition' | 'import' | 'call' | 'reference'
  /** A mention in a comment, a string, a document or a data file. */
  | 'text'

export type UsageList = {
  /** Without its container. */
  name: string
  /** Definitions and uses. */
  total: number
  mentions: number
  /** What each usage's `meaning` stands for, as `Cart.total`. */
  meanings: Array<UsageMeaning>
  /** Usages before mentions, as many as a page should hold. */
  files: Array<FileUsages>
  cited: Record<string, CitedFile>
  leftOut: number
  partial: boolean
}

export type UsageMeaning = {
  name: string
  path: string
}

export type VerdictCard = {
  id: string
  at: string
  point: Point
  /** The effect is only what would have happened. */
  shadow: boolean
  effect: Effect | null
  /** Why the judge gave no answer. */
  failure: FailureKind | null
  subject: string | null
  /** Those that were asked. */
  judges: Array<string>
  usage: JudgeUsage | null
  latencyMs: number
}

export type Verdicts = {
  /** Whether the judge is on. */
  judging: boolean
  /** The latest first. */
  items: Array<VerdictCard>
  total: number
  /** How many of them change nothing, in shadow or out of it. */
  quiet: number
  /** Of them all. */
  usage: JudgeUsage | null
}

export type Version = {
  /** From 1, the oldest. */
  number: number
  until: string
  wording: Wording
}

export type WaitingChange = {
  from: Proposer
  /** Absent if the change is a move to the trash. */
  wording: Wording | null
}

export type Within = 'all' | 'code' | 'docs'

export type Wording = {
  form: Form
  fires: Explanation | null
}

export type Written = {
  file: string
  /** So it would never reach anyone. */
  isIgnored: boolean
}
