import fc from 'fast-check';
import { expect, test } from 'vitest';
import { resample, sumPlane } from '../../src/screens/find/plane.js';
import { openPyramid } from '../../src/screens/find/pyramid.js';
import { halve, mapEdges, sweep } from '../../src/screens/find/sweep.js';

const [WIDTH, HEIGHT] = [9, 5];
const edge = fc.record({
  x: fc.integer({ min: 1, max: WIDTH - 2 }),
  y: fc.integer({ min: 1, max: HEIGHT - 2 }),
  kind: fc.nat(3),
});

/** The places with enough of the edges, pixel by pixel. */
function plainSweep({ width, height, values }, edges, threshold: number): string[] {
  const places = [];
  for (let top = 0; top <= height - HEIGHT; top++) {
    for (let left = 0; left <= width - WIDTH; left++) {
      const missing = edges.map(({ x, y, kind }) => {
        const [at, step] = [(top + y) * width + left + x, kind < 2 ? 1 : width];
        return (values[at + step] - values[at - step]) * (kind % 2 ? -1 : 1) <= threshold;
      });
      const count = (some: boolean[]) => some.filter(Boolean).length;
      if (count(missing.slice(0, 12)) <= 3 && count(missing) <= 0.28 * edges.length) places.push(`${left},${top}`);
    }
  }
  return places;
}

test('the sweep, which tries many pixels at once, finds the places that one pixel at a time does', () => {
  const side = (least: number) => fc.integer({ min: least, max: 70 });
  const levels = fc.uint8Array({ minLength: 4900, maxLength: 4900 });
  const edges = fc.array(edge, { minLength: 6, maxLength: 16 });
  let found = 0;
  const property = fc.property(side(WIDTH), side(HEIGHT), levels, edges, (width, height, noise, edges) => {
    const picture = { width, height, values: noise.subarray(0, width * height) };
    // With this detail, every place that has the edges correlates well enough.
    const template = { width: WIDTH, height: HEIGHT, edges, detail: new Float32Array(WIDTH * HEIGHT).fill(1) };
    const spots = sweep(mapEdges(picture, 4, mapEdges(picture, 0)), template).map(({ x, y }) => `${x},${y}`);
    expect(spots.sort()).toEqual(plainSweep(picture, edges, 4).sort());
    found += spots.length;
  });
  fc.assert(property, { seed: 2, numRuns: 60 });
  expect(found).toBeGreaterThan(500);
});

test('a picture that has changed in part has the spots that it would have by itself', () => {
  const [width, height] = [90, 61];
  const change = fc.record({
    box: fc.tuple(fc.nat(width), fc.nat(height), fc.nat(12), fc.nat(12)),
    noise: fc.uint8Array({ minLength: 144, maxLength: 144 }),
    isSwept: fc.constantFrom(true, true, true, false),
  });
  const levels = fc.uint8Array({ minLength: width * height, maxLength: width * height });
  const edges = fc.array(edge, { minLength: 6, maxLength: 7 });
  let found = 0;
  const property = fc.property(
    levels,
    edges,
    fc.nat(1),
    fc.array(change, { minLength: 4 }),
    (values, edges, halvings, changes) => {
      const template = { width: WIDTH, height: HEIGHT, edges, detail: new Float32Array(WIDTH * HEIGHT).fill(1) };
      const spent = { reach: template, maps: new Map() };
      const picture = { width, height, values };
      for (const {
        box: [left, top, across, down],
        noise,
        isSwept,
      } of changes) {
        for (let y = 0; y < down; y++)
          for (let x = 0; x < across; x++) values[(top + y) * width + left + x] = noise[12 * y + x];
        const pyramid = openPyramid(picture, spent);
        if (!isSwept) continue;
        const spots = pyramid.spots(halvings, 4, template);
        expect(JSON.stringify(spots)).toBe(JSON.stringify(openPyramid(picture).spots(halvings, 4, template)));
        found += spots.length;
      }
    },
  );
  fc.assert(property, { seed: 2, numRuns: 60 });
  expect(found).toBeGreaterThan(5000);
});

test('a picture that is halved, or resampled to half its size, has the mean of each four pixels', () => {
  const side = fc.integer({ min: 2, max: 20 });
  const property = fc.property(
    side,
    side,
    fc.uint8Array({ minLength: 400, maxLength: 400 }),
    (width, height, noise) => {
      const picture = { width, height, values: noise.subarray(0, width * height) };
      const half = halve(picture);
      const means = Array.from(half.values, (_, n) => {
        const at = 2 * Math.floor(n / half.width) * width + 2 * (n % half.width);
        return (noise[at] + noise[at + 1] + noise[at + width] + noise[at + width + 1]) / 4;
      });
      expect([...half.values]).toEqual(means.map(Math.round));
      const sums = sumPlane(picture, sumPlane({ ...picture, values: noise.toReversed() }));
      const { values } = resample(sums, [0, 0, (2 * half.width) / width, (2 * half.height) / height], half);
      expect([...values]).toEqual(means.map((mean) => expect.closeTo(mean, 2)));
    },
  );
  fc.assert(property, { seed: 2 });
});
