import { decodeExactly } from '../../video/decode.js';
import type { PathCache } from '../../video/path-cache.js';
import { chunkAt, latest, type TimedChunk, type Timeline } from '../../video/timeline.js';
import type { FrameLayout } from './match.js';

const PROBES = 5;
/** The brightest, out of 255, that compression leaves a black bar. */
const BLACK = 20;

/**
 * Measures what is not black in a few keyframes from all through a recording, among chunks coded like `like`.
 * In a dark game that is of no use, so it is only ever one more place to look.
 */
export async function measureLayout(paths: PathCache, timeline: Timeline, like: TimedChunk): Promise<FrameLayout> {
  const { width, height } = like;
  const keyframes = new Map<number, TimedChunk>();
  for (let probe = 0.5; probe < PROBES; probe++) {
    const timeMs = (probe / PROBES) * (timeline.at(-1)?.endMs ?? 0);
    const chunk = chunkAt(timeline, timeMs);
    const keyMs = chunk?.coding === like.coding ? latest(chunk.keys, timeMs) : undefined;
    if (chunk && keyMs !== undefined) keyframes.set(keyMs, chunk);
  }
  if (keyframes.size === 0) return { width, height };

  let [left, top, right, bottom] = [width, height, 0, 0];
  const take = (levels: Buffer) => {
    for (let y = 0; y < height; y++) {
      const row = levels.subarray(y * width, (y + 1) * width);
      const first = row.findIndex((level) => level > BLACK);
      if (first < 0) continue;
      left = Math.min(left, first);
      right = Math.max(right, row.findLastIndex((level) => level > BLACK) + 1);
      top = Math.min(top, y);
      bottom = Math.max(bottom, y + 1);
    }
  };
  const view = { filters: `scale=${width}:${height}:flags=neighbor,format=gray`, bytes: width * height, take };
  const wanted = [...keyframes].map(([keyMs, chunk]) => ({ chunk, times: [keyMs] }));
  await decodeExactly(paths, wanted, view);
  if (right - left < width / 4 || bottom - top < height / 4) return { width, height };
  return { width, height, picture: [left / width, top / height, (right - left) / width, (bottom - top) / height] };
}
