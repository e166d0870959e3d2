import type { Game } from '../game.js';
import { middleOf } from '../grid.js';
import { div, range } from '../integer.js';
import { drawPlate, personIn } from '../kit/figures.js';
import { firstStep } from '../kit/routes.js';
import { SCREEN } from '../kit/screens.js';
import { stepGrip } from '../kit/steps.js';
import { isReady, placeOf, type Walker, walk, walkerAt } from '../kit/walker.js';
import { between, type Random, shuffled } from '../random.js';
import { BLACK, BLUE, GREEN, HEIGHT, RED, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { sprite } from '../shapes.js';

const COINS = 22;
const { columns: COLUMNS } = SCREEN;
const CELLS = range(COLUMNS * SCREEN.rows);
const LAIR = { column: 8, row: 5 };
const DRAGON_CELL = LAIR.row * COLUMNS + LAIR.column;
/** The columns and rows, counted from the dragon, of the pillars before each is moved by up to one tile. */
// biome-ignore format: a table
const RING = [[-6, -1], [-4, -3], [-1, -4], [3, -3], [5, -1], [3, 2], [-1, 3], [-4, 2]] as const;
const STIR_TICKS = 150;
const FIRE_TICKS = 40;
const THIEF = personIn(BLUE);
const DRAGON = `.y..........y. .yy.######.yy. w..########..w ww.#ee##ee#.ww www########www
  wwww######wwww ww.w#o##o#w.ww w...######...w .....t..t.....`;
const DRAGON_COLOURS = { y: YELLOW, w: 0x2a7f52, o: BLACK, t: WHITE };
const ASLEEP = sprite(DRAGON, 6, { ...DRAGON_COLOURS, e: 0x2a7f52 });
const AWAKE = sprite(DRAGON, 6, { ...DRAGON_COLOURS, e: RED });
const PILLAR = sprite('######## .#l##d#. .#l##d#. .#l##d#. .#l##d#. .#l##d#. .#l##d#. ########', 5, {
  l: WHITE,
  d: 0x8f8aa8,
});
const COIN = sprite('.###. #w### #w### ##### .###.', 4, { w: WHITE });
const FLAME = sprite('..#. .##. #yy# .yy.', 8, { y: YELLOW });
const HATCH = sprite('#...#... ........ ..#...#. ........ #...#... ........ ..#...#. ........', 5);

interface State {
  pillars: number[];
  /** For each cell, a pillar that hides it from the dragon, or -1. */
  cover: number[];
  coins: number[];
  walker: Walker;
  /** Ticks until the dragon breathes. They go on below 0 while it does. */
  fuse: number;
  lives: number;
  burnt: boolean;
  random: Random;
}

function fromLair(cell: number): [number, number] {
  return [(cell % COLUMNS) - LAIR.column, div(cell, COLUMNS) - LAIR.row];
}

/** A pillar hides a cell beyond it if the dragon's line to that cell passes within about half a tile of it. */
function coverOf(pillars: readonly number[]): number[] {
  const places = pillars.map(fromLair);
  return CELLS.map((cell) => {
    const [x, y] = fromLair(cell);
    const hiding = places.findIndex(([px, py]) => {
      const aside = x * py - y * px;
      return x * px + y * py > px * px + py * py && 3 * aside * aside <= x * x + y * y;
    });
    return pillars[hiding] ?? -1;
  });
}

function isOpen(pillars: readonly number[], cell: number): boolean {
  const underDragon = Math.abs(cell - DRAGON_CELL) <= 1;
  return !underDragon && !pillars.includes(cell);
}

export const heist: Game<State> = {
  version: '1',
  title: 'Heist',
  brief:
    `Steal ${COINS} coins from a sleeping dragon. Walk with the arrows. When it wakes and counts down, hide on a ` +
    'dark dotted tile behind a pillar; the fire then destroys that pillar. You lose the third time that you are burnt.',
  tags: ['quota', 'hostile', 'timing', 'navigation', 'keyboard'],
  pointer: false,

  start(random) {
    const pillars = RING.map(
      ([x, y]) => DRAGON_CELL + x + between(random, 0, 1) + (y + between(random, 0, 1)) * COLUMNS,
    );
    const walker = walkerAt(DRAGON_CELL + 2 * COLUMNS);
    // No coin lies where the dragon or its words would hide it.
    const inView = (cell: number) => fromLair(cell).some((offset) => Math.abs(offset) > 1);
    const floor = CELLS.filter((cell) => inView(cell) && isOpen(pillars, cell) && cell !== walker.cell);
    const coins = shuffled(random, floor).slice(0, COINS);
    return { pillars, cover: coverOf(pillars), coins, walker, fuse: 400, lives: 3, burnt: false, random };
  },

  update(state, controls) {
    const { walker } = state;
    state.fuse--;
    if (state.fuse > 0 && walk(walker, controls, SCREEN, (cell) => isOpen(state.pillars, cell))) {
      state.coins = state.coins.filter((coin) => coin !== walker.cell);
    } else if (state.fuse === 0) {
      walker.stride = 0;
      state.burnt = state.cover[walker.cell] === -1;
      if (state.burnt) state.lives--;
    } else if (state.fuse === -FIRE_TICKS) {
      state.pillars = state.pillars.filter((pillar) => pillar !== state.cover[walker.cell]);
      state.cover = coverOf(state.pillars);
      state.fuse = STIR_TICKS + between(state.random, 220, 340);
    }
    return state.lives === 0 ? 'lost' : state.coins.length === 0 ? 'won' : undefined;
  },

  draw({ pillars, cover, coins, walker, fuse, burnt }, canvas) {
    const awake = fuse <= STIR_TICKS;
    canvas.rect(0, TOP, WIDTH, HEIGHT - TOP, fuse <= 0 ? 0xc93a1e : awake ? 0x9a5a4a : 0x6a5578);
    for (const cell of CELLS) {
      if (cover[cell] === -1 && fuse > 0) continue;
      const { x, y } = middleOf(SCREEN, cell);
      if (cover[cell] === -1) canvas.centre(FLAME, x, y, 0xf58a2e);
      else {
        canvas.rect(x - 20, y - 20, 40, 40, 0x231c38);
        canvas.centre(HATCH, x, y, 0x453a68);
      }
    }
    for (const { x, y } of coins.map((coin) => middleOf(SCREEN, coin))) canvas.centre(COIN, x, y, YELLOW);
    for (const { x, y } of pillars.map((pillar) => middleOf(SCREEN, pillar))) canvas.centre(PILLAR, x, y, 0xcfc9de);
    const lair = middleOf(SCREEN, DRAGON_CELL);
    canvas.rect(lair.x - 60, lair.y - 12, 120, 32, 0xc9962a);
    canvas.centre(awake ? AWAKE : ASLEEP, lair.x, lair.y - 8, GREEN);
    const cry = fuse <= 0 ? (burnt ? 'BURNT!' : 'SAFE') : awake ? `HIDE! ${div(fuse + 49, 50)}` : 'ZZZ';
    const { x, y } = placeOf(walker, SCREEN);
    canvas.centre(THIEF(walker.stride), x, y, WHITE);
    drawPlate(canvas, cry, lair.x, lair.y - 48, awake ? RED : BLACK);
  },

  status: ({ coins, lives }) => `COINS ${COINS - coins.length}/${COINS}   LIVES ${lives}`,

  solve({ pillars, cover, coins, walker, fuse }, _controls, ticks) {
    if (fuse <= 0 || !isReady(walker, ticks)) return {};
    const isGoal = (cell: number) => (fuse <= STIR_TICKS ? cover[cell] !== -1 : coins.includes(cell));
    return stepGrip(firstStep(SCREEN, walker.cell, (cell) => isOpen(pillars, cell), isGoal));
  },
};
