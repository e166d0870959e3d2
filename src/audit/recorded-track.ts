import type { ReadableRecording } from '../formats/playback.js';
import { countBefore, groupBy } from '../model/collections.js';
import { ProblemError } from '../model/errors.js';
import { milliseconds } from '../video/chunks.js';
import { decodeExactly, wholeFrames } from '../video/decode.js';
import { inLanes } from '../video/lanes.js';
import { openPathCache } from '../video/path-cache.js';
import { following, latest, openChunks, type TimedChunk } from '../video/timeline.js';
import type { Track } from './timeline.js';

/** One ffmpeg decodes frames until they fill this many bytes, or the next is this many milliseconds on. */
const BATCH_BYTES = 96 * 1024 * 1024;
const BATCH_GAP = 2000;

/** What a track asks of one chunk: for each of its frames that is wanted, by time, the positions that it fills. */
type WantedFrames = Map<number, { at: number; until: number }>;
type FoundFrame = [time: number, at: number, until: number];

function recordedTrack(
  { files, folder, table }: ReadableRecording,
  starts: readonly number[],
  frameFor: (chunk: TimedChunk, row: number, position: number, slack: number) => FoundFrame | undefined,
): Track {
  const opened = new Map<number, Promise<TimedChunk | undefined>>();

  async function open(row: number): Promise<TimedChunk | undefined> {
    try {
      return (await openChunks(files, folder, table, table.chunks.slice(row, row + 1)))[0];
    } catch (error) {
      // A damaged chunk costs only its own frames.
      if (error instanceof ProblemError && error.code !== 'tool-missing') return undefined;
      throw error;
    }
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
    const byRow = groupBy(positions, (position) => countBefore(starts, (start) => start <= position) - 1);
    byRow.delete(-1);
    const batches = [];
    for await (const some of inLanes([...byRow], (entry) => batchesIn(entry, slack))) batches.push(...some);
    const paths = openPathCache(files);
    try {
      const decoded = inLanes(batches, async ({ chunk, wanted }) => {
        const frames = await decodeExactly(
          paths,
          [{ chunk, times: [...wanted.keys()] }],
          wholeFrames(chunk.width, chunk.height),
        );
        return [...wanted].flatMap(([time, place]) => {
          const frame = frames.get(time);
          return frame ? [{ ...frame, ...place }] : [];
        });
      });
      for await (const pictures of decoded) for (const picture of pictures) await each(picture);
    } finally {
      await paths.close();
    }
  };
  return { name: 'recorded', lossy: true, read };
}

/** A chunk's last frame stays up until the next chunk, unless that is more than this many milliseconds away. */
export const LONGEST_HOLD = 2000;

/** A recording by its own time, in milliseconds. */
export function timedTrack(recording: ReadableRecording): Track {
  const starts = recording.table.chunks.map(({ start }) => milliseconds(start));
  return recordedTrack(recording, starts, ({ times, keys, endMs: end }, row, asked, slack) => {
    const key = latest(keys, asked) ?? asked;
    const position = asked - key <= slack ? key : asked;
    const next = starts[row + 1] ?? end + 1;
    const time = latest(times, position);
    if (time === undefined) return undefined;
    const until = following(times, time) ?? (next - end > LONGEST_HOLD ? end : next);
    return position < until ? [time, time, until] : undefined;
  });
}

/** A recording of a replay, which has a frame for each tick and `rate` of them in a second. */
export function tickedTrack(recording: ReadableRecording, rate: number): Track {
  // By time and not by count, so that the ticks after a lost chunk keep their frames.
  const firsts = recording.table.chunks.map(({ start }) => Math.round(start * rate));
  return recordedTrack(recording, firsts, ({ times }, row, tick) => {
    const time = times[tick - (firsts[row] ?? 0)];
    return time === undefined ? undefined : [time, tick, tick + 1];
  });
}
