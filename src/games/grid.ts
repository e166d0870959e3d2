import type { Key } from './actions.js';
import type { Point } from './controls.js';
import { div } from './integer.js';

/** Square cells on the screen, numbered row by row from 0. */
export interface Grid {
  left: number;
  top: number;
  columns: number;
  rows: number;
  size: number;
}

export interface Direction extends Point {
  key: Key;
}

/** Clockwise from up. */
export const ARROWS: readonly Direction[] = [
  { key: 'UP', x: 0, y: -1 },
  { key: 'RIGHT', x: 1, y: 0 },
  { key: 'DOWN', x: 0, y: 1 },
  { key: 'LEFT', x: -1, y: 0 },
];

export function middleOf(grid: Grid, cell: number): Point {
  return {
    x: grid.left + (cell % grid.columns) * grid.size + (grid.size >> 1),
    y: grid.top + div(cell, grid.columns) * grid.size + (grid.size >> 1),
  };
}

export function cellAt(grid: Grid, point: Point | null): number | undefined {
  if (!point) return undefined;
  return numbered(grid, div(point.x - grid.left, grid.size), div(point.y - grid.top, grid.size));
}

/** The cell that lies `step` away, unless that is off the grid. */
export function beside(grid: Grid, cell: number, step: Point): number | undefined {
  return numbered(grid, (cell % grid.columns) + step.x, div(cell, grid.columns) + step.y);
}

export function neighbours(grid: Grid, cell: number, steps: readonly Point[] = ARROWS): number[] {
  return steps.flatMap((step) => beside(grid, cell, step) ?? []);
}

function numbered(grid: Grid, column: number, row: number): number | undefined {
  return column >= 0 && column < grid.columns && row >= 0 && row < grid.rows ? row * grid.columns + column : undefined;
}
