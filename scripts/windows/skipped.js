/**
 * The tests that Wine itself gets wrong, by their full names, under the reason. `npm test` on Windows runs them.
 * @type {Record<string, string[]>}
 */
export const SKIPPED = {
  'Wine 8 makes no junctions.': [
    'without an option it only prints, and that works from a folder whose name a shell would trip over',
    'sharing is refused for what is not in use, through a link and over a conflict, and warns of an ignore rule',
  ],
  "In Wine 8 a folder's time of creation follows its time of modification.": [
    'a late git init keeps the memory, also above the manifest',
  ],
}
