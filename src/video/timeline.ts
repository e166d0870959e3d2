import { EvidenceError } from '../model/errors.js';
import type { Files } from '../model/files.js';
import { type Chunk, demuxerOf, lengthOf, milliseconds, type VideoTable } from './chunks.js';
import { type FrameIndex, indexFrames } from './frame-index.js';
import { inLanes, shareOut } from './lanes.js';
import { openPathCache } from './path-cache.js';

/** A chunk that matches its row. All times here are whole milliseconds from the start of the movie. */
export interface TimedChunk extends FrameIndex {
  /** Its path from the root of the run. */
  file: string;
  demuxer: string;
  start: number;
  end: number;
}

export type Timeline = readonly TimedChunk[];

/** One process holds this many chunks open, or this many bytes of them, which a zip must unpack. */
const GROUP_CHUNKS = 40;
const GROUP_BYTES = 256 * 1024 * 1024;

const opened = new WeakMap<VideoTable, Promise<Timeline>>();

/**
 * Lists every frame of a recording, once for each table. `folder` is the episode's, ending in a slash.
 * @throws EvidenceError for a chunk that does not have the frames or the length that its row claims.
 */
export function openTimeline(files: Files, folder: string, table: VideoTable): Promise<Timeline> {
  const movie = opened.get(table) ?? openChunks(files, folder, table, table.chunks);
  opened.set(table, movie);
  return movie;
}

/** The same for only some of the rows. */
export async function openChunks(
  files: Files,
  folder: string,
  table: VideoTable,
  rows: readonly Chunk[],
): Promise<Timeline> {
  const weigh = ({ file }: Chunk) => Math.max(1 / GROUP_CHUNKS, (files.sizes.get(folder + file) ?? 0) / GROUP_BYTES);
  const loans = openPathCache(files);
  const open = (group: Chunk[]) => {
    const names = group.map(({ file }) => folder + file);
    return loans.withPaths(names, async (pathOf) => {
      const chunks = names.map((file) => ({ path: pathOf(file), file, demuxer: demuxerOf(file) }));
      const indexes = await indexFrames(chunks, table.keyframeSeconds !== null);
      return group.map((row, n) => placeChunk(row, folder + row.file, indexes[n] as FrameIndex));
    });
  };
  const movie: TimedChunk[] = [];
  try {
    for await (const group of inLanes(shareOut(rows, weigh, 1), open, rows.length)) movie.push(...group);
  } finally {
    await loans.close();
  }
  return movie;
}

function placeChunk(row: Chunk, file: string, index: FrameIndex): TimedChunk {
  const { frames, seconds } = lengthOf(index);
  if (frames !== row.frames || milliseconds(seconds) !== milliseconds(row.seconds)) {
    throw new EvidenceError(
      'video-damaged',
      `${file} has ${frames} frames in ${seconds} seconds, and the chunk table says ${row.frames} in ${row.seconds}. ` +
        'The chunk was cut or replaced, or the table was edited.',
      { file },
    );
  }
  const start = milliseconds(row.start);
  const placed = (times: Int32Array) => times.map((time) => time + start);
  const where = { file, demuxer: demuxerOf(file), start, end: start + milliseconds(seconds) };
  return { ...index, ...where, times: placed(index.times), keys: placed(index.keys) };
}

/** The place of the last of `count` rising values that is at most `limit`, or -1. */
function lastUpTo(count: number, valueAt: (place: number) => number | undefined, limit: number): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((valueAt(middle) ?? 0) <= limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** The last of the rising times that is not after `time`. */
export function latest(times: ArrayLike<number>, time: number): number | undefined {
  return times[lastUpTo(times.length, (place) => times[place], time)];
}

/** The first of the rising times that is after `time`. */
export function following(times: ArrayLike<number>, time: number): number | undefined {
  return times[lastUpTo(times.length, (place) => times[place], time) + 1];
}

export function chunkAt(movie: Timeline, time: number): TimedChunk | undefined {
  return movie[lastUpTo(movie.length, (place) => movie[place]?.start, time)];
}

/** The time of the frame that is on screen at `time`. */
export function frameOn(movie: Timeline, time: number): number | undefined {
  return latest(chunkAt(movie, time)?.times ?? [], time);
}

/** The time of the first frame after `time`, or infinity. */
export function frameAfter(movie: Timeline, time: number): number {
  const place = lastUpTo(movie.length, (n) => movie[n]?.start, time);
  return following(movie[place]?.times ?? [], time) ?? movie[place + 1]?.start ?? Number.POSITIVE_INFINITY;
}
