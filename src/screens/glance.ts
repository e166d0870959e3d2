import type { Frame } from '../model/engine.js';
import { type Region, type Size, toPixels, WHOLE } from '../model/region.js';
import { brightness } from '../system/image.js';
import { strip } from '../video/crops.js';
import type { View } from '../video/decode.js';
import { quantiles } from './ink.js';
import { likeness } from './likeness.js';
import { bestOf, CANDIDATE, type KnownScreen, type Match, place, placementsOf } from './screens.js';

/** What the scan keeps of a sampled frame. */
export interface Glance {
  /** The brightness of the whole frame, in coarse cells. */
  overview: Uint8Array;
  /** For each screen in turn, its best match, with the patch where it is a candidate. */
  matches: (Match & { patch?: Frame })[];
}

const OVERVIEW = { width: 64, height: 36 };
/** A mouse pointer covers up to this many cells. */
const POINTER_CELLS = 4;
/** Two cells differ from this many levels out of 255. */
const VISIBLE = 12;

/** Matches each header, shrunk to its patch, wherever it may lie. A frame comes to a few kilobytes. */
export function glances(screens: readonly KnownScreen[], frame: Size, picture?: Region): View<Glance> {
  const overview = { ...OVERVIEW, region: WHOLE, rough: true };
  const spots = screens.map((screen) =>
    placementsOf(screen, frame, picture).map((placement) => {
      const { pattern } = screen;
      return {
        pattern,
        placement,
        width: pattern.width,
        height: pattern.height,
        region: place(screen.region, placement),
      };
    }),
  );
  return strip(frame, [overview, ...spots.flat()], (cut) => ({
    overview: brightness(cut(overview)),
    matches: spots.map((tried) =>
      bestOf(
        tried.map((spot) => {
          const patch = cut(spot);
          const match = { placement: spot.placement, likeness: likeness(spot.pattern, patch) };
          return match.likeness >= CANDIDATE ? { ...match, patch } : match;
        }),
      ),
    ),
  }));
}

/** One colour all over, but for a pointer. */
export function isBlank(overview: Uint8Array): boolean {
  const [ground = 0] = quantiles(overview, [0.5]);
  return !differs(overview, new Uint8Array(overview.length).fill(ground), []);
}

/** Whether two overviews differ, outside some regions, by more than a pointer. */
export function differs(a: Uint8Array, b: Uint8Array, ignored: readonly Region[]): boolean {
  const boxes = ignored.map((region) => toPixels(region, OVERVIEW));
  let cells = 0;
  for (let n = 0; n < a.length && cells <= POINTER_CELLS; n++) {
    if (Math.abs((a[n] as number) - (b[n] as number)) < VISIBLE) continue;
    const [x, y] = [n % OVERVIEW.width, Math.floor(n / OVERVIEW.width)];
    const covers = (box: (typeof boxes)[number]) =>
      x >= box.left - 1 && x <= box.left + box.width && y >= box.top - 1 && y <= box.top + box.height;
    if (!boxes.some(covers)) cells++;
  }
  return cells > POINTER_CELLS;
}
