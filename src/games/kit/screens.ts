import type { Canvas } from '../canvas.js';
import type { Point } from '../controls.js';
import type { Grid } from '../grid.js';
import { div, mod } from '../integer.js';
import { HEIGHT, TOP, WIDTH } from '../screen.js';
import { placeOf, type Walker } from './walker.js';

/** The tiles that one screen shows. */
export const SCREEN: Grid = { left: 0, top: 40, columns: 16, rows: 11, size: 40 };
const SCREEN_HEIGHT = SCREEN.rows * SCREEN.size;

/** A world of tiles that is so many screens wide and high. */
export function worldOf(across: number, down: number): Grid {
  return { ...SCREEN, top: 0, columns: across * SCREEN.columns, rows: down * SCREEN.rows };
}

/** The cell at a column and row of one screen. Screens are numbered row by row. */
export function cellOn(world: Grid, screen: number, column: number, row: number): number {
  const across = div(world.columns, SCREEN.columns);
  return (div(screen, across) * SCREEN.rows + row) * world.columns + (screen % across) * SCREEN.columns + column;
}

/** Draws the screen that the walker is on, with `drawTile` given each tile's middle. Returns the walker's place on it. */
export function drawScreen(
  canvas: Canvas,
  world: Grid,
  walker: Walker,
  ground: number,
  drawTile: (cell: number, x: number, y: number) => void,
): Point {
  const { columns, rows, size, top } = SCREEN;
  const place = placeOf(walker, world);
  const corner = div(place.y, SCREEN_HEIGHT) * rows * world.columns + div(place.x, WIDTH) * columns;
  canvas.rect(0, TOP, WIDTH, HEIGHT - TOP, ground);
  // A sliver of the row above shows under the top bar. At the edge of the world, the first row goes on there.
  for (let row = -1; row < rows; row++) {
    const first = corner + (corner < world.columns ? Math.max(row, 0) : row) * world.columns;
    for (let column = 0; column < columns; column++) {
      drawTile(first + column, column * size + (size >> 1), top + row * size + (size >> 1));
    }
  }
  return { x: mod(place.x, WIDTH), y: top + mod(place.y, SCREEN_HEIGHT) };
}
