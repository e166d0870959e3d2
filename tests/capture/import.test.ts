import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { remembered } from '../../src/model/collections.js';
import { detectContainer } from '../../src/video/write/container.js';
import { splitIntoSpans } from '../../src/video/write/spans.js';
import { BIN, start, tempDir } from '../support/cli.js';
import { copyOf, reseal, sheetOf } from '../support/runs.js';
import { bench, ffmpeg } from './support.js';

const folder = tempDir();
const pathOf = (name: string) => join(folder, name);
/** One ffmpeg makes all these files, each with its own options. */
const make = (inputs: string[], files: Record<string, string[]>) =>
  ffmpeg(...inputs, ...Object.entries(files).flatMap(([name, options]) => [...options, pathOf(name)]));
const written = (name: string, bytes: Buffer | string) => {
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
};

const GREYS = "geq=lum='if(lt(X,32),30+mod(N*37,200),20)':cb=128:cr=128";
/** Three seconds in which the left half has another grey in each frame, and the right half is dark. */
const counting = (size = '64x48') => ['-f', 'lavfi', '-i', `nullsrc=s=${size}:r=20:d=3,format=yuv444p,${GREYS}`];
const H264 = [
  '-pix_fmt',
  'yuv420p',
  '-c:v',
  'libx264',
  '-g',
  '10',
  '-sc_threshold',
  '0',
  '-bf',
  '3',
  '-b_strategy',
  '0',
];
const SOUND = ['-f', 'lavfi', '-i', 'sine=d=3'];
const UNEVEN = ['-vf', "select='not(between(t,1.2,1.9))*gt(mod(n*n,7),0)'", '-fps_mode', 'vfr'];

const [PICTURE, ODD, SMALL] = ['0', '2', '3'].map((input) => ['-map', input]);
const marked = (first: string, second: string) => ['-disposition:v:0', first, '-disposition:v:1', second];

make([...counting(), ...SOUND, ...counting('65x49'), ...counting('32x24')], {
  'plain.mp4': [...PICTURE, '-map', '1', ...H264, '-metadata', 'title=Private', '-movflags', 'faststart'],
  'a.webm': [...PICTURE, '-pix_fmt', 'yuv420p', '-c:v', 'libvpx', '-g', '10'],
  'vfr.mkv': [...PICTURE, ...UNEVEN, ...H264, '-output_ts_offset', '70'],
  'open.mp4': [...PICTURE, ...H264, '-x264-params', 'open-gop=1'],
  'a.avi': [...PICTURE, '-q:v', '2', '-g', '10'],
  'b.avi': [...PICTURE, ...H264, '-bf', '0'],
  'c.avi': [...PICTURE, ...H264],
  'a.wmv': [...PICTURE, '-q:v', '2'],
  'a.ogv': [...PICTURE, '-pix_fmt', 'yuv420p', '-q:v', '9'],
  'a.mpg': [...PICTURE, '-r', '25', '-c:v', 'mpeg2video', '-bf', '2'],
  'odd.mov': [...ODD, ...UNEVEN, '-c:v', 'png'],
  'second-marked.mkv': [...PICTURE, ...SMALL, ...H264, ...marked('0', 'default')],
  'both-marked.mkv': [...PICTURE, ...SMALL, ...H264, ...marked('default', 'default')],
  'sound.mp4': ['-map', '1'],
});
const [mp4, mkv, ts] = ['plain.mp4', 'plain.mkv', 'plain.ts'].map(pathOf);
const COPY = ['-map', '0', '-c', 'copy'];
make(['-i', mp4, '-ss', '0.7', '-i', mp4], {
  'plain.mkv': COPY,
  'plain.ts': COPY,
  'late.mp4': COPY,
  'a.flv': [...COPY, '-an'],
  'trimmed.mp4': ['-map', '1', '-c', 'copy'],
});
const streamed = written('streamed.mkv', ffmpeg('-i', mp4, '-c', 'copy', '-live', '1', '-f', 'matroska', '-'));

/** Changes 32-bit fields of the first MP4 box of a type, by their distance from its name. */
function patched(name: string, box: string, fields: Record<number, number>): string {
  const bytes = readFileSync(mp4);
  for (const [at, value] of Object.entries(fields)) bytes.writeInt32BE(value, bytes.indexOf(box) + Number(at));
  return written(name, bytes);
}

