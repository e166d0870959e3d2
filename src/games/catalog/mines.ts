import { clickAt, clickOf } from '../controls.js';
import { label } from '../font.js';
import type { Game } from '../game.js';
import { ARROWS, cellAt, type Grid, middleOf, neighbours } from '../grid.js';
import { cycle, range } from '../integer.js';
import { pick, type Random, shuffled } from '../random.js';
import { BLACK, HEIGHT, RED, TOP, WHITE, WIDTH } from '../screen.js';
import { sprite } from '../shapes.js';

const GRID: Grid = { left: 32, top: 64, columns: 12, rows: 8, size: 48 };
const CELLS = range(GRID.columns * GRID.rows);
const MINES = 15;
const REST_TICKS = 10;
const CORNERS = ARROWS.map(({ x, y }) => ({ x: x - y, y: x + y }));
const AROUND = CELLS.map((cell) => neighbours(GRID, cell, [...ARROWS, ...CORNERS]));
const NUMBER_COLOURS = [0x1f5fd0, 0x24823b, 0xcf2b38, 0x7433b8, 0xb85c10, 0x12807e, BLACK, BLACK];
const FLAG = sprite('.o##... .o####. .o##### .o###.. .o..... .o..... ooo....', 4, { o: BLACK });
const MINE = sprite('#..#..# .#####. .#w###. ####### .#####. .#####. #..#..#', 4, { w: WHITE });

interface Square {
  mine: boolean;
  /** Mines among its neighbours. */
  count: number;
  open: boolean;
  flagged: boolean;
}

interface State {
  squares: Square[];
  /** Safe cells, in an order in which each follows from the numbers that show before it. */
  proof: number[];
  /** Safe squares that are still closed. */
  left: number;
  /** The mine that went off, or -1. */
  blast: number;
  rest: number;
}

/** Opens a safe square and, around each zero, its neighbours. Returns how many it opened. */
function open(squares: Square[], cell: number): number {
  const square = cycle(squares, cell);
  if (square.open) return 0;
  square.open = true;
  square.flagged = false;
  return square.count > 0 ? 1 : cycle(AROUND, cell).reduce((opened, next) => opened + open(squares, next), 1);
}

/** Clears a copy of the field by looking at one number at a time. Returns nothing if that needs a guess. */
function prove(field: readonly Square[]): number[] | undefined {
  const squares = field.map((square) => ({ ...square }));
  const proof: number[] = [];
  for (let progress = true; progress; ) {
    progress = false;
    for (const cell of CELLS) {
      const { open: shows, count } = cycle(squares, cell);
      if (!shows) continue;
      const closed = cycle(AROUND, cell).filter((next) => !cycle(squares, next).open);
      const unknown = closed.filter((next) => !cycle(squares, next).flagged);
      const allMines = closed.length === count;
      if (!allMines && closed.length - unknown.length !== count) continue;
      for (const next of unknown) {
        progress = true;
        if (allMines) cycle(squares, next).flagged = true;
        else if (open(squares, next) > 0) proof.push(next);
      }
    }
  }
  return squares.every((square) => square.open || square.mine) ? proof : undefined;
}

function layField(random: Random): State {
  for (;;) {
    const first = pick(random, CELLS);
    const far = CELLS.filter((cell) => cell !== first && !cycle(AROUND, first).includes(cell));
    const mines = new Set(shuffled(random, far).slice(0, MINES));
    const squares = AROUND.map((around, cell) => {
      const count = around.filter((next) => mines.has(next)).length;
      return { mine: mines.has(cell), count, open: false, flagged: false };
    });
    const left = CELLS.length - MINES - open(squares, first);
    const proof = prove(squares);
    if (proof && proof.length >= 20) return { squares, proof, left, blast: -1, rest: 0 };
  }
}

export const mines: Game<State> = {
  version: '1',
  title: 'Mines',
  brief:
    `Open every square that hides none of the ${MINES} mines. A number counts the mines in the eight squares around ` +
    'it. A left click opens a green square, and a right click sets or lifts a flag, which guards it from left clicks. ' +
    'Opening a mine loses. You never need to guess.',
  tags: ['logic', 'puzzle', 'pointer'],
  pointer: true,

  start: layField,

  update(state, controls) {
    state.rest = Math.max(state.rest - 1, 0);
    const cell = cellAt(GRID, clickOf(controls) ?? clickOf(controls, 'right'));
    if (cell === undefined) return undefined;
    const square = cycle(state.squares, cell);
    if (square.open) return undefined;
    if (clickOf(controls, 'right')) square.flagged = !square.flagged;
    else if (!square.flagged && square.mine) state.blast = cell;
    else if (!square.flagged) state.left -= open(state.squares, cell);
    state.rest = REST_TICKS;
    return state.blast >= 0 ? 'lost' : state.left === 0 ? 'won' : undefined;
  },

  draw({ squares, left, blast }, canvas) {
    canvas.rect(0, TOP, WIDTH, HEIGHT - TOP, 0x24492c);
    canvas.rect(GRID.left - 2, GRID.top - 2, GRID.columns * GRID.size + 4, GRID.rows * GRID.size + 4, 0x3d6b33);
    for (const cell of CELLS) {
      const square = cycle(squares, cell);
      const { x, y } = middleOf(GRID, cell);
      canvas.rect(x - 22, y - 22, 44, 44, cell === blast ? RED : square.open ? 0xead7b0 : 0x7cc453);
      if (square.open) {
        if (square.count > 0) label(canvas, `${square.count}`, x, y, 4, cycle(NUMBER_COLOURS, square.count - 1));
      } else if (square.mine && blast >= 0) canvas.centre(MINE, x, y, BLACK);
      else if (square.flagged || left === 0) canvas.centre(FLAG, x, y, RED);
    }
  },

  status: ({ left }) => `MINES ${MINES}   SAFE SQUARES LEFT ${left}`,

  solve({ squares, proof, rest }, controls) {
    const cell = proof.find((safe) => !cycle(squares, safe).open);
    if (cell === undefined || rest > 0) return {};
    return clickAt(controls, middleOf(GRID, cell), cycle(squares, cell).flagged ? 'right' : 'left');
  },
};
