import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { digestOf } from '../../src/model/digest.js';
import { type Chunk, chunkName, movieDigest } from '../../src/video/chunks.js';
import { readPlainMatroska } from '../../src/video/matroska.js';
import { importVideo } from '../../src/video/write/import.js';
import { tempDir } from '../support/cli.js';
import { BLACK, encode, game, grade, panel, play, step, type Taped, tape, tapeWith } from './clips.js';
import { sketch } from './sketch.js';

const once = await game([null]);
// Nothing here rests on words, so the screens are matched as pictures, and no OCR is started.
for (const screen of Object.values(once.rules.screens)) screen.text = undefined;
const WIN = panel('YOU WIN');
const sources = tempDir();
for (const n of [0, 1, 2]) await encode(join(sources, `${n}.mkv`), [step((seconds) => play(seconds + n / 5), 1)]);

const threeChunks = () => tapeWith([0, 1, 2].map((n) => async (path) => copyFileSync(join(sources, `${n}.mkv`), path)));
const pathOf = ({ root }: Taped, n: number) => join(root, 'cup', chunkName(n));
const row = ({ record }: Taped, n: number) => record.video.chunks[n] as Chunk;

/** Makes the table's digests true again, as a forger would. */
function rehash(taped: Taped): void {
  const { video } = taped.record;
  for (const chunk of video.chunks) chunk.digest = digestOf(readFileSync(join(taped.root, 'cup', chunk.file)));
  video.movie = movieDigest(video.chunks);
}

const cut = (taped: Taped) => truncateSync(pathOf(taped, 1), Math.floor(statSync(pathOf(taped, 1)).size * 0.6));

afterEach(() => vi.unstubAllEnvs());

test("the movie's hash is as the format defines it", () => {
  const chunk = { file: chunkName(0), digest: digestOf('a'), start: 0, seconds: 9.999, frames: 300 };
  expect(movieDigest([chunk, { ...chunk, start: 10 }])).toBe(
    digestOf(`tickproof-movie/1\n${digestOf('a')} 0 9999 300\n${digestOf('a')} 10000 9999 300\n`),
  );
});

