import { useState } from 'react'
import type { Moment, MomentKind, TaskCard } from '../../protocol'
import { useQuery } from '../../state/data'
import { useText } from '../../text'
import { Ago } from '../../ui/Ago'
import { Button } from '../../ui/controls'
import { Icon, type IconName } from '../../ui/Icon'
import { NotInForce, useStoppedBy } from '../../ui/InForce'
import { AddLines } from '../../ui/InlineEdit'
import { Loaded } from '../../ui/states'
import { useTaskChanges } from './changes'

const LATEST_SHOWN = 4
const FOLDED_CHARS = 200

const ICONS: Record<MomentKind, IconName> = {
  person: 'person',
  agent: 'speech',
  personNote: 'edit',
  agentNote: 'edit',
  failed: 'warning',
  passed: 'check',
  ran: 'right',
  undo: 'left',
  commit: 'commit',
}

/** What was said and done in a task, oldest first. */
export function Timeline({ task }: { task: TaskCard }) {
  const [text, { save }] = [useText(), useTaskChanges(task)]
  const [all, setAll] = useState(false)
  const takesNotes = !useStoppedBy('tasklist.record') && task.trusted && !task.trashed
  const words = text.timeline
  const row = (moment: Moment) => <Row key={`${moment.at} ${moment.text}`} moment={moment} />

  return (
    <Loaded query={useQuery('timeline', { id: task.id })}>
      {(moments) => {
        // The request explains all the rest, so it stays in view.
        const hidden = all ? 0 : Math.max(0, moments.length - 1 - LATEST_SHOWN)
        return (
          <div className="tl-section tl-timeline" tabIndex={-1}>
            <h4>{words.title}</h4>
            <ol>
              {moments.slice(0, 1).map(row)}
              {hidden > 0 && (
                <li>
                  <Button look="quiet" icon="down" onClick={() => setAll(true)}>
                    {text.common.showMore(hidden)}
                  </Button>
                </li>
              )}
              {moments.slice(1 + hidden).map(row)}
            </ol>
            <NotInForce feature="tasklist.record" follows={words.off} />
            {takesNotes && (
              <AddLines
                group={`notes ${task.id}`}
                label={words.addNote}
                listed={moments.map((moment) => moment.text)}
                onSave={(note) => save({ action: 'note', id: task.id, text: note })}
              />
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
    <li className="tl-moment" data-kind={kind}>
      <Icon name={ICONS[kind]} />
      <p className="tl-muted">
        {words.kinds[kind]} · <Ago time={at} />
      </p>
      <p className="tl-moment-text">
        {isFolded ? `${characters.slice(0, FOLDED_CHARS).join('')}… ` : text}
        {isFolded && (
          <button type="button" className="tl-link tl-muted" onClick={() => setWhole(true)}>
            {words.readAll}
          </button>
        )}
      </p>
      {detail && <p className="tl-moment-detail tl-muted">{detail}</p>}
    </li>
  )
}
