import type { Frame } from '../../model/engine.js';
import type { Region } from '../../model/region.js';
import { brightness, type Grey, quantiles } from '../../system/image.js';

/**
 * What sets letters apart from their ground: any difference of colour, brightness, or, over a busy picture, being
 * white or having the commonest colour of its light or its dark strokes. `shades` is brightness with all its greys
 * kept, since in small type they are most of a letter's shape.
 */
export type Contrast = 'colour' | 'brightness' | 'shades' | 'white-strokes' | 'light-strokes' | 'dark-strokes';

/** Differences below this, out of 255, are the noise of compression. */
const FAINTEST = 20;
const PAPER = 255;
const WHITE = [255, 255, 255];
/** A stroke stands out this much from what is on both sides of it, and its colour varies by less than the spread. */
const STROKE_CONTRAST = 50;
const STROKE_SPREAD = 110;
const WHITE_SPREAD = 70;

/** Redraws a crop as black letters on white, trimmed, with the height of its tallest line. Null if it is bare. */
export function liftInk(crop: Frame, contrast: Contrast): (Grey & { lineHeight: number }) | null {
  const page = redraw(crop, contrast);
  if (!page) return null;
  eraseRules(page);
  return trim(page);
}

/** The part of a crop that has anything in it. */
export function inkBounds(crop: Frame): Region | undefined {
  const page = redraw(crop, 'colour');
  if (!page) return undefined;
  const { rows, columns } = profile(page, 150);
  const [left, top] = [columns.findIndex(Boolean), rows.findIndex(Boolean)];
  const [right, bottom] = [columns.findLastIndex(Boolean) + 1, rows.findLastIndex(Boolean) + 1];
  return [left / page.width, top / page.height, (right - left) / page.width, (bottom - top) / page.height];
}

function redraw(crop: Frame, contrast: Contrast): Grey | null {
  const { width, height } = crop;
  const levels = contrastLevels(crop, contrast);
  const [darkest = 0, median = 0, lightest = 0] = quantiles(levels, [0.005, 0.5, 0.995]);
  const spread = contrast === 'white-strokes' ? WHITE_SPREAD : STROKE_SPREAD;
  const [ground, ink] = contrast.endsWith('strokes')
    ? [spread, Math.min(darkest, spread)]
    : [median, contrast === 'colour' || lightest - median > median - darkest ? lightest : darkest];
  if (Math.abs(ink - ground) < FAINTEST) return null;
  const [bare, full] = contrast === 'shades' ? [0, 1] : [0.15, 0.85];
  const shade = (level: number) => Math.min(1, Math.max(0, ((level - ground) / (ink - ground) - bare) / (full - bare)));
  const shades = Uint8Array.from({ length: 256 }, (_, level) => PAPER * (1 - shade(level)));
  return { width, height, values: levels.map((level) => shades[level] ?? PAPER) };
}

function contrastLevels(crop: Frame, contrast: Contrast): Uint8Array {
  const { rgb } = crop;
  if (contrast === 'brightness' || contrast === 'shades') return brightness(crop);
  const [red = 0, green = 0, blue = 0] =
    contrast === 'colour'
      ? [0, 1, 2].flatMap((channel) => quantiles(rgb.subarray(channel), [0.5], 3))
      : strokeColour(crop, contrast);
  const levels = new Uint8Array(rgb.length / 3);
  for (let n = 0; n < levels.length; n++) {
    const r = Math.abs((rgb[3 * n] as number) - red);
    const g = Math.abs((rgb[3 * n + 1] as number) - green);
    levels[n] = Math.max(r, g, Math.abs((rgb[3 * n + 2] as number) - blue));
  }
  return levels;
}

function strokeColour(crop: Frame, contrast: Contrast): number[] {
  if (contrast === 'white-strokes') return WHITE;
  const sign = contrast === 'dark-strokes' ? -1 : 1;
  const { width, height, rgb } = crop;
  const levels = brightness(crop);
  const reaches = [1 / 24, 1 / 12, 1 / 6].map((share) => Math.max(2, Math.round(height * share)));
  const byShade = new Map<number, number[]>();
  levels.forEach((level, n) => {
    const x = n % width;
    const above = (other: number) => sign * (level - (levels[other] as number)) > STROKE_CONTRAST;
    if (!reaches.some((reach) => x >= reach && x + reach < width && above(n - reach) && above(n + reach))) return;
    const shade = rgb.subarray(3 * n, 3 * n + 3).reduce((key, value) => 4 * key + (value >> 6), 0);
    if (!byShade.get(shade)?.push(n)) byShade.set(shade, [n]);
  });
  const [commonest = []] = [...byShade.values()].sort((a, b) => b.length - a.length);
  const mean = (channel: number) =>
    commonest.reduce((sum, n) => sum + (rgb[3 * n + channel] as number), 0) / commonest.length;
  return commonest.length > 0 ? [0, 1, 2].map(mean) : WHITE;
}

/** How many pixels of each row and each column are inked. */
function profile({ width, height, values }: Grey, darkerThan: number): { rows: number[]; columns: number[] } {
  const rows = new Array<number>(height).fill(0);
  const columns = new Array<number>(width).fill(0);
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
  const [top = 0, bottom = 0] = extent(rows);
  const [left = 0, right = 0] = extent(columns);
  let lineHeight = 0;
  let run = 0;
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
