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

export function sumPlane({ width, height, values }: Size & { values: Uint8Array }): Sums {
  const stride = width + 1;
  const totals = new Uint32Array(stride * (height + 1));
  for (let y = 0, n = 0; y < height; y++) {
    for (let x = 0, row = 0, at = (y + 1) * stride + 1; x < width; x++, n++, at++) {
      row += values[n] as number;
      totals[at] = row + (totals[at - stride] as number);
    }
  }
  return { width, height, totals };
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
  const totalTo = (x: number, y: number) => {
    const column = x | 0;
    const row = y | 0;
    const at = row * stride + column;
    const right = x - column;
    const upper = (totals[at] as number) * (1 - right) + (totals[at + 1] as number) * right;
    const lower = (totals[at + stride] as number) * (1 - right) + (totals[at + stride + 1] as number) * right;
    return upper + (lower - upper) * (y - row);
  };
  const values = new Float32Array(width * height);
  for (let y = 0, n = 0; y < height; y++) {
    const top = down[2 * y] as number;
    const bottom = down[2 * y + 1] as number;
    for (let x = 0; x < width; x++, n++) {
      const left = across[2 * x] as number;
      const right = across[2 * x + 1] as number;
      const total = totalTo(right, bottom) - totalTo(left, bottom) - totalTo(right, top) + totalTo(left, top);
      values[n] = total / ((right - left) * (bottom - top));
    }
  }
  return { width, height, values };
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
