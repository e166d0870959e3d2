import { EvidenceError } from '../model/errors.js';
import { type Choice, decodeExactly, decodeJoined, type Piece, type View } from './decode.js';
import { inLanes, shareOut } from './lanes.js';
import type { PathCache } from './path-cache.js';
import { following, frameAfter, frameOn, latest, type TimedChunk, type Timeline } from './timeline.js';

/** Part of a movie that was recorded without a break, and lies within the budget. `end` is just past it. */
export interface Stretch {
  movie: Timeline;
  start: number;
  end: number;
}

export interface Sampling<T> {
  loans: PathCache;
  viewOf(chunk: TimedChunk): Promise<View<T>>;
  /** Decodes every frame in full, and each chunk by itself. The quicker ways are tested against this. */
  plain?: boolean;
}

/** Whatever is on screen for this long is in a sample: half a second, less the rounding of timestamps. */
const SURE_TO_SEE = 495;
/** A long chunk is read in pieces of about this length, so that the lanes can share it. */
const PIECE = 20_000;
/** One process decodes this much of the movie, or opens this many chunks. */
const BATCH = 150_000;
const BATCH_PIECES = 100;
/** The scan goes on by this many batches while a candidate is looked at. */
const BATCHES_AHEAD = 2;
const KEYFRAMES = { skip: 'nokey', apart: 240 } as const;

/**
 * Yields source frames at 2 Hz or more, with the stretch's first and last. The quick ways skip frames, so what they
 * give is held against the index and every hole is filled: nothing that the table or a file claims can hide a screen.
 */
export async function* sampleStretch<T>(stretch: Stretch, sampling: Sampling<T>): AsyncGenerator<[number, T]> {
  const weigh = ({ from, to }: Piece) => Math.max((to - from) / BATCH, 1 / BATCH_PIECES);
  const batches = shareOut(
    stretch.movie.flatMap((chunk) => piecesOf(chunk, stretch.end)),
    weigh,
    1,
  )
    .flatMap((pieces) => runsOf(pieces, (a, b) => a.chunk.coding === b.chunk.coding))
    .map((pieces) => runsOf(pieces, (a, b) => a.chunk === b.chunk).map(spanOf));
  const sample = (pieces: Piece[]) => sampleBatch(stretch, pieces, sampling);
  for await (const samples of inLanes(batches, sample, BATCHES_AHEAD)) yield* samples;
}

function piecesOf(chunk: TimedChunk, end: number): Piece[] {
  const pieces = [];
  for (let from = chunk.start; from < Math.min(chunk.end, end); ) {
    const next = Math.min(following(chunk.keys, from + PIECE - 1) ?? chunk.end, end);
    pieces.push({ chunk, from, to: latest(chunk.times, next - 1) ?? from });
    from = next;
  }
  return pieces;
}

