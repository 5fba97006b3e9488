// The repository that the stored fixtures belong to.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { fileURLToPath } from 'node:url'

const FILES = fileURLToPath(new URL('../fixtures/legacy-store/project', import.meta.url))
const AUTHOR = { NAME: 'Test', EMAIL: 'test@example.com', DATE: '2026-01-01T00:00:00Z' }

/** Makes it in `root`, always with the same first commit and remote, by which a store knows it anywhere. */
export function makeShop(root) {
  const env = { ...process.env, GIT_CONFIG_NOSYSTEM: '1' }
  for (const [key, value] of Object.entries(AUTHOR)) env[`GIT_AUTHOR_${key}`] = env[`GIT_COMMITTER_${key}`] = value
  const git = (...args) => execFileSync('git', args, { cwd: root, env })
  fs.cpSync(FILES, root, { recursive: true })
  git('init', '--quiet', '--object-format=sha1')
  git('commit', '--quiet', '--allow-empty', '--message', 'Begin')
  git('remote', 'add', 'origin', 'https://example.com/acme/shop.git')
  return root
}
