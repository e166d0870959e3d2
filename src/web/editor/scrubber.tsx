import { useEffect, useState } from 'preact/hooks';
import type { Sighting } from '../../model/generated/audit.js';
import { exactTime } from '../../model/wording.js';
import { callOnce } from './call.js';
import { IconButton } from './inputs.js';
import type { Answer, Moment, RecordingInfo } from './protocol.js';
import { SEEN_AS, timeOf } from './sightings.js';
import { useAnswer } from './use-answer.js';

interface ScrubberProps {
  recording: RecordingInfo;
  at: number;
  /** The frame at `at`, once it has come. */
  frame: Answer<'frame'> | undefined;
  budgetMs: number;
  sightings: readonly Sighting[];
  goTo(moment: Moment): void;
}

const PLAY_STEP_MS = 100;
const JUMP_MS = 1000;

export function Scrubber({ recording: { id, lengthMs }, at, frame, budgetMs, sightings, goTo }: ScrubberProps) {
  const { answer: stills = [] } = useAnswer('filmstrip', { recording: id }, { ask: callOnce });
  /** While it plays, the clock's time at which the recording would have begun. */
  const [began, setBegan] = useState<number | null>(null);
  const last = lengthMs - 1;
  const share = (time: number) => `${(100 * time) / lengthMs}%`;

  useEffect(() => {
    if (began === null) return;
    const timer = setInterval(() => {
      const now = Math.min(last, Math.round(performance.now() - began));
      goTo({ recording: id, at: now });
      if (now === last) setBegan(null);
    }, PLAY_STEP_MS);
    return () => clearInterval(timer);
  }, [began, id, last, goTo]);

  function go(time: number): void {
    setBegan(null);
    goTo({ recording: id, at: Math.min(last, Math.max(0, time)) });
  }

  const step = (by: number) => go(frame ? (by < 0 ? frame.at - 1 : frame.until) : at + by * PLAY_STEP_MS);

  function onKeyDown(event: KeyboardEvent): void {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (by === undefined) return;
    event.preventDefault();
    if (event.shiftKey) go(at + by * JUMP_MS);
    else step(by);
  }

  return (
    <div class="scrubber">
      <div class="row">
        <IconButton icon="back" label="Previous frame" onClick={() => step(-1)} />
        <IconButton
          icon={began === null ? 'play' : 'pause'}
          label={began === null ? 'Play' : 'Pause'}
          onClick={() => setBegan(began === null ? performance.now() - (at === last ? 0 : at) : null)}
        />
        <IconButton icon="forward" label="Next frame" onClick={() => step(1)} />
        <span class="time">{exactTime(frame?.at ?? at)}</span>
      </div>
      <div class="filmstrip">
        <div class="stills">
          {stills.map(({ url }, n) => (
            <img key={n} src={url} alt="" />
          ))}
        </div>
        {budgetMs < lengthMs && <i class="late" style={{ left: share(budgetMs) }} />}
        {sightings.map((each, n) => (
          <i key={n} class={`mark ${SEEN_AS[each.kind][1]}`} style={{ left: share(timeOf(each)) }} />
        ))}
        <i class="playhead" style={{ left: share(at) }} />
        <input
          type="range"
          aria-label="Time in the recording"
          aria-valuetext={exactTime(at)}
          min={0}
          max={last}
          value={at}
          onInput={({ currentTarget }) => go(currentTarget.valueAsNumber)}
          onKeyDown={onKeyDown}
        />
      </div>
    </div>
  );
}
