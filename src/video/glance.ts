import type { Frame } from '../model/engine.js';
import type { View } from './decode.js';
import { quantiles } from './ink.js';
import { likeness } from './likeness.js';
import { boxOf, brightnessOf, type Region, type Size } from './picture.js';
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
const SHRINK = 'flags=area+accurate_rnd+bitexact';

/** Has ffmpeg cut out and shrink the headers and stack them under the overview: a few kilobytes a frame. */
export function glances(screens: readonly KnownScreen[], frame: Size, picture?: Region): View<Glance> {
  const width = Math.max(OVERVIEW.width, ...screens.map(({ pattern }) => pattern.width));
  const tile = (size: Size) => `scale=${size.width}:${size.height}:${SHRINK},format=rgb24,pad=${width}:ih`;
  const tiles = [`scale=${OVERVIEW.width * 4}:${OVERVIEW.height * 4}:flags=neighbor,${tile(OVERVIEW)}`];
  const tops = new Map<string, number>();
  let height = OVERVIEW.height;
  const spots = screens.map((screen) =>
    placementsOf(screen, frame, picture).map((placement) => {
      const box = boxOf(place(screen.region, placement), frame);
      // As shares of the frame, since a stream may change its size midway.
      const [x, y] = [(n: number) => `ceil(iw*${n}/${frame.width})`, (n: number) => `ceil(ih*${n}/${frame.height})`];
      const filters = `crop=${x(box.width)}:${y(box.height)}:${x(box.left)}:${y(box.top)}:exact=1,${tile(screen.pattern)}`;
      const top = tops.get(filters) ?? height;
      if (!tops.has(filters)) {
        tops.set(filters, top);
        tiles.push(filters);
        height += screen.pattern.height;
      }
      return { screen, placement, top };
    }),
  );
  const labels = (name: string) => tiles.map((_, n) => `[${name}${n}]`).join('');
  const branches = tiles.map((filters, n) => `[in${n}]${filters}[out${n}]`).join(';');

  const cut = (strip: Buffer, top: number, size: Size): Frame => {
    const rgb = new Uint8Array(size.width * size.height * 3);
    for (let y = 0; y < size.height; y++) {
      strip.copy(rgb, y * size.width * 3, (top + y) * width * 3, ((top + y) * width + size.width) * 3);
    }
    return { width: size.width, height: size.height, rgb };
  };
  return {
    filters: `split=${tiles.length}${labels('in')};${branches};${labels('out')}vstack=${tiles.length}`,
    bytes: width * height * 3,
    take: (strip) => ({
      overview: brightnessOf(cut(strip, 0, OVERVIEW)),
      matches: spots.map((tried) =>
        bestOf(
          tried.map(({ screen, placement, top }) => {
            const patch = cut(strip, top, screen.pattern);
            const match = { placement, likeness: likeness(screen.pattern, patch) };
            return match.likeness >= CANDIDATE ? { ...match, patch } : match;
          }),
        ),
      ),
    }),
  };
}

/** One colour all over, but for a pointer. */
export function isBlank(overview: Uint8Array): boolean {
  const [ground = 0] = quantiles(overview, [0.5]);
  return !differs(overview, new Uint8Array(overview.length).fill(ground), []);
}

/** Whether two overviews differ, outside some regions, by more than a pointer. */
export function differs(a: Uint8Array, b: Uint8Array, ignored: readonly Region[]): boolean {
  const boxes = ignored.map((region) => boxOf(region, OVERVIEW));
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
