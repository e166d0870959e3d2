import { splitIntoRuns } from '../model/collections.js';
import { EvidenceError } from '../model/errors.js';
import { type Choice, decodeExactly, decodeJoined, type Segment, type View } from './decode.js';
import { inLanes, shareOut } from './lanes.js';
import type { PathCache } from './path-cache.js';
import { following, frameAfter, frameOn, latest, type TimedChunk, type Timeline } from './timeline.js';

/** Part of a recording that was recorded without a break, and lies within the budget. `endMs` is just past it. */
export interface Stretch {
  timeline: Timeline;
  startMs: number;
  endMs: number;
}

export interface Sampling<T> {
  paths: PathCache;
  viewOf(chunk: TimedChunk): Promise<View<T>>;
  /** Decodes every frame in full, and each chunk by itself. The quicker ways are tested against this. */
  plain?: boolean;
}

/** Whatever is on screen for this long is in a sample: half a second, less the rounding of timestamps. */
const SURE_TO_SEE_MS = 495;
/** A long chunk is read in segments of about this length, so that the lanes can share it. */
const SEGMENT_MS = 20_000;
/** One process decodes this much of the recording, or opens this many chunks. */
const BATCH_MS = 150_000;
const BATCH_SEGMENTS = 100;
/** The scan goes on by this many batches while a candidate is looked at. */
const BATCHES_AHEAD = 2;
const KEYFRAMES = { skip: 'nokey', apartMs: 240 } as const;

/**
 * Yields source frames at 2 Hz or more, with the stretch's first and last. The quick ways skip frames, so what they
 * give is held against the index and every hole is filled: nothing that the table or a file claims can hide a screen.
 */
