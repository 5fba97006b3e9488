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
  "Under Wine, git is Linux's, which neither reads nor writes paths with a drive letter.": [
    'a clone that cannot be told while git refuses joins its project afterwards',
    'a clone that cannot be told while git is missing joins its project afterwards',
    'many anchored files are compared with few processes, and the cut is stated',
  ],
  'Wine 8 cannot replace an open file or remove its folder, as Windows 10 and later can.': [
    'cli::repair::tests::only_the_logs_that_dsh_has_yet_to_migrate_are_affected_and_all_else_in_them_stays',
    'a damaged or deleted index is rebuilt, and that of a vanished checkout is removed',
  ],
}
