import { countBefore } from '../model/collections.js';
import { EvidenceError } from '../model/errors.js';
import type { Files } from '../model/files.js';
import { isSameSize } from '../model/region.js';
import { type Chunk, demuxerOf, measureLength, milliseconds, type VideoTable } from './chunks.js';
import { type ChunkFile, type FrameIndex, indexFrames, indexWithFfmpeg } from './frame-index.js';
import { inLanes, shareOut } from './lanes.js';
import { openPathCache } from './path-cache.js';

/** A chunk that matches its row. All times here are whole milliseconds from the start of the recording. */
export interface TimedChunk extends FrameIndex {
  /** Its path from the root of the run. */
  file: string;
  demuxer: string;
  startMs: number;
  endMs: number;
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
  const timeline = opened.get(table) ?? openChunks(files, folder, table, table.chunks);
  opened.set(table, timeline);
  return timeline;
}

/** The same for only some of the rows. */
export async function openChunks(files: Files, folder: string, table: VideoTable, rows: Chunk[]): Promise<Timeline> {
  const weigh = ({ file }: Chunk) => Math.max(1 / GROUP_CHUNKS, (files.sizes.get(folder + file) ?? 0) / GROUP_BYTES);
  const paths = openPathCache(files);
  const open = (group: Chunk[]) => {
    const names = group.map(({ file }) => folder + file);
    return paths.withPaths(names, async (pathOf) => {
      const chunks = names.map((file) => ({ path: pathOf(file), file, demuxer: demuxerOf(file) }));
      const indexes = await indexFrames(chunks);
      const placed = [];
      for (const [n, row] of group.entries()) {
        let index = indexes[n] as FrameIndex;
        // The table may have been measured by ffmpeg, which mends some timestamps and takes the size from the stream,
        // not the container. So only its word rejects a chunk.
        if (index.packets && !(isSameSize(index, table) && fits(row, index)))
          [index] = (await indexWithFfmpeg([chunks[n] as ChunkFile])) as [FrameIndex];
        placed.push(placeChunk(row, folder + row.file, index));
      }
      return placed;
    });
  };
  const timeline: TimedChunk[] = [];
  try {
    for await (const group of inLanes(shareOut(rows, weigh, 1), open, rows.length)) timeline.push(...group);
  } finally {
    await paths.close();
  }
  return timeline;
}

function fits(row: Chunk, index: FrameIndex): boolean {
  const { frames, seconds } = measureLength(index);
  return frames === row.frames && milliseconds(seconds) === milliseconds(row.seconds);
}

function placeChunk(row: Chunk, file: string, index: FrameIndex): TimedChunk {
  const { frames, seconds } = measureLength(index);
  if (!fits(row, index)) {
    throw new EvidenceError(
      'video-damaged',
      `${file} has ${frames} frames in ${seconds} seconds, and the chunk table says ${row.frames} in ${row.seconds}. ` +
        'The chunk was cut or replaced, or the table was edited.',
      { file },
    );
  }
  const startMs = milliseconds(row.start);
  const placed = (times: Int32Array) => times.map((time) => time + startMs);
  const where = { file, demuxer: demuxerOf(file), startMs, endMs: startMs + milliseconds(seconds) };
  return { ...index, ...where, times: placed(index.times), keys: placed(index.keys) };
}

/** The last of the rising times that is not after `timeMs`. */
export function latest(times: ArrayLike<number>, timeMs: number): number | undefined {
  return times[countBefore(times, (ms) => ms <= timeMs) - 1];
}

/** The first of the rising times that is after `timeMs`. */
export function following(times: ArrayLike<number>, timeMs: number): number | undefined {
  return times[countBefore(times, (ms) => ms <= timeMs)];
}

export function chunkAt(timeline: Timeline, timeMs: number): TimedChunk | undefined {
  return timeline[countBefore(timeline, ({ startMs }) => startMs <= timeMs) - 1];
}

/** The time of the frame that is on screen at `timeMs`. */
export function frameOn(timeline: Timeline, timeMs: number): number | undefined {
  return latest(chunkAt(timeline, timeMs)?.times ?? [], timeMs);
}

/** The time of the first frame after `timeMs`, or infinity. */
export function frameAfter(timeline: Timeline, timeMs: number): number {
  const next = countBefore(timeline, ({ startMs }) => startMs <= timeMs);
  return following(timeline[next - 1]?.times ?? [], timeMs) ?? timeline[next]?.startMs ?? Number.POSITIVE_INFINITY;
}
