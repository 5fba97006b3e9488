import { type KeyboardEvent, type PointerEvent, useLayoutEffect, useSyncExternalStore } from 'react'
import { SIDE_BY_SIDE_WIDTH } from '../state/panel'
import { type Point, prefer, preferences } from '../state/preferences'
import { useStore } from '../state/store'

const MIN_WIDTH = 320
const MIN_HEIGHT = 280
const MINI_BAR = { width: 300, height: 36 }
/** Under the host's title row, where its header has nothing. */
const MINI_BAR_INSET = { top: 46, right: 12 }
const MIN_CHAT_WIDTH = 400
/** The host's left sidebar when it is folded, and at its widest. */
const HOST_SIDEBAR = { folded: 56, widest: 420 }
/** From here on, styles/shell.css keeps that sidebar open beside a docked panel. */
const WIDE_SCREEN = 1240
const KEY_STEP = 24
const DRAG_THRESHOLD = 4
const ARROWS: Record<string, Point | undefined> = {
  ArrowLeft: { x: -KEY_STEP, y: 0 },
  ArrowRight: { x: KEY_STEP, y: 0 },
  ArrowUp: { x: 0, y: -KEY_STEP },
  ArrowDown: { x: 0, y: KEY_STEP },
}

const clamp = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most)

function onResize(listener: () => void) {
  addEventListener('resize', listener)
  return () => removeEventListener('resize', listener)
}

/** Where the panel is: always wholly on screen, whatever was saved and however the window has changed. */
export function useGeometry() {
  const screenWidth = useSyncExternalStore(onResize, () => innerWidth)
  const screenHeight = useSyncExternalStore(onResize, () => innerHeight)
  const { docked, minimized, panelPosition, ...wanted } = useStore(preferences, (all) => all)

  const makesRoom = docked && !minimized && screenWidth >= SIDE_BY_SIDE_WIDTH
  const pageWidth = MIN_CHAT_WIDTH + (screenWidth >= WIDE_SCREEN ? HOST_SIDEBAR.widest : HOST_SIDEBAR.folded)
  const size = minimized
    ? MINI_BAR
    : { width: Math.max(wanted.width, MIN_WIDTH), height: Math.max(wanted.height, MIN_HEIGHT) }
  const width = Math.min(size.width, screenWidth - (makesRoom ? pageWidth : 0))
  const height = docked && !minimized ? screenHeight : Math.min(size.height, screenHeight)
  const inset = minimized ? MINI_BAR_INSET : { top: 0, right: 0 }
  const left = clamp(docked ? screenWidth - width - inset.right : panelPosition.x, 0, screenWidth - width)
  const top = clamp(docked ? inset.top : panelPosition.y, 0, screenHeight - height)

  // styles/shell.css narrows the host's frame by this much.
  useLayoutEffect(() => {
    if (!makesRoom) return
    const page = document.documentElement
    page.style.setProperty('--tl-dock', `${width}px`)
    page.toggleAttribute('data-tl-docked', true)
    return () => {
      page.style.removeProperty('--tl-dock')
      page.removeAttribute('data-tl-docked')
    }
  }, [makesRoom, width])

  return {
    rect: { left, top, width, height },
    move: handle(({ x, y }) => prefer({ docked: false, panelPosition: { x: left + x, y: top + y } })),
    /** A docked panel has its handle on the left edge, a floating one in the bottom right corner. */
    resize: handle(({ x, y }) =>
      prefer(
        docked
          ? { width: width - x }
          : {
              panelPosition: { x: left, y: top },
              width: Math.min(width + x, screenWidth - left),
              height: Math.min(height + y, screenHeight - top),
            },
      ),
    ),
  }
}

/** Reports how far a drag has come from where it began, or one step for an arrow key. */
function handle(shift: (by: Point) => void) {
  return {
    onKeyDown(event: KeyboardEvent) {
      const step = ARROWS[event.key]
      if (!step) return
      event.preventDefault()
      shift(step)
    },
    onPointerDown(start: PointerEvent) {
      if (start.button !== 0) return
      const drag = new AbortController()
      let moved = false
      const follow = ({ clientX, clientY }: globalThis.PointerEvent) => {
        const by = { x: clientX - start.clientX, y: clientY - start.clientY }
        moved ||= Math.hypot(by.x, by.y) > DRAG_THRESHOLD
        if (moved) shift(by)
      }
      addEventListener('pointermove', follow, drag)
      addEventListener('pointerup', () => drag.abort(), drag)
      addEventListener('pointercancel', () => drag.abort(), drag)
    },
  }
}
