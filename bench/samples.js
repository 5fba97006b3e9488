/**
 * What is measured on one corpus. Times are in milliseconds and sizes in bytes.
 * @typedef {object} AllSamples
 * @property {number[]} index `index_repo` on an empty index
 * @property {number[]} indexCpu the same in CPU time, on Linux with that of child processes
 * @property {number[]} stall the longest gap in the event loop during `index`
 * @property {number[]} open from loading the plugin to its first answer
 * @property {number[]} query
 * @property {number[]} report a query of 4 KB
 * @property {number[]} edit from a write to the answer that cites it
 * @property {number[]} grownLog a query just after a line was added to a 9 MB log
 * @property {number[]} generated a query just after a 9 MB header was written
 * @property {number[]} worktree `index_repo` in a second worktree
 * @property {number[]} branch the first query on a branch that was indexed before
 * @property {number[]} rescan `index_repo` with nothing changed
 * @property {number[]} memoryServing private to the process, beyond Node's own
 * @property {number[]} memoryAfterIndex
 * @property {number[]} memoryPeak resident, while indexing
 * @property {number[]} indexBytes
 * @property {number[]} sourceBytes of the files that are text
 * @property {number[]} ripgrep one search for each query
 * @property {number[]} ctags
 * @property {number[]} sembleIndexCpu
 * @property {number[]} sembleQuery
 */

/** @typedef {Partial<AllSamples>} Samples */
/** @typedef {keyof AllSamples} Metric */
/** @typedef {{ corpus: import('./corpora.js').Corpus, samples: Samples }} Result */

/**
 * The nearest-rank percentile.
 * @param {number[] | undefined} values
 * @param {number} percent
 */
export function percentile(values = [], percent) {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1]
}
