interface Props {
  /** Each in the pieces that `Marked` takes. */
  lines: string[][]
  firstLine?: number
  /** Prose wraps. Code keeps its lines, and scrolls. */
  isProse?: boolean
}

/** Lines of a file, numbered from `firstLine` if that is given. */
export function Snippet({ lines, firstLine, isProse }: Props) {
  return (
    <div className="tl-snippet" data-prose={isProse || undefined} tabIndex={isProse ? undefined : 0}>
      {lines.map((pieces, at) => (
        <code key={at} data-line={firstLine === undefined ? undefined : firstLine + at}>
          <Marked pieces={pieces} />
        </code>
      ))}
    </div>
  )
}

/** Every second piece is a match. */
export function Marked({ pieces }: { pieces: string[] }) {
  return <span>{pieces.map((piece, at) => (at % 2 === 1 ? <mark key={at}>{piece}</mark> : piece))}</span>
}
