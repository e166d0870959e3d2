import { clickAt, clickOf } from '../controls.js';
import { label } from '../font.js';
import type { Game } from '../game.js';
import { cellAt, type Grid, middleOf, neighbours } from '../grid.js';
import { range } from '../integer.js';
import { shuffled } from '../random.js';
import { BLACK, GREY, HEIGHT, NIGHT, SLATE, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { rounded, sprite } from '../shapes.js';

const GRID: Grid = { left: 120, top: 48, columns: 5, rows: 5, size: 80 };
const CELLS = range(GRID.columns * GRID.rows);
const SCRAMBLES = 5;
const REST_TICKS = 12;
const TILE = rounded(72, 72, 8);
const BULB = sprite(
  `..####.. .######. #w###### #w###### ######## .######. ..####.. ..####.. ..gggg.. ..gggg.. ...gg...`,
  4,
  { w: WHITE, g: GREY },
);

interface State {
  /** One bit for each lamp. */
  lit: number;
  /** One bit for each lamp that must still be clicked, in one of the solutions. */
  owed: number;
  moves: number;
  /** The last lamp clicked, which is outlined for a moment. */
  last: number;
  glow: number;
}

function flip(state: State, cell: number): void {
  for (const lamp of [cell, ...neighbours(GRID, cell)]) state.lit ^= 1 << lamp;
  state.owed ^= 1 << cell;
}

export const lamps: Game<State> = {
  version: '1',
  title: 'Lamps',
  brief:
    'Switch off every lamp. A left click on a lamp flips it and the lamps above, below, left and right of it. ' +
    `Lit lamps are yellow. The board can be solved in ${SCRAMBLES} clicks, and you may take as many as you like.`,
  tags: ['logic', 'puzzle', 'pointer'],
  pointer: true,

  start(random) {
    const state = { lit: 0, owed: 0, moves: 0, last: 0, glow: 0 };
    for (const cell of shuffled(random, CELLS).slice(0, SCRAMBLES)) flip(state, cell);
    return state;
  },

  update(state, controls) {
    state.glow = Math.max(state.glow - 1, 0);
    const cell = cellAt(GRID, clickOf(controls));
    if (cell === undefined) return undefined;
    flip(state, cell);
    state.moves++;
    state.last = cell;
    state.glow = REST_TICKS;
    return state.lit === 0 ? 'won' : undefined;
  },

  draw({ lit, last, glow }, canvas) {
    canvas.rect(0, TOP, WIDTH, HEIGHT - TOP, NIGHT);
    canvas.rect(GRID.left - 4, GRID.top - 4, 408, 408, BLACK);
    for (const cell of CELLS) {
      const { x, y } = middleOf(GRID, cell);
      const on = (lit >> cell) & 1;
      if (cell === last && glow > 0) canvas.rect(x - 40, y - 40, 80, 80, WHITE);
      canvas.centre(TILE, x, y, on ? 0xb9791c : 0x272d4d);
      canvas.centre(BULB, x, y + 2, on ? YELLOW : SLATE);
    }
    label(canvas, 'SWITCH THEM ALL OFF', 320, 466, 2, GREY);
  },

  status: ({ lit, moves }) => `LIT ${CELLS.reduce((sum, cell) => sum + ((lit >> cell) & 1), 0)}   CLICKS ${moves}`,

  solve({ owed, glow }, controls) {
    return glow > 0 ? {} : clickAt(controls, middleOf(GRID, 31 - Math.clz32(owed)));
  },
};
