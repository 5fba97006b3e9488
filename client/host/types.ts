// The parts of dsh's client that we touch, across the versions we run on. Its packages are never imported.
import type { ComponentType } from 'react'
import type { Link } from '../protocol'

export interface Context {
  inject<Name extends keyof Services>(names: Name[], use: (scope: Context & Pick<Services, Name>) => void): unknown
  effect(setUp: () => () => void): unknown
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined
  on(event: 'command/executed', listener: (sessionId: string, name: string, result: CommandResult) => void): unknown
  on(event: 'connection/reset', listener: () => void): unknown
}

export type WithService = <Name extends keyof Services>(
  name: Name,
  mount: (service: Services[Name], scope: Context) => unknown,
) => void

export interface Services {
  connection: {
    rpc: { call(channel: string, endpoint: string, payload: unknown, signal?: AbortSignal): Promise<RpcResult> }
    /** Only the hosts that have no routes under `/api` for plugins have this. */
    hostDescription?: object
  }
  locale: { getSnapshot(): { active: string }; subscribe(listener: () => void): () => void }
  slots: {
    inject(name: string, register: () => unknown): unknown
    register<Props>(options: SlotOptions, component: ComponentType<Props>): () => void
    entries(name: string): SlotEntry[]
    subscribe(name: string, listener: () => void): () => void
  }
  inputTriggers: { registerSource(source: MenuSource): () => void }
  commandUi: { decorate(decoration: { name: string; available(): boolean; ui: object }): () => void }
  'remote.commands': {
    execute(sessionId: string, line: string, attachments: []): Promise<RpcResult<{ result: CommandResult } | undefined>>
    list(sessionId: string): Promise<RpcResult<{ name: string }[]>>
  }
  layout: { selectPanel(panel: null): void }
  sidebarRight: {
    /** The conversation on screen. The sidebar of dsh 0.1.5 has a function here, and no place for our panel. */
    mounted: { getSnapshot?(): string | undefined }
    openTab(kind: string): void
  }
  sidebarRightTabs: { register(type: TabType): () => void }
  'remote.skills': { list(request: { sessionId: string }): Promise<RpcResult<{ skills: { name: string }[] }>> }
  /** Only its presence matters. */
  configForms: object
}

export interface CommandResult {
  kind: string
  text?: string
}

export type RpcResult<Value = unknown> = { ok: true; value: Value } | { ok: false; error: { message: string } }

export interface SlotOptions {
  name: string
  id?: string
  key?: string
  /** Of the entries with one key, the lowest is drawn. Two with the same priority make the second throw. */
  priority?: number
  /** The dictionary that the component's `t` reads. */
  locale?: string
}

interface SlotEntry {
  component: unknown
  options: SlotOptions
  locale?: string
  inject?: unknown
  store?: unknown
  children?: unknown
}

/** What the slots of the chat pass. */
export interface ChatProps {
  sessionId: string
  openFile(path: string, options: { line?: number }): unknown
}

export interface ToolProps extends ChatProps {
  toolName: string
  callId: string
  block: {
    /** While the call runs. */
    argsRaw?: string
    /** The rest, once it has ended. */
    call?: { argsRaw: string } | null
    content?: { type: string; text?: string }[]
    isError?: boolean
    error?: { code?: string }
    meta?: { links?: Link[] }
  }
  useDisclosure(): { expanded: boolean; toggle(): void }
}

export interface TabType {
  id: string
  kind: string
  title(): string
  keepMounted: boolean
  /** Its entries on the sidebar's start page. */
  guide: { id: string; order: number; title(): string; description(): string; icon: ComponentType<{ size: number }> }[]
}

export interface TabProps extends SlotProps {
  sessionId: string
  useTabInfo(): {
    sidebar: { expanded: boolean }
    tab: { visible: boolean; actions: { close(): void; openResource(address: string, options: object): void } }
  }
}

export interface MenuSource {
  trigger: '/'
  name: string
  order: number
  candidates(session: unknown, request: { query: string; position: string }): Promise<MenuItem[]>
  onPick(pick: { candidate: MenuItem }): { text: string }
  matchEnter?(session: { sessionId: string }, line: string): Promise<{ claim: Claim } | 'handled' | undefined>
}

/** What the slots around the composer pass. */
export interface ComposerProps {
  sessionId: string
  session: { running: boolean }
  input: { draft: string; phase: string }
  inputActions: { setDraft(text: string): void }
}

interface Claim {
  token: string
  submit(rest: string): Promise<CommandResult>
}

export interface MenuItem {
  name: string
  section: string
  value: string
}

type Selector<State> = <Value>(select: (state: State) => Value) => Value

/** What every slot passes to its component. */
export interface SlotProps {
  useSessions: Selector<SessionList>
  useWorkspaces: Selector<WorkspaceList>
}

export interface SessionList {
  /** dsh 0.2 has no such field, only `retainedBy`. */
  current?: string
  byId: Record<string, ListedSession | undefined>
}

interface ListedSession {
  cwd?: string
  running?: boolean
  updatedAt?: number
  retainedBy?: { mainView?: number }
}

export interface WorkspaceList {
  items?: { workspaceId: string }[]
  recentWorkspaceId?: string
}
