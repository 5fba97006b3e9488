import { useEffect, useRef, useState } from 'react'
import type { Subject } from '../protocol'
import { useQuery } from '../state/data'
import { type Posted, useNotice, useNotices } from '../state/notices'
import { usePreference } from '../state/preferences'
import { useText } from '../text'
import { Button, IconButton } from '../ui/controls'

const SHOWN_MS = { plain: 5000, toRead: 30_000, toUndo: 120_000 }

/** When each notice was first seen, so that opening the panel again does not give an old one a new life. */
const seenAt = new WeakMap<Posted, number>()

/** What the last action did. It ends with the next action, or when its time is up and the user is not on it. */
export function NoticeBar() {
  const notice = useNotice()
  return <div role="status">{notice && <Shown notice={notice} />}</div>
}

function Shown({ notice }: { notice: Posted }) {
  const [{ common, note }, { dismiss }] = [useText(), useNotices()]
  const [isHeld, setHeld] = useState(false)
  const { text, notes = [], failed, undo, about, standing } = notice
  const end = () => dismiss((shown) => shown === notice)

  const shownMs = SHOWN_MS[undo ? 'toUndo' : failed || notes.length > 0 ? 'toRead' : 'plain']
  useEffect(() => {
    const since = seenAt.get(notice) ?? Date.now()
    seenAt.set(notice, since)
    if (isHeld) return
    const timer = setTimeout(end, since + shownMs - Date.now())
    return () => clearTimeout(timer)
  })

  // A refusal makes no sense under another view.
  const view = usePreference('view')
  const lastView = useRef(view)
  useEffect(() => {
    if (failed && view !== lastView.current) end()
    lastView.current = view
  })

  return (
    <div
      className="tl-notice"
      data-failed={failed}
      onPointerEnter={() => setHeld(true)}
      onPointerLeave={() => setHeld(false)}
      onFocus={() => setHeld(true)}
      onBlur={() => setHeld(false)}
    >
      <span>{[text, ...notes.map(note)].join(' · ')}</span>
      {undo && (
        <Button
          onClick={() => {
            end()
            void undo()
          }}
        >
          {common.undo}
        </Button>
      )}
      <IconButton icon="close" label={common.dismiss} onClick={end} />
      {about && standing && <Watch key={notice.serial} subject={about} standing={standing} onChanged={end} />}
    </div>
  )
}

interface WatchProps {
  subject: Subject
  standing: Promise<string | undefined>
  onChanged(): void
}

function Watch({ subject, standing, onChanged }: WatchProps) {
  const now = useQuery('standing', subject).value
  useEffect(() => {
    void standing.then((then) => then && now && then !== now && onChanged())
  })
  return null
}
