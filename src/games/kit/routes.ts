import { ARROWS, beside, type Grid } from '../grid.js';
import { cycle, div, range } from '../integer.js';
import { pick, type Random } from '../random.js';

const TWISTS_PER_CELL = 6;

/** How many steps each cell lies from the nearest start, over open cells. It is -1 where there is no way. */
export function distances(grid: Grid, starts: readonly number[], isOpen: (cell: number) => boolean): number[] {
  const steps = new Array<number>(grid.columns * grid.rows).fill(-1);
  const queue = [...starts];
  for (const start of starts) steps[start] = 0;
  for (const cell of queue) {
    for (const arrow of ARROWS) {
      const next = beside(grid, cell, arrow);
      if (next === undefined || steps[next] !== -1 || !isOpen(next)) continue;
      steps[next] = cycle(steps, cell) + 1;
      queue.push(next);
    }
  }
  return steps;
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

/**
 * A random path through every cell, found without search. It begins as a zigzag. Then, over and over, one end is
 * joined to a neighbour, and the loop that this makes is cut open, which leaves another such path.
 */
export function windingPath(random: Random, grid: Grid): number[] {
  const { columns, rows } = grid;
  let path = range(columns * rows).map((cell) =>
    div(cell, columns) % 2 === 0 ? cell : cell + columns - 1 - 2 * (cell % columns),
  );
  for (let twist = 0; twist < TWISTS_PER_CELL * path.length; twist++) {
    const joined = beside(grid, cycle(path, 0), pick(random, ARROWS));
    const cut = joined === undefined ? 0 : path.indexOf(joined);
    path = path.slice(cut).reverse().concat(path.slice(0, cut));
  }
  return path;
}
