import type { Game } from '../game.js';
import { cycle, div, mod, range, zigzag } from '../integer.js';
import { personIn, rightAndLeft } from '../kit/figures.js';
import { firstStep } from '../kit/routes.js';
import { SCREEN } from '../kit/screens.js';
import { stepGrip } from '../kit/steps.js';
import { near } from '../kit/vectors.js';
import { isReady, placeOf, type Walker, walk, walkerAt } from '../kit/walker.js';
import { between, pick, type Random } from '../random.js';
import { BLACK, HEIGHT, ORANGE, PINK, RED, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { rounded, sprite } from '../shapes.js';

const TOWERS = 2;
const { columns: COLUMNS, size: SIZE } = SCREEN;
/** Odd rows are floors, and a ladder crosses each even row. The top floor has the bell, and no rat. */
const RAT_ROWS = [9, 7, 5, 3];
const LADDER_ROWS = [10, 8, 6, 4, 2];
const RUN = 600;
const BITE = 26;
/** The solver allows this long for each step of a dash. */
const SLOW_STEP = 14;
const RINGER = personIn(WHITE);
const RATS = rightAndLeft('......p... ..######.. p######o#p p.######.. ...p..p...', 4, { p: PINK, o: RED });
const LADDER = sprite('#......# ######## #......# #......# #......#', 4);
const BELL = sprite('...##... ..####.. .#w####. .#w####. .######. ######## ...oo...', 5, { o: BLACK, w: WHITE });
const WINDOW = rounded(24, 44, 12);

interface Tower {
  /** The cell of each ladder, from the bottom up. */
  ladders: number[];
  rats: number[];
  bell: number;
}

interface State {
  towers: Tower[];
  tower: number;
  tick: number;
  walker: Walker;
  /** The ladder that the ringer was last on, to which a bite sends it back. */
  refuge: number;
  lives: number;
  dazed: number;
}

function buildTower(random: Random): Tower {
  let column = between(random, 3, 12);
  const along = () => {
    const step = pick(random, [-1, 1]) * between(random, 3, 5);
    column += column + step < 1 || column + step > COLUMNS - 2 ? -step : step;
    return column;
  };
  const ladders = LADDER_ROWS.map((row) => row * COLUMNS + along());
  return { ladders, rats: RAT_ROWS.map(() => between(random, 0, 2 * RUN)), bell: COLUMNS + along() };
}

function ratX({ rats }: Tower, floor: number, tick: number): number {
  return 20 + zigzag(cycle(rats, floor) + 2 * (tick & ~3), RUN);
}

function rowY(row: number): number {
  return SCREEN.top + row * SIZE + 20;
}

function isOpen({ ladders }: Tower, cell: number): boolean {
  return div(cell, COLUMNS) % 2 === 1 || ladders.includes(cell);
}

/** Whether the rat keeps away from the stretch between two ladders for as long as the dash takes. */
function isClear(tower: Tower, floor: number, tick: number): boolean {
  const ends = [floor, floor + 1].map((ladder) => (cycle(tower.ladders, ladder) % COLUMNS) * SIZE + 20);
  const [left, right] = [Math.min(...ends), Math.max(...ends)];
  for (let ahead = 0; ahead <= (div(right - left, SIZE) + 3) * SLOW_STEP; ahead += 4) {
    const x = ratX(tower, floor, tick + ahead);
    if (x > left - BITE - 4 && x < right + BITE + 4) return false;
  }
  return true;
}

export const belfry: Game<State> = {
  version: '1',
  title: 'Belfry',
  brief:
    `Climb to the bell at the top of each of ${TOWERS} towers. LEFT and RIGHT walk, and UP and DOWN climb ladders. ` +
    'A rat runs along each floor, but cannot reach you one step up a ladder. You lose at the third bite.',
  tags: ['goal', 'strict', 'platforms', 'timing', 'prediction', 'keyboard'],
  pointer: false,

  start(random) {
    const towers = range(TOWERS).map(() => buildTower(random));
    const refuge = cycle(cycle(towers, 0).ladders, 0);
    return { towers, tower: 0, tick: 0, walker: walkerAt(refuge), refuge, lives: 3, dazed: 0 };
  },

  update(state, controls) {
    const { walker } = state;
    const tower = cycle(state.towers, state.tower);
    state.tick++;
    if (state.dazed > 0) state.dazed--;
    else walk(walker, controls, SCREEN, (cell) => isOpen(tower, cell));
    if (tower.ladders.includes(walker.cell)) state.refuge = walker.cell;
    const place = placeOf(walker, SCREEN);
    if (RAT_ROWS.some((row, floor) => near(place, { x: ratX(tower, floor, state.tick), y: rowY(row) }, BITE))) {
      state.lives--;
      state.dazed = 40;
      state.walker = walkerAt(state.refuge);
    } else if (walker.cell === tower.bell && walker.stride <= 1) {
      if (state.tower === TOWERS - 1) return 'won';
      state.refuge = cycle(cycle(state.towers, ++state.tower).ladders, 0);
      state.walker = walkerAt(state.refuge);
    }
    return state.lives === 0 ? 'lost' : undefined;
  },

  draw(state, canvas) {
    const tower = cycle(state.towers, state.tower);
    canvas.rect(0, TOP, WIDTH, HEIGHT - TOP, cycle([0x3a3153, 0x2b4050], state.tower));
    for (const row of [1, ...RAT_ROWS]) {
      for (let x = 60 + 50 * (row & 2); x < WIDTH; x += 210) canvas.centre(WINDOW, x, rowY(row) - 22, 0x1a1c3a);
      canvas.rect(0, rowY(row) + 20, WIDTH, 12, 0x94623a);
    }
    for (const cell of tower.ladders) {
      const y = rowY(div(cell, COLUMNS)) - 20;
      for (const rung of range(4)) canvas.stamp(LADDER, (cell % COLUMNS) * SIZE + 4, y + 20 * rung, 0xe6c079);
    }
    const bellX = (tower.bell % COLUMNS) * SIZE + 20;
    canvas.rect(bellX - 2, TOP, 4, 40, 0xe6c079);
    canvas.centre(BELL, bellX, rowY(1) - 12, YELLOW);
    for (const [floor, row] of RAT_ROWS.entries()) {
      const back = mod(cycle(tower.rats, floor) + 2 * (state.tick & ~3), 2 * RUN) >= RUN;
      canvas.centre(cycle(RATS, Number(back)), ratX(tower, floor, state.tick), rowY(row) + 10, 0xb4b4c4);
    }
    const { x, y } = placeOf(state.walker, SCREEN);
    canvas.centre(RINGER(state.walker.stride), x, y + 2, state.dazed & 4 ? WHITE : ORANGE);
  },

  status: ({ tower, lives }) => `TOWER ${tower + 1}/${TOWERS}   LIVES ${lives}`,

  solve({ towers, tower: index, walker, tick, dazed }, _controls, ticks) {
    const tower = cycle(towers, index);
    const floor = tower.ladders.indexOf(walker.cell);
    if (dazed > 0 || !isReady(walker, ticks)) return {};
    if (floor >= 0 && floor < RAT_ROWS.length && !isClear(tower, floor, tick)) return {};
    const open = (cell: number) => isOpen(tower, cell);
    return stepGrip(firstStep(SCREEN, walker.cell, open, (cell) => cell === tower.bell));
  },
};
