import type { Readable } from 'node:stream';
import { splitIntoRuns } from '../model/collections.js';
import type { Frame } from '../model/engine.js';
import { LIMITS } from '../model/limits.js';
import type { Size } from '../model/region.js';
import { byteReader } from '../system/streams.js';
import { followsOn, IS_WANTED, selectPackets, streamOf, timeOfStamp } from './feed.js';
import { type FfmpegInput, fileUrl, runFfmpeg, uncropped, unlessFileIsAtFault } from './ffmpeg.js';
import { THREADS } from './lanes.js';
import type { PathCache } from './path-cache.js';
import { readStamps, stamping } from './stamps.js';
import { latest, type TimedChunk } from './timeline.js';

/** What is made of each chosen frame. */
export interface View<T> {
  /** ffmpeg filters with one input and one output, which is `bytes` long. */
  filters: string;
  bytes: number;
  /** The picture's bytes are written over by the next. */
  take(picture: Buffer): T | Promise<T>;
  /** Is told that some of the pictures may be wrong, since the decoder met damage. */
  onDamage?(): void;
  /** Is told the time of each frame whose size is not that of its chunk. */
  onResized?(timeMs: number): void;
}

/** Whole frames in RGB at the given size. The flags give the same bytes on every processor. */
export function wholeFrames(width: number, height: number): View<Frame> {
  return {
    filters: `scale=${width}:${height}:flags=bicubic+accurate_rnd+bitexact,format=rgb24`,
    bytes: width * height * 3,
    take: (rgb) => ({ width, height, rgb: Buffer.from(rgb) }),
  };
}

/** Frames of a chunk, by their rising times. */
export interface Wanted {
  chunk: TimedChunk;
  times: readonly number[];
}

/** One run of ffmpeg. `choose` is the filters that drop the frames that are not wanted. */
interface Pass {
  input: FfmpegInput;
  stdin?: Iterable<Uint8Array>;
  size: Size;
  choose: string;
  /** The time in the timeline of the frame with this stamp, if it is one that was asked for. */
  timeOf(stamp: number): number | undefined;
  /** How much of the recording it may have to decode. */
  lengthMs: number;
}

/**
 * The options under which a seek finds the packets that playback does. Matroska's cues may point at a cluster that is
 * hidden in another element, so ffmpeg must read its way there. MP4 has one index for both. MPEG-TS is not listed,
 * since a seek in it may land among packets that are hidden in others.
 */
const SAFE_SEEKS: Record<string, string[]> = { matroska: ['-fflags', '+ignidx'], mov: [] };
/** Keeps a filter within the length of one argument. */
const TIMES_AT_ONCE = 1000;
/** A container may round its stream's sides. Within this share of them, a frame has its chunk's size. */
const SIZE_SLACK = 0.05;

/**
 * Decodes exactly these frames, in full. One that will not decode is left out.
 * @throws UnscoredError when ffmpeg is absent, or lacks the decoder.
 */
export async function decodeExactly<T>(
  paths: PathCache,
  wanted: readonly Wanted[],
  view: View<T>,
): Promise<Map<number, T>> {
  const frames = await decodeQuickly(paths, wanted, view);
  for (const { chunk, times } of wanted) {
    if (times.every((time) => frames.has(time))) continue;
    for (const [time, frame] of await decodeFromFile(paths, chunk, times, view)) frames.set(time, frame);
  }
  return frames;
}

/** The same for one chunk, with ffmpeg left to read the file and to decode every frame on the way. */
export async function decodeFromFile<T>(
  paths: PathCache,
  chunk: TimedChunk,
  times: readonly number[],
  view: View<T>,
): Promise<Map<number, T>> {
  const frames = new Map<number, T>();
  const shiftMs = chunk.origin - chunk.startMs;
  // Plain Matroska has no crop, so ffmpeg need not be asked for its version.
  const options = chunk.packets ? [] : await uncropped();
  const safely = SAFE_SEEKS[chunk.demuxer];
  await paths.withPaths([chunk.file], async (pathOf) => {
    for (let first = 0; first < times.length; first += TIMES_AT_ONCE) {
      const some = times.slice(first, first + TIMES_AT_ONCE);
      const [fromMs = 0, toMs = 0] = [some[0], some.at(-1)];
      const pass = {
        size: chunk,
        choose: `trim=end_pts=${toMs + shiftMs + 2},select='${oneOf(some.map((time) => time + shiftMs))}'`,
        timeOf: (stamp: number) => nearestFrame(chunk, stamp - shiftMs, fromMs, toMs),
        lengthMs: toMs - chunk.startMs,
      };
      const input = { source: fileUrl(pathOf(chunk.file)), format: chunk.demuxer };
      const attempt = (more: string[]) =>
        decode({ ...pass, input: { ...input, options: [...options, ...more] } }, view);
      const keyMs = latest(chunk.keys, fromMs) ?? chunk.startMs;
      const seeking = ['-seek_timestamp', '1', '-noaccurate_seek', '-ss', `${keyMs + shiftMs}ms`];
      const sought = safely && keyMs > chunk.startMs ? await attempt([...safely, ...seeking]) : [];
      for (const [time, frame] of sought) frames.set(time, frame);
      if (some.every((time) => frames.has(time))) continue;
      // What a file marks as a keyframe may not be one, or may only begin a refresh that takes many frames.
      for (const [time, frame] of await attempt([])) frames.set(time, frame);
    }
  });
  return frames;
}

