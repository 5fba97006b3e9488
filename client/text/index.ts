import type { Services } from '../host/types'
import { createStore, useStore } from '../state/store'
import { en } from './en'
import { zh } from './zh'

export type Text = typeof en

const language = createStore({ text: en })

export function followLocale(locale: Services['locale']) {
  const adopt = () => language.set({ text: locale.getSnapshot().active.startsWith('zh') ? zh : en })
  adopt()
  return locale.subscribe(adopt)
}

export function currentText() {
  return language.get().text
}

export function currentLanguage() {
  return currentText() === zh ? 'zh' : 'en'
}

export const onLanguageChange = language.subscribe

export function useText() {
  return useStore(language, ({ text }) => text)
}
