import fc from 'fast-check';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { type Decoded, decodePlainPng } from '../../src/replay/plain-png.js';
import { playEpisode } from './evidence.js';
import { chunk, pngOfRows } from './png.js';

const bySharp = async (png: Buffer) => (await sharp(png).raw().toBuffer()).toString('hex');
const hexOf = (decoded: Decoded | null) => decoded && Buffer.from(decoded.rgb).toString('hex');

/** Pictures of one size, made from a few rows so that each has much in common with the one before. */
const films = fc.tuple(fc.integer({ min: 1, max: 7 }), fc.integer({ min: 1, max: 6 })).chain(([width, height]) => {
  const bytes = fc.oneof(
    fc.constant(new Uint8Array(width * 3)),
    fc.uint8Array({ minLength: width * 3, maxLength: width * 3 }),
  );
  const row = fc.tuple(fc.integer({ min: 0, max: 4 }), bytes).map(([filter, rest]) => Buffer.from([filter, ...rest]));
  return fc.array(row, { minLength: 2, maxLength: 3 }).chain((rows) => {
    const picture = fc.array(fc.constantFrom(...rows), { minLength: height, maxLength: height });
    return fc.array(
      picture.map((chosen) => pngOfRows(width, height, Buffer.concat(chosen))),
      { minLength: 4, maxLength: 4 },
    );
  });
});

test('every filter gives the pixels that sharp gives, whatever picture was decoded before', async () => {
  let previous: Decoded | null = null;
  const property = fc.asyncProperty(films, async (film) => {
    for (const png of film) {
      previous = decodePlainPng(png, previous);
      expect(hexOf(previous)).toBe(await bySharp(png));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a game's frames give the pixels that sharp gives", async () => {
  let previous: Decoded | null = null;
  for (const png of playEpisode({ game: 'dodge-lanes' }).frames) {
    previous = decodePlainPng(png, previous);
    expect(hexOf(previous)).toBe(await bySharp(png));
  }
});

const PNG = pngOfRows(2, 1, Buffer.of(0, 1, 2, 3, 4, 5, 6));

test('a PNG with any one byte changed, or cut short, is left to sharp', () => {
  expect(hexOf(decodePlainPng(PNG))).toBe('010203040506');
  for (let at = 0; at < PNG.length; at++) {
    expect(decodePlainPng(Buffer.from(PNG.map((byte, index) => (index === at ? byte ^ 1 : byte))))).toBeNull();
    expect(decodePlainPng(PNG.subarray(0, at))).toBeNull();
  }
});

test.each([
  ['too many rows', pngOfRows(1, 1, Buffer.alloc(8))],
  ['too few rows', pngOfRows(1, 2, Buffer.alloc(4))],
  ['an unknown filter', pngOfRows(1, 1, Buffer.of(5, 0, 0, 0))],
  ['no pixels', pngOfRows(0, 1, Buffer.alloc(1))],
  ['too many pixels', pngOfRows(60_000, 60_000, Buffer.alloc(4))],
  ['another chunk', Buffer.concat([PNG.subarray(0, 33), chunk('tRNS', Buffer.alloc(6)), PNG.subarray(33)])],
])('a PNG with %s is left to sharp', (_, png) => {
  expect(decodePlainPng(png)).toBeNull();
});
