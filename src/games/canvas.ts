import { div } from './integer.js';
import { HEIGHT, WIDTH } from './screen.js';
import type { Shape } from './shapes.js';

/** The `flat` frame digest hashes rows in bands of this many, so it can never change. */
export const BAND_ROWS = 24;

/** A mark is this many numbers: its left edge, its top, its right edge, its bottom and its colour. */
export const MARK = 5;

/** The marks that touch one band of rows, back to front. */
export interface Band {
  top: number;
  count: number;
  marks: Int32Array;
  /** Each mark's shape, or null for a rectangle, which is already cut to the band and the screen. */
  shapes: (Shape | null)[];
  /** How many marks the previous picture had here. */
  countBefore: number;
  /** Set whenever the marks differ from the previous picture's. Whoever keeps a result for the band clears it. */
  changed: boolean;
}

/**
 * Notes what is drawn, band by band, over black, and touches no pixel. Each picture is written over the last,
 * which shows at no extra cost which bands are the same as before.
 */
export class Canvas {
  readonly bands: Band[] = [];

  constructor() {
    for (let top = 0; top < HEIGHT; top += BAND_ROWS) {
      this.bands.push({ top, count: 0, marks: new Int32Array(16 * MARK), shapes: [], countBefore: 0, changed: true });
    }
  }

  /** Replaces the picture with what `draw` draws. */
  redraw(draw: () => void): void {
    for (const band of this.bands) {
      band.countBefore = band.count;
      band.count = 0;
    }
    draw();
    for (const band of this.bands) {
      if (band.count !== band.countBefore) band.changed = true;
    }
  }

  rect(x: number, y: number, width: number, height: number, colour: number): void {
    const left = Math.max(x, 0);
    const right = Math.min(x + width, WIDTH);
    const bottom = Math.min(y + height, HEIGHT);
    if (left >= right) return;
    for (let top = Math.max(y, 0); top < bottom; ) {
      const band = this.bands[div(top, BAND_ROWS)];
      if (!band) return;
      const end = Math.min(band.top + BAND_ROWS, bottom);
      note(band, null, left, top, right, end, colour);
      top = end;
    }
  }

  /** Draws a shape with its top left corner at x, y. */
  stamp(shape: Shape, x: number, y: number, ink = 0): void {
    const right = x + shape.width;
    const bottom = y + shape.height;
    if (right <= 0 || x >= WIDTH || bottom <= 0) return;
    for (let index = div(Math.max(y, 0), BAND_ROWS); index < this.bands.length; index++) {
      const band = this.bands[index];
      if (!band || band.top >= bottom) return;
      note(band, shape, x, y, right, bottom, ink);
    }
  }

  /** Draws a shape with its middle at x, y. */
  centre(shape: Shape, x: number, y: number, ink = 0): void {
    this.stamp(shape, x - (shape.width >> 1), y - (shape.height >> 1), ink);
  }
}

/** A bit for each row that may differ from the one above, because a mark starts, ends or changes there. */
export function freshRows({ marks, shapes, count, top }: Band): number {
  let fresh = 1;
  for (let index = 0; index < count; index++) {
    const y = (marks[index * MARK + 1] ?? 0) - top;
    const first = Math.max(y, 0);
    const end = Math.min((marks[index * MARK + 3] ?? 0) - top, BAND_ROWS);
    fresh |= (1 << first) | (1 << end);
    const rows = shapes[index]?.rows;
    if (!rows) continue;
    for (let row = first + 1; row < end; row++) {
      if (rows[row - y] !== rows[row - y - 1]) fresh |= 1 << row;
    }
  }
  return fresh & ((1 << BAND_ROWS) - 1);
}

function note(band: Band, shape: Shape | null, left: number, top: number, right: number, bottom: number, ink: number) {
  const index = band.count++;
  const at = index * MARK;
  if (at === band.marks.length) {
    const larger = new Int32Array(2 * at);
    larger.set(band.marks);
    band.marks = larger;
  }
  const { marks, shapes } = band;
  if (
    marks[at] === left &&
    marks[at + 1] === top &&
    marks[at + 2] === right &&
    marks[at + 3] === bottom &&
    marks[at + 4] === ink &&
    shapes[index] === shape
  ) {
    return;
  }
  marks[at] = left;
  marks[at + 1] = top;
  marks[at + 2] = right;
  marks[at + 3] = bottom;
  marks[at + 4] = ink;
  shapes[index] = shape;
  band.changed = true;
}