/**
 * Decodes frames of many chunks, in order, with few processes and from only the packets that they need. `rough` leaves
 * out the filter that smooths the edges of blocks. Frames can go missing, as do all those of a chunk that is not
 * plain Matroska, so the caller checks which came.
 */
export async function decodeQuickly<T>(
  paths: PathCache,
  wanted: readonly Wanted[],
  view: View<T>,
  { rough = false } = {},
): Promise<Map<number, T>> {
  const selections = wanted.flatMap(({ chunk, times }) =>
    chunk.packets && times.length > 0 ? selectPackets({ ...chunk, packets: chunk.packets }, times) : [],
  );
  const options = ['-nofind_stream_info', ...(rough ? ['-skip_loop_filter', 'all'] : [])];
  const frames = new Map<number, T>();
  for (const run of splitIntoRuns(selections, followsOn)) {
    const asked = new Set(run.flatMap((selection) => [...selection.wanted]));
    const copies = new Map<number, number>();
    const pass = {
      input: { source: 'pipe:0', format: 'matroska', options },
      size: run[0].chunk,
      choose: `select='${IS_WANTED}'`,
      timeOf: (stamp: number) => (asked.has(timeOfStamp(stamp)) ? timeOfStamp(stamp) : undefined),
      lengthMs: (run.at(-1) ?? run[0]).chunk.endMs - run[0].chunk.startMs,
    };
    const files = run.map(({ chunk }) => chunk.file);
    const found = await paths.withPaths(files, (pathOf) =>
      decode({ ...pass, stdin: streamOf(run, pathOf, copies) }, view),
    );
    for (const time of asked) {
      const source = copies.get(time) ?? time;
      if (found.has(source)) frames.set(time, found.get(source) as T);
    }
  }
  return frames;
}

async function decode<T>(pass: Pass, view: View<T>): Promise<Map<number, T>> {
  const { input, stdin, size, choose, timeOf, lengthMs } = pass;
  const decoder = ['-threads', `${THREADS}`, '-max_pixels', `${LIMITS.framePixels}`, '-noautorotate'];
  const isResized = `gt(max(abs(w/${size.width}-1),abs(h/${size.height}-1)),${SIZE_SLACK})`;
  const filters = `[0:V:0]settb=1/1000,${choose},${stamping(isResized)},${view.filters},setpts=N`;
  const options = ['-copyts', '-filter_complex_threads', '1', '-filter_complex', filters, '-an', '-sn'];
  const raw = ['-fps_mode', 'passthrough', '-threads', '1', '-flush_packets', '0', '-f', 'rawvideo'];
  const job = {
    inputs: [{ ...input, options: [...decoder, ...(input.options ?? [])] }],
    outputs: [{ target: 'pipe:1', options: [...options, ...raw] }],
    seconds: Math.min(LIMITS.videoSeconds, LIMITS.ffmpegSeconds + Math.ceil(lengthMs / 1000)),
  };
  const frames = new Map<number, T>();
  try {
    const { output, side, isDamaged } = await runFfmpeg(job, (stdout) => takeAll(stdout, view), stdin);
    if (isDamaged) view.onDamage?.();
    const stamps = readStamps(side);
    if (stamps.length !== output.length) return frames;
    stamps.forEach(({ stamp, isMarked }, n) => {
      const time = timeOf(stamp);
      if (time === undefined) return;
      frames.set(time, output[n] as T);
      if (isMarked) view.onResized?.(time);
    });
  } catch (error) {
    unlessFileIsAtFault(error);
  }
  return frames;
}

/** A binary search, as ffmpeg works the expression out for every frame. Rounding may move a stamp by one. */
function oneOf(stamps: number[]): string {
  if (stamps.length === 1) return `lte(abs(pts-(${stamps[0]})),1)`;
  const half = stamps.length >> 1;
  return `if(lt(pts,${(stamps[half] ?? 0) - 1}),${oneOf(stamps.slice(0, half))},${oneOf(stamps.slice(half))})`;
}

/** The time of a frame in the index, between two others, that rounding may have made into `timeMs`. */
function nearestFrame({ times }: TimedChunk, timeMs: number, fromMs: number, toMs: number): number | undefined {
  return [timeMs, timeMs - 1, timeMs + 1].find(
    (time) => time >= fromMs && time <= toMs && latest(times, time) === time,
  );
}

async function takeAll<T>(stdout: Readable, view: View<T>): Promise<T[]> {
  const reader = byteReader(stdout);
  const picture = Buffer.allocUnsafe(view.bytes);
  const taken: T[] = [];
  while (await reader.fill(picture)) taken.push(await view.take(picture));
  return taken;
}
