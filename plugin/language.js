// dsh tells a plugin nothing of the user's language: unless one was chosen in Settings, only the browser knows it. So
// the page says it, and the page that the user turned to last decides for the commands of all our rows.

/** @import { Sent } from './contract.js' */

/** @type {Sent.Language} */
let current = 'en'
/** @type {Set<() => void>} */
const listeners = new Set()

/**
 * @param {unknown} tag as a page sent it
 * @returns {Sent.Language}
 */
export function languageOf(tag) {
  return tag === 'zh' ? 'zh' : 'en'
}

export function currentLanguage() {
  return current
}

/** @param {Sent.Language} language */
export function adoptLanguage(language) {
  if (language === current) return
  current = language
  for (const listener of listeners) listener()
}

/**
 * Returns what ends the listening.
 * @param {() => void} listener must not throw
 */
export function onLanguageChange(listener) {
  listeners.add(listener)
  return () => void listeners.delete(listener)
}