/** For each file, the seconds from its first frame to each, and the four corners of each, as a player shows them. */
function watch(paths: string[]): { times: number[]; corners: number[] }[] {
  const scratch = tempDir();
  const view = (n: number) => [
    ...['-map', `${n}:v`, '-fps_mode', 'passthrough', '-f', 'rawvideo'],
    ...[
      '-vf',
      `settb=1/1000,scale=2:2:flags=neighbor,format=gray,metadata=add:key=n:value=1,metadata=print:file=${scratch}/${n}.txt`,
    ],
    join(scratch, `${n}.raw`),
  ];
  ffmpeg('-v', 'quiet', ...paths.flatMap((path) => ['-i', `file:${path}`]), ...paths.flatMap((_, n) => view(n)));
  return paths.map((_, n) => {
    const stamps = readFileSync(join(scratch, `${n}.txt`), 'utf8')
      .match(/(?<=pts:)\S+/g)
      .map(Number);
    return {
      times: stamps.map((ms) => (ms - stamps[0]) / 1000),
      corners: [...readFileSync(join(scratch, `${n}.raw`))],
    };
  });
}

test.each<[string, 'copied' | 'encoded', () => string]>([
  ['an MP4 with B-frames and sound', 'copied', () => mp4],
  ['MPEG-TS, which starts at 1.4 seconds', 'copied', () => ts],
  ['Matroska as a live recorder writes it', 'copied', () => streamed],
  ['WebM', 'copied', () => pathOf('a.webm')],
  ['an uneven frame rate and a late start', 'copied', () => pathOf('vfr.mkv')],
  ['an edit list that hides the start', 'copied', () => pathOf('trimmed.mp4')],
  ['an edit list that hides the end', 'copied', () => patched('ended.mp4', 'elst', { 12: 2200 })],
  ['open groups of pictures', 'copied', () => pathOf('open.mp4')],
  ['FLV', 'copied', () => pathOf('a.flv')],
  ['AVI', 'copied', () => pathOf('a.avi')],
  ['AVI with H.264', 'encoded', () => pathOf('b.avi')],
  ['WMV', 'encoded', () => pathOf('a.wmv')],
  ['Ogg', 'encoded', () => pathOf('a.ogv')],
  ['a rotation', 'encoded', () => patched('turned.mp4', 'tkhd', { 44: 0, 48: 0x10000, 56: -0x10000, 60: 0 })],
  ['another codec, an odd size and an uneven rate', 'encoded', () => pathOf('odd.mov')],
])('%s keeps each frame at its own time', async (_, how, fileOf) => {
  const file = fileOf();
  const { run, record, at, notices, sheet } = await bench();
  await run({ file, chunkSeconds: 1 });
  const { video, origin } = record();
  const [shown, ...chunks] = watch([file, ...video.chunks.map((chunk) => at(chunk.file))]);
  const kept = chunks.flatMap(({ times }, n) => times.map((time) => video.chunks[n].start + time));
  expect(kept).toEqual(shown.times.map((time) => expect.closeTo(time, 2)));
  expect(chunks.flatMap(({ corners }) => corners)).toEqual(shown.corners.map((level) => expect.closeTo(level, -1)));
  expect(notices.some((notice) => notice.includes('encoded again'))).toBe(how === 'encoded');
  expect(origin).toBe('imported');
  expect((await sheet()).episodes[0]).toMatchObject({
    verdict: 'verified',
    checks: expect.arrayContaining(['chunks']),
  });
});

/** For the tests that only look at it. */
const importedMp4 = remembered(async () => {
  const place = await bench();
  await place.run({ file: mp4, chunkSeconds: 1 });
  return place;
});

test("chunks hold the recording's own packets, and neither its sound nor its tags", async () => {
  const { record, at, out } = await importedMp4();
  const chunks = record().video.chunks.map(({ file }) => at(file));
  const sums = (path, ...only) =>
    ffmpeg('-i', `file:${path}`, ...only, '-c', 'copy', '-f', 'framemd5', '-')
      .toString()
      .match(/(?<=^\d.*, )\w{32}/gm);
  expect(chunks).toHaveLength(3);
  expect(chunks.flatMap((chunk) => sums(chunk))).toEqual(sums(mp4, '-an'));
  expect(readFileSync(chunks[0]).includes('Private')).toBe(false);
  expect(readdirSync(out).sort()).toEqual(['quest', 'run.json', 'run.seal.json']);
});

