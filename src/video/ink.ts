import type { Frame } from '../model/engine.js';

/** A picture with one byte for each pixel. */
export interface Grey {
  width: number;
  height: number;
  values: Uint8Array;
}

/** What sets letters apart from their ground: any difference of colour, brightness, or being white. */
export type Contrast = 'colour' | 'brightness' | 'whiteness';

/** Differences below this, out of 255, are the noise of compression. */
const FAINTEST = 20;
const PAPER = 255;

/** Redraws a crop as black letters on white, trimmed, with the height of its tallest line. Null if it is bare. */
export function liftInk(crop: Frame, contrast: Contrast): (Grey & { lineHeight: number }) | null {
  const { width, height } = crop;
  const levels = levelsOf(crop, contrast);
  const [darkest = 0, ground = 0, lightest = 0] = quantiles(levels, [0.005, 0.5, 0.995]);
  const ink = contrast === 'colour' || lightest - ground > ground - darkest ? lightest : darkest;
  if (Math.abs(ink - ground) < FAINTEST) return null;
  const shade = (level: number) => Math.min(1, Math.max(0, ((level - ground) / (ink - ground) - 0.15) / 0.7));
  const shades = Uint8Array.from({ length: 256 }, (_, level) => PAPER * (1 - shade(level)));
  const page = { width, height, values: levels.map((level) => shades[level] ?? PAPER) };
  eraseRules(page);
  return trim(page);
}

function levelsOf({ rgb }: Frame, contrast: Contrast): Uint8Array {
  const levels = new Uint8Array(rgb.length / 3);
  const [red = 0, green = 0, blue = 0] = [0, 1, 2].flatMap((channel) => quantiles(rgb.subarray(channel), [0.5], 3));
  for (let n = 0; n < levels.length; n++) {
    const r = rgb[3 * n] ?? 0;
    const g = rgb[3 * n + 1] ?? 0;
    const b = rgb[3 * n + 2] ?? 0;
    if (contrast === 'colour') levels[n] = Math.max(Math.abs(r - red), Math.abs(g - green), Math.abs(b - blue));
    else levels[n] = contrast === 'whiteness' ? Math.min(r, g, b) : (77 * r + 150 * g + 29 * b) >> 8;
  }
  return levels;
}

export function quantiles(values: Uint8Array, shares: number[], step = 1): number[] {
  const counts = new Uint32Array(256);
  for (let n = 0; n < values.length; n += step) counts[values[n] ?? 0] = (counts[values[n] ?? 0] ?? 0) + 1;
  return shares.map((share) => {
    let left = (share * values.length) / step;
    return counts.findIndex((count) => {
      left -= count;
      return left < 0;
    });
  });
}

/** How many pixels of each row and each column are inked. */
function profile({ width, height, values }: Grey, darkerThan: number): { rows: number[]; columns: number[] } {
  const [rows, columns] = [new Array<number>(height).fill(0), new Array<number>(width).fill(0)];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      if ((values[y * width + x] ?? PAPER) >= darkerThan) continue;
      rows[y] = (rows[y] ?? 0) + 1;
      columns[x] = (columns[x] ?? 0) + 1;
    }
  }
  return { rows, columns };
}

/** A line right across the crop is the edge of a panel or a window, and would be read as a letter. */
function eraseRules(page: Grey): void {
  const { width, height, values } = page;
  const { rows, columns } = profile(page, 200);
  rows.forEach((count, y) => {
    if (count >= width * 0.95) values.fill(PAPER, y * width, (y + 1) * width);
  });
  columns.forEach((count, x) => {
    if (count >= height * 0.95) for (let y = 0; y < height; y++) values[y * width + x] = PAPER;
  });
}

function trim(page: Grey): (Grey & { lineHeight: number }) | null {
  const { rows, columns } = profile(page, 150);
  const extent = (counts: number[]) => [
    Math.max(0, counts.findIndex(Boolean) - 2),
    Math.min(counts.length, counts.findLastIndex(Boolean) + 3),
  ];
  const [[top = 0, bottom = 0], [left = 0, right = 0]] = [extent(rows), extent(columns)];
  let [lineHeight, run] = [0, 0];
  for (const count of rows) {
    run = count > 0 ? run + 1 : 0;
    lineHeight = Math.max(lineHeight, run);
  }
  if (lineHeight < 3) return null;
  const [width, height] = [right - left, bottom - top];
  const values = new Uint8Array(width * height);
  for (let y = 0; y < height; y++) {
    const from = (top + y) * page.width + left;
    values.set(page.values.subarray(from, from + width), y * width);
  }
  return { width, height, values, lineHeight };
}
