import { collectProblem, EvidenceError, UnscoredError } from '../model/errors.js';
import type { Files } from '../model/files.js';
import { LIMITS } from '../model/limits.js';
import type { Problem } from '../model/problems.js';
import { type Chunk, measureChunk, milliseconds, recordingSeconds, type VideoTable } from '../video/chunks.js';
import { decodeExactly, wholeFrames } from '../video/decode.js';
import { inLanes } from '../video/lanes.js';
import { openPathCache } from '../video/path-cache.js';
import { following, latest, openChunks, type TimedChunk } from '../video/timeline.js';
import type { Track } from './timeline.js';

/** The chunks of a recording that can be read. `folder` is the episode's. */
export interface Recording {
  files: Files;
  folder: string;
  table: VideoTable;
}

/** One ffmpeg decodes frames until they fill this many bytes, or the next is this many milliseconds on. */
const BATCH_BYTES = 96 * 1024 * 1024;
const BATCH_GAP = 2000;

/**
 * Makes a table from the video files as they are, for a recording whose own table is absent or not to be trusted.
 * A file that is not in `listed` follows the one before it. Null if none can be read.
 * @throws UnscoredError when ffmpeg is absent.
 */
export async function measureRecording(
  files: Files,
  folder: string,
  names: readonly string[],
  listed: readonly Chunk[],
  notes: string[],
): Promise<Recording | null> {
  const starts = new Map(listed.map(({ file, start }) => [file, start]));
  const measure = async (file: string) => {
    try {
      if ((files.sizes.get(folder + file) ?? 0) > LIMITS.chunkBytes) return file;
      return await files.withPath(folder + file, (path) => measureChunk(path, file, 0));
    } catch (error) {
      if (error instanceof EvidenceError) return file;
      throw error;
    }
  };
  const chunks: Chunk[] = [];
  const unread: string[] = [];
  let size: { width: number; height: number } | undefined;
  for await (const measured of inLanes(names.slice(0, LIMITS.videoChunks), measure)) {
    if (typeof measured === 'string') {
      unread.push(folder + measured);
      continue;
    }
    const { chunk, width, height } = measured;
    const start = Math.max(recordingSeconds(chunks), starts.get(chunk.file) ?? 0);
    if (start + chunk.seconds > LIMITS.videoSeconds) unread.push(folder + chunk.file);
    else chunks.push({ ...chunk, start });
    size ??= { width, height };
  }
  if (unread.length > 0) {
    const more = unread.length > 3 ? ` and ${unread.length - 3} more` : '';
    notes.push(`This video is missing or cannot be read, so it is not shown: ${unread.slice(0, 3).join(', ')}${more}.`);
  }
  return size && chunks.length > 0
    ? { files, folder, table: { movie: '', keyframeSeconds: null, ...size, chunks } }
    : null;
}

/** What a track asks of one chunk: for each of its frames that is wanted, by time, the positions that it fills. */
type WantedFrames = Map<number, { at: number; until: number }>;

function recordedTrack(
  { files, folder, table }: Recording,
  startOf: (row: number) => number,
  frameFor: (
    chunk: TimedChunk,
    row: number,
    position: number,
    slack: number,
  ) => [time: number, at: number, until: number] | undefined,
): Track {
  const opened = new Map<number, Promise<TimedChunk | undefined>>();
  const starts = table.chunks.map((_, row) => startOf(row));

  async function open(row: number): Promise<TimedChunk | undefined> {
    const problems: Problem[] = [];
    const movie = await collectProblem(problems, () =>
      openChunks(files, folder, table, table.chunks.slice(row, row + 1)),
    );
    const [problem] = problems;
    if (problem?.code === 'tool-missing') throw new UnscoredError(problem.code, problem.message);
    return movie?.[0];
  }

  async function batchesIn([row, positions]: [number, number[]], slack: number) {
    if (!opened.has(row)) opened.set(row, open(row));
    const chunk = await opened.get(row);
    if (!chunk) return [];
    const batches: { chunk: TimedChunk; wanted: WantedFrames }[] = [];
    let previous = Number.NEGATIVE_INFINITY;
    for (const position of positions) {
      const [time, at = 0, until = 0] = frameFor(chunk, row, position, slack) ?? [];
      if (time === undefined || time === previous) continue;
      const full = (batches.at(-1)?.wanted.size ?? 0) * chunk.width * chunk.height * 3 >= BATCH_BYTES;
      if (full || time - previous > BATCH_GAP) batches.push({ chunk, wanted: new Map() });
      batches.at(-1)?.wanted.set(time, { at, until });
      previous = time;
    }
    return batches;
  }

  const read: Track['read'] = async (positions, each, slack = 0) => {
    const byRow = new Map<number, number[]>();
    let row = -1;
    for (const position of positions) {
      while ((starts[row + 1] ?? Number.POSITIVE_INFINITY) <= position) row++;
      if (row >= 0 && !byRow.has(row)) byRow.set(row, []);
      byRow.get(row)?.push(position);
    }
    const batches = [];
    for await (const some of inLanes([...byRow], (entry) => batchesIn(entry, slack))) batches.push(...some);
    const loans = openPathCache(files);
    try {
      const decoded = inLanes(batches, async ({ chunk, wanted }) => {
        const frames = await decodeExactly(loans, chunk, [...wanted.keys()], wholeFrames(chunk.width, chunk.height));
        return [...wanted].flatMap(([time, place]) => {
          const frame = frames.get(time);
          return frame ? [{ ...frame, ...place }] : [];
        });
      });
      for await (const pictures of decoded) for (const picture of pictures) await each(picture);
    } finally {
      await loans.close();
    }
  };
  return { name: 'recorded', lossy: true, read };
}

/** A chunk's last frame stays up until the next chunk, unless that is more than this many milliseconds away. */
export const LONGEST_HOLD = 2000;

/** A recording by its own time, in milliseconds. */
export function timedTrack(reel: Recording): Track {
  const starts = reel.table.chunks.map(({ start }) => milliseconds(start));
  return recordedTrack(
    reel,
    (row) => starts[row] ?? 0,
    ({ times, keys, end }, row, asked, slack) => {
      const key = latest(keys, asked) ?? asked;
      const position = asked - key <= slack ? key : asked;
      const next = starts[row + 1] ?? end + 1;
      const time = latest(times, position);
      if (time === undefined) return undefined;
      const until = following(times, time) ?? (next - end > LONGEST_HOLD ? end : next);
      return position < until ? [time, time, until] : undefined;
    },
  );
}

/** A recording of a replay, which has a frame for each tick and `rate` of them in a second. */
export function tickedTrack(reel: Recording, rate: number): Track {
  // By time and not by count, so that the ticks after a lost chunk keep their frames.
  const firsts = reel.table.chunks.map(({ start }) => Math.round(start * rate));
  return recordedTrack(
    reel,
    (row) => firsts[row] ?? 0,
    ({ times }, row, tick) => {
      const time = times[tick - (firsts[row] ?? 0)];
      return time === undefined ? undefined : [time, tick, tick + 1];
    },
  );
}
