import type { Readable } from 'node:stream';
import type { Frame } from '../model/engine.js';
import { LIMITS } from '../model/limits.js';
import { byteReader } from '../system/streams.js';
import { type FfmpegInput, fileUrl, runFfmpeg, uncropped, unlessFileIsAtFault } from './ffmpeg.js';
import { THREADS } from './lanes.js';
import type { PathCache } from './path-cache.js';
import { latest, type TimedChunk } from './timeline.js';

/** What is made of each chosen frame. */
export interface View<T> {
  /** ffmpeg filters with one input and one output, which is `bytes` long. */
  filters: string;
  bytes: number;
  /** The picture's bytes are written over by the next. */
  take(picture: Buffer): T | Promise<T>;
}

/** Whole frames in RGB at the given size. The flags give the same bytes on every processor. */
export function wholeFrames(width: number, height: number): View<Frame> {
  return {
    filters: `scale=${width}:${height}:flags=bicubic+accurate_rnd+bitexact,format=rgb24`,
    bytes: width * height * 3,
    take: (rgb) => ({ width, height, rgb: Buffer.from(rgb) }),
  };
}

/** The frames of a chunk from one time to another, inclusive. */
export interface Segment {
  chunk: TimedChunk;
  fromMs: number;
  toMs: number;
}

/** Either every frame is decoded in full and these are chosen, or some are skipped and the rest are thinned. */
export type Choice = { times: readonly number[] } | { skip: 'nokey' | 'noref'; apartMs: number };

/** What ffmpeg adds to a time in the timeline. */
type Shifted = Segment & { shiftMs: number };

/** MPEG-TS seeks to any packet, by the time of its decoding, so it must land well before the keyframe. */
const TS_SEEK_EARLY_MS = 2000;
/** Keeps ffmpeg from decoding the start of each file once more, only to learn what it knows from the first. */
const SKIP_PROBING = ['option probesize 32', 'option codec_whitelist none'];
/** Keeps a filter within the length of one argument. */
const TIMES_AT_ONCE = 1000;

/**
 * Decodes exactly these frames of one chunk, in full, by their rising times. One that will not decode is left out.
 * @throws UnscoredError when ffmpeg is absent, or lacks the decoder.
 */
export async function decodeExactly<T>(
  paths: PathCache,
  chunk: TimedChunk,
  times: readonly number[],
  view: View<T>,
): Promise<Map<number, T>> {
  const frames = new Map<number, T>();
  await paths.withPaths([chunk.file], async (pathOf) => {
    for (let first = 0; first < times.length; first += TIMES_AT_ONCE) {
      const some = times.slice(first, first + TIMES_AT_ONCE);
      const segment = { chunk, fromMs: some[0] ?? 0, toMs: some.at(-1) ?? 0, shiftMs: chunk.origin - chunk.startMs };
      const input = { source: fileUrl(pathOf(chunk.file)), format: chunk.demuxer };
      const attempt = (options: string[]) => decode({ ...input, options }, [segment], { times: some }, view);
      const seek = seekPointMs(segment);
      const seeking = ['-seek_timestamp', '1', '-noaccurate_seek', '-ss', `${seek + segment.shiftMs}ms`];
      let found = seek > chunk.startMs ? await attempt(seeking) : undefined;
      // A file's own index may be wrong, and what it marks as a keyframe may not be one.
      if (!found?.size) found = await attempt([]);
      for (const [time, frame] of found) frames.set(time, frame);
    }
  });
  return frames;
}

/**
 * Passes segments of the same `coding` through one decoder, which saves starting ffmpeg for each. Frames can go
 * missing at the joins, so the caller checks which came.
 */
export function decodeJoined<T>(
  paths: PathCache,
  segments: readonly Segment[],
  choice: Choice,
  view: View<T>,
): Promise<Map<number, T>> {
  if ('times' in choice && choice.times.length > TIMES_AT_ONCE) return Promise.resolve(new Map());
  const keysOnly = 'skip' in choice && choice.skip === 'nokey';
  // Each segment gets a band of time to itself, with room for whatever a seek brings from before it.
  const bandMs = 2 * Math.max(...segments.map(({ chunk }) => chunk.endMs - chunk.startMs)) + 10_000;
  const shifted = segments.map((segment, n) => ({ ...segment, shiftMs: n * bandMs - seekPointMs(segment) }));
  return paths.withPaths(
    segments.map(({ chunk }) => chunk.file),
    (pathOf) => {
      const entry = (segment: Segment) => {
        const { file, demuxer, origin, startMs } = segment.chunk;
        return [
          `file '${fileUrl(pathOf(file)).replaceAll("'", "'\\''")}'`,
          `option format_whitelist ${demuxer}`,
          ...(keysOnly && demuxer === 'matroska' ? SKIP_PROBING : []),
          `inpoint ${seekPointMs(segment) - startMs + origin}ms`,
          `outpoint ${segment.toMs + 1 - startMs + origin}ms`,
          `duration ${bandMs}ms`,
        ];
      };
      // A line break in a path would begin a line of the list.
      if (segments.some(({ chunk }) => /[\r\n]/.test(pathOf(chunk.file)))) return Promise.resolve(new Map());
      const list = ['ffconcat version 1.0', ...segments.flatMap(entry), ''].join('\n');
      const input = { source: 'pipe:0', format: 'concat', options: ['-safe', '0', '-auto_convert', '0'] };
      return decode(input, shifted, choice, view, list);
    },
  );
}

