import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { groupBy } from '../model/collections.js';

/**
 * How many ffmpeg processes read one recording at once. More would pass the bound on memory. It is the same on
 * every machine, because how the work is split decides which frames are sampled, and those reach the sheet.
 */
const LANES = 2;

/** Each process's decoding threads. Processes share work better than threads do, so they take the first cores. */
export const THREADS = Math.max(1, Math.min(4, Math.floor(availableParallelism() / LANES)));

/**
 * Works on a few items at once and yields in order. No work outlives the loop that reads it. Up to `ahead` more
 * results may wait for their turn, so that a slow item or a slow reader leaves no lane idle.
 */
export async function* inLanes<T, R>(items: readonly T[], work: (item: T) => Promise<R>, ahead = 0): AsyncGenerator<R> {
  const inLane = pLimit(LANES);
  const queued: Promise<R>[] = [];
  const waiting = items.values();
  let over = false;
  const queueNext = () => {
    const next = waiting.next();
    if (next.done) return;
    const result = inLane(() => (over ? Promise.reject(new Error('Nothing waits for this.')) : work(next.value)));
    // Its failure is thrown in its turn.
    result.catch(() => {});
    queued.push(result);
  };
  try {
    for (let n = 0; n < LANES + ahead; n++) queueNext();
    for (let first = queued.shift(); first; first = queued.shift()) {
      const result = await first;
      queueNext();
      yield result;
    }
  } finally {
    over = true;
    await Promise.allSettled(queued);
  }
}

/** Splits items, in order, into groups of about equal weight that are at most `most`, and enough to fill the lanes. */
export function shareOut<T>(items: readonly T[], weigh: (item: T) => number, most: number): T[][] {
  const total = items.reduce((sum, item) => sum + weigh(item), 0);
  const share = total / (LANES * Math.ceil(total / most / LANES));
  let before = 0;
  const groups = groupBy(items, (item) => {
    const middle = before + weigh(item) / 2;
    before += weigh(item);
    return Math.floor(middle / share);
  });
  return [...groups.values()];
}
