// Recordings whose frames change their size, or whose encoder changes its settings, part of the way through.
import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { filesOf } from '../../src/store/files.js';
import { listFolder } from '../../src/store/list-folder.js';
import { decodeExactly, wholeFrames } from '../../src/video/decode.js';
import { readPlainMatroska } from '../../src/video/matroska.js';
import { openPathCache } from '../../src/video/path-cache.js';
import { chunkAt, openTimeline } from '../../src/video/timeline.js';
import { importVideo } from '../../src/video/write/import.js';
import { tempDir } from '../support/cli.js';
import { encode, game, grade, HEIGHT, OWN, panel, play, step, tapeWith, WIDTH } from './clips.js';
import { clusterOf, fileOf, headOf } from './matroska.js';

const WIN = panel('YOU WIN');
const [once, twice] = [await game([null]), await game([null, null])];
const [BEFORE, AFTER] = [[step(play, 1)], [step(play, 1.5), step(WIN, 1), step(play, 0.5)]];
const LARGER_DISPLAY = { filters: 'pad=800:600:0:0' };
/** With this coder, a frame under the wrong quantiser decodes to a wrong picture, and with no error. */
const CAVLC = [...OWN, '-coder', 'cavlc'];
const COARSER = { options: [...CAVLC, '-qp', '40'] };
const PAID = { verdict: 'verified', seen: ['won: rung 1'] };

/** The packets of a new recording, each with whether it is a keyframe, and the parameter sets of its header. */
async function packetsOf(script, encoding = {}) {
  const path = join(tempDir(), 'part.mkv');
  await encode(path, script, { fps: 10, options: CAVLC, ...encoding });
  const { track, offsets, sizes } = readPlainMatroska(path, 100).packets;
  const [file, header] = [readFileSync(path), Buffer.from(track)];
  const unitAt = (at) => Buffer.concat([Buffer.alloc(2), header.subarray(at, at + 2 + header.readUInt16BE(at))]);
  const first = header.indexOf('ffe1', 'hex') + 2;
  const sets = Buffer.concat([unitAt(first), unitAt(first + 3 + header.readUInt16BE(first))]);
  const packets = Array.from(offsets, (at, n) => ({ isKey: n % 5 === 0, bytes: file.subarray(at, at + sizes[n]) }));
  return { track, sets, packets };
}

/** One stream of two, under the first's header. The second's parameter sets come once, or at each keyframe. */
function joined(first, second, { repeats = false } = {}) {
  const later = second.packets.map(({ isKey, bytes }, n) => ({
    isKey,
    bytes: n === 0 || (repeats && isKey) ? Buffer.concat([second.sets, bytes]) : bytes,
  }));
  const clusters = [...first.packets, ...later].map(({ isKey, bytes }, n) => clusterOf(100 * n, isKey, bytes));
  const path = join(tempDir(), 'joined.mkv');
  writeFileSync(path, fileOf([...headOf(first.track), ...clusters]));
  execFileSync('ffmpeg', ['-v', 'error', '-xerror', '-i', path, '-f', 'null', '-']);
  return path;
}

const tapeOf = (...paths) => tapeWith(paths.map((source) => async (path) => copyFileSync(source, path)));

async function imported(path) {
  const { pieces } = await importVideo(path, tempDir(), { chunkSeconds: 1 });
  return tapeOf(...pieces.map((piece) => piece.path));
}

async function framesOf({ root, record }, ...times) {
  const files = filesOf(listFolder(root));
  const timeline = await openTimeline(files, 'cup/', record.video);
  const wanted = times.map((time) => ({ chunk: chunkAt(timeline, time), times: [time] }));
  const frames = await decodeExactly(openPathCache(files), wanted, wholeFrames(WIDTH, HEIGHT));
  return times.map((time) => frames.get(time).rgb);
}

const difference = (a, b) => a.reduce((sum, level, at) => sum + Math.abs(level - b[at]), 0) / a.length;

const before = await packetsOf(BEFORE);

describe('parameter sets that come once, after the header', async () => {
  const coarser = await packetsOf(AFTER, COARSER);
  const path = joined(before, coarser);

  test('hold for the later keyframes of their chunk', async () => {
    expect(await grade(await tapeOf(path), twice)).toMatchObject(PAID);
  });

  test('hold for the later chunks of an import', async () => {
    const [whole, cut] = [await framesOf(await tapeOf(path), 3000), await framesOf(await imported(path), 3000)];
    expect(difference(cut[0], whole[0])).toBeLessThan(2);
  });

  test('do not hold for the next chunk, which has a header of its own', async () => {
    const changed = joined(before, await packetsOf(BEFORE, COARSER));
    const taped = await tapeOf(changed, joined(await packetsOf(AFTER), { packets: [] }));
    const [[, inTurn], [alone]] = [await framesOf(taped, 1000, 3500), await framesOf(taped, 3500)];
    expect(difference(inTurn, alone)).toBe(0);
  });
});

describe('frames that change their size', async () => {
  const larger = await packetsOf(AFTER, LARGER_DISPLAY);

  test('within a chunk go to review while a rung is unpaid, and not to a silent 0', async () => {
    const graded = await grade(await imported(joined(before, larger, { repeats: true })), once);
    expect(graded).toMatchObject({ verdict: 'needs-review', codes: ['win-unconfirmed'] });
    expect(graded.problems[0].message).toMatch(/0:01.* changed their size/);
  });

  test('need no review once every rung is paid', async () => {
    const stretched = await packetsOf(AFTER, { filters: 'scale=640:360' });
    expect(await grade(await tapeOf(joined(before, stretched, { repeats: true })), once)).toMatchObject(PAID);
  });

  test('between two chunks are each read at their own size', async () => {
    const taped = await tapeWith([
      (path) => encode(path, BEFORE, { fps: 10, filters: 'scale=32:18' }),
      (path) => encode(path, [step(WIN, 0.5), step(play, 1)], { fps: 10 }),
    ]);
    expect(await grade(taped, twice)).toMatchObject(PAID);
  });

  test('keep each size, and every frame, where an import is encoded again', async () => {
    const taped = await imported(joined(before, larger));
    expect(await grade(taped, twice)).toMatchObject(PAID);
    expect(taped.record.video.chunks.reduce((sum, { frames }) => sum + frames, 0)).toBe(40);
  });

  test('too often are refused, where an import must be encoded again', async () => {
    const both = [before, larger].map(({ sets, packets }) => [
      { isKey: true, bytes: Buffer.concat([sets, packets[0].bytes]) },
      packets[5],
    ]);
    const path = joined({ ...before, packets: Array(11).fill(both).flat(2) }, { packets: [] });
    await expect(importVideo(path, tempDir())).rejects.toThrow('changes its size more than 19 times');
  });
});