export async function* sampleStretch<T>(stretch: Stretch, sampling: Sampling<T>): AsyncGenerator<[number, T]> {
  const weigh = ({ fromMs, toMs }: Segment) => Math.max((toMs - fromMs) / BATCH_MS, 1 / BATCH_SEGMENTS);
  const all = stretch.timeline.flatMap((chunk) => splitChunk(chunk, stretch.endMs));
  const batches = shareOut(all, weigh, 1)
    .flatMap((segments) => splitIntoRuns(segments, (a, b) => a.chunk.coding === b.chunk.coding))
    .map((segments) => splitIntoRuns(segments, (a, b) => a.chunk === b.chunk).map(joinSegments));
  const sample = (segments: Segment[]) => sampleBatch(stretch, segments, sampling);
  for await (const samples of inLanes(batches, sample, BATCHES_AHEAD)) yield* samples;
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

function joinSegments(segments: [Segment, ...Segment[]]): Segment {
  return { ...segments[0], toMs: (segments.at(-1) ?? segments[0]).toMs };
}

async function sampleBatch<T>(stretch: Stretch, segments: Segment[], sampling: Sampling<T>): Promise<[number, T][]> {
  const { paths, plain } = sampling;
  const view = await sampling.viewOf((segments[0] as Segment).chunk);
  const samples = new Map<number, T>();
  const add = (more: Map<number, T>) => {
    for (const [time, sample] of more) samples.set(time, sample);
  };
  const missing = () => holes(stretch, segments, Int32Array.from(samples.keys()).sort());

  // The chunks stay unpacked from one pass to the next.
  await paths.withPaths(
    segments.map(({ chunk }) => chunk.file),
    async () => {
      const quick = plain ? undefined : quickWay(stretch, segments);
      if (quick === KEYFRAMES) add(await decodeKeyframes(paths, segments, view));
      else if (quick) add(await decodeJoined(paths, segments, quick, view));
      const times = missing();
      const patches = patchesFor(segments, times);
      if (!plain && patches.length > 1) add(await decodeJoined(paths, patches, { times }, view));
      const left = missing();
      for (const segment of segments) add(await decodeExactly(paths, segment.chunk, within(segment, left), view));
    },
  );
  const decoded = [...samples.keys()];
  const undecoded = missing();
  const dead = segments.find(
    (segment) => within(segment, decoded).length === 0 && within(segment, undecoded).length > 0,
  );
  if (dead) {
    const { file } = dead.chunk;
    const details = { file, seconds: dead.fromMs / 1000, hint: 'Import a sound copy of the recording.' };
    throw new EvidenceError('video-damaged', `The frames of ${file} do not decode.`, details);
  }
  return [...samples].sort(([a], [b]) => a - b);
}

function within({ fromMs, toMs }: Segment, times: readonly number[]): number[] {
  return times.filter((time) => time >= fromMs && time <= toMs);
}

/** Keyframes alone where they leave few holes. Otherwise, at a high frame rate, the frames that others refer to. */
function quickWay(stretch: Stretch, segments: Segment[]): Choice | undefined {
  const keys = segments.flatMap(({ chunk, fromMs, toMs }) => [
    ...chunk.keys.filter((key) => key >= fromMs && key <= toMs),
  ]);
  const needed = holes(stretch, segments, []).length;
  if (holes(stretch, segments, keys).length <= 1 + needed / 5) return KEYFRAMES;
  const frames = segments.reduce(
    (sum, { chunk, fromMs, toMs }) => sum + chunk.times.indexOf(toMs) - chunk.times.indexOf(fromMs),
    0,
  );
  return frames >= needed * 10 ? { skip: 'noref', apartMs: 320 } : undefined;
}

/** Decodes keyframes, but not those whose bytes are an earlier one's: a game that waits for its player is mostly those. */
async function decodeKeyframes<T>(paths: PathCache, segments: Segment[], view: View<T>): Promise<Map<number, T>> {
  const copies = new Map<number, number>();
  const runs = segments.flatMap(({ chunk, fromMs, toMs }) => {
    const fresh = [...chunk.keys.entries()].filter(([n, key]) => {
      const first = chunk.keys[chunk.firstCopies?.[n] ?? n] ?? key;
      if (key > toMs || key < fromMs) return false;
      if (first < key && first >= fromMs) copies.set(key, first);
      return !copies.has(key);
    });
    const single = fresh.map(([n, key]) => ({ chunk, n, fromMs: key, toMs: key }));
    return splitIntoRuns(single, (a, b) => b.n === a.n + 1).map(joinSegments);
  });
  const frames = runs.length > 0 ? await decodeJoined(paths, runs, KEYFRAMES, view) : new Map<number, T>();
  for (const [key, first] of copies) {
    const frame = frames.get(first);
    if (frame !== undefined) frames.set(key, frame);
  }
  return frames;
}

/** The fewest frames that must be added to `have`, so that nothing could be shown for half a second unseen. */
function holes({ timeline, endMs }: Stretch, segments: Segment[], have: ArrayLike<number>): number[] {
  const first = segments[0]?.fromMs ?? 0;
  const last = segments.at(-1)?.toMs ?? 0;
  const after = Math.min(frameAfter(timeline, last), endMs);
  const wanted = latest(have, first) === first ? [] : [first];
  for (let seen = first; seen < last; ) {
    const unseen = frameAfter(timeline, seen);
    const next = following(have, seen) ?? after;
    if (next - unseen < SURE_TO_SEE_MS) seen = next;
    else {
      seen = frameOn(timeline, unseen + SURE_TO_SEE_MS - 1) ?? unseen;
      wanted.push(seen);
    }
  }
  if (after === endMs && wanted.at(-1) !== last && latest(have, last) !== last) wanted.push(last);
  return wanted;
}

/** Segments that reach these frames. Two are one where seeking between them would save little. */
function patchesFor(segments: Segment[], times: number[]): Segment[] {
  const single = segments.flatMap((segment) =>
    within(segment, times).map((time) => ({ ...segment, fromMs: time, toMs: time })),
  );
  const near = (a: Segment, b: Segment) => a.chunk === b.chunk && (latest(b.chunk.keys, b.fromMs) ?? 0) < a.toMs + 500;
  return splitIntoRuns(single, near).map(joinSegments);
}
