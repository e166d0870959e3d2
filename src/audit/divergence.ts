import { extend, type PositionSpan } from '../model/position.js';
import type { AuditTimeline } from './timeline.js';

/** The tick nearest to `tick` at which the replay shows this frame. */
function nearestShowing(replayed: readonly string[], digest: string, tick: number): number | null {
  const ticks = [replayed.lastIndexOf(digest, tick), replayed.indexOf(digest, tick)].filter((each) => each >= 0);
  return ticks.sort((a, b) => Math.abs(a - tick) - Math.abs(b - tick))[0] ?? null;
}

/** Compares every frame that both sides have. An empty digest stands for a frame that cannot be read. */
export function compareDigests(
  recorded: readonly string[],
  replayed: readonly string[],
): Pick<AuditTimeline, 'compared' | 'divergence'> {
  const same: PositionSpan[] = [];
  const different: PositionSpan[] = [];
  for (const [tick, digest] of recorded.entries()) {
    if (digest && replayed[tick]) extend(digest === replayed[tick] ? same : different, tick);
  }
  const tick = different[0]?.[0];
  if (tick === undefined) return { compared: { same, different } };
  const first = recorded[tick] ?? '';
  return {
    compared: { same, different },
    divergence: {
      tick,
      frames: different.reduce((sum, [from, to]) => sum + to - from + 1, 0),
      recorded: first,
      replayed: replayed[tick] ?? '',
      sameAsReplayAt: nearestShowing(replayed, first, tick),
    },
  };
}
