// This imports no value, which lets the build write its numbers into the loops that use them.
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
