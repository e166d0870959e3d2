import type { Controls, Point } from '../controls.js';
import { ARROWS, beside, type Grid, middleOf } from '../grid.js';
import { cycle, div } from '../integer.js';

/** Someone who walks from cell to cell. */
export interface Walker {
  /** The cell that it is in or is entering, `stride` ticks from now, along `heading`. */
  cell: number;
  heading: number;
  stride: number;
  /** An arrow that was tapped during a stride and waits for its end, or -1. */
  queued: number;
}

export const STRIDE_TICKS = 10;

export function walkerAt(cell: number): Walker {
  return { cell, heading: 1, stride: 0, queued: -1 };
}

/** Counts down the stride. Once it is over, gives the index in `ARROWS` that was tapped or is held, and else -1. */
export function nextArrow(walker: Walker, { held, pressed }: Controls): number {
  const tapped = pressed.size > 0 ? ARROWS.findIndex(({ key }) => pressed.has(key)) : -1;
  if (tapped >= 0) walker.queued = tapped;
  if (walker.stride > 0 && --walker.stride > 0) return -1;
  const { queued } = walker;
  walker.queued = -1;
  return queued >= 0 || held.size === 0 ? queued : ARROWS.findLastIndex(({ key }) => held.has(key));
}

/** Plays one tick of walking, and says whether a step began. */
export function walk(walker: Walker, controls: Controls, grid: Grid, isOpen: (cell: number) => boolean): boolean {
  const way = nextArrow(walker, controls);
  const next = way < 0 ? undefined : beside(grid, walker.cell, cycle(ARROWS, way));
  if (next === undefined || !isOpen(next)) return false;
  walker.cell = next;
  walker.heading = way;
  walker.stride = STRIDE_TICKS;
  return true;
}

/** Where the walker's middle is. It moves on every second tick, which halves the rows to hash. */
export function placeOf({ cell, heading, stride }: Walker, grid: Grid): Point {
  const { x, y } = middleOf(grid, cell);
  const step = cycle(ARROWS, heading);
  const behind = div((stride & ~1) * grid.size, STRIDE_TICKS);
  return { x: x - step.x * behind, y: y - step.y * behind };
}

/** Whether a solver should choose its next step in this turn. */
export function isReady({ queued, stride }: Walker, ticks: number): boolean {
  return queued < 0 && stride <= ticks;
}
