// Reads a number by samples of a game's own digits. The line is explained, from left to right, as the row of glyphs
// and gaps that errs least, so digits that touch or have blurred together need not be parted first.
import { splitIntoRuns } from '../../model/collections.js';
import type { Frame } from '../../model/engine.js';
import { UsageError } from '../../model/errors.js';
import { type Region, type Size, WHOLE } from '../../model/region.js';
import { COLOURS, resample, sumFrame, sumOfSquares } from '../find/plane.js';

/** How much ink each pixel has, from 0 to 1, as a list of columns. */
type Columns = Float32Array[];

interface Glyph {
  character: string;
  columns: Columns;
  energy: number;
}

export interface Digits {
  /** The colours of the ink and of the ground in the samples, and what a screenshot is scaled by. */
  ink: number[];
  paper: number[];
  scale: number;
  glyphs: Glyph[];
}

export interface DigitSample {
  like: string;
  text: string;
  frame: Frame;
}

/** A digit is scaled to this height, and its glyph has some rows above and below. */
const HEIGHT = 20;
const ABOVE = 2;
const ROWS = HEIGHT + 6;
const SPREAD = 2;
const INKED = 0.5;
/** A glyph's error is at most the first. Where a digit has no sample, it could pass for another, so at most the second. */
const MOST_ERROR = 0.12;
const MOST_ERROR_WITH_GAPS = 0.035;
/** Any other character must err this many times as much. */
const MARGIN = 1.8;
/** Ink that no glyph explains may come to this share of the thinnest digit's. */
const STRAY_SHARE = 0.3;
const LUMA = [0.3, 0.59, 0.11];

const quantile = (values: ArrayLike<number>, share: number) =>
  Float32Array.from(values).sort()[Math.floor(values.length * share)] ?? 0;
const median = (values: ArrayLike<number>) => quantile(values, 0.5);
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** The ink is the mean colour of the pixels that are furthest from the ground. */
function coloursOf(frame: Frame): Pick<Digits, 'ink' | 'paper'> {
  const planes = COLOURS.map((colour) => resample(sumFrame(frame, colour), WHOLE, frame).values);
  const ground = planes.map(median);
  const apart = Array.from({ length: frame.width * frame.height }, (_, n) =>
    Math.hypot(...planes.map((values, c) => (values[n] ?? 0) - (ground[c] ?? 0))),
  );
  const furthest = apart.reduce((most, each) => Math.max(most, each));
  const inked = [...apart.keys()].filter((n) => (apart[n] ?? 0) >= 0.7 * furthest);
  return { paper: ground, ink: planes.map((values) => sum(inked.map((n) => values[n] ?? 0)) / inked.length) };
}

function liftColumns(
  { ink, paper, scale }: Omit<Digits, 'glyphs'>,
  frame: Frame,
  region: Region,
  pixels: Size,
): Columns {
  const size = { width: Math.ceil(pixels.width * scale), height: Math.ceil(pixels.height * scale) };
  const planes = COLOURS.map((colour) => resample(sumFrame(frame, colour), region, size, SPREAD).values);
  // Bold digits cover half of a tight region, so the ground is taken from the side that is away from the ink.
  const ground = planes.map((values, c) => quantile(values, (ink[c] ?? 0) > (paper[c] ?? 0) ? 0.3 : 0.7));
  const contrast = ink.map((level, c) => level - (ground[c] ?? 0));
  const along = (weights: number[]) => sum(weights.map((weight, c) => weight * (contrast[c] ?? 0)));
  // Video keeps brightness best, so colour counts only where that does not set the ink apart.
  const weights = Math.abs(along(LUMA)) >= 40 ? LUMA : contrast;
  const full = along(weights) || 1;
  const shares = new Float32Array(size.width * size.height);
  planes.forEach((values, c) => {
    const [weight, level] = [(weights[c] ?? 0) / full, ground[c] ?? 0];
    for (let n = 0; n < shares.length; n++)
      shares[n] = (shares[n] as number) + weight * ((values[n] as number) - level);
  });
  eraseFrame(shares, size);
  // Blur makes thin strokes fainter, so the strongest are taken as full ink. The faintest is the ground's own pattern.
  const strong = Math.max(INKED, median(shares.filter((share) => share > INKED / 2)) * 1.3);
  const inkAt = (x: number, y: number) =>
    Math.min(1, Math.max(0, ((shares[y * size.width + x] as number) / strong - 0.2) / 0.8));
  return Array.from({ length: size.width }, (_, x) =>
    Float32Array.from({ length: size.height }, (_, y) => inkAt(x, y)),
  );
}

