import { useEffect, useRef, useState } from 'react'
import type { InsightCard, InsightPage, Kind, Order, Saved, Scope, Shelf } from '../../protocol'
import { useAct, useKeptHere, useQuery, useSettled } from '../../state/data'
import { panel } from '../../state/panel'
import { useStore } from '../../state/store'
import { useUnsaved } from '../../state/unsaved'
import { useText } from '../../text'
import { Button, IconButton, SearchBox, Segments, Select } from '../../ui/controls'
import { NotInForce, WithSwitches } from '../../ui/InForce'
import { Callout, Empty, Loaded } from '../../ui/states'
import { type Draft, isTouched, keyOf, newDraft } from './draft'
import { Editor } from './Editor'
import { Insight } from './Insight'
import { RulesShelf } from './RulesShelf'
import { useReturnToList } from './scroll'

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
  const text = useText()
  const [filters, setFilters] = useKeptHere('memory filters', AT_FIRST)
  const [editing, setEditing, editingNow] = useKeptHere<string | undefined>('memory form', undefined)
  const [wasOpenedHere, setOpenedHere] = useState(false)
  const drafts = useUnsaved<Draft>('insights')
  const draft = drafts.entries.find(({ key }) => key === editing)?.value
  const { list, leave } = useReturnToList(draft !== undefined)

  const destination = useStore(panel, (state) => state.destination)
  useEffect(() => {
    if (!destination) return
    setFilters(
      'insightId' in destination ? { ...AT_FIRST, only: destination.insightId } : { ...AT_FIRST, ...destination },
    )
    setEditing(undefined)
    panel.set({ destination: undefined })
  }, [destination, setFilters, setEditing])

  /** Goes on with what was typed for the same insight, if anything was. */
  function open(fresh: Draft) {
    const key = keyOf(fresh)
    const begun = drafts.find(key)?.value
    if (!begun || !isTouched(begun)) {
      drafts.remove(key)
      drafts.put(key, fresh)
    }
    leave(fresh.id)
    setOpenedHere(true)
    setEditing(key)
  }
  const edit = ({ id, scope, form }: InsightCard) => open({ id, scope, base: form, form })

  function cancel(draft: Draft) {
    const key = keyOf(draft)
    if (isTouched(draft)) drafts.discard(key, () => setEditing(key))
    else drafts.remove(key)
    setEditing(undefined)
  }

  function close(draft: Draft, saved: Saved, rest?: Draft) {
    if (rest) drafts.put(keyOf(rest), rest)
    if (editingNow() !== keyOf(draft)) return
    if (saved.id !== draft.id) setFilters({ ...AT_FIRST, scope: saved.scope })
    setEditing(rest && keyOf(rest))
  }

  const setAside = drafts.entries.filter(({ key, value }) => isTouched(value) && !drafts.isSaving(key))
  return (
    <WithSwitches>
      {draft && (
        <Editor
          draft={draft}
          drafts={drafts}
          autoFocus={wasOpenedHere}
          onSaved={(saved, rest) => close(draft, saved, rest)}
          onCancel={() => cancel(draft)}
        />
      )}
      <div ref={list} className="tl-stack" hidden={draft !== undefined}>
        {!draft &&
          setAside.map(({ key, value }) => (
            <Callout key={key}>
              <div className="tl-row tl-spread">
                <span className="tl-clipped">
                  {text.form.unsaved(value.id ? value.base.title : text.memory.create)}
                </span>
                <Button onClick={() => open(value)}>{text.form.goOn}</Button>
              </div>
            </Callout>
          ))}
        {filters.only ? (
          <Single id={filters.only} onEdit={edit} onBack={() => setFilters({ ...filters, only: undefined })} />
        ) : (
          <List
            filters={filters}
            onFilter={(change) => setFilters({ ...filters, page: 0, ...change })}
            onCreate={open}
            onEdit={edit}
          />
        )}
      </div>
    </WithSwitches>
  )
}

function Single({ id, onEdit, onBack }: { id: string; onEdit(card: InsightCard): void; onBack(): void }) {
  const words = useText().memory
  return (
    <>
      <div className="tl-row">
        <Button look="quiet" icon="left" onClick={onBack}>
          {words.back}
        </Button>
      </div>
      <Loaded query={useQuery('insight', { id })}>
        {(found) =>
          found ? (
            <Insight key={found.card.id} card={found.card} alone onEdit={onEdit} />
          ) : (
            <Empty icon="bookmark" title={words.gone} help={words.goneHelp} />
          )
        }
      </Loaded>
    </>
  )
}

interface ListProps {
  filters: Filters
  onFilter(change: Partial<Filters>): void
  onCreate(draft: Draft): void
  onEdit(card: InsightCard): void
}

function List({ filters, onFilter, onCreate, onEdit }: ListProps) {
  const [text, act] = [useText(), useAct()]
  const words = text.memory
  const { scope, shelf, kind, order, page } = filters
  const query = useSettled(filters.query)
  const list = useQuery('insights', { scope, shelf, kind: kind === 'any' ? null : kind, query, order, page })
  const isFiltered = shelf !== 'current' || kind !== 'any' || query.trim() !== ''
  const create = () => onCreate(newDraft(scope, kind === 'any' ? 'lesson' : kind))
  const trustAll = ({ insights }: InsightPage) =>
    act('trustAll', { scope, shown: insights.map(({ id, digest }) => ({ id, digest })) }, (count) => ({
      text: words.trusted(count),
    }))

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
      <NotInForce feature="autoContext.enabled" follows={words.off} />
      <Loaded query={list}>
        {(shown) => (
          <>
            {shown.untrusted > 0 && (
              <Callout tone="warn">
                <div className="tl-row tl-spread">
                  {words.waiting(shown.untrusted)}
                  {shelf === 'untrusted' && !list.outdated && shown.found[scope] === shown.untrusted ? (
                    <Button onClick={() => trustAll(shown)}>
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
    repeats: true,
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
