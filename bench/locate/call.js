// One tool call of a model that is locating the fix for an issue, recorded for `score.js`.
//
//   node bench/locate/call.js TRIAL ISSUE report                      the issue's text, which is not counted
//   node bench/locate/call.js TRIAL ISSUE bash 'rg -n total src'      a command, run in the issue's corpus
//   node bench/locate/call.js TRIAL ISSUE outline '{"path":"src"}'    one of our tools, if the trial has them
//   node bench/locate/call.js TRIAL ISSUE answer src/cart.js:12       a line of the function that has to change
//
// TRIAL is a folder with trial.json: {"corpora": the folder that holds issues.jsonl, "cli": our command, or null}.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { recordsOf } from '../runs.js'

/** Where Claude Code cuts a command's output. */
const MAX_OUTPUT_CHARS = 30_000

const [trial, id, tool, input = ''] = process.argv.slice(2)
if (!trial || !id || !tool) throw new Error('Usage: node bench/locate/call.js TRIAL ISSUE TOOL [INPUT]')
const { corpora, cli } = JSON.parse(fs.readFileSync(path.join(trial, 'trial.json'), 'utf8'))
const issue = recordsOf(fs.readFileSync(path.join(corpora, 'issues.jsonl'), 'utf8')).find((each) => each.id === id)
if (!issue) throw new Error(`There is no issue ${id}.`)

const output = outputOf(tool).slice(0, MAX_OUTPUT_CHARS)
if (tool !== 'report')
  fs.appendFileSync(path.join(trial, 'calls.jsonl'), `${JSON.stringify({ id, tool, input, output })}\n`)
console.log(output)

/** @param {string} tool */
function outputOf(tool) {
  if (tool === 'report') return issue.query
  if (tool === 'answer') return 'Recorded.'
  if (tool !== 'bash' && !cli) throw new Error('This trial has only bash.')
  const [program, args] = tool === 'bash' ? ['bash', ['-c', input]] : [process.execPath, [cli, 'call', tool, input]]
  const env = { PATH: process.env.PATH, THROUGHLINE_HOME: path.join(corpora, '..', 'locate-home') }
  const cwd = path.join(corpora, issue.corpus)
  const done = spawnSync(program, args, {
    cwd,
    env,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
    maxBuffer: Infinity,
  })
  return done.stdout + done.stderr
}