test.each([
  ['the default one, though it is the smaller', 'second-marked.mkv', 32],
  ['the larger of two that are marked alike', 'both-marked.mkv', 64],
])('of two video tracks, %s is taken', async (_, name, width) => {
  const { run, record, notices } = await bench();
  await run({ file: pathOf(name) });
  expect(record().video.width).toBe(width);
  expect(notices.join()).toContain('2 video tracks');
});

test.each([
  ['AVI with B-frames', () => pathOf('c.avi')],
  ['MPEG-PS', () => pathOf('a.mpg')],
])('%s, which lacks the times of frames, keeps its length', async (_, fileOf) => {
  const { run, record } = await bench();
  await run({ file: fileOf() });
  expect(record().video.chunks.at(-1)).toMatchObject({ start: 0, seconds: expect.closeTo(3, 0.5) });
});

function zeroed(path: string, name: string): string {
  const bytes = readFileSync(path);
  return written(name, bytes.fill(0, bytes.length >> 1));
}
const cut = (path: string, name: string) => written(name, readFileSync(path).subarray(0, -1001));

test.each<[string, string, () => string]>([
  ['a cut MP4', 'cut short', () => cut(mp4, 'cut.mp4')],
  ['an MP4 that lost its index', 'cut short.*has no index', () => cut(pathOf('late.mp4'), 'late-cut.mp4')],
  ['cut Matroska', 'cut short', () => cut(mkv, 'cut.mkv')],
  ['cut Matroska of no stated length', 'cut short', () => cut(streamed, 'cut-streamed.mkv')],
  ...['avi', 'flv', 'wmv', 'ogv'].map((ending): [string, string, () => string] => [
    `a cut .${ending}`,
    'cut short',
    () => cut(pathOf(`a.${ending}`), `cut.${ending}`),
  ]),
  ['cut MPEG-TS', 'cut short', () => cut(ts, 'cut.ts')],
  [
    'two streams joined end to end',
    'run backwards',
    () => written('twice.ts', Buffer.concat([readFileSync(ts), readFileSync(ts)])),
  ],
  ['Matroska that ends in zeros', 'damaged', () => zeroed(mkv, 'zeros.mkv')],
  ['MPEG-TS that ends in zeros', 'damaged', () => zeroed(ts, 'zeros.ts')],
  ['an MP4 that ends in zeros', 'damaged', () => zeroed(mp4, 'zeros.mp4')],
  ['sound alone', 'no video', () => pathOf('sound.mp4')],
  ['a playlist', 'not an MP4', () => written('list.mp4', `ffconcat version 1.0\nfile plain.mp4\n`)],
  ['an empty file', 'empty', () => written('empty.mkv', '')],
  ['a folder', 'not an ordinary file', () => folder],
  ['a missing file', 'no such file', () => join(folder, 'gone.mp4')],
])('%s is refused by name, and nothing is written', async (_, cause, fileOf) => {
  const file = fileOf();
  const { run, out } = await bench();
  await expect(run({ file })).rejects.toThrow(new RegExp(`^Cannot import ${file}: .*${cause}`));
  expect(existsSync(out) ? readdirSync(out) : []).toEqual([]);
});

test('a recording that cannot be read does not supersede a good one', async () => {
  const { run, record } = await importedMp4();
  await expect(run({ file: cut(mkv, 'again.mkv'), supersede: 'a better copy' })).rejects.toThrow('cut short');
  expect(record().attempts).toEqual([]);
});

test('a chunk that is changed, cut, missing or moved after the capture is rejected, even with new seals', async () => {
  const { out, rubric } = await importedMp4();
  const damages: ((first: string, second: string) => void)[] = [
    (first) => appendFileSync(first, 'x'),
    (first) => truncateSync(first, statSync(first).size - 100),
    (_, second) => rmSync(second),
    (first, second) => {
      const bytes = readFileSync(first);
      renameSync(second, first);
      writeFileSync(second, bytes);
    },
  ];
  for (const damage of damages) {
    const copy = copyOf(out);
    damage(join(copy, 'quest/video/000000.mkv'), join(copy, 'quest/video/000001.mkv'));
    expect((await sheetOf(copy, { rubric })).episodes[0].verdict).toBe('rejected');
    expect((await sheetOf(reseal(copy), { rubric })).episodes[0].verdict).toBe('rejected');
  }
});

