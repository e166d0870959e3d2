import type { Frame } from '../../model/engine.js';
import type { Size } from '../../model/region.js';

/** The strokes of a header, shrunk to a patch. What lies between and around them may change from game to game. */
export interface Pattern extends Size {
  /** How red, green and blue are mixed into one level. */
  mix: readonly number[];
  /** The pixels on or beside a stroke, and the detail there, scaled to a length of 1. */
  places: Int32Array;
  detail: Float32Array;
}

const PATCH_PIXELS = 1800;
const LEAST_SIDE = 14;
/** How far a header may lie from its place, in pixels of the patch. It is also the border round the detail. */
const SLACK = 2;
const BLUR = 2;
const BRIGHTNESS = [0.3, 0.59, 0.11];
const CHANNELS = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];
/** Detail weaker than this, in levels out of 255, is the noise of compression. */
const NOISE = 0.7;

/** The size of the patch for a header of this many pixels. */
export function patchSize({ width, height }: Size): Size {
  const side = (a: number, b: number) =>
    2 * Math.round(Math.min(PATCH_PIXELS / LEAST_SIDE, Math.max(LEAST_SIDE, Math.sqrt((PATCH_PIXELS * a) / b))) / 2);
  return { width: side(width, height), height: side(height, width) };
}

export function makePattern(patch: Frame): Pattern {
  const { width, height } = patch;
  const energy = (mix: number[]) => extractDetail(patch, mix).reduce((sum, value) => sum + value * value, 0);
  // Video keeps brightness best. A colour is used only for letters that are about as bright as their ground.
  const [colour = BRIGHTNESS] = CHANNELS.toSorted((a, b) => energy(b) - energy(a));
  const mix = energy(BRIGHTNESS) * 25 < energy(colour) ? colour : BRIGHTNESS;

  const detail = extractDetail(patch, mix);
  const stride = width + 2 * SLACK;
  const strength = blurred(detail.map(Math.abs), stride, height + 2 * SLACK, 1);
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
  const length = Math.sqrt(strokes.reduce((sum, value) => sum + value * value, 0));
  return { width, height, mix, places, detail: strokes.map((value) => value / length) };
}

/** How like the pattern a patch of its size is, from 0 to 1: the best correlation of detail over small shifts. */
export function likeness(pattern: Pattern, patch: Frame): number {
  const { places, detail: strokes } = pattern;
  const detail = extractDetail(patch, pattern.mix);
  const stride = pattern.width + 2 * SLACK;
  let best = 0;
  for (let down = -SLACK; down <= SLACK; down++) {
    for (let across = -SLACK; across <= SLACK; across++) {
      const shift = down * stride + across;
      let product = 0;
      let energy = places.length * NOISE * NOISE;
      for (let n = 0; n < places.length; n++) {
        const value = detail[(places[n] as number) + shift] as number;
        product += value * (strokes[n] as number);
        energy += value * value;
      }
      if (product > 0) best = Math.max(best, product / Math.sqrt(energy));
    }
  }
  return best;
}

/**
 * Each pixel less the mean of its neighbours, of its row and of its column, in a border of zeros. Gradients drop
 * out, and so do the edges of panels, which screens that are not results have too.
 */
function extractDetail({ width, height, rgb }: Frame, [red = 0, green = 0, blue = 0]: readonly number[]): Float32Array {
  const levels = new Float32Array(width * height);
  for (let n = 0; n < levels.length; n++) {
    levels[n] = red * (rgb[3 * n] as number) + green * (rgb[3 * n + 1] as number) + blue * (rgb[3 * n + 2] as number);
  }
  const ground = blurred(levels, width, height, BLUR);
  const stride = width + 2 * SLACK;
  const detail = new Float32Array(stride * (height + 2 * SLACK));
  const rows = new Float32Array(height);
  const columns = new Float32Array(width);
  for (let y = 0, n = 0; y < height; y++) {
    for (let x = 0; x < width; x++, n++) {
      const value = (levels[n] as number) - (ground[n] as number);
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

function blurred(values: Float32Array, width: number, height: number, radius: number): Float32Array {
  return blurAndTurn(blurAndTurn(values, width, height, radius), height, width, radius);
}

/** Averages along the rows, and gives them as columns. */
function blurAndTurn(values: Float32Array, width: number, height: number, radius: number): Float32Array {
  const turned = new Float32Array(values.length);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const first = Math.max(0, x - radius);
      const last = Math.min(width - 1, x + radius);
      let sum = 0;
      for (let n = first; n <= last; n++) sum += values[y * width + n] as number;
      turned[x * height + y] = sum / (last - first + 1);
    }
  }
  return turned;
}
