// What real users and real networks do, and Playwright's own actions do not.

/** Holds up the panel's requests to these endpoints until `release`. `sent` lists the arguments of each. */
export async function slowDown(page, ...endpoints) {
  let release
  const released = new Promise((resolve) => (release = resolve))
  const sent = []
  await page.route('**/api/throughline', async (route) => {
    const { endpoint, arguments: args } = route.request().postDataJSON().payload
    if (endpoints.includes(endpoint)) {
      sent.push(args)
      await released
    }
    await route.fallback()
  })
  return { sent, release }
}

/** A double click whose second half lands on whatever is under the pointer once `hasHappened` has resolved. */
export async function slowDoubleClick(button, hasHappened) {
  const { mouse } = button.page()
  await button.click()
  await hasHappened()
  await mouse.down({ clickCount: 2 })
  await mouse.up({ clickCount: 2 })
}

/** Chromium's own input method, in the box that has the focus. */
export async function inputMethod(page) {
  const devtools = await page.context().newCDPSession(page)
  return {
    spell: (text) =>
      devtools.send('Input.imeSetComposition', { text, selectionStart: text.length, selectionEnd: text.length }),
    /** A key that the input method takes for itself, as Enter picks a candidate and Escape drops the list. */
    press: (key) =>
      devtools.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key, code: key, windowsVirtualKeyCode: 229 }),
    pick: (text) => devtools.send('Input.insertText', { text }),
  }
}

/** Finds a panel's controls by their whole names. */
export function controlsOf(panel) {
  const button = (name) => panel.getByRole('button', { name, exact: true })
  return {
    button,
    click: (name) => button(name).click(),
    field: (name) => panel.getByRole('textbox', { name, exact: true }),
    card: (name) => panel.getByRole('article', { name, exact: true }),
    titles: () => panel.getByRole('article').getByRole('heading', { level: 3 }).allTextContents(),
    steps: () => panel.locator('.tl-step-text').allTextContents(),
    shelf: (label) => panel.getByRole('combobox', { name: 'State' }).selectOption({ label }),
    notice: panel.locator('.tl-notice'),
  }
}
