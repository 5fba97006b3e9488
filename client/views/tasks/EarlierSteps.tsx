import { useState } from 'react'
import type { TaskCard } from '../../protocol'
import { useQuery } from '../../state/data'
import { useHint } from '../../state/preferences'
import { useText } from '../../text'
import { Ago } from '../../ui/Ago'
import { Button } from '../../ui/controls'
import { Icon } from '../../ui/Icon'
import { Loaded } from '../../ui/states'
import { useTaskChanges } from './changes'

export function EarlierSteps({ task }: { task: TaskCard }) {
  const words = useText().tasks
  const [open, setOpen] = useState(false)
  if (task.versions === 0) return null
  return (
    <details className="tl-section" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{words.earlier(task.versions)}</summary>
      {open && <Versions id={task.id} />}
    </details>
  )
}

function Versions({ id }: { id: string }) {
  const [text, hint, { change, ofSteps, revertSteps }] = [useText(), useHint(), useTaskChanges({ id })]
  const words = text.tasks
  const bringBack = (version: number) => change(ofSteps({ kind: 'revert', version }), words.broughtBack, revertSteps)

  return (
    <Loaded query={useQuery('earlierSteps', { id })}>
      {(versions) =>
        versions
          .map(({ steps, replacedAt }, at) => (
            <div key={at} className="tl-earlier tl-stack">
              <div className="tl-row tl-spread">
                <span className="tl-muted">
                  {words.replaced} · <Ago time={replacedAt} />
                </span>
                <Button look="quiet" onClick={() => bringBack(at + 1)}>
                  {words.bringBack}
                </Button>
              </div>
              <ol>
                {steps.map(({ content, status }, place) => (
                  <li key={place} className="tl-earlier-step" title={hint(text.steps.status[status])}>
                    <Icon name={status} />
                    {content}
                  </li>
                ))}
              </ol>
            </div>
          ))
          .reverse()
      }
    </Loaded>
  )
}
