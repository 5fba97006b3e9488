import { type ComponentProps, type KeyboardEvent, type ReactNode, useId, useLayoutEffect, useRef } from 'react'
import { useHint } from '../state/preferences'
import { Icon, type IconName } from './Icon'

type ButtonProps = Omit<ComponentProps<'button'>, 'title' | 'ref'>

interface Look {
  look?: 'primary' | 'quiet' | 'danger'
  icon?: IconName
  hint?: string
}

export function Button({ look, icon, hint, children, ...rest }: ButtonProps & Look) {
  const title = useHint()
  return (
    <button type="button" className="tl-button" data-look={look} title={hint && title(hint)} {...rest}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  )
}

export function IconButton({ icon, label, ...rest }: ButtonProps & { icon: IconName; label: string }) {
  const title = useHint()
  return (
    <button type="button" className="tl-icon-button" aria-label={label} title={title(label)} {...rest}>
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

export function Toggle({ on, onChange, children }: { on: boolean; onChange(on: boolean): void; children: ReactNode }) {
  return (
    <label className="tl-toggle">
      <span>{children}</span>
      <input type="checkbox" role="switch" checked={on} onChange={(event) => onChange(event.target.checked)} />
    </label>
  )
}

export function SearchBox({ label, value, onChange }: { label: string; value: string; onChange(text: string): void }) {
  return (
    <div className="tl-search-box">
      <Icon name="search" />
      <input
        type="search"
        className="tl-input"
        aria-label={label}
        placeholder={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        // Escape empties the box first, and closes the panel only when there is nothing to empty.
        onKeyDown={(event) => event.key === 'Escape' && value && event.stopPropagation()}
      />
    </div>
  )
}

/** A text box as tall as its text. */
export function GrowingBox(props: Omit<ComponentProps<'textarea'>, 'ref'>) {
  const box = useRef<HTMLTextAreaElement>(null)
  useLayoutEffect(() => {
    if (!box.current) return
    box.current.style.height = ''
    if (box.current.scrollHeight > box.current.clientHeight)
      box.current.style.height = `${box.current.scrollHeight + 2}px`
  })
  return <textarea ref={box} className="tl-input" rows={1} {...props} />
}

/** An input method uses Enter and Escape to pick its candidates. Safari tells that only by the key code. */
export function isComposing({ nativeEvent }: KeyboardEvent) {
  return nativeEvent.isComposing || nativeEvent.keyCode === 229
}

/** Without a `value` it shows only that work is under way. */
export function Progress({ label, value, max }: { label: string; value?: number; max: number }) {
  return (
    <div className="tl-progress" role="progressbar" aria-label={label} aria-valuenow={value} aria-valuemax={max}>
      <div style={value === undefined ? undefined : { width: `${(100 * value) / Math.max(max, 1)}%` }} />
    </div>
  )
}
