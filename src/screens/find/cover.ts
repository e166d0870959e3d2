// Tells a thing that lies over a region from other writing in it. Writing is thin, and leaves the ground to be seen
// between its strokes. A pointer, a tooltip or a window is solid.
import type { Frame } from '../../model/engine.js';
import { enclose, type Region, type Size } from '../../model/region.js';
import { type Cutout, regionIn } from './cutout.js';
import { COLOURS, resample, sumFrame } from './plane.js';

export interface Cover {
  /** As fractions of the region. */
  region: Region;
  /** Whether it is all over the region, and so may be only another picture behind the words. */
  isAllOver: boolean;
}

/** The region is looked at with a letter this many pixels high. */
const LETTER_PIXELS = 12;
/** A cover has room for a square of this many pixels, which is more than any letter or blur of letters has. */
const LARGE_SIDE = 15;
/** Or it has a small square that is all one colour, and thicker than the screenshot's strokes. */
const SMALL_SIDE = 3;
const EVEN_LEVELS = 10;
/** Colours differ from this many levels. */
const LEVELS = 30;
/** Compression smears colour far more than brightness. */
const COLOUR_WEIGHT = 0.5;

type Colours = ArrayLike<number>[];

/**
 * What covers a region of a frame, in which a letter is so many pixels high. Where the screenshot has a picture behind
 * its words, whatever differs from it is taken for a cover, unless `plainOnly` says that the words may differ too.
 */
export function findCover(
  own: Cutout,
  frame: Frame,
  region: Region,
  letter: number,
  { plainOnly = false } = {},
): Cover | undefined {
  const scale = LETTER_PIXELS / Math.max(letter, 4);
  const width = Math.ceil(region[2] * frame.width * scale);
  const size = { width, height: Math.ceil(region[3] * frame.height * scale) };
  const expected = coloursIn(own.frame, regionIn(own), size);
  const shown = coloursIn(frame, region, size);
  const ground = expected.map((plane) => {
    const middle = Float32Array.from(plane).sort()[plane.length >> 1] as number;
    return new Float32Array(plane.length).fill(middle);
  });
  const ink = differing(expected, ground);
  const thickest = (mask: Uint8Array) => solidSquares(mask, size).reduce((most, side) => Math.max(most, side), 0);
  const isPlain = thickest(ink) < LETTER_PIXELS;
  if (!isPlain && plainOnly) return undefined;

  const foreign = differing(shown, isPlain ? ground : expected);
  // Small type that is enlarged looks more even than it is.
  const small =
    Math.round(SMALL_SIDE * Math.max(1, scale * 0.8)) + (isPlain ? thickest(evenParts(ink, expected, size)) : 0);
  const squares = [
    ...boundsOfSquares(solidSquares(foreign, size), size, LARGE_SIDE),
    ...boundsOfSquares(solidSquares(evenParts(foreign, shown, size), size), size, small),
  ];
  const isAllOver = foreign.reduce((count, isSet) => count + isSet, 0) > 0.9 * foreign.length;
  return squares.length > 0 ? { region: enclose(squares), isAllOver } : undefined;
}

/** The pixels of a mask that are as bright as the next across and the next down. */
function evenParts(mask: Uint8Array, [levels = []]: Colours, { width }: Size): Uint8Array {
  const isLike = (n: number, other: number) => Math.abs((levels[n] as number) - (levels[other] ?? 0)) < EVEN_LEVELS;
  return mask.map((isSet, n) => (isSet && isLike(n, n + 1) && isLike(n, n + width) ? 1 : 0));
}

/** Brightness, and then each colour. */
function coloursIn(frame: Frame, region: Region, size: Size): Colours {
  return (['brightness', ...COLOURS] as const).map(
    (channel) => resample(sumFrame(frame, channel), region, size).values,
  );
}

function differing(a: Colours, b: Colours): Uint8Array {
  const mask = new Uint8Array(a[0]?.length ?? 0);
  a.forEach((plane, c) => {
    const [other, levels] = [b[c] as Colours[number], c === 0 ? LEVELS : LEVELS / COLOUR_WEIGHT];
    for (let n = 0; n < mask.length; n++)
      if (Math.abs((plane[n] as number) - (other[n] as number)) > levels) mask[n] = 1;
  });
  return mask;
}

/** For each pixel, the side of the largest square of the mask that has its bottom right corner there. */
function solidSquares(mask: Uint8Array, { width }: Size): Uint16Array {
  const sides = new Uint16Array(mask.length);
  mask.forEach((isSet, n) => {
    const before = n % width === 0 ? 0 : Math.min(sides[n - 1] ?? 0, sides[n - width] ?? 0, sides[n - width - 1] ?? 0);
    sides[n] = isSet ? before + 1 : 0;
  });
  return sides;
}

/** The one region that holds all the squares of at least this side, if there are any. */
function boundsOfSquares(sides: Uint16Array, { width, height }: Size, least: number): Region[] {
  let bounds: Region | undefined;
  sides.forEach((side, n) => {
    if (side < least) return;
    const [right, bottom] = [(n % width) + 1, Math.floor(n / width) + 1];
    const square: Region = [(right - side) / width, (bottom - side) / height, side / width, side / height];
    bounds = enclose([bounds ?? square, square]);
  });
  return bounds ? [bounds] : [];
}