describe('a recording is rejected', () => {
  const faults: [string, (taped: Taped) => unknown, RegExp][] = [
    ['a chunk is cut', cut, /000001.mkv is not the chunk/],
    ['a chunk is gone', (taped) => rmSync(pathOf(taped, 1)), /000001.mkv is in the chunk table, and is gone/],
    [
      'a chunk takes the place of another',
      (taped) => copyFileSync(pathOf(taped, 2), pathOf(taped, 1)),
      /changed or moved/,
    ],
    ['a start is changed', (taped) => Object.assign(row(taped, 2), { start: 5 }), /movie's hash/],
  ];
  const forgeries: typeof faults = [
    ['a chunk is cut', cut, /000001.mkv has \d+ frames .* says 30/],
    [
      'a chunk is a playlist',
      (taped) => writeFileSync(pathOf(taped, 1), "ffconcat version 1.0\nfile '000000.mkv'\n"),
      /000001.mkv holds no video/,
    ],
    ['rows are out of order', ({ record }) => record.video.chunks.reverse(), /missing or out of order/],
    ['a row is left out', ({ record }) => record.video.chunks.splice(1, 1), /missing or out of order/],
    ['the last row is left out', ({ record }) => record.video.chunks.pop(), /000002.mkv is not in the chunk table/],
    ['a chunk starts early, to gain time', (taped) => Object.assign(row(taped, 2), { start: 1.5 }), /starts at 1.5/],
    ['a chunk is said to be shorter', (taped) => Object.assign(row(taped, 2), { seconds: 0.2 }), /says 30 in 0.2/],
    ['the size is untrue', ({ record }) => Object.assign(record.video, { width: 640 }), /is 480x270/],
    ['it would last for days', (taped) => Object.assign(row(taped, 2), { start: 1e9 }), /at most/],
  ];

  test('not when it is whole', async () => {
    expect(await grade(await threeChunks(), once)).toMatchObject({ verdict: 'verified', score: 0, gameSeconds: 3 });
  });

  test.each(faults)('when %s', async (_, damage, message) => {
    const taped = await threeChunks();
    damage(taped);
    expect(await grade(taped, once)).toMatchObject({
      verdict: 'rejected',
      checks: [],
      problems: [{ message: expect.stringMatching(message) }],
    });
  });

  test.each(forgeries)('with true digests, when %s', async (_, forge, message) => {
    const taped = await threeChunks();
    forge(taped);
    rehash(taped);
    expect(await grade(taped, once)).toMatchObject({
      verdict: 'rejected',
      checks: [],
      problems: [{ message: expect.stringMatching(message) }],
    });
  });

  test('when an interruption is listed in the middle of a chunk', async () => {
    const taped = await sketch([[step(play, 3)]]);
    taped.record.interruptions.push({ seconds: 1.5, resumedAt: '2030-01-01T00:00:00Z' });
    expect((await grade(taped, once)).codes).toEqual(['video-damaged']);
  });

  test('when its packets hold no pictures', async () => {
    const options = ['-c:v', 'libvpx', '-deadline', 'realtime', '-bsf:v', 'noise=amount=1'];
    expect((await grade(await tape([[step(play, 1)]], { options, fps: 10 }), once)).codes).toEqual(['video-damaged']);
  });
});

describe('damaged frames', () => {
  /** Zeros some bytes of the keyframes at these times. */
  async function damaged(script, timesMs: number[], from: number, to: number) {
    const taped = await tape([script], { fps: 10 });
    const bytes = readFileSync(pathOf(taped, 0));
    const { times, offsets } = readPlainMatroska(pathOf(taped, 0), 100).packets;
    for (const at of timesMs.map((ms) => offsets[times.indexOf(ms)])) bytes.fill(0, at + from, at + to);
    writeFileSync(pathOf(taped, 0), bytes);
    rehash(taped);
    return taped;
  }

  test('that smear a win lead to review, and are refused by an import', async () => {
    const taped = await damaged([step(play, 1), step(WIN, 0.5)], [1000], 40, 140);
    expect(await grade(taped, once)).toMatchObject({ verdict: 'needs-review', codes: ['win-unconfirmed'], score: 0 });
    await expect(importVideo(pathOf(taped, 0), tempDir())).rejects.toThrow('it is damaged');
  });

  test('do not matter once every rung is paid', async () => {
    const taped = await damaged([step(play, 1), step(WIN, 1), step(play, 1), step(WIN, 0.5)], [3000], 40, 140);
    expect(await grade(taped, once)).toMatchObject({ verdict: 'verified', score: 1 });
  });

  test('that give no picture for half a second lead to review', async () => {
    const taped = await damaged(
      [step(play, 1), step(WIN, 0.6), step(play, 1)],
      [1000, 1100, 1200, 1300, 1400, 1500],
      0,
      5,
    );
    expect((await grade(taped, once)).problems).toMatchObject([
      { code: 'win-unconfirmed', seconds: expect.closeTo(1, 0) },
    ]);
  });
});

test('a gap between chunks spends the budget, and what it pushed out goes to review', async () => {
  const taped = await sketch([[step(play, 1)], [step(play, 1), step(WIN, 1)]]);
  row(taped, 1).start = 599.5;
  rehash(taped);
  expect(await grade(taped, once)).toMatchObject({ verdict: 'needs-review', score: 0, gameSeconds: 600 });
});

describe('a recording is unscored', () => {
  test('when it was never made', async () => {
    const taped = await tapeWith([]);
    expect((await grade(taped, once)).codes).toEqual(['evidence-missing']);
    Object.assign(taped.record, { video: undefined });
    expect((await grade(taped, once)).codes).toEqual(['evidence-missing']);
  });

  test('when it is blank throughout, but for a pointer', async () => {
    const pointer = `${BLACK}<path d="M200 100v9l6-3z" fill="white"/>`;
    const taped = await tape([[step(pointer, 1), step('<rect width="480" height="270" fill="#36a"/>', 1)]], {
      fps: 10,
    });
    expect(await grade(taped, once)).toMatchObject({ verdict: 'unscored', codes: ['video-blank'], score: null });
  });

  test('when ffmpeg fails for a cause of its own', async () => {
    const taped = await threeChunks();
    writeFileSync(join(sources, 'starved'), '#!/bin/sh\necho Too many open files >&2\nexit 1\n', { mode: 0o755 });
    vi.stubEnv('FFMPEG_PATH', join(sources, 'starved'));
    expect((await grade(taped, once)).codes).toEqual(['verifier-fault']);
  });

  test('when ffmpeg can decode AV1 only in hardware', async () => {
    const source =
      '-v error -f lavfi -i testsrc=s=64x64:d=10 -pix_fmt yuv420p -c:v libaom-av1 -usage realtime -cpu-used 8';
    const taped = await tapeWith([async (path) => execFileSync('ffmpeg', [...source.split(' '), path])]);
    // The decoder named av1 is the one that is left in a build without libdav1d and libaom.
    const script = '#!/bin/sh\ncase "$*" in *rawvideo*) exec ffmpeg -c:v av1 "$@";; esac\nexec ffmpeg "$@"\n';
    writeFileSync(join(sources, 'no-dav1d'), script, { mode: 0o755 });
    vi.stubEnv('FFMPEG_PATH', join(sources, 'no-dav1d'));
    expect(await grade(taped, once)).toMatchObject({ verdict: 'unscored', codes: ['tool-missing'] });
  });

  test('when ffmpeg is absent, with the way to get it', async () => {
    const taped = await threeChunks();
    vi.stubEnv('FFMPEG_PATH', join(sources, 'ffmpeg'));
    const { problems } = await grade(taped, once);
    expect(problems).toEqual([{ code: 'tool-missing', message: expect.stringContaining('apt install ffmpeg') }]);
  });
});
