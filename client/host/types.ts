// The parts of dsh's client that we touch, across the versions we run on. Its packages are never imported.
import type { ComponentType } from 'react'

export interface Context {
  inject<Name extends keyof Services>(names: Name[], use: (scope: Context & Pick<Services, Name>) => void): unknown
  effect(setUp: () => () => void): unknown
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined
  on(event: 'command/executed', listener: (sessionId: string, name: string, result: CommandResult) => void): unknown
}

export type WithService = <Name extends keyof Services>(
  name: Name,
  mount: (service: Services[Name], scope: Context) => unknown,
) => void

export interface Services {
  connection: {
    rpc: { call(channel: string, endpoint: string, payload: unknown, signal?: AbortSignal): Promise<RpcResult> }
  }
  locale: { getSnapshot(): { active: string }; subscribe(listener: () => void): () => void }
  slots: {
    inject(name: string, register: () => unknown): unknown
    register<Props>(options: SlotOptions, component: ComponentType<Props>): unknown
  }
  inputTriggers: { registerSource(source: MenuSource): () => void }
  commandUi: { decorate(decoration: { name: string; available(): boolean; ui: object }): () => void }
  'remote.commands': {
    execute(sessionId: string, line: string, attachments: []): Promise<RpcResult<{ result: CommandResult } | undefined>>
  }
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
}

export interface MenuSource {
  trigger: '/'
  name: string
  order: number
  candidates(session: unknown, request: { query: string; position: string }): Promise<MenuItem[]>
  onPick(pick: { candidate: MenuItem }): { text: string }
  matchEnter?(session: { sessionId: string }, line: string): Promise<{ claim: Claim } | undefined>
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
  byId: Record<string, { running?: boolean; updatedAt?: number; retainedBy?: { mainView?: number } } | undefined>
}

export interface WorkspaceList {
  items?: { workspaceId: string }[]
  recentWorkspaceId?: string
}