function runsOf<T>(items: readonly T[], joined: (a: T, b: T) => boolean): [T, ...T[]][] {
  const runs: [T, ...T[]][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && joined(run.at(-1) ?? run[0], item)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}

function spanOf(pieces: [Piece, ...Piece[]]): Piece {
  return { ...pieces[0], to: (pieces.at(-1) ?? pieces[0]).to };
}

async function sampleBatch<T>(stretch: Stretch, pieces: Piece[], sampling: Sampling<T>): Promise<[number, T][]> {
  const { loans, plain } = sampling;
  const view = await sampling.viewOf((pieces[0] as Piece).chunk);
  const samples = new Map<number, T>();
  const add = (more: Map<number, T>) => {
    for (const [time, sample] of more) samples.set(time, sample);
  };
  const sorted = () => [...samples].sort(([a], [b]) => a - b);
  const missing = () => holes(stretch, pieces, Int32Array.from(samples.keys()).sort());

  // The chunks stay on loan from one pass to the next.
  await loans.withPaths(
    pieces.map(({ chunk }) => chunk.file),
    async () => {
      const quick = plain ? undefined : quickWay(stretch, pieces);
      if (quick === KEYFRAMES) add(await decodeKeyframes(loans, pieces, view));
      else if (quick) add(await decodeJoined(loans, pieces, quick, view));
      const times = missing();
      const patches = patchesFor(pieces, times);
      if (!plain && patches.length > 1) add(await decodeJoined(loans, patches, { times }, view));
      const left = missing();
      for (const piece of pieces) add(await decodeExactly(loans, piece.chunk, within(piece, left), view));
    },
  );
  const [decoded, undecoded] = [[...samples.keys()], missing()];
  const dead = pieces.find((piece) => within(piece, decoded).length === 0 && within(piece, undecoded).length > 0);
  if (dead) {
    const { file } = dead.chunk;
    const place = { file, seconds: dead.from / 1000 };
    throw new EvidenceError(
      'video-damaged',
      `The frames of ${file} do not decode. Import a sound copy of the recording.`,
      place,
    );
  }
  return sorted();
}

function within({ from, to }: Piece, times: readonly number[]): number[] {
  return times.filter((time) => time >= from && time <= to);
}

/** Keyframes alone where they leave few holes. Otherwise, at a high frame rate, the frames that others refer to. */
function quickWay(stretch: Stretch, pieces: Piece[]): Choice | undefined {
  const keys = pieces.flatMap(({ chunk, from, to }) => [...chunk.keys.filter((key) => key >= from && key <= to)]);
  const needed = holes(stretch, pieces, []).length;
  if (holes(stretch, pieces, keys).length <= 1 + needed / 5) return KEYFRAMES;
  const frames = pieces.reduce(
    (sum, { chunk, from, to }) => sum + chunk.times.indexOf(to) - chunk.times.indexOf(from),
    0,
  );
  return frames >= needed * 10 ? { skip: 'noref', apart: 320 } : undefined;
}

/** Decodes keyframes, but not those whose bytes are an earlier one's: a game that waits for its player is mostly those. */
async function decodeKeyframes<T>(loans: PathCache, pieces: Piece[], view: View<T>): Promise<Map<number, T>> {
  const copies = new Map<number, number>();
  const runs = pieces.flatMap(({ chunk, from, to }) => {
    const fresh = [...chunk.keys.entries()].filter(([n, key]) => {
      const first = chunk.keys[chunk.firstCopies?.[n] ?? n] ?? key;
      if (key > to || key < from) return false;
      if (first < key && first >= from) copies.set(key, first);
      return !copies.has(key);
    });
    const single = fresh.map(([n, key]) => ({ chunk, n, from: key, to: key }));
    return runsOf(single, (a, b) => b.n === a.n + 1).map(spanOf);
  });
  const frames = runs.length > 0 ? await decodeJoined(loans, runs, KEYFRAMES, view) : new Map<number, T>();
  for (const [key, first] of copies) {
    const frame = frames.get(first);
    if (frame !== undefined) frames.set(key, frame);
  }
  return frames;
}

/** The fewest frames that must be added to `have`, so that nothing could be shown for half a second unseen. */
function holes({ movie, end }: Stretch, pieces: Piece[], have: ArrayLike<number>): number[] {
  const [first, last] = [pieces[0]?.from ?? 0, pieces.at(-1)?.to ?? 0];
  const after = Math.min(frameAfter(movie, last), end);
  const wanted = latest(have, first) === first ? [] : [first];
  for (let seen = first; seen < last; ) {
    const unseen = frameAfter(movie, seen);
    const next = following(have, seen) ?? after;
    if (next - unseen < SURE_TO_SEE) seen = next;
    else {
      seen = frameOn(movie, unseen + SURE_TO_SEE - 1) ?? unseen;
      wanted.push(seen);
    }
  }
  if (after === end && wanted.at(-1) !== last && latest(have, last) !== last) wanted.push(last);
  return wanted;
}

/** Pieces that reach these frames. Two are one where seeking between them would save little. */
function patchesFor(pieces: Piece[], times: number[]): Piece[] {
  const single = pieces.flatMap((piece) => within(piece, times).map((time) => ({ ...piece, from: time, to: time })));
  const near = (a: Piece, b: Piece) => a.chunk === b.chunk && (latest(b.chunk.keys, b.from) ?? 0) < a.to + 500;
  return runsOf(single, near).map(spanOf);
}
