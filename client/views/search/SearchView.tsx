import { useEffect, useRef } from 'react'
import type { Within } from '../../protocol'
import { useKeptHere, useSettled } from '../../state/data'
import { useText } from '../../text'
import { Button, SearchBox, Segments } from '../../ui/controls'
import { Empty } from '../../ui/states'
import { IndexStatus, useIndex } from './IndexStatus'
import { Outline } from './Outline'
import { Results } from './Results'
import { GoContext, type Target } from './target'
import { Usages } from './Usages'

export function SearchView() {
  const words = useText().search
  const [typed, setTyped] = useKeptHere('search', '')
  const [within, setWithin] = useKeptHere<Within>('search within', 'all')
  const [trail, setTrail] = useKeptHere<Target[]>('search trail', [])
  const query = useSettled(typed).trim()

  const index = useIndex()
  const { files, symbols, indexedAt, progress } = index.value ?? {}
  const edition = [files, symbols, indexedAt, Boolean(progress)].join()
  const target = trail.at(-1)

  function type(text: string) {
    setTyped(text)
    setTrail([])
  }

  function start() {
    if (query) return <Results query={query} within={within} edition={edition} isTyping={typed.trim() !== query} />
    // An overview would make an index, which merely looking must not.
    if (files) return <Outline edition={edition} />
    return <Empty icon="search" title={words.intro} help={words.introHelp} />
  }

  return (
    <GoContext.Provider value={(next) => setTrail([...trail, next])}>
      <SearchBox label={words.label} value={typed} onChange={type} />
      {target ? (
        <Visit key={trail.length} target={target} edition={edition} onBack={() => setTrail(trail.slice(0, -1))} />
      ) : (
        <>
          <Segments label={words.within} value={within} options={words.places} onChange={setWithin} />
          <IndexStatus index={index.value} problem={index.error} />
          {start()}
        </>
      )}
    </GoContext.Provider>
  )
}

function Visit({ target, edition, onBack }: { target: Target; edition: string; onBack(): void }) {
  const words = useText().search
  const bar = useRef<HTMLDivElement>(null)
  // The link that led here is gone, and the focus would go with it.
  useEffect(() => {
    if (document.activeElement === document.body) bar.current?.querySelector('button')?.focus()
  }, [])
  return (
    <>
      <div ref={bar}>
        <Button look="quiet" icon="left" onClick={onBack}>
          {words.back}
        </Button>
      </div>
      {target.view === 'usages' ? (
        <Usages symbol={target.symbol} edition={edition} />
      ) : (
        <Outline path={target.path} edition={edition} />
      )}
    </>
  )
}
