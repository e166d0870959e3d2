import { useCallback, useLayoutEffect, useMemo, useState } from 'preact/hooks';
import type { PlacedInput, PositionSpan } from '../../model/position.js';
import { Controls } from './controls.js';
import { Keys } from './keys.js';
import { Log } from './log.js';
import { Panes } from './panes.js';
import { openSource } from './sources.js';
import { Timeline } from './timeline.js';
import type { Transport } from './transport.js';
import type { ViewerData } from './view.js';

interface PlayerProps {
  view: ViewerData;
  inputs: readonly PlacedInput[];
  transport: Transport;
}

/** What plays: a page's clips where it has them, or else the whole episode. */
export function spansToPlay({ clips, axis }: ViewerData, skips = true): PositionSpan[] {
  return skips && clips.length > 0 ? clips : [[0, axis.last]];
}

export function Player({ view, inputs, transport }: PlayerProps) {
  const [playhead, setPlayhead] = useState(transport.now);
  useLayoutEffect(() => transport.listen(setPlayhead), [transport]);
  const { position, shown } = playhead;
  const [skips, setSkips] = useState(true);
  const toggle = useCallback(() => {
    const now = transport.now();
    if (now.isPlaying) transport.go(now.position);
    else transport.play(spansToPlay(view, skips));
  }, [skips]);
  function changeSkips(): void {
    setSkips(!skips);
    if (playhead.isPlaying) transport.play(spansToPlay(view, !skips));
  }
  // Comparing two frames is too slow to repeat for a position whose frames have not come yet.
  const panes = useMemo(() => <Panes view={view} shown={shown} />, [shown]);
  const isDrawnWrong = shown?.frames.some((frame) => typeof frame === 'object' && frame.checked === false) ?? false;
  return (
    <>
      <div class={`card player tracks-${view.tracks.length}`} id="player" data-shown={shown?.position}>
        {panes}
        <Controls view={view} transport={transport} playhead={playhead} onToggle={toggle}>
          {view.clips.length > 0 && (
            <label class="muted">
              <input type="checkbox" autocomplete="off" checked={skips} onChange={changeSkips} />
              Results only
            </label>
          )}
        </Controls>
        <Timeline
          view={view}
          position={position}
          openTrack={(track) => openSource(view, track, inputs)}
          onSeek={transport.go}
        />
        <Log view={view} inputs={inputs} position={position} isDrawnWrong={isDrawnWrong} />
      </div>
      <Keys view={view} transport={transport} onToggle={toggle} />
    </>
  );
}
