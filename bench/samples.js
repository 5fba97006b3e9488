/**
 * Everything measured for one side on one corpus. Times are in milliseconds and memory in bytes.
 * @typedef {object} Samples
 * @property {number[]} index `index_repo` on an empty index
 * @property {number[]} script the cold index that the old plugin's own benchmark reports
 * @property {number[]} stall each new longest gap in the event loop during `index`
 * @property {number[]} open from loading the plugin to its first answer
 * @property {number[]} query
 * @property {number[]} queryAfterEdit the query alone
 * @property {number[]} editToAnswer from the write to the answer that cites it
 * @property {number[]} memoryServing
 * @property {number[]} memoryAfterIndex
 * @property {number[]} memoryPeak while indexing
 * @property {number[]} rescan `index_repo` with nothing changed
 * @property {number[]} indexBytes
 * @property {number[]} sourceBytes of the files that are text
 * @property {number[]} floorHash a parallel walk that reads and hashes every file
 * @property {number[]} floorStat a parallel walk that stats every file
 * @property {number[]} ripgrep one search for each query
 * @property {number[]} ctags
 * @property {number[]} ndcg one for each label, in their order
 */

/** @typedef {keyof Samples} Metric */

/**
 * One line of a worker's log. `began` opens a timing that the next `value` of that metric closes, so the time cap
 * leaves a lower bound behind. `alive` says that the event loop was running.
 * @typedef {{ at: number } & ({ metric: Metric, value: number } | { began: Metric } | { alive: true })} LogLine
 */

/**
 * @typedef {object} Figures
 * @property {Partial<Samples>} samples
 * @property {Metric[]} capped the metrics whose last sample is only a lower bound
 * @property {string[]} notes
 */

/** @typedef {{ corpus: import('./corpora.js').Corpus, ours?: Figures, old?: Figures }} Result */

/**
 * The nearest-rank percentile.
 * @param {number[] | undefined} values
 * @param {number} percent
 */
export function percentile(values = [], percent) {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1]
}
