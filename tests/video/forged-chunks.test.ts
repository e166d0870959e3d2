import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkRecording } from '../../src/formats/native/check/video-chunks.js';
import { filesOf } from '../../src/store/files.js';
import { listFolder } from '../../src/store/list-folder.js';
import { decodeExactly, type View } from '../../src/video/decode.js';
import { ID } from '../../src/video/ebml.js';
import { readPlainMatroska } from '../../src/video/matroska.js';
import { openPathCache } from '../../src/video/path-cache.js';
import { openTimeline } from '../../src/video/timeline.js';
import { tempDir } from '../support/cli.js';
import { BLACK, checkingOf, encode, step, tapeWith } from './clips.js';
import { clusterOf, fileOf, headOf, nest, number } from './matroska.js';

const CHAPTERS = 0x1043a770;
const SEEK = { entry: 0x4dbb, id: 0x53ab, place: 0x53ac };
const CUE = { point: 0xbb, time: 0xb3, places: 0xb7, track: 0xf7, cluster: 0xf1 };

// A black second and a white one, with a keyframe each half second.
const source = join(tempDir(), 'source.mkv');
await encode(source, [step(BLACK, 1), step('<rect width="480" height="270" fill="white"/>', 1)], { fps: 10 });
const { packets } = readPlainMatroska(source, 100);

/** Ten of its frames, as a cluster each, from the time 0. */
const clustersFrom = (first: number) =>
  Array.from({ length: 10 }, (_, n) => {
    const [offset, size] = [packets.offsets[first + n], packets.sizes[first + n]];
    return clusterOf(100 * n, n % 5 === 0, readFileSync(source).subarray(offset, offset + size));
  });
const [black, white] = [clustersFrom(0), clustersFrom(10)];

const tapeOf = (parts: Buffer[]) => tapeWith([async (path) => writeFileSync(path, fileOf(parts))]);

test.each([
  ['tickproof', []],
  ['ffmpeg', [nest(CHAPTERS)]],
])('cues that point at hidden frames change nothing in a chunk that %s lists', async (lister, more) => {
  // ffmpeg reads cues at the end of a file only when it seeks, and then prefers them to what it has seen.
  const pointerTo = (place: number) =>
    nest(ID.seekHead, nest(SEEK.entry, number(SEEK.id, ID.cues), number(SEEK.place, place)));
  const partsWith = (place: number, hidden: Buffer[]) => [
    pointerTo(place),
    ...headOf(packets.track),
    ...more,
    ...black,
    nest(ID.void, ...hidden),
  ];
  const placeOf = (n: number) => Buffer.concat(partsWith(0, white.slice(0, n))).length;
  const cue = (n: number) =>
    nest(CUE.point, number(CUE.time, 100 * n), nest(CUE.places, number(CUE.track, 1), number(CUE.cluster, placeOf(n))));
  const { root, record } = await tapeOf([...partsWith(placeOf(10), white), nest(ID.cues, ...[0, 5, 9].map(cue))]);
  const files = filesOf(listFolder(root));
  const [chunk] = await openTimeline(files, 'cup/', record.video);
  expect(chunk.packets ? 'tickproof' : 'ffmpeg').toBe(lister);
  const level: View<number> = { filters: 'scale=1:1,format=gray', bytes: 1, take: ([grey]) => grey };
  expect([...(await decodeExactly(openPathCache(files), [{ chunk, times: [700] }], level))]).toEqual([[700, 0]]);
});

test('a chunk that is stuffed with filler is given up after a little of it, however many frames it may have', () => {
  const isPlainWith = (count: number) => {
    const path = join(tempDir(), 'stuffed.mkv');
    writeFileSync(path, fileOf([...headOf(packets.track), ...black, Buffer.alloc(2 * count, 'ec80', 'hex')]));
    return readPlainMatroska(path, 1_000_000) !== undefined;
  };
  expect([100, 2000].map(isPlainWith)).toEqual([true, false]);
});

test("a table may give the size of a chunk's stream or of its container, and no other", async () => {
  const track = Buffer.from(packets.track);
  track.writeUInt16BE(496, track.indexOf('b08201e0', 'hex') + 2);
  const taped = await tapeOf([...headOf(track), ...black]);
  const checkWith = (width: number) => {
    taped.record.video.width = width;
    return checkRecording(checkingOf(taped, { rules: undefined, screenshots: {} }));
  };
  await checkWith(496);
  await checkWith(480);
  await expect(checkWith(488)).rejects.toThrow('is 480x270');
});
