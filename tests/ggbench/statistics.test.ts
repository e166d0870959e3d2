import fc from 'fast-check';
import { expect, test } from 'vitest';
import { power } from '../../src/grade/power.js';
import {
  median,
  quantile,
  roundScore,
  seedInterval,
  suiteMean,
  summariseLatency,
  weightedScore,
} from '../../src/grade/statistics.js';

const gridOf = (games: number, seeds: number) =>
  Array.from({ length: games }, (_, g) => Array.from({ length: seeds }, (_, s) => ((g * 31 + s * 17) % 23) / 23));

// The answers are NumPy 2.4's.
test.each([
  [2, 3, 41.304, [17.391304347826086, 65.21739130434783]],
  [2, 5, 45.217, [30.869565217391298, 59.56521739130435]],
  [10, 5, 46.348, [41.130434782608695, 51.56521739130435]],
  [43, 5, 47.563, [46.9969666329626, 48.129423660262894]],
  [2, 250, 47.765, [45.834782608695654, 49.82652173913043]],
])('%i games on %i seeds have the mean and interval that NumPy gives', (games, seeds, score, interval) => {
  expect(suiteMean(gridOf(games, seeds))).toBe(score);
  expect(seedInterval(gridOf(games, seeds))).toEqual(interval);
});

test('one seed has no interval', () => {
  expect(seedInterval(gridOf(4, 1))).toBeNull();
});

test('games with different numbers of seeds weigh the same, and have no interval', () => {
  const grid = [[1, 1, 1], [0]];
  expect(suiteMean(grid)).toBe(50);
  expect(seedInterval(grid)).toBeNull();
});

test('an exact tie rounds to even, and a near one by its binary value', () => {
  expect([55.3125, 0.1875, -0.0625, 1.0005, 8.0005].map(roundScore)).toEqual([55.312, 0.188, -0.062, 1, 8.001]);
});

test('the median and quantiles sort by number', () => {
  expect([median([10, 9, 100]), median([10, 9, 100, 1]), quantile([100, 9, 10], 0.75)]).toEqual([10, 9.5, 55]);
});

test('latency passes only when the unrounded p95 is under 200 ms', () => {
  expect(summariseLatency([199.9999])?.passes).toBe(true);
  expect(summariseLatency([200])).toEqual({ p50: 200, p95: 200, max: 200, passes: false, decisions: 1 });
  expect(summariseLatency([])).toBeNull();
});

test('the weighted score is the one that Python gives', () => {
  expect(weightedScore(80.031, 1212.439237069882)).toBe(67.42475310936955);
  expect(weightedScore(32.09, 3.558923503391474)).toBe(45.08124889350613);
  expect([weightedScore(100, 0), weightedScore(0, 5)]).toEqual([100, 0]);
});

test('a power of one half is the square root, which is correctly rounded everywhere', () => {
  fc.assert(
    fc.property(fc.double({ min: 0, max: 1, noNaN: true }), (x) => power(x, 0.5) === Math.sqrt(x)),
    { seed: 1, numRuns: 300 },
  );
});
