import { createReadStream } from 'node:fs';
import { extname } from 'node:path';
import { digestOf, digestOfStream } from '../model/digest.js';
import type { Chunk, VideoTable } from '../model/generated/video-table.js';
import { type FrameIndex, indexFrames } from './frame-index.js';

export type { Chunk, VideoTable };

/** The last frame of a chunk is taken to last no longer than this. */
const LONGEST_LAST_FRAME_MS = 200;

const DEMUXERS: Record<string, string> = { '.mkv': 'matroska', '.webm': 'matroska', '.mp4': 'mov', '.ts': 'mpegts' };

/** The demuxer for a chunk, by the name that the table gives it. */
export function demuxerOf(file: string): string {
  return DEMUXERS[extname(file)] ?? 'matroska';
}

/** The path of the nth chunk, from 0, within its episode's folder. */
export function chunkName(n: number, extension: 'mkv' | 'mp4' | 'ts' | 'webm' = 'mkv'): string {
  return `video/${String(n).padStart(6, '0')}.${extension}`;
}

/** The tables keep whole milliseconds. */
export function milliseconds(seconds: number): number {
  return Math.round(seconds * 1000);
}

/** The table's `movie`: a SHA-256 over one line for each chunk, in order, so it commits to every byte and time. */
export function movieDigest(chunks: readonly Chunk[]): string {
  const line = ({ digest, start, seconds, frames }: Chunk) =>
    `${digest} ${milliseconds(start)} ${milliseconds(seconds)} ${frames}\n`;
  return digestOf(`tickproof-movie/1\n${chunks.map(line).join('')}`);
}

/** Where the last chunk ends, in seconds. The next may start there or later, and never before. */
export function recordingSeconds(chunks: readonly Chunk[]): number {
  const last = chunks.at(-1);
  return last ? (milliseconds(last.start) + milliseconds(last.seconds)) / 1000 : 0;
}

/**
 * A chunk's `frames` and `seconds`. They rest on timestamps alone, as versions of ffmpeg disagree about durations:
 * the last frame lasts as long as the shortest before it, from 1 to 200 ms.
 */
export function measureLength({ times }: Pick<FrameIndex, 'times'>): Pick<Chunk, 'seconds' | 'frames'> {
  let shortest = times.length > 1 ? LONGEST_LAST_FRAME_MS : 1;
  let last = Number.NEGATIVE_INFINITY;
  for (const time of times) {
    shortest = Math.min(shortest, time - last);
    last = time;
  }
  return { seconds: (last + shortest) / 1000, frames: times.length };
}

/**
 * The table's row for the chunk at `path`, to be stored as `file`, and the size of its pictures as they are stored.
 * No frame is decoded. `start` must be at least `recordingSeconds` of the chunks before it, and 0 for the first.
 * @throws EvidenceError for a file with no readable video, and UnscoredError when ffmpeg is absent.
 */
export async function measureChunk(
  path: string,
  file: string,
  start: number,
): Promise<{ chunk: Chunk; width: number; height: number }> {
  const [[index], digest] = await Promise.all([
    indexFrames([{ path, file, demuxer: demuxerOf(file) }]),
    digestOfStream(createReadStream(path)),
  ]);
  if (!index) throw new Error(`${file} was not indexed.`);
  const chunk = { file, digest, start: milliseconds(start) / 1000, ...measureLength(index) };
  return { chunk, width: index.width, height: index.height };
}
