// A repository that keeps changing, and remembers what it held when.
import assert from 'node:assert/strict'
import { execFile } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { promisify } from 'node:util'
import { parseHits } from '../../scripts/lib/hits.js'
import { writeFiles } from './files.js'
import { commitAll, git } from './sandbox.js'

export const TOPICS = 300
const BRANCHES = ['left', 'right']

export const randomBelow = (bound) => Math.floor(Math.random() * bound)

/** From one edition to the next, a topic's file has other text, on other lines, and may be in another folder. */
function fileOf(topic, edition) {
  const folder = `src/part${topic % 10}${topic % 7 === 0 ? `/moved${edition % 3}` : ''}`
  const notes = `// A note of edition ${edition}.\n`.repeat(1 + ((edition + topic) % 9))
  return topic % 5 === 0
    ? [
        `${folder}/topic${topic}.md`,
        `${notes}\n# Edition ${edition}\n\nCall ledgerEntry${topic} in edition ${edition}.\n`,
      ]
    : [
        `${folder}/topic${topic}.js`,
        `${notes}\nexport function ledgerEntry${topic}(edition${edition}) {\n  return ${edition}\n}\n`,
      ]
}

/** A repository at `root`, with the topics under `src/` and `otherFiles` that never change. */
export function createChurn(root, otherFiles) {
  writeFiles(root, otherFiles)
  BRANCHES.forEach((branch, edition) => {
    fs.rmSync(path.join(root, 'src'), { recursive: true, force: true })
    writeFiles(root, Object.fromEntries(Array.from({ length: TOPICS }, (_, topic) => fileOf(topic, edition))))
    git(commitAll(root), 'branch', branch)
    git(root, 'checkout', '--quiet', '--detach')
  })
  return churnIn(root)
}

/** `root` is a checkout of the last branch. */
function churnIn(root) {
  let editions = Array(TOPICS).fill(BRANCHES.length - 1)
  /** The edition of each topic, from when its writing began until its replacement was done. */
  const history = [{ editions, from: 0, to: Infinity }]

  function write(next) {
    next.forEach((edition, topic) => {
      if (edition === editions[topic]) return
      const [name, text] = fileOf(topic, edition)
      const [old] = fileOf(topic, editions[topic])
      if (old !== name) fs.rmSync(path.join(root, old), { force: true })
      writeFiles(root, { [name]: text })
    })
  }

  async function become(next, change) {
    const state = { editions: next, from: performance.now(), to: Infinity }
    const previous = history.at(-1)
    history.push(state)
    await change()
    previous.to = performance.now()
    editions = next
  }

  return {
    root,

    /** A second checkout, which changes in its own ways. */
    addWorktree(folder) {
      git(root, 'worktree', 'add', '--quiet', '--detach', folder, BRANCHES.at(-1))
      return churnIn(folder)
    },

    editMany() {
      const next = editions.map((edition) => (randomBelow(2) ? history.length + 1 : edition))
      return become(next, () => write(next))
    },

    switchBranch() {
      const edition = randomBelow(BRANCHES.length)
      const run = (...args) => promisify(execFile)('git', args, { cwd: root })
      return become(Array(TOPICS).fill(edition), async () => {
        await run('checkout', '--quiet', '--force', '--ignore-other-worktrees', BRANCHES[edition])
        await run('clean', '--quiet', '--force', '-d', 'src')
      })
    },

    /** Asserts that each hit in a topic was true at some moment since `askedAt`, and returns those hits. */
    check(answer, askedAt, parse = parseHits) {
      const states = history.filter(({ to }) => to >= askedAt)
      const hits = parse(answer).filter((hit) => hit.path.startsWith('src/'))
      for (const hit of hits) {
        const topic = Number(/topic(\d+)/.exec(hit.path)[1])
        const holds = ({ editions }) => {
          const [name, text] = fileOf(topic, editions[topic])
          const lines = text.split('\n')
          return name === hit.path && hit.snippet.every((shown) => lines[shown.line - 1]?.trim() === shown.text.trim())
        }
        assert.ok(states.some(holds), `a wrong citation of ${hit.path} in:\n${answer}`)
      }
      return hits
    },
  }
}

/** The lines that an answer of `outline` or `find_usages` quotes, each under the file that it names above them. */
export function parseListing(answer) {
  const files = []
  for (const row of answer.split('\n')) {
    const [path] = /^src\/\S+?\.(?:js|md)\b/.exec(row) ?? []
    if (path) files.push({ path, snippet: [] })
    const [, line, text] = /^ ?(\d+)[^|]*\|(.*)$/.exec(row) ?? []
    if (line) files.at(-1).snippet.push({ line: Number(line), text })
  }
  return files.filter(({ snippet }) => snippet.length > 0)
}

/** A log that git does not ignore. It grows from 2 to 3 MB, and is then cut back, so that the index need not grow. */
export function createLog(file) {
  const lines = (count) => Array.from({ length: count }, () => `GET /basket/${randomBelow(1000)}x served\n`).join('')
  const start = lines(84_000)
  fs.writeFileSync(file, start)
  return {
    grow(text = lines(200)) {
      if (fs.statSync(file).size > 3 << 20) fs.writeFileSync(file, start)
      fs.appendFileSync(file, text)
    },
  }
}
