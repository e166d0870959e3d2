import { label } from '../font.js';
import type { Game } from '../game.js';
import { type Grid, neighbours } from '../grid.js';
import { cycle, div, range } from '../integer.js';
import { personIn } from '../kit/figures.js';
import { firstStep } from '../kit/routes.js';
import { cellOn, drawScreen, SCREEN, worldOf } from '../kit/screens.js';
import { stepGrip } from '../kit/steps.js';
import { isReady, type Walker, walk, walkerAt } from '../kit/walker.js';
import { between, pick, type Random } from '../random.js';
import { BLACK, GREEN, PINK, RED, TEAL, WHITE, YELLOW } from '../screen.js';
import { sprite } from '../shapes.js';

const PLAN: Grid = { left: 0, top: 0, columns: 3, rows: 2, size: 1 };
const WORLD = worldOf(PLAN.columns, PLAN.rows);
const ROOMS = range(PLAN.columns * PLAN.rows);
const LETTERS = ['A', 'B', 'C'];
const KEY_COLOURS = [YELLOW, TEAL, PINK];
const CARPETS = [0x5a2a3c, 0x27475a, 0x3d5030, 0x4a3566, 0x63452a, 0x2c3560];
/** Kinds of tile. The keys are numbered on from `KEY`, with the crown last, and their doors from `DOOR`. */
const [CARPET, WALL, PLANT, TABLE, KEY, CROWN, DOOR] = [0, 1, 2, 3, 4, 7, 8];
const GUEST = personIn(TEAL);
const BRICKS = sprite('####o ooooo #o### #o### ooooo', 8, { o: 0x6a5a58 });
const PLANT_POT = sprite('#.#.# .###. ..#.. .ppp. .ppp.', 7, { p: 0xc4693a });
const SIDE_TABLE = sprite('..y.. ..w.. ##### .#.#. .#.#.', 7, { y: YELLOW, w: WHITE });
const KEY_ART = sprite('###..... #.###### ###..#.#', 5);
const CROWN_ART = sprite('#..#..# ##.#.## ####### #r#r#r# #######', 5, { r: RED });

interface State {
  tiles: number[];
  walker: Walker;
  /** Each key opens the way to the next, so they are found in order. */
  keys: number;
}

/** Opens a doorway three tiles wide through both rooms' walls. */
function connect(tiles: number[], a: number, b: number, tile: number): void {
  const sideways = Math.abs(a - b) === 1;
  const middle = sideways ? cellOn(WORLD, Math.min(a, b), 15, 5) : cellOn(WORLD, Math.min(a, b), 7, 10);
  const [through, along] = sideways ? [1, WORLD.columns] : [WORLD.columns, 1];
  for (const cell of [middle - along, middle, middle + along]) {
    tiles[cell] = tile;
    tiles[cell + through] = tile;
  }
}

function furnish(random: Random, tiles: number[], room: number): void {
  for (let row = 1; row < SCREEN.rows - 1; row++) {
    tiles.fill(CARPET, cellOn(WORLD, room, 1, row), cellOn(WORLD, room, SCREEN.columns - 1, row));
  }
  // Furniture stands only on even columns and rows, so it never shuts a way.
  for (const _ of range(7)) {
    tiles[cellOn(WORLD, room, 2 * between(random, 1, 6), 2 * between(random, 1, 4))] = pick(random, [PLANT, TABLE]);
  }
}

function isOpen({ tiles, keys }: State, cell: number): boolean {
  const tile = tiles[cell] ?? WALL;
  return tile === CARPET || (tile >= KEY && tile < DOOR + keys);
}

export const manor: Game<State> = {
  version: '1',
  title: 'Manor',
  brief:
    `Find the crown in a house of ${ROOMS.length} rooms, of which you see one at a time. Walk with the arrows. ` +
    'A lettered door opens once you have walked over the key with its letter, so remember where the doors were. ' +
    'Only the time limit loses.',
  tags: ['goal', 'forgiving', 'exploring', 'memory', 'navigation', 'keyboard'],
  pointer: false,

  start(random) {
    const tiles = new Array<number>(WORLD.columns * WORLD.rows).fill(WALL);
    for (const room of ROOMS) furnish(random, tiles, room);
    const first = pick(random, ROOMS);
    const built = [first];
    // Each of the last four rooms holds a prize, and the last three are locked with the prize before.
    for (let prize = -1; built.length < ROOMS.length; prize++) {
      const ways = built.flatMap((from) => neighbours(PLAN, from).map((to) => ({ from, to })));
      const unbuilt = ways.filter(({ to }) => !built.includes(to));
      const { from, to } = pick(random, unbuilt);
      connect(tiles, from, to, prize > 0 ? DOOR + prize - 1 : CARPET);
      const spot = cellOn(WORLD, to, 1 + 2 * between(random, 1, 5), 1 + 2 * between(random, 1, 3));
      if (prize >= 0) tiles[spot] = KEY + prize;
      built.push(to);
    }
    return { tiles, walker: walkerAt(cellOn(WORLD, first, 7, 5)), keys: 0 };
  },

  update(state, controls) {
    const { tiles, walker } = state;
    if (!walk(walker, controls, WORLD, (cell) => isOpen(state, cell))) return undefined;
    if (tiles[walker.cell] === CROWN) return 'won';
    if (tiles[walker.cell] === KEY + state.keys) {
      tiles[walker.cell] = CARPET;
      state.keys++;
    }
    return undefined;
  },

  draw({ tiles, walker, keys }, canvas) {
    const room = div(walker.cell, WORLD.columns * SCREEN.rows) * PLAN.columns + ((walker.cell % WORLD.columns) >> 4);
    const place = drawScreen(canvas, WORLD, walker, cycle(CARPETS, room), (cell, x, y) => {
      const tile = tiles[cell] ?? WALL;
      if (tile === CARPET) return;
      if (tile === WALL) canvas.centre(BRICKS, x, y, 0x9c8878);
      else if (tile === PLANT) canvas.centre(PLANT_POT, x, y, GREEN);
      else if (tile === TABLE) canvas.centre(SIDE_TABLE, x, y, 0xb98450);
      else if (tile === CROWN) canvas.centre(CROWN_ART, x, y, YELLOW);
      else if (tile < CROWN) {
        canvas.centre(KEY_ART, x, y + 10, cycle(KEY_COLOURS, tile - KEY));
        label(canvas, cycle(LETTERS, tile - KEY), x, y - 10, 3, WHITE);
      } else if (tile >= DOOR + keys) {
        canvas.rect(x - 19, y - 19, 38, 38, cycle(KEY_COLOURS, tile - DOOR));
        label(canvas, cycle(LETTERS, tile - DOOR), x, y, 3, BLACK);
      }
    });
    canvas.centre(GUEST(walker.stride), place.x, place.y, WHITE);
  },

  status: ({ keys }) => `KEYS: ${LETTERS.slice(0, keys).join(' ') || 'NONE'}`,

  solve(state, _controls, ticks) {
    if (!isReady(state.walker, ticks)) return {};
    const open = (cell: number) => isOpen(state, cell);
    return stepGrip(firstStep(WORLD, state.walker.cell, open, (cell) => state.tiles[cell] === KEY + state.keys));
  },
};
