import type { Controls, Grip, Point } from '../controls.js';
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

/** The index in `ARROWS` of the first step to the nearest goal, or -1 at a goal and where none can be reached. */
export function firstStep(
  { columns, rows }: Grid,
  from: number,
  isOpen: (cell: number) => boolean,
  isGoal: (cell: number) => boolean,
): number {
  if (isGoal(from)) return -1;
  const steps = [-columns, 1, columns, -1];
  // For each cell that was reached, one more than the way by which its path left `from`.
  const began = new Uint8Array(columns * rows);
  const queue = [from];
  for (const cell of queue) {
    const column = cell % columns;
    for (let way = 0; way < 4; way++) {
      const next = cell + (steps[way] ?? 0);
      const wraps = (way === 1 && column === columns - 1) || (way === 3 && column === 0);
      if (wraps || next < 0 || next === from || began[next] !== 0 || !isOpen(next)) continue;
      const first = began[cell] || way + 1;
      if (isGoal(next)) return first - 1;
      began[next] = first;
      queue.push(next);
    }
  }
  return -1;
}

/** Whether a solver should choose its next step in this turn. */
export function isReady({ queued, stride }: Walker, ticks: number): boolean {
  return queued < 0 && stride <= ticks;
}

/** One tap of an arrow, which is one step however late it lands. */
export function stepGrip(way: number): Grip {
  return way < 0 ? {} : { flick: cycle(ARROWS, way).key };
}
