import type { Region } from '../model/region.js';
import { decodeJoined, type Piece } from '../video/decode.js';
import type { PathCache } from '../video/path-cache.js';
import { chunkAt, latest, type TimedChunk, type Timeline } from '../video/timeline.js';

const PROBES = 5;
/** The brightest, out of 255, that compression leaves a black bar. */
const BLACK = 20;

/**
 * The part of the frame that is not black in a few keyframes from all through the movie, among chunks coded like
 * `like`. A dark game has none that is any use, so this is only ever one more place to look.
 */
export async function findPicture(loans: PathCache, movie: Timeline, like: TimedChunk): Promise<Region | undefined> {
  const { width, height } = like;
  const pieces = new Map<number, Piece>();
  for (let probe = 0.5; probe < PROBES; probe++) {
    const time = (probe / PROBES) * (movie.at(-1)?.end ?? 0);
    const chunk = chunkAt(movie, time);
    const key = chunk?.coding === like.coding ? latest(chunk.keys, time) : undefined;
    if (chunk && key !== undefined) pieces.set(key, { chunk, from: key, to: key });
  }
  if (pieces.size === 0) return undefined;

  let [left, top, right, bottom] = [width, height, 0, 0];
  const take = (levels: Buffer) => {
    for (let y = 0; y < height; y++) {
      const row = levels.subarray(y * width, (y + 1) * width);
      const first = row.findIndex((level) => level > BLACK);
      if (first < 0) continue;
      [left, right] = [Math.min(left, first), Math.max(right, row.findLastIndex((level) => level > BLACK) + 1)];
      [top, bottom] = [Math.min(top, y), Math.max(bottom, y + 1)];
    }
  };
  const view = { filters: `scale=${width}:${height}:flags=neighbor,format=gray`, bytes: width * height, take };
  await decodeJoined(loans, [...pieces.values()], { times: [...pieces.keys()] }, view);
  if (right - left < width / 4 || bottom - top < height / 4) return undefined;
  return [left / width, top / height, (right - left) / width, (bottom - top) / height];
}
