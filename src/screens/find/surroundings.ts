// A header that is found away from its usual places may be its words in some other text: in a sentence, a menu, or
// a name that the player typed. What lies round it tells them apart.
import type { Frame } from '../../model/engine.js';
import { overlap, place, type Region, type Size, WHOLE } from '../../model/region.js';
import { crop } from '../../system/image.js';
import type { KnownScreen } from '../known.js';
import { type Cutout, cutOut } from './cutout.js';
import { detailEnergy } from './likeness.js';
import { COLOURS, type Plane, resample, sumFrame } from './plane.js';

const GRID = { width: 32, height: 24 };
/** Two cells are alike within this many levels in each colour. */
const ALIKE_LEVELS = 32;
/** From this share of cells that are alike, a frame may be the screenshot's screen. */
const ALIKE_SHARE = 0.4;
/** The strips to the left and right of a header are as long as this many of its heights. */
const STRIP_LENGTH = 1.5;
/** A strip is bare below the first share of the header's detail, and has writing from the second. */
const BARE = 0.1;
const WRITTEN = 0.3;

/** The mean colours of a grid over a screenshot, as it lies in a frame. */
export function colourGrid(frame: Frame, placement: Region): Plane[] {
  return COLOURS.map((colour) => resample(sumFrame(frame, colour), placement, GRID));
}

/** How far each cell's colour is from the screenshot's, but for those outside the frame or on the header. */
function differences(screen: KnownScreen, frame: Frame, placement: Region): number[] {
  const grid = colourGrid(frame, placement);
  return Array.from({ length: GRID.width * GRID.height }).flatMap((_, n) => {
    const [x, y] = [n % GRID.width, Math.floor(n / GRID.width)];
    const cell: Region = [x / GRID.width, y / GRID.height, 1 / GRID.width, 1 / GRID.height];
    if (overlap(cell, screen.region) > 0 || overlap(place(cell, placement), WHOLE) < 0.9) return [];
    return Math.max(...grid.map(({ values }, c) => Math.abs((values[n] ?? 0) - (screen.colours[c]?.values[n] ?? 0))));
  });
}

/** Whether the rest of a frame looks like the rest of the screenshot, with that at any of these placements. */
export function looksLikeScreenshot(screen: KnownScreen, frame: Frame, placements: Region[]): boolean {
  return placements.some((placement) => {
    const cells = differences(screen, frame, placement);
    return cells.filter((levels) => levels < ALIKE_LEVELS).length >= ALIKE_SHARE * cells.length;
  });
}

/** The usual placements along whose row a header may have slid by itself, as a word of a centred line does. */
export function slidFrom(screen: KnownScreen, found: Region, usual: Region[]): Region[] {
  const [, top, width, height] = place(screen.region, found);
  return usual.filter((placement) => {
    const header = place(screen.region, placement);
    return Math.abs(header[1] - top) < height / 4 && Math.abs(header[2] / width - 1) < 0.04;
  });
}

/** Where the rest of the screenshot lies: with its header, or still in a usual place. */
export function placeOfRest(screen: KnownScreen, frame: Frame, found: Region, usual: Region[]): Region {
  const misfit = (placement: Region) => {
    const cells = differences(screen, frame, placement);
    return cells.reduce((sum, levels) => sum + levels, 0) / cells.length;
  };
  return slidFrom(screen, found, usual).find((placement) => misfit(placement) <= misfit(found)) ?? found;
}

/** The strips beside a header's strokes, as far as they lie in the screenshot. */
export function stripsBeside({ strokes, size }: Pick<KnownScreen, 'strokes' | 'size'>): Region[] {
  const [x, y, width, height] = strokes;
  const length = (STRIP_LENGTH * height * size.height) / size.width;
  const [before, after] = [Math.min(length, x), Math.min(length, 1 - x - width)];
  const strips: Region[] = [
    [x - before, y, before, height],
    [x + width, y, after, height],
  ];
  return strips.filter((strip) => strip[2] > length / 3);
}

type Header = Pick<KnownScreen, 'strokes' | 'size' | 'channel'>;

function shareOfDetail({ strokes, size, channel }: Header, frame: Frame, placement: Region, strip: Region): number {
  const energy = (region: Region) => {
    const shape = (region[2] * size.width) / (region[3] * size.height);
    const patch: Size = { width: Math.ceil(12 * shape), height: 12 };
    return detailEnergy(resample(sumFrame(crop(frame, place(region, placement)), channel), WHOLE, patch));
  };
  return energy(strip) / energy(strokes);
}

export function bareStrips(header: Header, screenshot: Frame): Cutout[] {
  const bare = stripsBeside(header).filter((strip) => shareOfDetail(header, screenshot, WHOLE, strip) < BARE);
  return bare.map((strip) => cutOut(screenshot, strip));
}

/** Whether something is written beside the header, where the screenshot has nothing: the "NOT" of "NOT CLEARED". */
export function isCrowded(screen: KnownScreen, frame: Frame, placement: Region): boolean {
  return screen.bareStrips.some(({ region }) => shareOfDetail(screen, frame, placement, region) >= WRITTEN);
}