/** Ink all along a side of the region is the frame of the counter's box. */
function eraseFrame(shares: Float32Array, { width, height }: Size): void {
  const line = (from: number, step: number, length: number) => Array.from({ length }, (_, n) => from + n * step);
  const lines = [0, 1, 2].flatMap((inset) => [
    ...[inset, height - 1 - inset].map((y) => line(y * width, 1, width)),
    ...[inset, width - 1 - inset].map((x) => line(x, width, height)),
  ]);
  const ruled = lines.filter((pixels) => pixels.every((n) => (shares[n] ?? 0) > 0.15));
  for (const n of ruled.flat()) shares[n] = 0;
}

/** From the first row with ink to the last. */
function inkedHeight(columns: Columns): number {
  const rows = [...(columns[0]?.keys() ?? [])].filter((y) => columns.some((column) => (column[y] as number) > INKED));
  return (rows.at(-1) ?? 0) - (rows[0] ?? 0) + 1;
}

/** The first of the rows that the digits take up: those, as many as a digit is high, with the most ink. */
function topOfLine(columns: Columns): number {
  const rows = [...(columns[0]?.keys() ?? [])].map((y) => sum(columns.map((column) => column[y] as number)));
  const inks = rows.map((_, y) => sum(rows.slice(y, y + HEIGHT)));
  return inks.indexOf(Math.max(...inks));
}

/** `top` may lie halfway between two rows. */
function cutRows(columns: Columns, top: number): Columns {
  const [upper, lower] = [Math.floor(top) - ABOVE, Math.ceil(top) - ABOVE];
  return columns.map((column) =>
    Float32Array.from({ length: ROWS }, (_, y) => ((column[upper + y] ?? 0) + (column[lower + y] ?? 0)) / 2),
  );
}

/** The same ink, half a column to the right. */
function nudge(columns: Columns): Columns {
  return columns.map((column, x) => column.map((ink, y) => (ink + (columns[x - 1]?.[y] ?? 0)) / 2));
}

/** @throws UsageError for a sample that does not come apart into the characters of its text. */
export function learnDigits(samples: DigitSample[]): Digits {
  const first = (samples[0] as DigitSample).frame;
  const colours = coloursOf(first);
  const scale = HEIGHT / Math.max(3, inkedHeight(liftColumns({ ...colours, scale: 1 }, first, WHOLE, first)));
  const glyphs = samples.flatMap(({ like, text, frame }) => {
    const lifted = liftColumns({ ...colours, scale }, frame, WHOLE, frame);
    const columns = cutRows(lifted, topOfLine(lifted));
    const characters = [...text.replaceAll(' ', '')];
    const runs = partColumns(columns, characters.length);
    if (runs.length !== characters.length) {
      throw new UsageError(
        `The sample "${text}" in ${like} shows ${runs.length} characters, not ${characters.length}.`,
        {
          hint: 'Make its region hold those characters alone, in one colour, with a little room around them.',
        },
      );
    }
    // A digit does not fall on whole pixels, so each has a second glyph.
    return [columns, nudge(columns)].flatMap((drawn) =>
      runs.map((run, n) => {
        const own = run.map((x) => drawn[x] as Float32Array);
        return { character: characters[n] as string, columns: own, energy: sum(own.map(sumOfSquares)) };
      }),
    );
  });
  return { ...colours, scale, glyphs };
}

