import { useEffect, useRef } from 'react'
import type { InsightPage, Kind, Order, Scope, Shelf } from '../../protocol'
import { useAct, useKeptHere, useQuery, useSettled } from '../../state/data'
import { panel } from '../../state/panel'
import { useStore } from '../../state/store'
import { useText } from '../../text'
import { Button, IconButton, SearchBox, Segments, Select } from '../../ui/controls'
import { Callout, Empty, Loaded } from '../../ui/states'
import { type Draft, newDraft } from './draft'
import { Editor } from './Editor'
import { Insight } from './Insight'
import { RulesShelf } from './RulesShelf'
import { onFirstClick } from './Versions'

interface Filters {
  scope: Scope
  shelf: Shelf
  kind: Kind | 'any'
  query: string
  order: Order
  page: number
  /** One insight to show in place of the list. */
  only?: string
  /** The repository's rules are shown in place of the list. */
  rules?: boolean
}

const UNFILTERED = { shelf: 'current', kind: 'any', query: '', page: 0 } as const
const AT_FIRST: Filters = { ...UNFILTERED, scope: 'project', order: 'newest' }

export function MemoryView() {
  const [filters, setFilters] = useKeptHere('memory filters', AT_FIRST)
  const [draft, setDraft] = useKeptHere<Draft | undefined>('memory draft', undefined)
  const destination = useStore(panel, (state) => state.destination)
  useEffect(() => {
    if (!destination) return
    setFilters(
      'insightId' in destination ? { ...AT_FIRST, only: destination.insightId } : { ...AT_FIRST, ...destination },
    )
    panel.set({ destination: undefined })
  }, [destination, setFilters])

  if (draft) {
    const showSaved = (scope: Scope) => draft.id || setFilters({ ...AT_FIRST, scope })
    return <Editor draft={draft} onChange={setDraft} onSaved={showSaved} />
  }
  if (filters.only) {
    return <Single id={filters.only} onEdit={setDraft} onBack={() => setFilters({ ...filters, only: undefined })} />
  }
  return (
    <List filters={filters} onFilter={(change) => setFilters({ ...filters, page: 0, ...change })} onEdit={setDraft} />
  )
}

function Single({ id, onEdit, onBack }: { id: string; onEdit(draft: Draft): void; onBack(): void }) {
  const text = useText()
  return (
    <>
      <div className="tl-row">
        <Button look="quiet" icon="left" onClick={onBack}>
          {text.memory.back}
        </Button>
      </div>
      <Loaded query={useQuery('insight', { id })}>{({ card }) => <Insight card={card} alone onEdit={onEdit} />}</Loaded>
    </>
  )
}

interface ListProps {
  filters: Filters
  onFilter(change: Partial<Filters>): void
  onEdit(draft: Draft): void
}

