import { closePanel, openPanel } from '../state/panel'
import { prefer, useHint, usePreference } from '../state/preferences'
import { useText } from '../text'
import { IconButton } from '../ui/controls'
import { Boundary } from '../ui/states'
import { Frame } from './Frame'
import { useGeometry } from './geometry'
import { MiniSummary } from './MiniSummary'
import { NoticeBar } from './NoticeBar'
import { Tabs } from './Tabs'

/** The panel in a window of our own, where the host has no sidebar for it. */
export function Window() {
  const [{ shell }, hint] = [useText(), useHint()]
  const [docked, minimized] = [usePreference('docked'), usePreference('minimized')]
  const { rect, move, resize } = useGeometry()

  return (
    <Frame shape={minimized ? 'mini' : docked ? 'docked' : 'floating'} rect={rect}>
      <div className="tl-header" onPointerDown={move.onPointerDown}>
        <IconButton icon="logo" label={shell.move} onKeyDown={move.onKeyDown} />
        {minimized ? <MiniSummary /> : <h2>Throughline</h2>}
        <div className="tl-row" onPointerDown={(event) => event.stopPropagation()}>
          {!minimized && (
            <IconButton
              icon={docked ? 'float' : 'dock'}
              label={docked ? shell.float : shell.dock}
              onClick={() => prefer({ docked: !docked })}
            />
          )}
          <IconButton
            icon={minimized ? 'unfold' : 'fold'}
            label={minimized ? shell.unfold : shell.fold}
            onClick={() => (minimized ? openPanel() : prefer({ minimized: true }))}
          />
          <IconButton icon="close" label={shell.close} onClick={closePanel} />
        </div>
      </div>
      {!minimized && (
        <>
          <Boundary>
            <Tabs />
          </Boundary>
          <NoticeBar />
          <button
            type="button"
            className="tl-resize"
            aria-label={shell.resize}
            title={hint(shell.resize)}
            {...resize}
          />
        </>
      )}
    </Frame>
  )
}
