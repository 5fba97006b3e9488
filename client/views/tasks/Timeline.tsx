import { useState } from 'react'
import type { Moment, TaskCard } from '../../protocol'
import { useQuery, useSend } from '../../state/data'
import { useText } from '../../text'
import { Ago } from '../../ui/Ago'
import { Button } from '../../ui/controls'
import { InlineEdit } from '../../ui/InlineEdit'
import { Loaded } from '../../ui/states'

const LATEST_SHOWN = 6
const FOLDED_CHARS = 280

/** What was said and done in a task, oldest first. */
export function Timeline({ task }: { task: TaskCard }) {
  const [text, send] = [useText(), useSend()]
  const [all, setAll] = useState(false)
  const [noting, setNoting] = useState(false)
  const words = text.timeline

  async function addNote(note: string) {
    const { error } = await send('changeTask', { action: 'note', id: task.id, text: note })
    return error && text.failure(error)
  }

  return (
    <Loaded query={useQuery('timeline', { id: task.id })}>
      {({ moments, recording }) => {
        // The request explains all the rest, so it stays in view.
        const hidden = all ? 0 : Math.max(0, moments.length - 1 - LATEST_SHOWN)
        const row = (moment: Moment) => <Row key={`${moment.at} ${moment.text}`} moment={moment} />
        return (
          <div className="tl-section">
            <h4>{words.title}</h4>
            <ol className="tl-timeline">
              {moments.slice(0, 1).map(row)}
              {hidden > 0 && (
                <li>
                  <Button look="quiet" onClick={() => setAll(true)}>
                    {text.common.showMore(hidden)}
                  </Button>
                </li>
              )}
              {moments.slice(1 + hidden).map(row)}
            </ol>
            {!recording && <p className="tl-muted">{words.off}</p>}
            {noting && <InlineEdit label={words.addNote} onSave={addNote} onClose={() => setNoting(false)} />}
            {!noting && recording && task.trusted && !task.trashed && (
              <Button look="quiet" icon="plus" onClick={() => setNoting(true)}>
                {words.addNote}
              </Button>
            )}
          </div>
        )
      }}
    </Loaded>
  )
}

function Row({ moment: { at, kind, text, detail } }: { moment: Moment }) {
  const words = useText().timeline
  const [whole, setWhole] = useState(false)
  const characters = Array.from(text)
  const isFolded = !whole && characters.length > FOLDED_CHARS
  return (
    <li data-kind={kind}>
      <p className="tl-muted">
        <span className="tl-timeline-kind">{words.kinds[kind]}</span> · <Ago time={at} />
      </p>
      <p className="tl-timeline-text">
        {isFolded ? `${characters.slice(0, FOLDED_CHARS).join('')}… ` : text}
        {isFolded && (
          <button type="button" className="tl-link" onClick={() => setWhole(true)}>
            {words.readAll}
          </button>
        )}
      </p>
      {detail && <p className="tl-timeline-detail tl-muted">{detail}</p>}
    </li>
  )
}
