/**
 * @import { Session, ToolExecution, ToolResult } from './host.js'
 * @import { Sent } from './contract.js'
 * @typedef {{ name: string, arguments: unknown }} Command the call that started it
 */

const SHELLS = ['bash', 'pwsh']
/** For a command that was killed, has timed out or is still running. */
const NO_CODE = -1
/** How dsh joins the two streams in a job's output. */
const STDERR_HEADING = /^\[stderr\]\n/m

/** @type {WeakMap<Session, Map<string, Command>>} each conversation's unfinished jobs, by id */
const jobsOf = new WeakMap()

/**
 * The command that a tool call ran or looked in on, and how it stands. To the host, a failed command is a successful call.
 *
 * A slow command becomes a job, whose output comes in parts: the first with its own call and the others with
 * `job_output`. Each part is reported as output of the command, so that it is read by the same rules.
 * @param {ToolExecution} exec
 * @param {ToolResult} result
 * @param {Session} session
 * @returns {(Partial<Command> & { exit: Sent.Exit }) | undefined}
 */
export function commandOutcome(exec, result, session) {
  /** @type {any} */
  const value = result.isError ? undefined : result.value
  if (exec.name === 'job_output' && value?.job) return jobOutcome(value, jobsOf.get(session))
  if (!SHELLS.includes(exec.name)) return undefined
  // A persistent shell gives only text.
  if (typeof value === 'string') {
    return { exit: { exitCode: Number(/\[exit code: (\d+)\]$/.exec(value)?.[1] ?? 0), stdout: value } }
  }
  if (typeof value?.jobId === 'string') {
    // The conversation may be in another folder by the time that the job is read.
    const command = {
      name: exec.name,
      arguments: { ...Object(exec.arguments), ...(value.cwd && { workdir: value.cwd }) },
    }
    jobsOf.set(session, (jobsOf.get(session) ?? new Map()).set(value.jobId, command))
    return { exit: { exitCode: NO_CODE, running: true, ...streamsOf(value.output ?? '') } }
  }
  if (typeof value?.stdout?.text !== 'string') return undefined
  const exitCode = value.timedOut ? NO_CODE : (value.exitCode ?? NO_CODE)
  return { exit: { exitCode, stdout: value.stdout.text, stderr: value.stderr?.text } }
}

/**
 * @param {{ job: { id: string, status: string, detail?: string }, text: string }} read
 * @param {Map<string, Command>} [jobs]
 */
function jobOutcome({ job, text }, jobs) {
  // A subagent is a job too, and its report is no command's output.
  const command = jobs?.get(job.id)
  if (!command) return undefined
  const running = job.status === 'running' || job.status === 'stopping'
  if (!running) jobs?.delete(job.id)
  const exitCode = Number(/^exit code: (\d+)/.exec(job.detail ?? '')?.[1] ?? NO_CODE)
  return { ...command, exit: { exitCode, running, ...streamsOf(text) } }
}

/** @param {string} output */
function streamsOf(output) {
  const heading = STDERR_HEADING.exec(output)
  if (!heading) return { stdout: output }
  return { stdout: output.slice(0, heading.index), stderr: output.slice(heading.index + heading[0].length) }
}
