import {
  type ComponentProps,
  type KeyboardEvent,
  type ReactNode,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from 'react'
import { useHint } from '../state/preferences'
import { Icon, type IconName } from './Icon'
import { isRepeatedClick, useBusy, usePress } from './pressing'

interface ButtonProps extends Omit<ComponentProps<'button'>, 'title' | 'ref'> {
  /** It is meant to be clicked fast, as to turn pages. Any other ignores the second click of a double click. */
  repeats?: boolean
}

interface Look {
  look?: 'primary' | 'quiet' | 'danger'
  icon?: IconName
  hint?: string
}

export function Button({ look, icon, hint, children, onClick, repeats, ...rest }: ButtonProps & Look) {
  const [title, press] = [useHint(), usePress(onClick, repeats)]
  return (
    <button type="button" className="tl-button" data-look={look} title={hint && title(hint)} {...rest} {...press}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  )
}

export function IconButton({
  icon,
  label,
  onClick,
  repeats,
  ...rest
}: ButtonProps & { icon: IconName; label: string }) {
  const [title, press] = [useHint(), usePress(onClick, repeats)]
  return (
    <button type="button" className="tl-icon-button" aria-label={label} title={title(label)} {...rest} {...press}>
      <Icon name={icon} />
    </button>
  )
}

export function Badge({ tone, children }: { tone?: 'accent' | 'warn' | 'good'; children: ReactNode }) {
  return (
    <span className="tl-badge" data-tone={tone}>
      {children}
    </span>
  )
}

interface ChoiceProps<Value extends string> {
  label: string
  value: Value
  options: Record<Value, string>
  onChange(value: NoInfer<Value>): void
}

export function entriesOf<Key extends string, Value>(record: Record<Key, Value>) {
  return Object.entries(record) as [Key, Value][]
}

/** Radio buttons that look like one strip. */
export function Segments<Value extends string>(
  props: ChoiceProps<Value> & { counts?: Partial<Record<NoInfer<Value>, number>> },
) {
  const { label, value, options, counts, onChange } = props
  const group = useId()
  return (
    <div className="tl-segments" role="radiogroup" aria-label={label}>
      {entriesOf(options).map(([option, name]) => (
        <label key={option}>
          <input type="radio" name={group} checked={option === value} onChange={() => onChange(option)} />
          {name} {counts?.[option] !== undefined && <span className="tl-count">{counts[option].toLocaleString()}</span>}
        </label>
      ))}
    </div>
  )
}

export function Select<Value extends string>({ label, value, options, onChange }: ChoiceProps<Value>) {
  return (
    <span className="tl-select">
      <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value as Value)}>
        {entriesOf(options).map(([option, name]) => (
          <option key={option} value={option}>
            {name}
          </option>
        ))}
      </select>
      <Icon name="down" />
    </span>
  )
}

interface ToggleProps {
  on: boolean
  /** Another switch or setting keeps it from having any effect. */
  overruled?: boolean
  /** While a promise that it gives is pending, the switch shows that it is busy. */
  onChange(on: boolean): unknown
  children: ReactNode
}

export function Toggle({ on, overruled, onChange, children }: ToggleProps) {
  const [isBusy, whileBusy] = useBusy()
  return (
    <label
      className="tl-toggle"
      data-overruled={overruled || undefined}
      onClick={(event) => isRepeatedClick(event) && event.preventDefault()}
    >
      <span>{children}</span>
      <input
        type="checkbox"
        role="switch"
        checked={on}
        aria-disabled={isBusy || undefined}
        data-busy={isBusy || undefined}
        onChange={({ nativeEvent }) => isRepeatedClick(nativeEvent as MouseEvent) || whileBusy(() => onChange(!on))}
      />
    </label>
  )
}

export function SearchBox({ label, value, onChange }: { label: string; value: string; onChange(text: string): void }) {
  // What an input method spells on the way to a word is not what the user is looking for.
  const [spelling, setSpelling] = useState<string>()
  function settle(text: string) {
    setSpelling(undefined)
    onChange(text)
  }
  return (
    <div className="tl-search-box">
      <Icon name="search" />
      <LineBox
        type="search"
        aria-label={label}
        placeholder={label}
        value={spelling ?? value}
        onChange={({ target, nativeEvent }) =>
          ((nativeEvent as InputEvent).isComposing ? setSpelling : settle)(target.value)
        }
        onCompositionEnd={(event) => settle(event.currentTarget.value)}
        // Escape empties the box first, and closes the panel only when there is nothing to empty.
        onKeyDown={(event) => event.key === 'Escape' && value && event.stopPropagation()}
      />
    </div>
  )
}

export function LineBox(props: Omit<ComponentProps<'input'>, 'ref'>) {
  return <input className="tl-input" onKeyDownCapture={leaveToInputMethod} {...props} />
}

/** A text box as tall as its text. The caret starts at the end. */
export function GrowingBox(props: Omit<ComponentProps<'textarea'>, 'ref'>) {
  const box = useRef<HTMLTextAreaElement>(null)
  useLayoutEffect(() => box.current?.setSelectionRange(box.current.value.length, box.current.value.length), [])
  useLayoutEffect(() => {
    if (!box.current) return
    box.current.style.height = ''
    if (box.current.scrollHeight > box.current.clientHeight)
      box.current.style.height = `${box.current.scrollHeight + 2}px`
  })
  return <textarea ref={box} className="tl-input" rows={1} onKeyDownCapture={leaveToInputMethod} {...props} />
}

/** An input method uses Enter and Escape to pick its candidates. Safari tells that only by the key code. */
export function isComposing({ nativeEvent }: KeyboardEvent) {
  return nativeEvent.isComposing || nativeEvent.keyCode === 229
}

/** Every text box stops those keys, so that no form, panel or host around it takes them for a command. */
function leaveToInputMethod(event: KeyboardEvent) {
  if (!isComposing(event)) return
  event.stopPropagation()
  if (event.key === 'Enter' || event.key === 'Escape') event.preventDefault()
}

/** Without a `value` it shows only that work is under way. */
export function Progress({ label, value, max }: { label: string; value?: number; max: number }) {
  return (
    <div className="tl-progress" role="progressbar" aria-label={label} aria-valuenow={value} aria-valuemax={max}>
      <div style={value === undefined ? undefined : { width: `${(100 * value) / Math.max(max, 1)}%` }} />
    </div>
  )
}
