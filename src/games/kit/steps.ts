import type { Canvas } from '../canvas.js';
import type { Controls, Grip } from '../controls.js';
import { ARROWS, beside, type Direction, type Grid, middleOf } from '../grid.js';
import { div } from '../integer.js';
import type { Shape } from '../shapes.js';

/** The arrow keys that went down since the last update, in order. */
export function arrowsOf({ pressed }: Controls): Direction[] {
  return pressed.size === 0 ? [] : [...pressed].flatMap((key) => ARROWS.filter((arrow) => arrow.key === key));
}

/** The index in `ARROWS` of the step between two cells, or -1 if they are not neighbours. */
export function wayBetween(grid: Grid, from: number, to: number | undefined): number {
  return to === undefined ? -1 : ARROWS.findIndex((arrow) => beside(grid, from, arrow) === to);
}

/** One tap of the arrow at an index in `ARROWS`, which is one step however late it lands. */
export function stepGrip(way: number): Grip {
  return { flick: ARROWS[way]?.key };
}

/** The key that moves one place nearer along a row, or else the key to press on arrival. */
export function walkThen(from: number, to: number, key: Grip['flick']): Grip {
  if (from === to) return { flick: key };
  return { flick: from < to ? 'RIGHT' : 'LEFT' };
}

export function fillCell(canvas: Canvas, grid: Grid, cell: number, colour: number, inset = 0): void {
  const { left, top, columns, size } = grid;
  const side = size - 2 * inset;
  canvas.rect(left + (cell % columns) * size + inset, top + div(cell, columns) * size + inset, side, side, colour);
}

export function stampCell(canvas: Canvas, grid: Grid, cell: number, shape: Shape, ink = 0): void {
  const { x, y } = middleOf(grid, cell);
  canvas.centre(shape, x, y, ink);
}

/** Fills a grid, and a rim around it. */
export function drawBoard(canvas: Canvas, { left, top, columns, rows, size }: Grid, rim: number, colour: number): void {
  canvas.rect(left - rim, top - rim, columns * size + 2 * rim, rows * size + 2 * rim, colour);
}

/** Whether a cell is a dark square of a chessboard. */
export function isDark({ columns }: Grid, cell: number): boolean {
  return ((cell % columns) + div(cell, columns)) % 2 === 1;
}
