import fc from 'fast-check';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import type { Frame } from '../../src/model/engine.js';
import { decodePlainPng } from '../../src/replay/plain-png.js';
import { pngShows } from '../../src/replay/png-shows.js';
import { freeBuffer } from '../../src/system/free-buffer.js';
import { playEpisode } from './evidence.js';
import { chunk, pngOfRows } from './png.js';

const bySharp = async (png: Buffer) => (await sharp(png).raw().toBuffer()).toString('hex');
const hexOf = (decoded: Frame | null) => decoded && Buffer.from(decoded.rgb).toString('hex');

/** Pictures of one size, made from a few rows so that they have whole bands in common. */
const films = (height: fc.Arbitrary<number>) =>
  fc.tuple(fc.integer({ min: 1, max: 7 }), height).chain(([width, height]) => {
    const bytes = fc.oneof(
      fc.constant(new Uint8Array(width * 3)),
      fc.uint8Array({ minLength: width * 3, maxLength: width * 3 }),
    );
    const row = fc.tuple(fc.integer({ min: 0, max: 4 }), bytes).map(([filter, rest]) => Buffer.from([filter, ...rest]));
    return fc.array(row, { minLength: 2, maxLength: 3 }).chain((rows) => {
      const choice = fc.array(fc.constantFrom(...rows), { minLength: 4, maxLength: 4 });
      const run = Math.ceil(height / 4);
      const picture = choice.map((chosen) => Array.from({ length: height }, (_, y) => chosen[Math.floor(y / run)]));
      return fc.array(
        picture.map((chosen) => pngOfRows(width, height, Buffer.concat(chosen))),
        { minLength: 4, maxLength: 4 },
      );
    });
  });

test('every filter gives the pixels that sharp gives', async () => {
  const property = fc.asyncProperty(films(fc.integer({ min: 1, max: 6 })), async ([png]) => {
    expect(hexOf(decodePlainPng(png))).toBe(await bySharp(png));
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a PNG shows just the frame that it decodes to, whatever was compared before', () => {
  const property = fc.property(films(fc.constantFrom(1, 16, 17, 40, 64)), fc.nat(), (film, at) => {
    const frames = film.map(decodePlainPng);
    const { width, height, rgb } = frames[0];
    frames.push({ width, height, rgb: rgb.with(at % rgb.length, rgb[at % rgb.length] ^ 1) });
    expect(film.map((png) => frames.map((frame) => pngShows(png, frame)))).toEqual(
      film.map((_, index) => frames.map((frame) => hexOf(frame) === hexOf(frames[index]))),
    );
    expect(pngShows(film[0], { width: height, height: width, rgb })).toBe(width === height);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a game's frames give the pixels that sharp gives, and show no other frame", async () => {
  const pngs = playEpisode({ game: 'dodge-lanes' }).frames;
  const frames = pngs.map(decodePlainPng);
  for (const [tick, png] of pngs.entries()) {
    expect(hexOf(frames[tick])).toBe(await bySharp(png));
    expect(frames.filter((frame) => pngShows(png, frame)).map((frame) => frames.indexOf(frame))).toEqual([tick]);
  }
});

test("a large picture's rows are freed, and a small one's are left in their pool, however large that is", () => {
  const pool = new Uint8Array(Buffer.poolSize + 64);
  const large = new Uint8Array(pool.length);
  for (const rows of [pool.subarray(0, 100), large]) freeBuffer(rows);
  expect([pool.length, large.length]).toEqual([Buffer.poolSize + 64, 0]);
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
  expect(pngShows(png, { width: 1, height: 1, rgb: new Uint8Array(3) })).toBe(false);
});
