// Holds a region of a frame against the same region of a screenshot, closely enough to notice one other letter.
// Compression errs a little everywhere, and another letter errs much in one place. So the error is measured in
// windows about a letter wide, and the worst is held against the middling one.
import type { Frame } from '../../model/engine.js';
import { type Region, type Size, WHOLE } from '../../model/region.js';
import { crop } from '../../system/image.js';
import { type Cutout, regionIn } from '../find/cutout.js';
import { clearestChannel, makePattern, patchSize, strokeBounds } from '../find/likeness.js';
import { shift, zoom } from '../find/match.js';
import { blur, COLOURS, type Plane, resample, sumFrame, sumOfSquares } from '../find/plane.js';

export interface Comparison {
  /** `altered` is the same but for one part that plainly differs, and `other` is not like it at all. */
  fit: 'same' | 'altered' | 'unclear' | 'other';
  /** The error in the worst window: 0 for the same strokes, and about 1 for strokes that are unrelated. */
  error: number;
}

const MOST_PIXELS = 5000;
/** Blurring both pictures by this many pixels hides what scaling and compression did to one of them. */
const SPREAD = 2;
const OTHER_CORRELATION = 0.55;
/** The worst error of the same picture is below the first, and below the second plus so many middling errors. */
const SAME = { most: 0.2, least: 0.04, middling: 4 };
export const ALTERED = { least: 0.15, middling: 8 };
/** The same picture is no more than this many times as strong or as faint, and its colours differ by fewer levels. */
const MOST_GAIN = 1.7;
const COLOUR_LEVELS = 48;

export function compare(cutout: Cutout, frame: Frame, region: Region): Comparison {
  const own = regionIn(cutout);
  const size = workingSize(cutout, frame, region);
  const channel = clearestChannel(cutout.frame);
  const ownSums = sumFrame(cutout.frame, channel);
  const [, , across, down] = strokeBounds(makePattern(resample(ownSums, own, patchSize(size))));
  const letter = Math.max(4, Math.min(across * size.width, down * size.height));
  const detailOf = (plane: Plane) =>
    blur(plane, Math.ceil(letter / 3)).map((mean, n) => (plane.values[n] as number) - mean);
  const expected = detailOf(resample(ownSums, own, size, SPREAD));
  const detailAt = (at: Region) => detailOf(resample(sumFrame(frame, channel), at, size, SPREAD));
  const aligned = align(region, size, (at) => correlation(expected, detailAt(at)));
  const shown = detailAt(aligned);
  if (correlation(expected, shown) < OTHER_CORRELATION) return { fit: 'other', error: 1 };

  const gain = Math.sqrt(sumOfSquares(shown) / sumOfSquares(expected));
  const { worst, middling } = windowErrors(
    expected,
    shown.map((value) => value / gain),
    size,
    letter,
  );
  if (worst > Math.max(ALTERED.least, ALTERED.middling * middling)) return { fit: 'altered', error: worst };
  const cells = { width: Math.ceil(size.width / letter), height: Math.ceil(size.height / letter) };
  const cropped = crop(frame, aligned);
  const hasColours = COLOURS.every((colour) => {
    const { values } = resample(sumFrame(cropped, colour), WHOLE, cells);
    const wanted = resample(sumFrame(cutout.frame, colour), own, cells).values;
    return values.every((level, n) => Math.abs(level - (wanted[n] as number)) < COLOUR_LEVELS);
  });
  const hasStrokes = worst < Math.min(SAME.most, SAME.least + SAME.middling * middling);
  const isSame = hasStrokes && hasColours && Math.max(gain, 1 / gain) < MOST_GAIN;
  return { fit: isSame ? 'same' : 'unclear', error: worst };
}

/** No finer than either picture. */
function workingSize(cutout: Cutout, frame: Size, region: Region): Size {
  const [, , across, down] = regionIn(cutout);
  const width = Math.min(across * cutout.frame.width, region[2] * frame.width);
  const height = Math.min(down * cutout.frame.height, region[3] * frame.height);
  const scale = Math.min(1, Math.sqrt(MOST_PIXELS / (width * height)));
  return { width: Math.ceil(width * scale), height: Math.ceil(height * scale) };
}

/** Moves and stretches a region, by ever smaller steps, while that makes it fit better. */
function align(region: Region, { width, height }: Size, fitOf: (at: Region) => number): Region {
  let best = { at: region, fit: fitOf(region) };
  const moves = [
    (at: Region, pixels: number) => shift(at, (pixels * at[2]) / width, 0),
    (at: Region, pixels: number) => shift(at, 0, (pixels * at[3]) / height),
    (at: Region, pixels: number) => zoom(at, WHOLE, 1 + (2 * pixels) / width, 1),
    (at: Region, pixels: number) => zoom(at, WHOLE, 1, 1 + pixels / height),
  ];
  for (const pixels of [2, 1, 0.5, 0.25]) {
    if (best.fit > 0.995 || (pixels < 1 && best.fit < OTHER_CORRELATION - 0.15)) break;
    for (const move of moves) {
      for (const step of [pixels, -pixels]) {
        const at = move(best.at, step);
        const fit = fitOf(at);
        if (fit <= best.fit) continue;
        best = { at, fit };
        break;
      }
    }
  }
  return best.at;
}

function correlation(a: Float32Array, b: Float32Array): number {
  let product = 0;
  for (let n = 0; n < a.length; n++) product += (a[n] as number) * (b[n] as number);
  return product / (Math.sqrt(sumOfSquares(a) * sumOfSquares(b)) || 1);
}

function windowErrors(expected: Float32Array, shown: Float32Array, size: Size, letter: number) {
  const inWindows = (values: Float32Array) => blur({ ...size, values }, Math.max(2, Math.round(letter / 4)));
  const errors = inWindows(expected.map((value, n) => (value - (shown[n] as number)) ** 2));
  const energies = inWindows(expected.map((value) => value * value));
  const strongest = energies.reduce((most, energy) => Math.max(most, energy));
  const isInked = (_: number, n: number) => (energies[n] as number) > strongest / 4;
  const median = (values: Float32Array) => values.sort()[values.length >> 1] as number;
  // A window with little in it is held to the scale of those with strokes, or its noise would be a great error.
  const typical = median(energies.filter(isInked));
  const shares = errors.map((error, n) => error / (typical + (energies[n] as number)));
  return { worst: shares.reduce((most, share) => Math.max(most, share)), middling: median(shares.filter(isInked)) };
}
