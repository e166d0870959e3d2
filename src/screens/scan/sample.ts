import { type Region, toPixels, WHOLE } from '../../model/region.js';
import { type Grey, quantiles } from '../../system/image.js';
import type { PlaneCrop } from '../../video/crops.js';
import { finderFor } from '../find/finder.js';
import type { FrameLayout, Match } from '../find/match.js';
import type { KnownScreen } from '../known.js';

/** The few kilobytes that the scan keeps of a sampled frame. */
export interface Sample {
  /** The brightness of the whole frame, in coarse cells. */
  overview: Uint8Array;
  matches: Map<KnownScreen, Match>;
}

export type TimedSample = [timeMs: number, Sample];

const OVERVIEW = { width: 64, height: 36, region: WHOLE, rough: true, channel: 'brightness' } as const;
/** A mouse pointer covers up to this many cells. */
const POINTER_CELLS = 4;
/** Two cells differ from this many levels out of 255. */
const VISIBLE_LEVELS = 12;

/** Makes a sample of each frame of one layout, from these parts of it. */
export interface Sampler {
  crops: PlaneCrop[];
  take(cut: (crop: PlaneCrop) => Grey): Sample;
}

export function samplerFor(screens: readonly KnownScreen[], layout: FrameLayout): Sampler {
  const { crops, find } = finderFor(screens, layout);
  return { crops: [OVERVIEW, ...crops], take: (cut) => ({ overview: cut(OVERVIEW).values, matches: find(cut) }) };
}

/** One colour all over, but for a pointer. */
export function isBlank(overview: Uint8Array): boolean {
  const [ground = 0] = quantiles(overview, [0.5]);
  return !differs(overview, new Uint8Array(overview.length).fill(ground));
}

/** Whether two overviews differ, outside some regions, by more than a pointer. */
export function differs(a: Uint8Array, b: Uint8Array, ignored: readonly Region[] = []): boolean {
  const boxes = ignored.map((region) => toPixels(region, OVERVIEW));
  let cells = 0;
  for (let n = 0; n < a.length && cells <= POINTER_CELLS; n++) {
    if (Math.abs((a[n] as number) - (b[n] as number)) < VISIBLE_LEVELS) continue;
    const x = n % OVERVIEW.width;
    const y = Math.floor(n / OVERVIEW.width);
    const covers = (box: (typeof boxes)[number]) =>
      x >= box.left - 1 && x <= box.left + box.width && y >= box.top - 1 && y <= box.top + box.height;
    if (!boxes.some(covers)) cells++;
  }
  return cells > POINTER_CELLS;
}
