// Recorded runs of coding agents, one JSON object a line. Their commands are data and are never run.
import fs from 'node:fs'

/**
 * @typedef {{ name: string, arguments: any, output: string | null, exitCode: number | null, text: string, user?: string, isError?: boolean }} Step
 * @typedef {{ id: string, source: string, repo: string, request: string, steps: Step[] }} Run
 */

/** Where the project lies in every recording. */
export const RECORDED_ROOT = '/home/dev/project'

/** @param {string} text */
export function recordsOf(text) {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))
}

/**
 * @param {string} file
 * @returns {Run[]}
 */
export function readRuns(file) {
  return recordsOf(fs.readFileSync(file, 'utf8'))
}
