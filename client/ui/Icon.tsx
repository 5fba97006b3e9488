// Our own drawings: the host renames and removes its icons between releases.
const PATHS = {
  logo: 'M1.5 12h3c3.5 0 3.5-8 7-8h3M3.2 12a1.3 1.3 0 1 0 2.6 0 1.3 1.3 0 1 0-2.6 0M10.2 4a1.3 1.3 0 1 0 2.6 0 1.3 1.3 0 1 0-2.6 0',
  close: 'M4 4l8 8M12 4l-8 8',
  fold: 'M3.5 8h9',
  unfold: 'M9.5 3H13v3.5M6.5 13H3V9.5M13 3L9.3 6.7M3 13l3.7-3.7',
  dock: 'M4 2.8h8a2 2 0 0 1 2 2v6.4a2 2 0 0 1-2 2H4a2 2 0 0 1-2-2V4.8a2 2 0 0 1 2-2zM10 2.8v10.4',
  float:
    'M3.5 5.5h6A1.5 1.5 0 0 1 11 7v5a1.5 1.5 0 0 1-1.5 1.5h-6A1.5 1.5 0 0 1 2 12V7a1.5 1.5 0 0 1 1.5-1.5zM5.5 2.5H12a2 2 0 0 1 2 2V10',
  sliders:
    'M2.5 5h5.8M11.7 5h1.8M2.5 11h1.8M7.7 11h5.8M8.3 5a1.7 1.7 0 1 0 3.4 0 1.7 1.7 0 1 0-3.4 0M4.3 11a1.7 1.7 0 1 0 3.4 0 1.7 1.7 0 1 0-3.4 0',
  down: 'M4 6l4 4 4-4',
  left: 'M10 4L6 8l4 4',
  right: 'M6 4l4 4-4 4',
  plus: 'M8 3.5v9M3.5 8h9',
  check: 'M3.5 8.5l3 3 6-7',
  edit: 'M10.5 3l2.5 2.5-7 7-3.2.7.7-3.2zM9 4.5L11.5 7',
  grip: 'M6 4v.3M10 4v.3M6 7.9v.3M10 7.9v.3M6 11.7v.3M10 11.7v.3',
  search: 'M2.5 7a4.5 4.5 0 1 0 9 0 4.5 4.5 0 1 0-9 0M10.3 10.3l3.2 3.2',
  bolt: 'M9 1.8L3.5 9h4L7 14.2 12.5 7h-4z',
  pause: 'M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8M6.5 5.8v4.4M9.5 5.8v4.4',
  copy: 'M7 5.5h5A1.5 1.5 0 0 1 13.5 7v5a1.5 1.5 0 0 1-1.5 1.5H7A1.5 1.5 0 0 1 5.5 12V7A1.5 1.5 0 0 1 7 5.5zM2.5 10V4.5a2 2 0 0 1 2-2H10',
  warning: 'M8 2.3l6.2 11H1.8zM8 6.7v3M8 11.5v.1',
  list: 'M2 4.3l1.2 1.2 2-2.4M2 10.8L3.2 12l2-2.4M8 4.5h6M8 11h6',
  chart: 'M2 13.5h12M4 11V8.5M8 11V5.5M12 11V2.5',
  bookmark: 'M5 2.5h6a1 1 0 0 1 1 1v10l-4-2.7-4 2.7v-10a1 1 0 0 1 1-1z',
  person: 'M5.5 5.2a2.5 2.5 0 1 0 5 0 2.5 2.5 0 1 0-5 0M3 13.5c.5-2.5 2.4-3.6 5-3.6s4.5 1.1 5 3.6',
  speech: 'M4 3h8a2 2 0 0 1 2 2v4a2 2 0 0 1-2 2H7.5L4.5 13.5V11H4a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2z',
  commit: 'M1.5 8h4M10.5 8h4M5.5 8a2.5 2.5 0 1 0 5 0 2.5 2.5 0 1 0-5 0',
  pending: 'M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8',
  in_progress: 'M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8M8 5a3 3 0 0 1 0 6zM9 5.5v5M10 6.5v3',
  completed: 'M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8M5.4 8.2l1.8 1.8 3.4-3.8',
}

export type IconName = keyof typeof PATHS

export function Icon({ name }: { name: IconName }) {
  return (
    <svg className="tl-icon" viewBox="0 0 16 16" data-icon={name} aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  )
}
