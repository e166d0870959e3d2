import type { Sighting } from '../../model/generated/audit.js';
import { type Axis, locate, type PositionSpan } from '../../model/position.js';

/** Seconds of a recording that are played before a result, and after it. */
const LEAD_IN = 3;
const LEAD_OUT = 1.5;

export function sightingLabel({ kind, screen, rung }: Sighting): string {
  const what = {
    win: 'Win',
    loss: 'Loss',
    doubt: 'Possible win',
    progress: 'Counter',
    discarded: 'Discarded',
    'nearest-miss': 'Nearest miss',
  }[kind];
  return `${what}: screen "${screen}"${kind === 'win' || kind === 'progress' ? `, which paid ${rung ?? 'no rung'}` : ''}`;
}

/** The positions of the frames that show a sighting. A flash has none of its own, so its first moment stands in. */
export function stillPositions(axis: Axis, sighting: Sighting): number[] {
  return (sighting.frames.length > 0 ? sighting.frames : [sighting]).map((each) => locate(axis, each) ?? 0);
}

/** The play that led to a sighting, and the sighting itself. */
export function clipOf(axis: Axis, { seconds, frames }: Sighting): PositionSpan {
  const from = locate(axis, { seconds: Math.max(0, (frames[0]?.seconds ?? seconds) - LEAD_IN) }) ?? 0;
  return [from, locate(axis, { seconds: (frames.at(-1)?.seconds ?? seconds) + LEAD_OUT }) ?? from];
}
