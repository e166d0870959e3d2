import type { Readable } from 'node:stream';
import type { Frame } from '../model/engine.js';
import { LIMITS } from '../model/limits.js';
import { type FfmpegInput, fileUrl, runFfmpeg, unlessFileIsAtFault } from './ffmpeg.js';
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
export interface Piece {
  chunk: TimedChunk;
  from: number;
  to: number;
}

/** Either every frame is decoded in full and these are chosen, or some are skipped and the rest are thinned. */
export type Choice = { times: readonly number[] } | { skip: 'nokey' | 'noref'; apart: number };

/** What ffmpeg adds to a time in the movie. */
type Shifted = Piece & { shift: number };

/** MPEG-TS seeks to any packet, by the time of its decoding, so it must land well before the keyframe. */
const TS_SEEK_EARLY = 2000;
/** Keeps ffmpeg from decoding the start of each file once more, only to learn what it knows from the first. */
const UNSTUDIED = ['option probesize 32', 'option codec_whitelist none'];
/** Keeps a filter within the length of one argument. */
const TIMES_AT_ONCE = 1000;

/**
 * Decodes exactly these frames of one chunk, in full, by their rising times. One that will not decode is left out.
 * @throws UnscoredError when ffmpeg is absent, or lacks the decoder.
 */
export async function decodeExactly<T>(
  loans: PathCache,
  chunk: TimedChunk,
  times: readonly number[],
  view: View<T>,
): Promise<Map<number, T>> {
  const frames = new Map<number, T>();
  await loans.withPaths([chunk.file], async (pathOf) => {
    for (let first = 0; first < times.length; first += TIMES_AT_ONCE) {
      const some = times.slice(first, first + TIMES_AT_ONCE);
      const piece = { chunk, from: some[0] ?? 0, to: some.at(-1) ?? 0, shift: chunk.origin - chunk.start };
      const attempt = (options: string[]) =>
        decode({ source: fileUrl(pathOf(chunk.file)), format: chunk.demuxer, options }, [piece], { times: some }, view);
      const seek = seekFor(piece);
      const seeking = ['-seek_timestamp', '1', '-noaccurate_seek', '-ss', `${seek + piece.shift}ms`];
      let found = seek > chunk.start ? await attempt(seeking) : undefined;
      // A file's own index may be wrong, and what it marks as a keyframe may not be one.
      if (!found?.size) found = await attempt([]);
      for (const [time, frame] of found) frames.set(time, frame);
    }
  });
  return frames;
}

/**
 * Passes pieces of the same `coding` through one decoder, which saves starting ffmpeg for each. Frames can go
 * missing at the joins, so the caller checks which came.
 */
export function decodeJoined<T>(
  loans: PathCache,
  pieces: readonly Piece[],
  choice: Choice,
  view: View<T>,
): Promise<Map<number, T>> {
  if ('times' in choice && choice.times.length > TIMES_AT_ONCE) return Promise.resolve(new Map());
  const keysOnly = 'skip' in choice && choice.skip === 'nokey';
  // Each piece gets a band of time to itself, with room for whatever a seek brings from before it.
  const band = 2 * Math.max(...pieces.map(({ chunk }) => chunk.end - chunk.start)) + 10_000;
  const shifted = pieces.map((piece, n) => ({ ...piece, shift: n * band - seekFor(piece) }));
  return loans.withPaths(
    pieces.map(({ chunk }) => chunk.file),
    (pathOf) => {
      const entry = (piece: Piece) => {
        const { file, demuxer, origin, start } = piece.chunk;
        return [
          `file '${fileUrl(pathOf(file)).replaceAll("'", "'\\''")}'`,
          `option format_whitelist ${demuxer}`,
          ...(keysOnly && demuxer === 'matroska' ? UNSTUDIED : []),
          `inpoint ${seekFor(piece) - start + origin}ms`,
          `outpoint ${piece.to + 1 - start + origin}ms`,
          `duration ${band}ms`,
        ];
      };
      // A line break in a path would begin a line of the list.
      if (pieces.some(({ chunk }) => /[\r\n]/.test(pathOf(chunk.file)))) return Promise.resolve(new Map());
      const list = ['ffconcat version 1.0', ...pieces.flatMap(entry), ''].join('\n');
      return decode(
        { source: 'pipe:0', format: 'concat', options: ['-safe', '0', '-auto_convert', '0'] },
        shifted,
        choice,
        view,
        list,
      );
    },
  );
}

