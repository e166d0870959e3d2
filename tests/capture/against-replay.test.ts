import { hash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import type { Engine, Frame } from '../../src/model/engine.js';
import { filesOf } from '../../src/store/files.js';
import { listFolder } from '../../src/store/list-folder.js';
import { checkVideoAgainstReplay } from '../../src/video/against-replay.js';
import { writeReplayVideo } from '../../src/video/write/frames.js';
import { idle } from '../games/players.js';
import { tempDir } from '../support/cli.js';
import { checkFile, engine, foreignVideo, framesOf, played } from './replays.js';

const request = played('bricks', '1', 40);
const frames = await framesOf(request);
const differsAt = (tick: number) => ({ problem: { code: 'video-differs', tick } });

/** Writes a replay as chunks, and gives a check of them against any replay. */
async function recorded(of = request, by = engine) {
  const scratch = tempDir();
  const { table, pieces } = await writeReplayVideo(by, of, scratch);
  const chunks = table.chunks.map((chunk, n) => ({ ...chunk, file: relative(scratch, pieces[n].path) }));
  const recording = { files: filesOf(listFolder(scratch)), folder: '', table: { ...table, chunks } };
  return { table, check: (against = of, drawer = by) => checkVideoAgainstReplay(drawer, against, recording) };
}

/** An engine whose picture at each tick is made by `draw`. */
const drawing = (draw: (tick: number) => Frame): Engine => ({
  ticksPerSecond: 60,
  async replay({ ticks }, wants) {
    for (let tick = 0; tick <= ticks; tick++) await wants.frames?.each(tick, draw(tick));
    return { version: '1', outcome: 'won', score: 1, ticks };
  },
  close: async () => {},
});

function painted(frame: Frame, [x, y, side]: number[], change: (level: number) => number): Frame {
  const rgb = frame.rgb.slice();
  for (let row = y; row < y + side; row++) {
    for (let at = (row * frame.width + x) * 3; at < (row * frame.width + x + side) * 3; at++) rgb[at] = change(rgb[at]);
  }
  return { ...frame, rgb };
}

const own = await recorded();
const six = await foreignVideo(frames.slice(0, 6));

test("a replay's own video has one frame for each tick, and passes", async () => {
  const { table, check } = own;
  expect(table).toMatchObject({ width: 640, height: 480, keyframeSeconds: 0.5, chunks: [{ start: 0, frames: 41 }] });
  expect(await check()).toBeLessThan(0.6);
});

test('a video of another game, another seed or other inputs is rejected where it first differs', async () => {
  const { check } = own;
  await expect(check(played('maze', '1', 40))).rejects.toMatchObject(differsAt(0));
  await expect(check(played('bricks', '2', 40))).rejects.toMatchObject(differsAt(0));
  const idled = played('bricks', '1', 40, idle);
  const others = await framesOf(idled);
  const parts = frames.findIndex(({ rgb }, n) => Buffer.compare(rgb, others[n].rgb) !== 0);
  expect(parts).toBeGreaterThan(0);
  await expect(check(idled)).rejects.toMatchObject(differsAt(parts));
});

test('a video of another seed is rejected even where only the stripe under the top bar differs', async () => {
  const { check } = await recorded(played('echo', '3', 1));
  await expect(check(played('echo', '4', 1))).rejects.toMatchObject(differsAt(0));
});

test('the video of a game that is all saturated noise still passes', async () => {
  const noise = (tick: number) => {
    const level = (at: number) =>
      hash('sha1', `${tick} ${Math.floor((at % 384) / 12)} ${Math.floor(at / 1536)}`, 'buffer')[at % 3];
    return { width: 128, height: 32, rgb: Uint8Array.from({ length: 128 * 32 * 3 }, (_, at) => (level(at) & 1) * 255) };
  };
  const { check } = await recorded({ ...request, ticks: 10 }, drawing(noise));
  expect(await check()).toBeLessThan(0.8);
});

test('frames of an odd size run on across chunks, and a fault in a later chunk names it', async () => {
  const dot = (tick: number) =>
    painted({ width: 33, height: 17, rgb: new Uint8Array(33 * 17 * 3) }, [(tick * 5) % 25, 9, 8], () => 255);
  const long = { ...request, ticks: 3700 };
  const { table, check } = await recorded(long, drawing(dot));
  expect(table.chunks.map(({ start, frames }) => [start, frames])).toEqual([
    [0, 3600],
    [60, 101],
  ]);
  await check();
  const skipping = drawing((tick) => dot(tick === 3650 ? 3651 : tick));
  await expect(check(long, skipping)).rejects.toMatchObject({
    problem: { code: 'video-differs', tick: 3650, file: expect.stringContaining('000001.mkv') },
  });
});

test("another program's lossy video of the game passes", async () => {
  expect(await checkFile(request, await foreignVideo(frames))).toBeLessThan(0.7);
});

test.each<[string, number, (frame: Frame, n: number) => Frame]>([
  ['frozen for one frame', 30, (frame, n) => (n === 30 ? frames[29] : frame)],
  ['a tick early from some point on', 25, (frame, n) => (n >= 25 ? (frames[n + 1] ?? frame) : frame)],
  ['spliced from an earlier stretch', 32, (frame, n) => (n >= 32 && n < 36 ? frames[n - 10] : frame)],
  [
    'wrong in 16 pixels of its last frame',
    40,
    (frame, n) => (n === 40 ? painted(frame, [22, 302, 4], () => 255) : frame),
  ],
  [
    'faintly wrong over a wider area',
    7,
    (frame, n) => (n === 7 ? painted(frame, [40, 300, 32], (v) => v + 25) : frame),
  ],
])('a video that is %s is rejected at that tick', async (_, tick, change) => {
  await expect(checkFile(request, await foreignVideo(frames.map(change)))).rejects.toMatchObject(differsAt(tick));
});

test('a video that is too short, too long, too slow or of another size is rejected', async () => {
  const ofTicks = (ticks: number) => ({ ...request, ticks });
  const first = frames.slice(0, 6);
  await expect(checkFile(ofTicks(6), six)).rejects.toMatchObject(differsAt(6));
  await expect(checkFile(ofTicks(4), six)).rejects.toMatchObject(differsAt(5));
  await expect(checkFile(ofTicks(5), await foreignVideo(first, [], 30))).rejects.toMatchObject(differsAt(1));
  await expect(checkFile(ofTicks(5), await foreignVideo(first, ['-s', '320x240']))).rejects.toMatchObject(differsAt(0));
});

test('a video whose frames do not decode is damaged', async () => {
  const path = join(tempDir(), 'zeroed.mp4');
  const bytes = readFileSync(six);
  writeFileSync(path, bytes.fill(0, bytes.indexOf('mdat') + 4, bytes.lastIndexOf('moov') - 4));
  await expect(checkFile({ ...request, ticks: 5 }, path)).rejects.toMatchObject({ problem: { code: 'video-damaged' } });
});

test('an engine that draws nothing cannot make a video pass or fail', async () => {
  const blind: Engine = { ...engine, replay: (asked) => engine.replay(asked, {}) };
  const unscored = { problem: { code: 'engine-failed' } };
  await expect(checkFile({ ...request, ticks: 5 }, six, blind)).rejects.toMatchObject(unscored);
  await expect(writeReplayVideo(blind, request, tempDir())).rejects.toMatchObject(unscored);
});
