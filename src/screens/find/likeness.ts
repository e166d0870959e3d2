import type { Frame } from '../../model/engine.js';
import { type Region, type Size, WHOLE } from '../../model/region.js';
import type { Channel } from '../../video/crops.js';
import { blur, COLOURS, type Plane, resample, sumFrame, sumOfSquares } from './plane.js';

/** The strokes of a header, shrunk to a patch. What lies between and around them may change from game to game. */
export interface Pattern extends Size {
  /** The pixels on or beside a stroke, and the detail there, scaled to a length of 1. */
  places: Int32Array;
  detail: Float32Array;
}

const PATCH_PIXELS = 1800;
const LEAST_SIDE = 14;
/** How far a header may lie from its place, in pixels of the patch. It is also the border round the detail. */
const SLACK = 2;
const BLUR = 2;
/** Detail weaker than this, in levels out of 255, is the noise of compression. */
const NOISE = 0.7;
/** Most patches are nothing like a pattern, and a pattern of many places can tell that from a few of them. */
const ROUGH = { places: 300, step: 5, likeness: 0.28 };

/** The size of the patch for a header of this many pixels. */
export function patchSize({ width, height }: Size): Size {
  // The finest detail of a small header is the first thing that scaling and compression lose.
  const pixels = Math.min(PATCH_PIXELS, 0.6 * width * height);
  const side = (a: number, b: number) =>
    2 * Math.round(Math.min(PATCH_PIXELS / LEAST_SIDE, Math.max(LEAST_SIDE, Math.sqrt((pixels * a) / b))) / 2);
  return { width: side(width, height), height: side(height, width) };
}

/** Video keeps brightness best. A colour is used only for letters that are about as bright as their ground. */
export function clearestChannel(picture: Frame): Channel {
  const energy = (channel: Channel) => detailEnergy(resample(sumFrame(picture, channel), WHOLE, patchSize(picture)));
  const [colour = 'r'] = COLOURS.toSorted((a, b) => energy(b) - energy(a));
  return energy('brightness') * 25 < energy(colour) ? colour : 'brightness';
}

/** How much there is of strokes, for each pixel. */
export function detailEnergy(patch: Plane): number {
  return sumOfSquares(extractDetail(patch)) / patch.values.length;
}

export function makePattern(patch: Plane): Pattern {
  const { width, height } = patch;
  const detail = extractDetail(patch);
  const stride = width + 2 * SLACK;
  const strength = blur({ width: stride, height: height + 2 * SLACK, values: detail.map(Math.abs) }, 1);
  const strongest = Math.max(...strength);
  const inside = (place: number) =>
    place % stride >= SLACK &&
    place % stride < SLACK + width &&
    place >= SLACK * stride &&
    place < (SLACK + height) * stride;
  const places = Int32Array.from(detail.keys()).filter(
    (place) => inside(place) && (strength[place] ?? 0) > strongest / 3,
  );
  const strokes = Float32Array.from(places, (place) => detail[place] ?? 0);
  const length = Math.sqrt(sumOfSquares(strokes));
  return { width, height, places, detail: strokes.map((value) => value / length) };
}

/** The part of the patch that its strokes take up. */
export function strokeBounds({ width, height, places }: Pattern): Region {
  if (places.length === 0) return WHOLE;
  const stride = width + 2 * SLACK;
  const columns = places.map((place) => (place % stride) - SLACK);
  const rows = places.map((place) => Math.floor(place / stride) - SLACK);
  const [left, top] = [Math.min(...columns), Math.min(...rows)];
  const [right, bottom] = [Math.max(...columns) + 1, Math.max(...rows) + 1];
  return [left / width, top / height, (right - left) / width, (bottom - top) / height];
}

/**
 * How like the pattern a patch of its size is, from 0 to 1: the best correlation of detail over small shifts.
 * `across` and `down` are that shift, in pixels.
 */
export function correlate(pattern: Pattern, patch: Plane): { likeness: number; across: number; down: number } {
  const detail = extractDetail(patch);
  const rough = bestShift(pattern, detail, pattern.places.length > ROUGH.places ? ROUGH.step : 1);
  return rough.likeness < ROUGH.likeness ? rough : bestShift(pattern, detail, 1);
}

/** Looks at every `step`th place. */
function bestShift(pattern: Pattern, detail: Float32Array, step: number) {
  const { places, detail: strokes } = pattern;
  let length = 0;
  for (let n = 0; n < places.length; n += step) length += (strokes[n] as number) ** 2;
  const stride = pattern.width + 2 * SLACK;
  let best = { likeness: 0, across: 0, down: 0 };
  for (let down = -SLACK; down <= SLACK; down++) {
    for (let across = -SLACK; across <= SLACK; across++) {
      const shift = down * stride + across;
      let product = 0;
      let energy = (places.length / step) * NOISE * NOISE;
      for (let n = 0; n < places.length; n += step) {
        const value = detail[(places[n] as number) + shift] as number;
        product += value * (strokes[n] as number);
        energy += value * value;
      }
      const likeness = product / Math.sqrt(energy * length);
      if (likeness > best.likeness) best = { likeness, across, down };
    }
  }
  return best;
}

/**
 * Each pixel less the mean of its neighbours, of its row and of its column, in a border of zeros. Gradients drop
 * out, and so do the edges of panels, which screens that are not results have too.
 */
function extractDetail(patch: Plane): Float32Array {
  const { width, height, values } = patch;
  const levels = blur(patch, BLUR);
  const stride = width + 2 * SLACK;
  const detail = new Float32Array(stride * (height + 2 * SLACK));
  const rows = new Float32Array(height);
  const columns = new Float32Array(width);
  for (let y = 0, n = 0; y < height; y++) {
    for (let x = 0; x < width; x++, n++) {
      const value = (values[n] as number) - (levels[n] as number);
      levels[n] = value;
      rows[y] = (rows[y] as number) + value / width;
      columns[x] = (columns[x] as number) + value / height;
    }
  }
  for (let y = 0, n = 0; y < height; y++) {
    for (let x = 0; x < width; x++, n++) {
      detail[(y + SLACK) * stride + x + SLACK] = (levels[n] as number) - (rows[y] as number) - (columns[x] as number);
    }
  }
  return detail;
}
