import type { Pace } from '../../model/pace.js';

// An episode's clock counts whole microseconds, so that the recorder and the verifier agree on every tick.
export const US_PER_SECOND = 1_000_000;

/** The tick that a game on `clock:rate` has reached at a time. */
export const tickAt = (us: number, rate: number) => Math.floor((us * rate) / US_PER_SECOND);

/** The time at which a game on `clock:rate` reaches a tick. */
export const timeOf = (tick: number, rate: number) => Math.ceil((tick * US_PER_SECOND) / rate);

/** How long an episode has lasted: to the end of its last decision, or on a clock to its last tick if that is later. */
export function wallUs(pace: Pace, decidedUs: number, ticks: number): number {
  return Math.max(decidedUs, pace.mode === 'clock' ? timeOf(ticks, pace.n) : 0);
}

/** A timeout in the clock's unit. One that is not set never comes. */
export const limitUs = (seconds = Number.POSITIVE_INFINITY) => Math.round(seconds * US_PER_SECOND);

/** A clock that reads `startUs` now. It follows the system's monotonic clock, so late timers do not add up. */
export function startClock(startUs: number): () => number {
  const origin = performance.now();
  return () => startUs + Math.floor((performance.now() - origin) * 1000);
}