function seekPointMs({ chunk, fromMs }: Segment): number {
  const key = latest(chunk.keys, fromMs) ?? chunk.startMs;
  return key - (chunk.demuxer === 'mpegts' ? TS_SEEK_EARLY_MS : 0);
}

async function decode<T>(
  input: FfmpegInput,
  segments: Shifted[],
  choice: Choice,
  view: View<T>,
  stdin?: string,
): Promise<Map<number, T>> {
  const skipping = 'skip' in choice ? ['-skip_frame', choice.skip, '-skip_loop_filter', 'all'] : [];
  const decoder = ['-threads', `${THREADS}`, '-max_pixels', `${LIMITS.framePixels}`, '-noautorotate', ...skipping];
  const stamp = "metadata=add:key=seen:value=1,metadata=print:key=seen:file='pipe\\:3'";
  const endMs = Math.max(...segments.map(({ toMs, shiftMs }) => toMs + shiftMs)) + 2;
  const filters = `[0:V:0]settb=1/1000,trim=end_pts=${endMs},select='${selection(segments, choice)}',${view.filters},${stamp},setpts=N`;
  const options = ['-copyts', '-filter_complex_threads', '1', '-filter_complex', filters, '-an', '-sn'];
  const raw = ['-fps_mode', 'passthrough', '-threads', '1', '-flush_packets', '0', '-f', 'rawvideo'];
  const length = segments.reduce((sum, segment) => sum + segment.toMs - segment.chunk.startMs, 0) / 1000;
  const job = {
    inputs: [{ ...input, options: [...decoder, ...(await uncropped()), ...(input.options ?? [])] }],
    outputs: [{ target: 'pipe:1', options: [...options, ...raw] }],
    seconds: Math.min(LIMITS.videoSeconds, LIMITS.ffmpegSeconds + Math.ceil(length)),
  };
  const frames = new Map<number, T>();
  try {
    const { output, side } = await runFfmpeg(job, (stdout) => takeAll(stdout, view), stdin);
    const stamps = [...side.matchAll(/^frame:\d+ +pts:(\S+)/gm)];
    if (stamps.length !== output.length) return frames;
    output.forEach((frame, n) => {
      const time = matchStamp(segments, Number(stamps[n]?.[1]));
      if (time !== undefined) frames.set(time, frame);
    });
  } catch (error) {
    unlessFileIsAtFault(error);
  }
  return frames;
}

function selection(segments: Shifted[], choice: Choice): string {
  if ('skip' in choice) return `not(between(pts-prev_selected_pts,0,${choice.apartMs}))`;
  const stamps = segments.flatMap(({ fromMs, toMs, shiftMs }) =>
    choice.times.filter((time) => time >= fromMs && time <= toMs).map((time) => time + shiftMs),
  );
  return oneOf(stamps);
}

/** A binary search, as ffmpeg works the expression out for every frame. Rounding may move a stamp by one. */
function oneOf(stamps: number[]): string {
  if (stamps.length === 1) return `lte(abs(pts-(${stamps[0]})),1)`;
  const half = stamps.length >> 1;
  return `if(lt(pts,${(stamps[half] ?? 0) - 1}),${oneOf(stamps.slice(0, half))},${oneOf(stamps.slice(half))})`;
}

/** The time in the timeline of the frame that ffmpeg stamped so, if the index has one there. */
function matchStamp(segments: Shifted[], stamp: number): number | undefined {
  for (const { chunk, fromMs, toMs, shiftMs } of segments) {
    const near = [stamp - shiftMs, stamp - shiftMs - 1, stamp - shiftMs + 1];
    const time = near.find((time) => time >= fromMs && time <= toMs && latest(chunk.times, time) === time);
    if (time !== undefined) return time;
  }
  return undefined;
}

async function takeAll<T>(stdout: Readable, view: View<T>): Promise<T[]> {
  const reader = byteReader(stdout);
  const picture = Buffer.allocUnsafe(view.bytes);
  const taken: T[] = [];
  while (await reader.fill(picture)) taken.push(await view.take(picture));
  return taken;
}
