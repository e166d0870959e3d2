import type { Input } from '../model/engine.js';
import { EvidenceError } from '../model/errors.js';
import type { Pace } from '../model/pace.js';

/** @throws EvidenceError for an input at or after the end, or between two of the turns of tick mode. */
export function checkInputsFitPace(inputs: readonly Input[], pace: Pace, ticks: number, file: string): void {
  for (const { tick } of inputs) {
    if (tick >= ticks) {
      const message = `${file} has an input at tick ${tick}, and the episode ended at tick ${ticks}.`;
      throw new EvidenceError('inconsistent', message, { file, tick });
    }
    if (pace.mode === 'ticks' && tick % pace.n !== 0) {
      const message = `${file} has an input at tick ${tick}. At ticks:${pace.n}, an agent can act only at multiples of ${pace.n}.`;
      throw new EvidenceError('pace-violated', message, { file, tick });
    }
  }
}

/** Real time on a clock. In tick mode the game waits, so its own time is the only one that the ticks tell. */
export function secondsAtPace(pace: Pace, ticksPerSecond: number): (tick: number) => number {
  return (tick) => tick / (pace.mode === 'clock' ? pace.n : ticksPerSecond);
}

/** To the millisecond. */
export const gameSecondsAt = (tick: number, ticksPerSecond: number) =>
  Math.round((tick * 1000) / ticksPerSecond) / 1000;
