import { countBefore, splitIntoRuns } from '../model/collections.js';
import { EvidenceError } from '../model/errors.js';
import { decodeFromFile, decodeQuickly, type View, type Wanted } from './decode.js';
import { placesNear } from './feed.js';
import { inLanes, shareOut } from './lanes.js';
import type { PathCache } from './path-cache.js';
import { ROLE } from './roles.js';
import { following, frameAfter, frameOn, latest, type TimedChunk, type Timeline } from './timeline.js';

/** Part of a recording that was recorded without a break, and lies within the budget. `endMs` is just past it. */
export interface Stretch {
  timeline: Timeline;
  startMs: number;
  endMs: number;
}

/** Why a screen may go unseen. A frame that is `resized` is looked at as if it had its chunk's size. */
export type Flaw = 'damaged' | 'resized';

export interface Sampling<T> {
  paths: PathCache;
  viewOf(chunk: TimedChunk): Promise<View<T>>;
  /** Is told the time from which some frames have a flaw. */
  onFlaw?(flaw: Flaw, fromMs: number): void;
  /** Decodes every frame in full, and each chunk by itself. The quicker ways are tested against this. */
  plain?: boolean;
}

/** The frames of a chunk from one time to another, inclusive. */
interface Segment {
  chunk: TimedChunk;
  fromMs: number;
  toMs: number;
}

/** Whatever is on screen for this long is in a sample: half a second, less the rounding of timestamps. */
const SURE_TO_SEE_MS = 495;
/** A long chunk is cut at keyframes at least this far apart, so that the lanes can share it. */
const SEGMENT_MS = 2000;
/** One process samples this much of the recording, opens this many chunks, or decodes this many pixels. */
const BATCH_MS = 300_000;
const BATCH_CHUNKS = 100;
const BATCH_PIXELS = 5e9;
/** It is not worth a second process to share less than this much of a batch. */
const LEAST_SHARED = 0.08;
/** The scan goes on by this many batches while a candidate is looked at. */
const BATCHES_AHEAD = 2;

/**
 * Yields batches of source frames at 2 Hz or more, with the stretch's first and last. The quick way skips frames, so what it
 * gives is held against the index and every hole is filled: nothing that the table or a file claims can hide a screen.
 */
export async function* sampleStretch<T>(stretch: Stretch, sampling: Sampling<T>): AsyncGenerator<[number, T][]> {
  const all = stretch.timeline.flatMap((chunk) => splitChunk(chunk, stretch.endMs));
  const isShared = all.reduce((sum, segment) => sum + shareOfBatch(segment), 0) >= LEAST_SHARED;
  const batches = (isShared ? shareOut(all, shareOfBatch, 1) : [all])
    .flatMap((segments) => splitIntoRuns(segments, (a, b) => a.chunk.coding === b.chunk.coding))
    .map((segments) => splitIntoRuns(segments, (a, b) => a.chunk === b.chunk).map(joinSegments));
  const sample = (segments: Segment[]) => sampleBatch(stretch, segments, sampling);
  yield* inLanes(batches, sample, BATCHES_AHEAD);
}

function splitChunk(chunk: TimedChunk, endMs: number): Segment[] {
  const segments = [];
  for (let fromMs = chunk.startMs; fromMs < Math.min(chunk.endMs, endMs); ) {
    const next = Math.min(following(chunk.keys, fromMs + SEGMENT_MS - 1) ?? chunk.endMs, endMs);
    segments.push({ chunk, fromMs, toMs: latest(chunk.times, next - 1) ?? fromMs });
    fromMs = next;
  }
  return segments;
}

/** It counts all the pixels of a segment with few keyframes, and none of one where those are enough. */
function shareOfBatch({ chunk, fromMs, toMs }: Segment): number {
  const count = (times: Int32Array) => countBefore(times, (ms) => ms <= toMs) - countBefore(times, (ms) => ms < fromMs);
  const frames = count(chunk.times);
  const pixels = count(chunk.keys) * 1000 > toMs - fromMs ? 0 : frames * chunk.width * chunk.height;
  return Math.max((toMs - fromMs) / BATCH_MS, frames / chunk.times.length / BATCH_CHUNKS, pixels / BATCH_PIXELS);
}

function joinSegments(segments: [Segment, ...Segment[]]): Segment {
  return { ...segments[0], toMs: (segments.at(-1) ?? segments[0]).toMs };
}

