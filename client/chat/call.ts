import type { ToolProps } from '../host/types'

export function argumentsOf({ block }: ToolProps): Record<string, unknown> {
  try {
    return Object(JSON.parse(block.call?.argsRaw ?? block.argsRaw ?? '{}'))
  } catch {
    // A model may write anything.
    return {}
  }
}

/** The first of the arguments with these `names` that is text, or a list of texts. */
export function firstArgument(props: ToolProps, names: string[]) {
  const given = argumentsOf(props)
  const texts = names.map((name) => [given[name]].flat().filter((value) => typeof value === 'string' && value))
  return texts.find((found) => found.length > 0)?.join(', ')
}

export function resultOf({ block }: ToolProps) {
  return (block.content ?? []).map(({ text }) => text ?? '').join('\n')
}
