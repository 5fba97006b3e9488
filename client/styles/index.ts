import answer from './answer.css'
import base from './base.css'
import budget from './budget.css'
import controls from './controls.css'
import looks from './looks.css'
import shell from './shell.css'
import story from './story.css'
import views from './views.css'

export function installStyles() {
  const sheet = document.createElement('style')
  sheet.dataset.plugin = 'dsh-throughline'
  sheet.textContent = [base, controls, shell, views, story, budget, answer, looks].join('\n')
  document.head.append(sheet)
  return () => sheet.remove()
}