test('a save from the end of a recording that outlasts the budget is refused', async () => {
  const { run } = await bench({ budget: 2 });
  await expect(run({ file: mp4 })).rejects.toThrow('A save from after the budget cannot count');
});

test('a save is imported against its start, and a file that did not change is stored once', async () => {
  const { run, reach, saves, record, at, sheet } = await bench();
  const startSaves = tempDir();
  writeFileSync(join(startSaves, 'slot.json'), '{"level": 1}');
  for (const save of [startSaves, saves]) writeFileSync(join(save, 'options.json'), '{}');
  writeFileSync(join(saves, 'diary.txt'), 'not for the rubric');
  reach(3);
  await run({ startSaves });
  expect(record().saves.snapshots.map(({ kind, files }) => [kind, Object.keys(files)])).toEqual([
    ['start', ['options.json', 'slot.json']],
    ['end', ['options.json', 'slot.json']],
  ]);
  expect(readdirSync(at('saves'))).toHaveLength(3);
  expect((await sheet()).score).toBe(50);
});

test('with no starting save the start is empty, and the wrong folder does not pass for that', async () => {
  const { run, reach, record, sheet } = await bench();
  const startSaves = tempDir();
  mkdirSync(join(startSaves, 'world'));
  reach(3);
  await expect(run({ startSaves })).rejects.toThrow('none of the files that the rubric reads');
  await expect(run({ saves: startSaves })).rejects.toThrow('none of the files that the rubric reads');
  await run();
  expect(record().saves.snapshots[0]).toEqual({ kind: 'start', seconds: 0, files: {} });
  expect((await sheet()).score).toBe(75);
});

test('a disk with no room for the chunks is not blamed on the recording', async () => {
  const { flags, out } = await bench();
  mkdirSync(out);
  const file = ['--file', mkv, '--chunk-seconds', '0.5'];
  const disk = ['--dev-bind', '/', '/', '--size', '4096', '--tmpfs', out];
  const result = await start('bwrap', [...disk, process.execPath, BIN, ...flags, ...file]).done;
  expect(result).toMatchObject({ code: 2, stderr: expect.stringMatching(/Cannot import .*the disk is full/) });
  expect(result.stderr).not.toContain('encoded again');
});

test('a container with any bytes changed or cut off is named or refused in plain words', () => {
  const changes = fc.array(fc.tuple(fc.nat(80), fc.nat(255)), { maxLength: 6 });
  const property = fc.property(
    fc.constantFrom(mp4, mkv, streamed, ts),
    changes,
    fc.nat(40_000),
    (path, edits, keep) => {
      const bytes = readFileSync(path).subarray(0, keep);
      for (const [at, value] of edits) bytes[at] = value;
      let answer: string;
      try {
        answer = detectContainer(written('fuzzed', bytes));
      } catch (error) {
        answer = error.message;
      }
      expect(answer).toMatch(/^(mov$|matroska$|mpegts$|it is )/);
    },
  );
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test('whatever the order of packets, each span starts on a keyframe and none is lost', () => {
  const packet = fc.record({ late: fc.nat(3), key: fc.boolean(), hidden: fc.boolean() });
  const property = fc.property(fc.array(packet, { minLength: 1, maxLength: 60 }), (drawn) => {
    const packets = drawn.map(({ late, key, hidden }, n) => ({
      time: 100 * (n + late) + n,
      bytes: 1,
      key: key || n === 0,
      hidden,
    }));
    let first = 0;
    for (const span of splitIntoSpans(packets, 500)) {
      expect(packets[first].key).toBe(true);
      if (first > 0) expect(Math.min(...packets.slice(first).map(({ time }) => time))).toBe(packets[first].time);
      first += span.packets;
    }
    expect(first).toBe(packets.length);
  });
  fc.assert(property, { seed: 7 });
});
