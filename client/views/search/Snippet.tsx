/** Lines of a file, numbered from `firstLine` if that is given. */
export function Snippet({ text, firstLine }: { text: string; firstLine?: number }) {
  return (
    <div className="tl-snippet">
      {text.split('\n').map((line, at) => (
        <code key={at} data-line={firstLine === undefined ? undefined : firstLine + at}>
          {line}
        </code>
      ))}
    </div>
  )
}
