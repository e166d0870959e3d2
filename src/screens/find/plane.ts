import type { Frame } from '../../model/engine.js';
import type { Region, Size } from '../../model/region.js';
import type { Channel } from '../../video/crops.js';

/** A picture with one level, from 0 to 255, for each pixel. */
export interface Plane extends Size {
  values: Uint8Array | Float32Array;
}

/** A plane's summed-area table, from which any part of it is cut at any size in the time that the result takes. */
export interface Sums extends Size {
  totals: Uint32Array;
}

export const COLOURS = ['r', 'g', 'b'] as const;
/** In 256ths. */
const WEIGHTS: Record<Channel, [number, number, number]> = {
  brightness: [77, 150, 29],
  r: [256, 0, 0],
  g: [0, 256, 0],
  b: [0, 0, 256],
};

/** `spent` is sums that are no longer needed, whose memory is used again if it fits. */
export function sumPlane({ width, height, values }: Size & { values: Uint8Array }, spent?: Sums): Sums {
  const stride = width + 1;
  const fits = spent?.width === width && spent.height === height;
  const totals = fits ? new Int32Array(spent.totals.buffer) : new Int32Array(stride * (height + 1));
  for (let y = 0, n = 0; y < height; y++) {
    for (let x = 0, row = 0, at = (y + 1) * stride + 1; x < width; x++, n++, at++) {
      row += values[n] as number;
      totals[at] = (row + (totals[at - stride] as number)) | 0;
    }
  }
  return { width, height, totals: new Uint32Array(totals.buffer) };
}

const summed = new WeakMap<Frame, Partial<Record<Channel, Sums>>>();

export function sumFrame(frame: Frame, channel: Channel): Sums {
  const known = summed.get(frame) ?? {};
  summed.set(frame, known);
  known[channel] ??= sumChannel(frame, channel);
  return known[channel];
}

function sumChannel({ width, height, rgb }: Frame, channel: Channel): Sums {
  const [red, green, blue] = WEIGHTS[channel];
  const stride = width + 1;
  const totals = new Int32Array(stride * (height + 1));
  for (let y = 0, n = 0; y < height; y++) {
    for (let x = 0, row = 0, at = (y + 1) * stride + 1; x < width; x++, n += 3, at++) {
      row += (red * (rgb[n] as number) + green * (rgb[n + 1] as number) + blue * (rgb[n + 2] as number)) >> 8;
      totals[at] = (row + (totals[at - stride] as number)) | 0;
    }
  }
  return { width, height, totals: new Uint32Array(totals.buffer) };
}

/**
 * A region at a size, to a fraction of a pixel. Each pixel is the mean of what lies under it, or under `spread`
 * times as much. Past an edge, the edge goes on.
 */
export function resample(sums: Sums, region: Region, { width, height }: Size, spread = 1): Plane {
  const across = spans(region[0] * sums.width, region[2] * sums.width, width, sums.width, spread);
  const down = spans(region[1] * sums.height, region[3] * sums.height, height, sums.height, spread);
  const { totals } = sums;
  const stride = sums.width + 1;
  const columns = columnsUnder(across);
  // For one row of the result, the total of all that is to the left of each of those columns.
  const leftOf = new Float64Array(columns.list.length);
  const values = new Float32Array(width * height);
  for (let y = 0, n = 0; y < height; y++) {
    const top = down[2 * y] as number;
    const bottom = down[2 * y + 1] as number;
    for (let place = 0; place < leftOf.length; place++) {
      const column = columns.list[place] as number;
      const above = downColumn(totals, (top | 0) * stride + column, stride, top);
      leftOf[place] = downColumn(totals, (bottom | 0) * stride + column, stride, bottom) - above;
    }
    for (let x = 0; x < 2 * width; x += 2, n++) {
      const left = across[x] as number;
      const right = across[x + 1] as number;
      const total =
        alongRow(leftOf, columns.places[x + 1] as number, right) - alongRow(leftOf, columns.places[x] as number, left);
      values[n] = total / ((right - left) * (bottom - top));
    }
  }
  return { width, height, values };
}

/** The total at a height `y` that lies between the row of `at` and the next. */
function downColumn(totals: Uint32Array, at: number, stride: number, y: number): number {
  const upper = totals[at] as number;
  return upper + ((totals[at + stride] as number) - upper) * (y - (y | 0));
}

function alongRow(totals: Float64Array, at: number, x: number): number {
  const left = totals[at] as number;
  return left + ((totals[at + 1] as number) - left) * (x - (x | 0));
}

/** The columns on either side of each end, with few repeats, and for each end the place of the first of its two. */
function columnsUnder(ends: Float64Array): { list: number[]; places: number[] } {
  const list: number[] = [];
  const places: number[] = [];
  for (let n = 0; n < ends.length; n++) {
    const column = (ends[n] as number) | 0;
    const last = list.at(-1);
    if (last === column) list.push(column + 1);
    else if (last !== column + 1) list.push(column, column + 1);
    places.push(list.length - 2);
  }
  return { list, places };
}

/** The start and the end of what each of `count` pixels covers. */
function spans(from: number, length: number, count: number, whole: number, spread: number): Float64Array {
  const step = length / count;
  const reach = Math.max(1, step * spread) / 2;
  const ends = new Float64Array(2 * count);
  for (let n = 0; n < count; n++) {
    const middle = Math.min(whole - 0.5, Math.max(0.5, from + (n + 0.5) * step));
    ends[2 * n] = Math.max(0, middle - reach);
    ends[2 * n + 1] = Math.min(whole - 1e-6, middle + reach);
  }
  return ends;
}

/** The mean of the pixels within `radius` of each. */
export function blur({ width, height, values }: Plane, radius: number): Float32Array {
  return blurAndTurn(blurAndTurn(values, width, height, radius), height, width, radius);
}

/** Averages along the rows, and gives them as columns. */
function blurAndTurn(values: Plane['values'], width: number, height: number, radius: number): Float32Array {
  const turned = new Float32Array(values.length);
  for (let y = 0, row = 0; y < height; y++, row += width) {
    let sum = 0;
    let count = 0;
    for (let x = -radius; x < width; x++) {
      if (x + radius < width) {
        sum += values[row + x + radius] as number;
        count++;
      }
      if (x > radius) {
        sum -= values[row + x - radius - 1] as number;
        count--;
      }
      if (x >= 0) turned[x * height + y] = sum / count;
    }
  }
  return turned;
}

export function sumOfSquares(values: Float32Array): number {
  let sum = 0;
  for (let n = 0; n < values.length; n++) sum += (values[n] as number) ** 2;
  return sum;
}