function seekFor({ chunk, from }: Piece): number {
  const key = latest(chunk.keys, from) ?? chunk.start;
  return key - (chunk.demuxer === 'mpegts' ? TS_SEEK_EARLY : 0);
}

async function decode<T>(
  input: FfmpegInput,
  pieces: Shifted[],
  choice: Choice,
  view: View<T>,
  stdin?: string,
): Promise<Map<number, T>> {
  const skipping = 'skip' in choice ? ['-skip_frame', choice.skip, '-skip_loop_filter', 'all'] : [];
  const decoder = ['-threads', `${THREADS}`, '-max_pixels', `${LIMITS.framePixels}`, '-noautorotate', ...skipping];
  const stamp = "metadata=add:key=seen:value=1,metadata=print:key=seen:file='pipe\\:3'";
  const end = Math.max(...pieces.map(({ to, shift }) => to + shift)) + 2;
  const filters = `[0:V:0]settb=1/1000,trim=end_pts=${end},select='${selection(pieces, choice)}',${view.filters},${stamp},setpts=N`;
  const options = ['-copyts', '-filter_complex_threads', '1', '-filter_complex', filters, '-an', '-sn'];
  const raw = ['-fps_mode', 'passthrough', '-threads', '1', '-flush_packets', '0', '-f', 'rawvideo'];
  const length = pieces.reduce((sum, piece) => sum + piece.to - piece.chunk.start, 0) / 1000;
  const job = {
    inputs: [{ ...input, options: [...decoder, ...(input.options ?? [])] }],
    outputs: [{ target: 'pipe:1', options: [...options, ...raw] }],
    seconds: Math.min(LIMITS.videoSeconds, LIMITS.ffmpegSeconds + Math.ceil(length)),
  };
  const frames = new Map<number, T>();
  try {
    const { output, side } = await runFfmpeg(job, (stdout) => takeAll(stdout, view), stdin);
    const stamps = [...side.matchAll(/^frame:\d+ +pts:(\S+)/gm)];
    if (stamps.length !== output.length) return frames;
    output.forEach((frame, n) => {
      const time = timeOf(pieces, Number(stamps[n]?.[1]));
      if (time !== undefined) frames.set(time, frame);
    });
  } catch (error) {
    unlessFileIsAtFault(error);
  }
  return frames;
}

function selection(pieces: Shifted[], choice: Choice): string {
  if ('skip' in choice) return `not(between(pts-prev_selected_pts,0,${choice.apart}))`;
  const stamps = pieces.flatMap(({ from, to, shift }) =>
    choice.times.filter((time) => time >= from && time <= to).map((time) => time + shift),
  );
  return oneOf(stamps);
}

/** A binary search, as ffmpeg works the expression out for every frame. Rounding may move a stamp by one. */
function oneOf(stamps: number[]): string {
  if (stamps.length === 1) return `lte(abs(pts-(${stamps[0]})),1)`;
  const half = stamps.length >> 1;
  return `if(lt(pts,${(stamps[half] ?? 0) - 1}),${oneOf(stamps.slice(0, half))},${oneOf(stamps.slice(half))})`;
}

/** The time in the movie of the frame that ffmpeg stamped so, if the index has one there. */
function timeOf(pieces: Shifted[], stamp: number): number | undefined {
  for (const { chunk, from, to, shift } of pieces) {
    const near = [stamp - shift, stamp - shift - 1, stamp - shift + 1];
    const time = near.find((time) => time >= from && time <= to && latest(chunk.times, time) === time);
    if (time !== undefined) return time;
  }
  return undefined;
}

async function takeAll<T>(stdout: Readable, view: View<T>): Promise<T[]> {
  const taken: T[] = [];
  const picture = Buffer.allocUnsafe(view.bytes);
  let filled = 0;
  for await (const piece of stdout as AsyncIterable<Buffer>) {
    for (let read = 0; read < piece.length; ) {
      const copied = piece.copy(picture, filled, read);
      read += copied;
      filled += copied;
      if (filled < view.bytes) continue;
      taken.push(await view.take(picture));
      filled = 0;
    }
  }
  return taken;
}