function List({ filters, onFilter, onEdit }: ListProps) {
  const [text, act] = [useText(), useAct()]
  const words = text.memory
  const { scope, shelf, kind, order, page } = filters
  const query = useSettled(filters.query)
  const list = useQuery('insights', { scope, shelf, kind: kind === 'any' ? null : kind, query, order, page })
  const isFiltered = shelf !== 'current' || kind !== 'any' || query.trim() !== ''
  const create = () => onEdit(newDraft(scope, kind === 'any' ? 'lesson' : kind))
  const trustAll = ({ insights }: InsightPage) =>
    act('trustAll', { scope, shown: insights.map(({ id, digest }) => ({ id, digest })) })

  const nothing = isFiltered ? (
    <Empty icon="search" title={words.noMatch} help={words.noMatchHelp}>
      <Button onClick={() => onFilter(UNFILTERED)}>{words.clear}</Button>
    </Empty>
  ) : (
    <Empty icon="bookmark" title={words.empty} help={words.emptyHelp[scope]} />
  )

  const strip = (
    <Segments
      label={words.scope}
      value={filters.rules ? 'rules' : scope}
      options={{ ...text.scopes, rules: text.rules.shelf }}
      counts={list.value?.found}
      onChange={(chosen) => onFilter(chosen === 'rules' ? { rules: true } : { scope: chosen, rules: false })}
    />
  )
  if (filters.rules) {
    return (
      <>
        {strip}
        <RulesShelf query={filters.query} onQuery={(query) => onFilter({ query })} />
      </>
    )
  }

  return (
    <>
      {strip}
      <div className="tl-row">
        <SearchBox label={words.search} value={filters.query} onChange={(query) => onFilter({ query })} />
        <Button icon="plus" onClick={create}>
          {words.create}
        </Button>
      </div>
      <div className="tl-row tl-filters">
        <Select
          label={words.kind}
          value={kind}
          options={{ any: words.anyKind, ...text.kinds }}
          onChange={(kind) => onFilter({ kind })}
        />
        <Select label={words.shelf} value={shelf} options={words.shelves} onChange={(shelf) => onFilter({ shelf })} />
        <Select label={words.order} value={order} options={words.orders} onChange={(order) => onFilter({ order })} />
      </div>
      <Loaded query={list}>
        {(shown) => (
          <>
            {shown.untrusted > 0 && (
              <Callout tone="warn">
                <div className="tl-row tl-spread">
                  {words.waiting(shown.untrusted)}
                  {shelf === 'untrusted' && !list.outdated && shown.found[scope] === shown.untrusted ? (
                    <Button onClick={onFirstClick(() => trustAll(shown))}>
                      {shown.insights.length < shown.untrusted
                        ? words.trustPage(shown.insights.length)
                        : words.trustAll}
                    </Button>
                  ) : (
                    <Button onClick={() => onFilter({ ...UNFILTERED, shelf: 'untrusted' })}>{words.review}</Button>
                  )}
                </div>
              </Callout>
            )}
            {shown.drafts > 0 && shelf !== 'drafts' && (
              <Callout>
                <div className="tl-row tl-spread">
                  {words.draftsWaiting(shown.drafts)}
                  <Button onClick={() => onFilter({ ...UNFILTERED, shelf: 'drafts' })}>{words.showDrafts}</Button>
                </div>
              </Callout>
            )}
            {scope === 'project' && shown.problems.length > 0 && (
              <Callout tone="warn">
                <p>{text.sharing.unreadable}</p>
                {shown.problems.map(({ file, line, problem }) => (
                  <p key={file}>{`${file}:${line}: ${problem}`}</p>
                ))}
              </Callout>
            )}
            <div className="tl-stack" aria-busy={list.outdated} tabIndex={-1}>
              {shown.insights.map((card) => (
                <Insight key={card.id} card={card} onEdit={onEdit} />
              ))}
              {shown.insights.length === 0 && nothing}
            </div>
            <Pager shown={shown} total={shown.found[scope]} onTurn={(page) => onFilter({ page })} />
          </>
        )}
      </Loaded>
    </>
  )
}

function Pager({ shown, total, onTurn }: { shown: InsightPage; total: number; onTurn(page: number): void }) {
  const words = useText().memory
  const bar = useRef<HTMLDivElement>(null)
  const { page, pageSize, insights } = shown
  if (total <= pageSize) return null
  const [first, last] = [page * pageSize + 1, page * pageSize + insights.length]

  // Not `disabled`, which would drop the keyboard's focus on reaching either end.
  const turn = (to: number, possible: boolean) => ({
    'aria-disabled': !possible,
    onClick() {
      if (!possible) return
      onTurn(to)
      bar.current?.closest('.tl-view')?.scrollTo(0, 0)
    },
  })
  return (
    <div ref={bar} className="tl-row tl-spread tl-pager">
      <IconButton icon="left" label={words.previous} {...turn(page - 1, page > 0)} />
      <span className="tl-muted" aria-live="polite">
        {words.range(first, last, total)}
      </span>
      <IconButton icon="right" label={words.next} {...turn(page + 1, last < total)} />
    </div>
  )
}
