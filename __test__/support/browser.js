// One `dsh web` with the packed plugin, and one Chromium, for all the tests of a process. They must run one at a time.
//
//   const talk = await newConversation(t, { 'src/cart.js': '…' })
//   await talk.say('Fix the cart', [{ tool: 'todo_write', args: { todos } }])
//   const { page, panel } = await talk.openPanel('Tasks')
//   await panel.getByText('Fix the cart').waitFor()
import assert from 'node:assert/strict'
import path from 'node:path'
import { after } from 'node:test'
import { launchChromium } from './chromium.js'
import { atEnd } from './cleanup.js'
import { writeFiles } from './files.js'
import { createRig } from './rig.js'
import { eventually, PATIENCE_MS } from './waiting.js'

export { eventually }

const LAPTOP = { width: 1366, height: 768 }
const COMPOSER = 'textarea:not(.tl-input), [contenteditable=true]'

// Stands for a test in what lasts as long as the file. Its hook is set here, outside any test.
const wholeFile = { after }
atEnd(wholeFile, () => {})

let starting

/** The shared `{ rig, browser }`, with what `rig.serve` gives. It is started on first use. */
export function sharedWeb() {
  return (starting ??= startWeb())
}

/**
 * Another `dsh web`, for a test that needs `patch` in place at boot, another `version` of dsh, no key for a model, or
 * to `restart` it. After a restart it has another port, so its conversations need another `visit`.
 */
export async function startWeb(patch, { version, keyless, lifetime = wholeFile } = {}) {
  const rig = await createRig(lifetime, { profile: 'web', version })
  if (patch) writeFiles(rig.dshHome, { 'cordis.patch.yml': JSON.stringify(patch) })
  const [web, browser] = await Promise.all([rig.serve({ keyless }), launchChromium()])
  atEnd(lifetime, () => browser.close())

  // The host greets its first visitor, and remembers that for all.
  const profile = await newProfileOf(browser, { locale: 'en' })
  const page = await profile.newPage()
  await page.goto(web.url)
  await page.getByRole('button', { name: 'Continue' }).click()
  await page.getByRole('button', { name: 'Continue' }).waitFor({ state: 'detached' })
  await profile.close()
  const started = { ...web, rig, browser, restart }
  async function restart() {
    await started.stop()
    Object.assign(started, await rig.serve({ keyless }))
  }
  return started
}

async function newProfileOf(browser, options) {
  const profile = await browser.newContext(options)
  profile.setDefaultTimeout(PATIENCE_MS)
  // On a machine with no network Chromium says that it is offline, and dsh then does not connect even to loopback.
  await profile.addInitScript("Object.defineProperty(navigator, 'onLine', { value: true })")
  return profile
}

/** An empty conversation in a workspace of its own that holds `files`. */
export async function newConversation(t, files, ownWeb) {
  const web = ownWeb ?? (await sharedWeb())
  const cwd = web.rig.project(files)
  const { workspace } = await web.call('workspace.create', { path: cwd })
  return conversationIn(t, web, cwd, workspace.workspaceId)
}

async function conversationIn(t, web, cwd, workspaceId, creating = web.call('session.create', { workspaceId })) {
  const { sessionId } = await creating
  const talk = {
    cwd,
    sessionId,
    workspaceId,

    /** A new conversation in the same workspace. */
    another: () => conversationIn(t, web, cwd, workspaceId),

    /** A copy of this conversation, as dsh's Branch makes it. */
    branch: () => conversationIn(t, web, cwd, workspaceId, web.call('session.fork', { sessionId })),

    /** A conversation whose workspace is a folder of this one. */
    async inFolder(name) {
      const folder = path.join(cwd, name)
      const { workspace } = await web.call('workspace.create', { path: folder })
      return conversationIn(t, web, folder, workspace.workspaceId)
    },

    /** Runs a turn in which the model follows `script`, and resolves to its transcript. */
    say: (...turn) => web.say(sessionId, ...turn),

    /** Runs the command line as part of this conversation, and parses what it prints with `--json`. */
    async cli(...args) {
      const { code, stdout, stderr } = await web.rig.cli(['--json', '--session', sessionId, ...args], { cwd })
      assert.equal(code, 0, stdout + stderr)
      return JSON.parse(stdout)
    },

    /** Saves an insight from the command line, and returns its id. */
    save: async (fields, scope = 'project') => (await talk.cli('insight', 'save', scope, JSON.stringify(fields))).id,

    /** A browser profile that opens on this conversation. An uncaught error in a page fails the test. */
    async newProfile(options) {
      const localStorage = [{ name: 'dsh.sessions.current', value: JSON.stringify({ sessionId }) }]
      const storageState = { cookies: [], origins: [{ origin: web.origin, localStorage }] }
      const defaults = { viewport: LAPTOP, locale: 'en', reducedMotion: 'reduce', storageState }
      const profile = await newProfileOf(web.browser, { ...defaults, ...options })
      const errors = []
      profile.on('weberror', (error) => errors.push(error.error()))
      atEnd(t, async () => {
        await profile.close()
        assert.deepEqual(errors, [])
      })
      return profile
    },

    /** Loads this conversation in a tab. `options` are Playwright's for a context, or else `{ profile }`. */
    async visit({ profile, ...options } = {}) {
      const page = await (profile ?? (await talk.newProfile(options))).newPage()
      await page.goto(web.url)
      const [button, composer] = [page.locator('.tl-sidebar-button'), page.locator(COMPOSER)]
      await Promise.all([button.waitFor(), composer.waitFor()])
      const panel = page.getByRole('complementary', { name: 'Throughline' })

      /** Opens the panel on the view of that name. dsh reopens its sidebar after a reload, so it may be open already. */
      async function show(view) {
        await composer.waitFor()
        if ((await button.getAttribute('aria-expanded')) === 'false') await button.click()
        await panel.getByRole('tab', { name: view }).click()
      }
      return { page, button, composer, panel, show }
    },

    /** As `visit`, with the panel open on the view of that name. */
    async openPanel(view, options) {
      const tab = await talk.visit(options)
      await tab.show(view)
      return tab
    },
  }
  return talk
}

/** What has been typed in dsh's composer, which is a text area on some hosts and an editable element on others. */
export function textIn(composer) {
  return composer.evaluate((box) => (box.value ?? box.textContent).trim())
}

/** The script step that writes a todo list, from `{ text: status }`. */
export function todos(steps) {
  return {
    tool: 'todo_write',
    args: { todos: Object.entries(steps).map(([content, status]) => ({ content, status })) },
  }
}
