import { useContext } from 'react'
import { PlaceContext, useKeptHere, useQuery, useSend } from '../../state/data'
import { useText } from '../../text'
import { Button, Segments } from '../../ui/controls'
import { NotInForce, useStoppedBy, WithSwitches } from '../../ui/InForce'
import { InlineEdit, useLines } from '../../ui/InlineEdit'
import { Callout, Empty, Loaded } from '../../ui/states'
import { Task } from './Task'

const BATCH = 12
const NEW = 'new'

export function TasksView() {
  return (
    <WithSwitches>
      <Shelves />
    </WithSwitches>
  )
}

function Shelves() {
  const [text, send] = [useText(), useSend()]
  const { sessionId } = useContext(PlaceContext)
  const [shelf, setShelf] = useKeptHere<'open' | 'archived' | 'trashed'>('task shelf', 'open')
  const [limit, setLimit] = useKeptHere('tasks shown', BATCH)
  const naming = useLines('new task')
  const isTracking = !useStoppedBy('tasklist.enabled')
  const query = useQuery('tasks', { archived: shelf !== 'open', trashed: shelf === 'trashed', limit })
  const words = text.tasks

  async function start(title: string) {
    const outcome = await send('changeTask', { action: 'start', title })
    if (!outcome.error) setShelf('open')
    return outcome
  }

  return (
    <>
      <div className="tl-row tl-spread tl-wrapping">
        <Segments
          label={words.shelf}
          value={shelf}
          options={{ open: words.open, archived: words.archived, trashed: words.trash }}
          counts={query.value}
          onChange={setShelf}
        />
        <Button icon="plus" disabled={!sessionId} onClick={() => naming.open(NEW)}>
          {words.start}
        </Button>
      </div>
      <InlineEdit lines={naming} at={NEW} label={words.title} onSave={start} />
      {!sessionId && <Callout>{words.needsConversation}</Callout>}
      <NotInForce feature="tasklist.enabled" follows={words.trackingOff} />
      {isTracking && <NotInForce feature="autoContext.enabled" follows={words.notTold} />}
      <Loaded query={query}>
        {(list) => (
          <>
            {list.tasks.map((task) => (
              <Task key={task.id} task={task} />
            ))}
            {list[shelf] === 0 &&
              (shelf === 'open' ? (
                <Empty icon="list" title={words.empty} help={isTracking ? words.emptyHelp : undefined} />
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
