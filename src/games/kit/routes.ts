import { ARROWS, beside, type Grid, neighbours } from '../grid.js';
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

/** The neighbour of `from` that begins a shortest way to `to` over open cells. */
export function nextToward(
  grid: Grid,
  from: number,
  to: number,
  isOpen: (cell: number) => boolean,
): number | undefined {
  const steps = distances(grid, [to], isOpen);
  return neighbours(grid, from).find((cell) => steps[cell] === cycle(steps, from) - 1);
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
