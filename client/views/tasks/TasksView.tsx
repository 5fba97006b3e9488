import { useContext, useState } from 'react'
import { PlaceContext, useQuery, useSend } from '../../state/data'
import { useText } from '../../text'
import { Button, Segments } from '../../ui/controls'
import { InlineEdit } from '../../ui/InlineEdit'
import { Callout, Empty, Loaded } from '../../ui/states'
import { Task } from './Task'

const BATCH = 12

export function TasksView() {
  const [text, send] = [useText(), useSend()]
  const { sessionId } = useContext(PlaceContext)
  const [shelf, setShelf] = useState<'open' | 'archived' | 'trashed'>('open')
  const [limit, setLimit] = useState(BATCH)
  const [naming, setNaming] = useState(false)
  const query = useQuery('tasks', { archived: shelf !== 'open', trashed: shelf === 'trashed', limit })
  const words = text.tasks

  async function start(title: string) {
    const { error } = await send('changeTask', { action: 'start', title })
    if (error) return text.failure(error)
    setShelf('open')
  }

  return (
    <>
      <div className="tl-row tl-spread">
        <Segments
          label={words.shelf}
          value={shelf}
          options={{ open: words.open, archived: words.archived, trashed: words.trash }}
          counts={query.value}
          onChange={setShelf}
        />
        <Button icon="plus" disabled={!sessionId} onClick={() => setNaming(true)}>
          {words.start}
        </Button>
      </div>
      {naming && <InlineEdit label={words.title} onSave={start} onClose={() => setNaming(false)} />}
      <Loaded query={query}>
        {(list) => (
          <>
            {!list.tracking && <Callout>{words.trackingOff}</Callout>}
            {list.tasks.map((task) => (
              <Task key={task.id} task={task} />
            ))}
            {list[shelf] === 0 &&
              (shelf === 'open' ? (
                <Empty icon="list" title={words.empty} help={words.emptyHelp} />
              ) : (
                <Empty icon="list" title={shelf === 'archived' ? words.emptyArchive : words.emptyTrash} />
              ))}
            {list[shelf] > limit && (
              <Button look="quiet" onClick={() => setLimit(limit + BATCH)}>
                {text.common.showMore(Math.min(BATCH, list[shelf] - limit))}
              </Button>
            )}
          </>
        )}
      </Loaded>
    </>
  )
}
