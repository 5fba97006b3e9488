// Throughline beside other programs on one tree, and a large tree beside Django.
import { MEGABYTE, megabytes, milliseconds, number, table } from './markdown.js'
import { percentile } from './samples.js'

/** @import { Metric, Result } from './samples.js' */

/**
 * @param {Result} result
 * @param {Result | undefined} django
 */
export function peerSection(result, django) {
  /** @type {(metric: Metric, percent?: number, of?: Result) => number} */
  const value = (metric, percent = 50, of = result) => percentile(of.ours?.samples[metric], percent) ?? NaN
  /** @type {(title: string, ours: number, peer: number, most?: number, shown?: (value: number) => string) => string[]} */
  const against = (title, ours, peer, most, shown = milliseconds) =>
    Number.isNaN(ours + peer)
      ? [title, '–', '–', '–', '–', '–']
      : [title, shown(ours), shown(peer), `${number(ours / peer)}×`, ...verdict(ours / peer, most, `≤ ${most}×`)]
  /** @type {(title: string, metric: Metric, most: number) => string[]} */
  const ceiling = (title, metric, most) => [
    title,
    megabytes(value(metric)),
    '–',
    '–',
    ...verdict(value(metric), most * MEGABYTE, `≤ ${most} MB`),
  ]

  const rows = [
    against('Cold index, against reading and hashing every file', value('index'), value('floorHash')),
    against('Cold index, against Universal Ctags', value('index'), value('ctags')),
    against('Warm query p50, against one ripgrep search', value('query'), value('ripgrep'), 1 / 20),
    against('Rescan, against a walk and stat', value('rescan'), value('floorStat'), 1.5),
    against('Index on disk, against the source text', value('indexBytes'), value('sourceBytes'), 0.6, megabytes),
  ]
  if (result.corpus.isLarge) {
    if (django) {
      rows.push(
        against(
          'Source text, against Django',
          value('sourceBytes'),
          value('sourceBytes', 50, django),
          undefined,
          megabytes,
        ),
        against('Cold index, against Django', value('index'), value('index', 50, django), 12),
        against('Warm query p95, against Django', value('query', 95), value('query', 95, django), 3),
      )
    }
    rows.push(
      ceiling('Memory added at the peak', 'memoryPeak', 600),
      ceiling('Memory added, serving', 'memoryServing', 100),
    )
  }
  return `## ${result.corpus.name}: peers\n\n${table(['', 'Throughline', 'Peer', 'Ratio', 'Target', 'Met'], rows)}`
}

/**
 * @param {number} figure
 * @param {number | undefined} most
 * @param {string} target
 */
function verdict(figure, most, target) {
  return most === undefined ? ['–', '–'] : [target, figure <= most ? 'yes' : 'no']
}
