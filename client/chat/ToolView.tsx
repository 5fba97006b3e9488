import { useContext } from 'react'
import { OpenFileContext } from '../host/files'
import type { ToolProps } from '../host/types'
import type { Link } from '../protocol'
import { openPanel } from '../state/panel'
import { useText } from '../text'
import { en } from '../text/en'
import { argumentsOf, firstArgument, resultOf } from './call'
import { HeldRow, isHeld } from './HeldRow'
import { InChat } from './InChat'
import { Row } from './Row'

type Tool = keyof typeof en.chat.tools
export const TOOLS = Object.keys(en.chat.tools)

/** The arguments that say what a call is about, the most telling first. */
const SUBJECTS = 'query symbol title problem fix choice note question path paths file_path id taskId root'.split(' ')

/** A call of one of our tools. */
export function ToolView(props: ToolProps) {
  const [words, disclosure] = [useText().chat, props.useDisclosure()]
  if (isHeld(props)) return <HeldRow {...props} />
  const { content, isError, meta } = props.block
  const links = meta?.links ?? []
  const subject = firstArgument(props, SUBJECTS)
  const given = argumentsOf(props)
  const exchange = (
    <div className="tl-stack">
      {Object.keys(given).length > 0 && <pre className="tl-output">{JSON.stringify(given)}</pre>}
      <pre className="tl-output" tabIndex={0}>
        {resultOf(props)}
      </pre>
    </div>
  )
  return (
    <InChat of={props}>
      <Row
        icon="logo"
        title={words.tools[props.toolName as Tool]}
        summary={[isError && words.failed, subject].filter(Boolean).join(' · ')}
        state={!content ? 'running' : isError ? 'failed' : undefined}
        disclosure={content && disclosure}
      />
      {content && disclosure.expanded && (
        <div className="tl-card">
          {links.length === 0 ? (
            exchange
          ) : (
            <>
              <Links links={links} />
              <details>
                <summary>{words.exchange}</summary>
                {exchange}
              </details>
            </>
          )}
        </div>
      )}
    </InChat>
  )
}

function Links({ links }: { links: Link[] }) {
  const [text, openFile] = [useText(), useContext(OpenFileContext)]
  const follow = (link: Link) =>
    link.kind === 'file' ? openFile?.(link.file, link.line ?? undefined) : openPanel('memory', { insightId: link.id })
  return (
    <ul className="tl-links">
      {links.map((link, at) => (
        <li key={at}>
          <button type="button" data-kind={link.kind} onClick={() => follow(link)}>
            <span>{link.kind === 'file' ? link.cited : text.views.memory}</span> <span>{link.text}</span>
          </button>
        </li>
      ))}
    </ul>
  )
}