async function sampleBatch<T>(stretch: Stretch, segments: Segment[], sampling: Sampling<T>): Promise<[number, T][]> {
  const { paths, plain, onFlaw } = sampling;
  const onResized = (timeMs: number) => onFlaw?.('resized', timeMs);
  const view = { ...(await sampling.viewOf((segments[0] as Segment).chunk)), onResized };
  const samples = new Map<number, T>();
  const add = (more: Map<number, T>) => {
    for (const [time, sample] of more) samples.set(time, sample);
  };
  const missing = (...preferred: Int32Array[]) => {
    const times = chooseSamples(stretch, segments, [Int32Array.from(samples.keys()).sort(), ...preferred]);
    const lacking = times.filter((time) => !samples.has(time));
    return segments.map((segment) => ({ ...segment, times: within(segment, lacking) }));
  };

  // The chunks stay unpacked from one pass to the next.
  await paths.withPaths(
    segments.map(({ chunk }) => chunk.file),
    async () => {
      if (!plain) add(await decodeUndamaged(paths, missing(...cheapestFrames(segments)), view));
      for (const { chunk, fromMs, times } of missing().filter(({ times }) => times.length > 0)) {
        add(await decodeFromFile(paths, chunk, times, { ...view, onDamage: () => onFlaw?.('damaged', fromMs) }));
      }
    },
  );
  const decoded = [...samples.keys()];
  const dead = missing().find((segment) => segment.times.length > 0 && within(segment, decoded).length === 0);
  if (dead) {
    const { file } = dead.chunk;
    const details = { file, seconds: dead.fromMs / 1000, hint: 'Import a sound copy of the recording.' };
    throw new EvidenceError('video-damaged', `The frames of ${file} do not decode.`, details);
  }
  const inOrder = [...samples].sort(([a], [b]) => a - b);
  const unseenMs = findUnseen(
    stretch,
    segments,
    inOrder.map(([time]) => time),
  );
  if (unseenMs !== undefined) onFlaw?.('damaged', unseenMs);
  return inOrder;
}

/** Gives nothing if there is damage, which the plain way then finds the place of. */
async function decodeUndamaged<T>(paths: PathCache, wanted: Wanted[], view: View<T>): Promise<Map<number, T>> {
  let isDamaged = false;
  const onDamage = () => {
    isDamaged = true;
  };
  const frames = await decodeQuickly(paths, wanted, { ...view, onDamage }, { rough: true });
  return isDamaged ? new Map() : frames;
}

/** The start of the first half second in which no frame is among the samples. */
function findUnseen({ timeline, endMs }: Stretch, segments: Segment[], samples: number[]): number | undefined {
  const last = segments.at(-1) as Segment;
  const after = frameAfter(timeline, last.toMs);
  const ends = [...samples, after < endMs ? after : last.toMs];
  const starts = [segments[0]?.fromMs ?? 0, ...samples.map((time) => frameAfter(timeline, time))];
  return starts.find((start, n) => (ends[n] as number) - start >= SURE_TO_SEE_MS);
}

function within({ fromMs, toMs }: Segment, times: readonly number[]): number[] {
  return times.filter((time) => time >= fromMs && time <= toMs);
}

/** The keyframes, and then the frames that are decoded anyway, since others need them. */
function cheapestFrames(segments: Segment[]): Int32Array[] {
  const keys: number[] = [];
  const needed: number[] = [];
  for (const { chunk, fromMs, toMs } of segments) {
    const { start, end } = placesNear(chunk, fromMs, toMs);
    chunk.packets?.roles.subarray(start, end).forEach((role, n) => {
      const time = (chunk.packets?.times[start + n] as number) + chunk.startMs;
      if (role & ROLE.key) keys.push(time);
      if (!(role & ROLE.spare)) needed.push(time);
    });
  }
  return [new Int32Array(keys).sort(), new Int32Array(needed).sort()];
}

/**
 * Few frames, such that nothing could be shown for half a second unseen. Each is from the first of the `preferred`
 * lists that has one in reach. They are chosen from the end, so that none is in the half second before a keyframe,
 * which then need not be decoded.
 */
function chooseSamples({ timeline, endMs }: Stretch, segments: Segment[], preferred: Int32Array[]): number[] {
  const first = segments[0]?.fromMs ?? 0;
  const last = segments.at(-1)?.toMs ?? 0;
  const after = frameAfter(timeline, last);
  // The next batch begins with its first frame.
  const chosen = after < endMs ? [] : [last];
  for (let next = after < endMs ? after : last; next > first; chosen.push(next)) {
    const earliest = Math.max(first, frameOn(timeline, next - SURE_TO_SEE_MS) ?? first);
    const inReach = preferred
      .map((times) => following(times, earliest - 1))
      .find((ms) => ms !== undefined && ms < next);
    next = earliest === first ? first : (inReach ?? earliest);
  }
  return chosen.reverse();
}
