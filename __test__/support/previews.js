// dsh's own view of a file, in its right sidebar.
import { eventually } from './waiting.js'

/** Comments above and below `source`, so that a view of the file has to scroll to it. It begins at line 201. */
export const buried = (source) => `${'//\n'.repeat(199)}\n${source}${'//\n'.repeat(200)}`

/** Waits until dsh shows the file whose path ends in `path`, scrolled to the line that holds `text`. */
export async function showsLine(page, path, text) {
  const line = page.locator(`[data-textpreview-url$="${path}"] .line:visible`).filter({ hasText: text })
  const isInSight = (node) =>
    node.getBoundingClientRect().top > 0 && node.getBoundingClientRect().bottom < globalThis.innerHeight
  await eventually(() => line.evaluate(isInSight), true)
}
