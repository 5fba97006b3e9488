// The browser for the panel's tests.
import path from 'node:path'
import { programOf } from './packages.js'
import { ROOT } from './paths.js'
import { run } from './run.js'
import { installWithApt, onPath } from './system.js'

/** `THROUGHLINE_BROWSER`, or a Chromium on the search path. Without either, Playwright uses its own download. */
export function systemChromium() {
  return process.env.THROUGHLINE_BROWSER || ['chromium', 'chromium-browser', 'google-chrome'].map(onPath).find(Boolean)
}

/** Installs one if there is none: the distribution's where that needs no password, else Playwright's. */
export async function ensureChromium() {
  if (systemChromium()) return
  console.error('Installing Chromium')
  if (await installWithApt(['chromium', 'fonts-noto-cjk'])) return
  const playwright = programOf(path.join(ROOT, 'node_modules', 'playwright-core'), 'playwright-core')
  await run(process.execPath, [playwright, 'install', '--only-shell', 'chromium'])
}
