import { readFileSync, writeFileSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { EvidenceError } from '../../src/model/errors.js';
import { filesOf } from '../../src/store/files.js';
import { listFolder } from '../../src/store/list-folder.js';
import { measureChunk, measureLength } from '../../src/video/chunks.js';
import { decodeExactly, decodeFromFile, decodeQuickly, type View, wholeFrames } from '../../src/video/decode.js';
import { element, elementAt, ID } from '../../src/video/ebml.js';
import { selectPackets } from '../../src/video/feed.js';
import { fileUrl, runFfmpeg, startFfmpeg } from '../../src/video/ffmpeg.js';
import { indexFrames, indexWithFfmpeg } from '../../src/video/frame-index.js';
import { readPlainMatroska } from '../../src/video/matroska.js';
import { openPathCache } from '../../src/video/path-cache.js';
import { sampleStretch } from '../../src/video/sampling.js';
import { frameAfter, openTimeline, type TimedChunk } from '../../src/video/timeline.js';
import { tempDir } from '../support/cli.js';
import { type Encoding, FOREIGN, OWN, play, step, tape, tapeWith } from './clips.js';

const FPS = 30;
const CHANGED_CHUNKS = Number(process.env.TICKPROOF_CHANGED_CHUNKS ?? 80);

/** Nine bars, black or white, spell each frame's number in its chunk. One ffmpeg makes all the files. */
async function numbered(files: [Encoding, seconds: number][], number = 'N'): Promise<string[]> {
  const folder = tempDir();
  const longest = Math.max(...files.map(([, seconds]) => seconds));
  const bars = `color=s=18x2:r=${FPS}:d=${longest},geq=lum='16+219*mod(floor(${number}/pow(2,floor(X/2))),2)':cb=128:cr=128`;
  const inputs = [
    { source: `${bars},scale=144:32:flags=neighbor`, format: 'lavfi' },
    { source: `sine=d=${longest}:r=8000`, format: 'lavfi' },
  ];
  const paths = files.map(([{ extension = 'mkv' }], n) => join(folder, `${n}.${extension}`));
  const outputs = files.map(([{ filters = 'null', options }, seconds], n) => ({
    target: fileUrl(paths[n]),
    options: ['-vf', filters, '-fps_mode', 'passthrough', '-t', `${seconds}`, ...options],
  }));
  await runFfmpeg({ inputs, outputs }, text);
  return paths;
}

const NUMBER: View<number> = {
  filters: 'scale=9:1:flags=area,format=gray',
  bytes: 9,
  take: (bars) => bars.reduce((sum, level, bit) => sum + (level > 128 ? 2 ** bit : 0), 0),
};

async function open(...chunks: string[]) {
  const { root, record } = await tapeWith(
    chunks.map((chunk) => (path) => copyFile(chunk, path)),
    extname(chunks[0]).slice(1),
  );
  const files = filesOf(listFolder(root));
  const movie = await openTimeline(files, 'cup/', record.video);
  const numberAt = (time: number) =>
    Math.round(((time - (movie.findLast(({ startMs }) => startMs <= time)?.startMs ?? 0)) * FPS) / 1000) % 512;
  return { root, files, table: record.video, movie, paths: openPathCache(files), numberAt };
}

/** Every sample of a recording that is not damaged. */
async function samplesOf({ movie, paths }: Awaited<ReturnType<typeof open>>, view = NUMBER) {
  const stretch = { timeline: movie, startMs: 0, endMs: movie.at(-1).endMs };
  const onFlaw = () => expect.unreachable('It has no flaw.');
  const samples: [time: number, number][] = [];
  for await (const batch of sampleStretch(stretch, { paths, viewOf: async () => view, onFlaw })) samples.push(...batch);
  return samples;
}

const VP9 = ['-c:v', 'libvpx-vp9', '-deadline', 'realtime', '-g', '40'];
const HEVC = ['-c:v', 'libx265', '-preset', 'ultrafast', '-x265-params', 'log-level=0:keyint=40:pools=none'];
/** Without sound, Matroska is plain, and is read in the quick way. */
const silent = (...options: string[]) => [...options, '-an'];
const ENCODINGS: [string, Encoding][] = [
  ["tickproof's own", { options: silent(...OWN) }],
  ['its own with dropped frames', { filters: "select='not(n)+mod(n,45)*mod(n,7)'", options: silent(...OWN) }],
  ['H.264 with B-frames', { options: silent(...FOREIGN) }],
  ['H.264 without them', { options: silent(...FOREIGN, '-bf', '0') }],
  ['H.264 with open groups', { options: silent(...FOREIGN, '-g', '22', '-x264-params', 'open-gop=1:b-adapt=0') }],
  ['keyframes alone', { options: silent(...FOREIGN, '-g', '1') }],
  ['MP4', { extension: 'mp4', options: FOREIGN }],
  ['MPEG-TS', { extension: 'ts', options: FOREIGN }],
  ['Matroska with sound', { options: FOREIGN }],
  ['WebM', { extension: 'webm', options: silent(...VP9) }],
  ['HEVC with open groups', { options: silent(...HEVC) }],
  ['a variable frame rate', { filters: "select='lt(mod(n,37),5)'", options: silent(...FOREIGN) }],
  [
    'one frame in seventeen to refer to',
    { options: silent(...FOREIGN, '-bf', '16', '-b_strategy', '0', '-b-pyramid', 'none') },
  ],
];

const LONG: Encoding[] = [
  { extension: 'mp4', options: FOREIGN },
  { options: silent(...FOREIGN, '-x264-params', 'open-gop=1') },
];
const [second, withSound, ...made] = await numbered([
  [{ options: silent(...OWN) }, 1],
  [{ options: FOREIGN }, 1],
  ...ENCODINGS.flatMap(([, encoding]) => [6, 3].map((seconds): [Encoding, number] => [encoding, seconds])),
]);
const long = await numbered(LONG.map((encoding) => [encoding, 50]));

describe.each(ENCODINGS.map((each, n) => [...each, made.slice(2 * n, 2 * n + 2)]))(
  'a recording in %s',
  (_, encoding, chunks) => {
    test('gives the right frame for each time, and leaves no half second unseen', async () => {
      const opened = await open(...chunks);
      const { movie, paths, numberAt } = opened;
      const samples = await samplesOf(opened);
      const times = samples.map(([time]) => time);
      expect(samples).toEqual(times.map((time) => [time, numberAt(time)]));
      expect([times[0], times.at(-1)]).toEqual([0, movie.at(-1)?.times.at(-1)]);
      const unseen = times.slice(1).map((time, n) => time - frameAfter(movie, times[n] as number));
      expect(Math.max(...unseen)).toBeLessThan(495);

      const chunk = movie[0] as TimedChunk;
      const late = [...chunk.times.slice(-12, -8)];
      expect([...(await decodeFromFile(paths, chunk, late, NUMBER))]).toEqual(
        late.map((time) => [time, numberAt(time)]),
      );

      const isPlain = encoding.options.includes('-an');
      expect(movie.map(({ packets }) => packets !== undefined)).toEqual([isPlain, isPlain]);
      if (!isPlain) return;
      // The quick way must do all the work itself, or only the time would show that it had failed.
      const wanted = movie.map((each) => ({ chunk: each, times: [...each.times].filter((_, n) => n % 23 === 20) }));
      const frames = await decodeQuickly(paths, wanted, NUMBER, { rough: true });
      expect([...frames]).toEqual(wanted.flatMap(({ times }) => times.map((time) => [time, numberAt(time)])));
    });
  },
);

test('a frame is decoded from its keyframe, without the frames that nothing needs, and with the same pixels', async () => {
  const moving = [[step(play, 5.1)]];
  const taped = await tape(moving, {
    filters: 'scale=160:90',
    options: [...FOREIGN, '-b_strategy', '0', '-b-pyramid', 'none'],
  });
  const files = filesOf(listFolder(taped.root));
  const [chunk] = await openTimeline(files, 'cup/', taped.record.video);
  const times = [chunk.times[9], chunk.times[83], chunk.times[150]];
  const frames = selectPackets(chunk, times).places.map((place) => chunk.times.indexOf(chunk.packets.times[place]));
  expect(frames).toEqual([0, 4, 8, 12, 9, 75, 79, 83, 150]);
  const [paths, view] = [openPathCache(files), wholeFrames(96, 54)];
  expect(await decodeQuickly(paths, [{ chunk, times }], view)).toEqual(await decodeFromFile(paths, chunk, times, view));
});

test('frames are all decoded where a keyframe only begins to refresh the picture', async () => {
  const options = [...FOREIGN, '-bf', '0', '-g', '30', '-x264-params', 'intra-refresh=1'];
  const { root, record } = await tape([[step(play, 3)]], { options });
  const files = filesOf(listFolder(root));
  const [chunk] = await openTimeline(files, 'cup/', record.video);
  // From the second keyframe a decoder gives the later of these, and holds back the earlier.
  const times = [chunk.keys[1], chunk.times.at(-1)];
  expect(times[0]).toBeLessThan(1100);
  const frames = await decodeExactly(openPathCache(files), [{ chunk, times }], wholeFrames(96, 54));
  expect(new Set(frames.keys())).toEqual(new Set(times));
});

test.each(long)('a long chunk is read in pieces, each frame once (%#)', async (chunk) => {
  const opened = await open(chunk);
  let last = -1;
  for (const [time, number] of await samplesOf(opened)) {
    expect([number, time > last, time - last < 530]).toEqual([opened.numberAt(time), true, true]);
    last = time;
  }
  expect(last).toBe(49_967);
});

test('the quick listing of each plain encoding, and of 7, 15 or 59.94 frames a second, is the plain one', async () => {
  // ffmpeg 9 can hang when the outputs of one source differ in their frame rates.
  const rates = [];
  for (const fps of [7, 15, 59.94])
    rates.push(...(await numbered([[{ filters: `fps=${fps}`, options: silent(...OWN) }, 2]])));
  const paths = [...made.filter((_, n) => ENCODINGS[n >> 1][1].options.includes('-an')), ...rates];
  const chunks = paths.map((path) => ({ path, file: 'chunk', demuxer: 'matroska' }));
  const own = { coding: expect.any(String), packets: expect.any(Object) };
  expect(await indexFrames(chunks)).toEqual((await indexWithFfmpeg(chunks)).map((plain) => ({ ...plain, ...own })));
});

test('keyframes with the same bytes are decoded once, and each still gives its own picture', async () => {
  // The picture goes round 0, 1, 2, each for two seconds, and 256 interrupts it for exactly one keyframe.
  const numberAt = (time: number) => (time >= 7000 && time < 7500 ? 256 : Math.floor(time / 2000) % 3);
  const shown = 'if(between(T,6.99,7.49),256,mod(floor(T/2),3))';
  const opened = await open(
    ...(await numbered([[{ options: silent(...OWN, '-qp', '20', '-coder', 'cavlc') }, 12]], shown)),
  );
  let decoded = 0;
  const take = (bars: Buffer) => {
    decoded++;
    return NUMBER.take(bars);
  };
  const samples = await samplesOf(opened, { ...NUMBER, take });
  expect(samples).toEqual([...opened.movie[0].keys, 11_967].map((time) => [time, numberAt(time)]));
  expect(decoded).toBeLessThan(samples.length * 0.7);
});

test('whole frames keep their own pixels, though they are read through one buffer', async () => {
  const { paths, movie } = await open(withSound);
  const chunk = movie[0] as TimedChunk;
  const times = [...chunk.times.slice(5, 7)];
  const frames = await decodeExactly(paths, [{ chunk, times }], wholeFrames(chunk.width, chunk.height));
  const bitsOf = (rgb: Uint8Array) => [0, 1, 2].map((bit) => Number((rgb[3 * (16 * bit + 8)] ?? 0) > 128)).join('');
  expect([...frames.values()].map(({ rgb }) => bitsOf(rgb))).toEqual(['101', '011']);
});

test('a chunk with bytes changed is measured as ffmpeg measures it or refused, and never crashes the reader', async () => {
  const { root } = await open(second);
  const whole = readFileSync(join(root, 'cup/video/000000.mkv'));
  const edit = fc.tuple(fc.nat(whole.length - 1), fc.nat(255));
  const edits = fc.sample(fc.array(edit, { minLength: 1, maxLength: 3 }), { seed: 4, numRuns: CHANGED_CHUNKS });
  const files = edits.map((changes, n) => {
    const bytes = Buffer.from(whole);
    for (const [place, value] of changes) bytes[place] = value;
    writeFileSync(join(root, `${n}.mkv`), bytes);
    return { path: join(root, `${n}.mkv`), file: 'video/000000.mkv', demuxer: 'matroska' };
  });
  const plain = files.filter(({ path }) => readPlainMatroska(path, 100));
  const odd = files.filter((file) => !plain.includes(file));
  expect(Math.min(plain.length, odd.length)).toBeGreaterThan(10);

  for (const { path, file } of odd.slice(0, 12)) {
    const measured = await measureChunk(path, file, 0).catch((error) => error);
    expect(measured instanceof EvidenceError || (measured.chunk.frames >= 1 && measured.chunk.seconds > 0)).toBe(true);
  }
  // ffmpeg moves a frame whose timestamp was set back, where the format counts it as it stands.
  const rising = plain.filter(({ path }) =>
    readPlainMatroska(path, 100).packets.times.every((ms, n, all) => n === 0 || ms > all[n - 1]),
  );
  const lengths = async (index) => (await index(rising)).map(measureLength);
  expect(await lengths(indexFrames)).toEqual(await lengths(indexWithFfmpeg));
});

test('a chunk with too many frames, or too many fields in an element, is left to ffmpeg', async () => {
  const { root } = await open(second);
  const path = join(root, 'cup/video/000000.mkv');
  expect([FPS, FPS - 1].map((most) => readPlainMatroska(path, most) !== undefined)).toEqual([true, false]);

  const whole = readFileSync(path);
  const { start, end } = elementAt((at, length) => whole.subarray(at, at + length), 0);
  const isPlainWith = (count: number) => {
    const fields = Array.from({ length: count }, (_, n) => element(0x10000001 + n, Buffer.alloc(0)));
    const header = element(ID.header, Buffer.concat([whole.subarray(start, end), ...fields]));
    writeFileSync(path, Buffer.concat([header, whole.subarray(end)]));
    return readPlainMatroska(path, 100) !== undefined;
  };
  expect([10, 100].map(isPlainWith)).toEqual([true, false]);
});

test('ffmpeg is ended at its time limit, and that is not held against the evidence', async () => {
  const waiting = { source: 'pipe:0', format: 'matroska' };
  const { done } = await startFfmpeg({
    inputs: [waiting],
    outputs: [{ target: 'pipe:1', options: ['-f', 'null'] }],
    seconds: 0.2,
  });
  await expect(done).rejects.toMatchObject({ problem: { code: 'verifier-fault' } });
});