/** The columns of each character. One that is wide enough for two is cut where it has least ink, while too few are found. */
function partColumns(columns: Columns, count: number): number[][] {
  const inked = [...columns.keys()].filter((x) => columns[x]?.some((ink) => ink > INKED));
  const runs: number[][] = splitIntoRuns(inked, (a, b) => b === a + 1);
  while (runs.length > 0 && runs.length < count) {
    const widest = runs.reduce((a, b) => (b.length > a.length ? b : a));
    if (widest.length < 0.8 * HEIGHT) break;
    const inkOf = (x: number) => sumOfSquares(columns[x] as Float32Array);
    const cut = widest.slice(HEIGHT / 4, -HEIGHT / 4).reduce((a, b) => (inkOf(b) < inkOf(a) ? b : a));
    runs.splice(
      runs.indexOf(widest),
      1,
      widest.filter((x) => x < cut),
      widest.filter((x) => x >= cut),
    );
  }
  return runs;
}

function squaredError(glyph: Glyph, columns: Columns, left: number): number {
  let error = 0;
  for (let x = 0; x < glyph.columns.length; x++) {
    const wanted = glyph.columns[x] as Float32Array;
    const shown = columns[left + x];
    for (let y = 0; y < ROWS; y++) error += ((wanted[y] as number) - (shown?.[y] ?? 0)) ** 2;
  }
  return error;
}

/** The glyphs, each with its first column, that explain a line best. */
function explain(glyphs: Glyph[], columns: Columns) {
  const best = [{ columns, error: 0, found: [] as { glyph: Glyph; left: number }[] }];
  for (let end = 1; end <= columns.length; end++) {
    const before = best[end - 1] as (typeof best)[number];
    let way = { ...before, error: before.error + sumOfSquares(columns[end - 1] as Float32Array) };
    for (const glyph of glyphs) {
      const left = end - glyph.columns.length;
      const start = best[left];
      const error = start ? start.error + squaredError(glyph, columns, left) : way.error;
      if (start && error < way.error) way = { columns, error, found: [...start.found, { glyph, left }] };
    }
    best.push(way);
  }
  return best.at(-1) as (typeof best)[number];
}

/** The characters in a region that is so many `pixels` in the screenshot. One that is in doubt is a question mark. */
export function readDigits(digits: Digits, frame: Frame, region: Region, pixels: Size): string {
  const { glyphs } = digits;
  const lifted = liftColumns(digits, frame, region, pixels);
  const top = topOfLine(lifted);
  const ways = [-1, -0.5, 0, 0.5, 1].map((down) => explain(glyphs, cutRows(lifted, top + down)));
  const { columns, found } = ways.reduce((a, b) => (b.error < a.error ? b : a));
  const energies = columns.map(sumOfSquares);
  const numerals = glyphs.filter(({ character }) => /\d/.test(character));
  const mostError = new Set(numerals.map(({ character }) => character)).size === 10 ? MOST_ERROR : MOST_ERROR_WITH_GAPS;

  const characters = found.map(({ glyph, left }) => {
    const right = left + glyph.columns.length;
    const error = squaredError(glyph, columns, left);
    // A rival must also account for the columns that it leaves out.
    const errorOf = (rival: Glyph, from: number) =>
      squaredError(rival, columns, from) +
      sum(energies.slice(left, Math.max(0, from))) +
      sum(energies.slice(from + rival.columns.length, right));
    const rivals = glyphs.filter(({ character }) => character !== glyph.character);
    const isClosest = rivals.every((rival) =>
      [-2, -1, 0, 1, 2].every((by) => errorOf(rival, left + by) > MARGIN * error),
    );
    const isNumeral = numerals.includes(glyph);
    return isClosest && error < 2 * glyph.energy * (isNumeral ? mostError : MOST_ERROR) ? glyph.character : '?';
  });
  const isCovered = (x: number) => found.some(({ glyph, left }) => x >= left - 1 && x <= left + glyph.columns.length);
  const stray = sum(energies.filter((_, x) => !isCovered(x)));
  return characters.join('') + (stray > STRAY_SHARE * Math.min(...numerals.map(({ energy }) => energy)) ? '?' : '');
}
