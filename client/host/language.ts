import { refresh } from '../state/data'
import { onLanguageChange } from '../text'
import { announceLanguage } from './channel'
import type { Context } from './types'

const RETRY_MS = 1000
const MAX_RETRIES = 5

/** Keeps the engine's words in this page's language. Returns what stops that. */
export function shareLanguage(scope: Context) {
  let timer: number | undefined
  // After a restart, the page may be connected a moment before our plugin has its channel.
  async function announce(retries = MAX_RETRIES) {
    clearTimeout(timer)
    if (!(await announceLanguage()) && retries > 0) timer = setTimeout(() => announce(retries - 1), RETRY_MS)
  }
  const announceAgain = () => void announce()

  announceAgain()
  scope.on('connection/reset', announceAgain)
  // Another browser, in another language, may have been used in the meantime.
  window.addEventListener('focus', announceAgain)
  const unsubscribe = onLanguageChange(() => {
    announceAgain()
    void refresh()
  })
  return () => {
    unsubscribe()
    window.removeEventListener('focus', announceAgain)
    clearTimeout(timer)
  }
}
