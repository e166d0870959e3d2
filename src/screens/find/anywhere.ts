// The search of a whole frame. The frame is shrunk until a header is a few pixels high, and swept for it at each
// size (sweep.ts). The best few places are then matched as a usual place is, in a picture twice as fine.
import { distinct } from '../../model/collections.js';
import { overlap, place, type Region, type Size } from '../../model/region.js';
import type { KnownScreen } from '../known.js';
import { bestMatch, type FrameLayout, type Match, matchAt, matchNear } from './match.js';
import type { Pyramid, Spent } from './pyramid.js';
import { makeTemplate, type Template } from './template.js';
import { expectedPlacements } from './usual-places.js';

/** How a screen is looked for in pictures of one size. */
export interface Search {
  screen: KnownScreen;
  /** The difference in levels from which a pixel is an edge. */
  threshold: number;
  /** For each size of the screenshot, as fractions of the frame: how often the picture is halved, and what to look for. */
  sizes: (Size & { halvings: number; template: Template })[];
}

const SMALLEST = 0.8;
const LARGEST = 1.25;
/** At its smallest, a header is swept for with its strokes this many pixels high, and over this many pixels. */
const SWEPT_HEIGHT = 5.5;
const SWEPT_PIXELS = 260;
const MOST_PIXELS = 1920 * 1080;
/** How many places are matched in the finer picture. */
const MOST_PLACES = 3;
/** From this likeness, a place may be a candidate once its size is found more exactly. */
const PROMISING = 0.35;

/** The share of the frame's width and height at which a screenshot of this size is swept. */
function sweptShare({ strokes }: KnownScreen, layout: Size, size: Size): number {
  const width = strokes[2] * size.width * layout.width;
  const height = strokes[3] * size.height * layout.height;
  return Math.max(SWEPT_HEIGHT / Math.min(width, height), Math.sqrt(SWEPT_PIXELS / (width * height)));
}

/** The sizes of a screenshot, as fractions of the frame. They are so close that a header's ends are half a pixel out. */
function sizesToSearch(screen: KnownScreen, layout: FrameLayout): Size[] {
  const shape = (screen.strokes[2] * screen.size.width) / (screen.strokes[3] * screen.size.height);
  const length = 1.25 * Math.max(Math.sqrt(SWEPT_PIXELS * shape), SWEPT_HEIGHT * shape);
  const step = Math.min(0.08, Math.max(0.03, 2.2 / length));
  const steps = (share: number) => Math.round(Math.log(share) / step);
  const sizes = expectedPlacements(screen, layout).flatMap(([, , width, height]) => {
    const [first, last] = [steps(width * SMALLEST), steps(width * LARGEST)];
    return Array.from({ length: last - first + 1 }, (_, n) => {
      const across = Math.exp((first + n) * step);
      return { width: across, height: (across * height) / width };
    });
  });
  return distinct(sizes, ({ width, height }) => `${steps(width)} ${Math.round(Math.log(height / width) / 0.06)}`);
}

/** The size of the picture in which these screens are looked for. */
export function searchedSize(screens: readonly KnownScreen[], layout: FrameLayout): Size {
  const shares = screens.flatMap((screen) =>
    sizesToSearch(screen, layout).map((size) => sweptShare(screen, layout, size)),
  );
  const share = Math.min(1, 2 * Math.max(...shares), Math.sqrt(MOST_PIXELS / (layout.width * layout.height)));
  return { width: Math.ceil(layout.width * share), height: Math.ceil(layout.height * share) };
}

export function planSearch(screen: KnownScreen, layout: FrameLayout, picture: Size): Search {
  const sizes = sizesToSearch(screen, layout).map((size) => {
    const spare = picture.width / layout.width / sweptShare(screen, layout, size);
    // A template that is a little too small costs less than a picture with four times the pixels.
    const halvings = Math.max(0, Math.floor(Math.log2(spare * 1.15)));
    const width = (screen.strokes[2] * size.width * picture.width) / 2 ** halvings;
    const height = (screen.strokes[3] * size.height * picture.height) / 2 ** halvings;
    return { ...size, halvings, template: makeTemplate(screen, { width, height }) };
  });
  const strengths = sizes.flatMap(({ template }) => template.edges.map(({ strength }) => strength));
  const weak = Float32Array.from(strengths).sort()[strengths.length >> 3] ?? 0;
  // A power of two, so that screens can share their maps.
  return { screen, sizes, threshold: 2 ** Math.floor(Math.log2(Math.max(2, weak * 0.6))) };
}

/** What the first pyramid of these searches begins with. */
export function unspent(searches: Search[]): Spent {
  const templates = searches.flatMap(({ sizes }) => sizes.map(({ template }) => template));
  const most = (side: keyof Size) => Math.max(...templates.map((template) => template[side]));
  return { reach: { width: most('width'), height: most('height') }, maps: new Map() };
}

/** The best match anywhere in the picture, unless no place has the header's edges. */
export function searchPicture(search: Search, picture: Size, pyramid: Pyramid): Match | undefined {
  const { screen } = search;
  const places = sweepPicture(search, picture, pyramid);
  if (places.length === 0) return undefined;
  const { centred, ...best } = bestMatch(places.map((placement) => matchAt(pyramid.sums(), screen, placement)));
  return best.likeness < PROMISING ? { ...best, moved: true } : matchNear(pyramid.sums(), screen, centred, 1);
}

/** The few placements at which the sweep finds the header best. */
export function sweepPicture({ screen, sizes, threshold }: Search, picture: Size, pyramid: Pyramid): Region[] {
  const { strokes } = screen;
  const spots = sizes.flatMap(({ width, height, halvings, template }) =>
    pyramid.spots(halvings, threshold, template).map(({ x, y, score }) => {
      const left = ((x + 1) * 2 ** halvings) / picture.width - strokes[0] * width;
      const top = ((y + 1) * 2 ** halvings) / picture.height - strokes[1] * height;
      return { score, placement: [left, top, width, height] as Region };
    }),
  );
  const places: Region[] = [];
  for (const { placement } of spots.sort((a, b) => b.score - a.score)) {
    if (places.every((other) => overlap(place(strokes, other), place(strokes, placement)) < 0.8))
      places.push(placement);
    if (places.length === MOST_PLACES) break;
  }
  return places;
}
