import type { Latency } from '../model/generated/sheet.js';
import { indexDrawer } from './pcg64.js';
import { power } from './power.js';

// Every sum here is made in NumPy's order, since the order shows in the third decimal of published tables.

// These two are GeneralGameBench's rules, and hold under any rubric that does not set its own.
export const LATENCY_LIMIT_MS = 200;
export const SPEED_WEIGHT = 0.3;
/** Games differ in their number of trials, and share one stream of draws. */
const FINEST_DRAW = 2 ** 21;
const RESAMPLES = 2000;

const LANES = new Float64Array(8);

function pairwiseSum(values: ArrayLike<number>, start: number, count: number): number {
  if (count > 128) {
    const half = (count >> 4) << 3;
    return pairwiseSum(values, start, half) + pairwiseSum(values, start + half, count - half);
  }
  const inLanes = count - (count % 8);
  LANES.fill(0);
  for (let i = 0; i < inLanes; i++) LANES[i & 7] = (LANES[i & 7] as number) + (values[start + i] as number);
  for (let apart = 1; apart < 8; apart *= 2) {
    for (let lane = 0; lane < 8; lane += 2 * apart)
      LANES[lane] = (LANES[lane] as number) + (LANES[lane + apart] as number);
  }
  let sum = LANES[0] as number;
  for (let i = inLanes; i < count; i++) sum += values[start + i] as number;
  return sum;
}

/** NaN for no values, as are `median` and `quantile`. */
export function mean(values: ArrayLike<number>): number {
  return pairwiseSum(values, 0, values.length) / values.length;
}

/** The values need not be sorted. */
export function median(values: ArrayLike<number>): number {
  return mean(new Float64Array(values).sort().subarray((values.length - 1) >> 1, (values.length >> 1) + 1));
}

/** The quantile `q`, from 0 to 1, by linear interpolation. The values need not be sorted. */
export function quantile(values: ArrayLike<number>, q: number): number {
  const sorted = new Float64Array(values).sort();
  const position = q * (sorted.length - 1);
  const below = Math.floor(position);
  const a = sorted[below] ?? Number.NaN;
  const b = sorted[below + 1] ?? a;
  const t = position - below;
  return t < 0.5 ? a + (b - a) * t : b - (b - a) * (1 - t);
}

/** Three decimals, from the exact binary value, with ties to even. */
export function roundScore(value: number): number {
  // Only an odd number of sixteenths lies exactly between two thousandths.
  const tie = Math.abs(value * 16) % 2 === 1;
  return tie ? (2 * Math.round(value * 500)) / 1000 : Number(value.toFixed(3));
}

/** The mean of `grid[game][seed]`, each from 0 to 1, out of 100 and rounded. Every game weighs the same. */
export function suiteMean(grid: number[][]): number {
  return roundScore(mean(isRectangular(grid) ? grid.flat() : grid.map(mean)) * 100);
}

/**
 * The 95% bootstrap interval of the mean, out of 100. Listed seeds are resampled for all games at once, and drawn ones
 * for each game `apart`, since no two games share one. It is null for one seed, and where games differ in their number.
 */
export function seedInterval(grid: number[][], apart = false): [number, number] | null {
  const seeds = grid[0]?.length ?? 0;
  if (seeds < 2 || !isRectangular(grid)) return null;
  const draw = indexDrawer(seeds);
  const sample = new Float64Array(seeds * grid.length);
  const means = Array.from({ length: RESAMPLES }, () => {
    for (let at = 0; at < sample.length; ) {
      const shared = apart ? undefined : draw();
      for (const scores of grid) sample[at++] = scores[shared ?? draw()] as number;
    }
    return mean(sample) * 100;
  });
  return [quantile(means, 0.025), quantile(means, 0.975)];
}

/** A run is quick enough when its p95 is under the limit. Only a rubric's own limit is stated, and null is none. */
export function summariseLatency(milliseconds: number[], limitMs?: number | null): Latency | null {
  if (milliseconds.length === 0) return null;
  const p95 = quantile(milliseconds, 0.95);
  const max = milliseconds.reduce((a, b) => Math.max(a, b));
  const passes = limitMs === null ? null : p95 < (limitMs ?? LATENCY_LIMIT_MS);
  const own = limitMs !== undefined && { limitMs };
  return { p50: median(milliseconds), p95, max, passes, ...own, decisions: milliseconds.length };
}

/** A blend of a rounded score out of 100 and speed, which has the share `speedWeight`. It is not rounded. */
export function weightedScore(score: number, p95: number, speedWeight = SPEED_WEIGHT): number {
  const speed = 100 / (1 + p95 / 1000);
  return 100 * power(score / 100, 1 - speedWeight) * power(speed / 100, speedWeight);
}

function isRectangular(grid: number[][]): boolean {
  return grid.every((scores) => scores.length === grid[0]?.length);
}

/** The 95% bootstrap interval of `score`, where each game's trials are resampled apart, however many it has. */
export function trialInterval(grid: number[][], score: (grid: number[][]) => number): [number, number] {
  const draw = indexDrawer(FINEST_DRAW);
  const resample = (scores: number[]) =>
    scores.map(() => scores[Math.floor((draw() * scores.length) / FINEST_DRAW)] as number);
  const samples = Array.from({ length: RESAMPLES }, () => score(grid.map(resample)));
  return [quantile(samples, 0.025), quantile(samples, 0.975)];
}
