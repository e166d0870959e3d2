import type { Game } from '../game.js';
import { ARROWS, beside, type Grid, middleOf } from '../grid.js';
import { cycle, range } from '../integer.js';
import { pick, type Random, shuffled } from '../random.js';
import { BLACK, GREEN, GREY, HEIGHT, NIGHT, ORANGE, PINK, TEAL, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { sprite } from '../shapes.js';

const GRID: Grid = { left: 20, top: 56, columns: 15, rows: 10, size: 40 };
const CELLS = range(GRID.columns * GRID.rows);
const EXIT = CELLS.length - 1;
const GEMS = 3;
const STRIDE_TICKS = 10;
const STRIDE = 4;
const WALKER = ['.#..#.', '#....#'].map((feet) =>
  sprite(`.####. #o##o# ###### ##pp## .####. ${feet}`, 4, { o: BLACK, p: PINK }),
);
const GEM = sprite('.####. #w#### ###### .####. ..##..', 4, { w: WHITE });
const DOOR = sprite('.####. ###### ###### ####y# ###### ###### ######', 4, { y: YELLOW });

interface State {
  /** For each cell, a bit for each of `ARROWS` that is not walled off. */
  ways: number[];
  gems: number[];
  /** The cell that the walker is in or is entering, `stride` ticks from now, along `heading`. */
  cell: number;
  heading: number;
  stride: number;
  /** An arrow that was tapped during a stride and waits for its end, or -1. */
  queued: number;
}

function dig(random: Random, ways: number[], cell: number): void {
  for (const way of shuffled(random, range(4))) {
    const next = beside(GRID, cell, cycle(ARROWS, way));
    if (next === undefined || ways[next] !== 0) continue;
    ways[cell] = cycle(ways, cell) | (1 << way);
    ways[next] = 1 << (way ^ 2);
    dig(random, ways, next);
  }
}

function through(ways: readonly number[], cell: number, way: number): number | undefined {
  return way >= 0 && (cycle(ways, cell) >> way) & 1 ? beside(GRID, cell, cycle(ARROWS, way)) : undefined;
}

/** The way out of `cell` that leads to one of the goals without turning `back`, or -1. The maze has no loops. */
function wayTo(ways: readonly number[], goals: readonly number[], cell: number, back: number): number {
  for (let way = 0; way < ARROWS.length; way++) {
    const next = way === back ? undefined : through(ways, cell, way);
    if (next !== undefined && (goals.includes(next) || wayTo(ways, goals, next, way ^ 2) >= 0)) return way;
  }
  return -1;
}

/** The length of the shortest walk by way of every gem to the door. */
function stepsLeft({ ways, gems, cell }: State): number {
  // Each passage on the way to a goal is walked twice, but for those on the way to the door.
  function passages(goals: readonly number[], from: number, back: number): number {
    let sum = 0;
    for (let way = 0; way < ARROWS.length; way++) {
      const next = way === back ? undefined : through(ways, from, way);
      if (next === undefined) continue;
      const beyond = passages(goals, next, way ^ 2);
      if (beyond > 0 || goals.includes(next)) sum += beyond + 1;
    }
    return sum;
  }
  return 2 * passages([...gems, EXIT], cell, -1) - passages([EXIT], cell, -1);
}

export const maze: Game<State> = {
  version: '1',
  title: 'Maze',
  brief:
    `Collect the ${GEMS} gems, then reach the door at the bottom right, which turns green when it opens. ` +
    `You are the yellow walker. Tap or hold UP, DOWN, LEFT or RIGHT; one cell takes ${STRIDE_TICKS} ticks.`,
  tags: ['navigation', 'keyboard'],
  pointer: false,

  start(random) {
    const ways = CELLS.map(() => 0);
    dig(random, ways, pick(random, CELLS));
    const gems = range(GEMS).map((gem) => pick(random, CELLS.slice(5 + gem * 47, 5 + (gem + 1) * 47)));
    return { ways, gems, cell: 0, heading: 0, stride: 0, queued: -1 };
  },

  update(state, { held, pressed }) {
    const tapped = ARROWS.findIndex(({ key }) => pressed.has(key));
    if (tapped >= 0) state.queued = tapped;
    if (state.stride === 0) {
      const opens = (way: number) => through(state.ways, state.cell, way) !== undefined;
      const way = opens(state.queued) ? state.queued : ARROWS.findIndex(({ key }, way) => held.has(key) && opens(way));
      const next = through(state.ways, state.cell, way);
      state.queued = -1;
      if (next === undefined) return undefined;
      state.cell = next;
      state.heading = way;
      state.stride = STRIDE_TICKS;
    }
    if (--state.stride > 0) return undefined;
    state.gems = state.gems.filter((gem) => gem !== state.cell);
    return state.gems.length === 0 && state.cell === EXIT ? 'won' : undefined;
  },

  draw({ ways, gems, cell, heading, stride }, canvas) {
    const { left, top, columns, rows, size } = GRID;
    canvas.rect(0, TOP, WIDTH, HEIGHT - TOP, NIGHT);
    canvas.rect(left - 4, top - 4, columns * size + 8, rows * size + 8, 0x5a6fd6);
    canvas.rect(left + 2, top + 2, columns * size - 4, rows * size - 4, BLACK);
    for (const room of CELLS) {
      const { x, y } = middleOf(GRID, room);
      const open = ways[room] ?? 0;
      if (!(open & 2)) canvas.rect(x + 18, y - 22, 4, size + 4, 0x5a6fd6);
      if (!(open & 4)) canvas.rect(x - 22, y + 18, size + 4, 4, 0x5a6fd6);
    }
    for (const gem of gems) {
      const { x, y } = middleOf(GRID, gem);
      canvas.centre(GEM, x, y, cycle([TEAL, PINK, ORANGE], gem));
    }
    const door = middleOf(GRID, EXIT);
    canvas.centre(DOOR, door.x, door.y, gems.length === 0 ? GREEN : GREY);
    const { x, y } = middleOf(GRID, cell);
    const step = cycle(ARROWS, heading);
    const behind = stride * STRIDE;
    canvas.centre(cycle(WALKER, Number(stride > 4)), x - step.x * behind, y - step.y * behind, YELLOW);
  },

  status: ({ gems }) => `GEMS ${GEMS - gems.length}/${GEMS}${gems.length === 0 ? '   THE DOOR IS OPEN' : ''}`,

  solve({ ways, gems, cell }) {
    const left = gems.filter((gem) => gem !== cell);
    const way = wayTo(ways, left.length > 0 ? left.slice(0, 1) : [EXIT], cell, -1);
    return way < 0 ? {} : { hold: [cycle(ARROWS, way).key] };
  },

  foresight: {
    // A flick takes one step. Two held keys follow a corridor round its corners.
    grips: ARROWS.flatMap(({ key }, way) => [
      { flick: key },
      { hold: [key] },
      { hold: [key, cycle(ARROWS, way + 1).key] },
      ...[1, 3].map((turn) => ({ flick: key, hold: [cycle(ARROWS, way + turn).key] })),
    ]),
    turns: 1,
    cost: (state) => stepsLeft(state) * STRIDE_TICKS + state.stride,
  },
};
