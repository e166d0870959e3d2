import type { Game } from '../game.js';
import type { Grid } from '../grid.js';
import { cycle, div, range } from '../integer.js';
import { personIn } from '../kit/figures.js';
import { isReady, placeOf, type Walker, walk, walkerAt } from '../kit/walker.js';
import { type Random, shuffled } from '../random.js';
import { drawSky } from '../scenery.js';
import { ORANGE, RED, WHITE, YELLOW } from '../screen.js';
import { disc, sprite } from '../shapes.js';

const HILLS = 2;
const ROW: Grid = { left: 0, top: 0, columns: 20, rows: 1, size: 32 };
const COLUMNS = range(ROW.columns);
const TERRACE = 6;
const BASE_Y = 440;
/** The crates that each height of cliff takes. The highest needs a step up to its pile. */
const CRATES_FOR: Record<number, number> = { 2: 1, 3: 2, 4: 4 };
const BUILDER = personIn(YELLOW);
const CRATE = sprite('oooooooo oo####oo o#o##o#o o##oo##o o##oo##o o#o##o#o oo####oo oooooooo', 4, { o: 0x7a4a1e });
const FLAG = sprite('o####. o##### o####. o..... o..... o..... o..... o.....', 5, { o: WHITE });
const SUN = disc(36);

/** Heights of rock, and numbers of crates, column by column. */
interface Hill {
  rock: number[];
  crates: number[];
}

interface State {
  hills: Hill[];
  hill: number;
  walker: Walker;
  carrying: boolean;
}

function raiseHill(random: Random): Hill {
  const hill: Hill = { rock: [], crates: [] };
  let height = 0;
  for (const cliff of shuffled(random, [2, 3, 4])) {
    // No crate starts at the brink, where it would add to the cliff below.
    const spots = shuffled(random, range(TERRACE - 1).slice(1)).slice(0, CRATES_FOR[cliff]);
    hill.rock.push(...range(TERRACE).map(() => height));
    hill.crates.push(...range(TERRACE).map((column) => Number(spots.includes(column))));
    height += cliff;
  }
  hill.rock.push(height, height);
  hill.crates.push(0, 0);
  return hill;
}

function topOf({ rock, crates }: Hill, column: number): number {
  return cycle(rock, column) + cycle(crates, column);
}

/** The column where the solver next lifts or sets down a crate, or else the top of the cliff. */
function errandOf(hill: Hill, at: number, carrying: boolean): { column: number; acts: boolean } {
  const first = div(at, TERRACE) * TERRACE;
  const foot = first + TERRACE - 1;
  if (foot >= ROW.columns || topOf(hill, foot) + 1 >= topOf(hill, foot + 1)) return { column: foot + 1, acts: false };
  const step = Number(cycle(hill.rock, foot + 1) - cycle(hill.rock, foot) === 4);
  if (carrying) return { column: cycle(hill.crates, foot - 1) < step ? foot - 1 : foot, acts: true };
  const spare = (column: number) => column < foot && cycle(hill.crates, column) > (column === foot - 1 ? step : 0);
  return { column: COLUMNS.findLast(spare) ?? at, acts: true };
}

export const mason: Game<State> = {
  version: '1',
  title: 'Mason',
  brief:
    `Build steps of crates to reach the flag on each of ${HILLS} hills. LEFT and RIGHT walk, and go up or down by ` +
    'one block at most. SPACE lifts the crate under your feet, or sets the one you carry down under them. ' +
    'Any move can be taken back, and only the time limit loses.',
  tags: ['goal', 'forgiving', 'platforms', 'logic', 'keyboard'],
  pointer: false,

  start: (random) => ({
    hills: range(HILLS).map(() => raiseHill(random)),
    hill: 0,
    walker: walkerAt(0),
    carrying: false,
  }),

  update(state, controls) {
    const { walker } = state;
    const hill = cycle(state.hills, state.hill);
    const under = cycle(hill.crates, walker.cell);
    if (controls.pressed.has('SPACE') && (state.carrying || under > 0)) {
      hill.crates[walker.cell] = under + (state.carrying ? 1 : -1);
      state.carrying = !state.carrying;
    }
    if (walker.cell < ROW.columns - 1 || walker.stride > 1) {
      walk(walker, controls, ROW, (column) => Math.abs(topOf(hill, column) - topOf(hill, walker.cell)) <= 1);
      return undefined;
    }
    if (state.hill === HILLS - 1) return 'won';
    state.hill++;
    state.walker = walkerAt(0);
    state.carrying = false;
    return undefined;
  },

  draw(state, canvas) {
    const hill = cycle(state.hills, state.hill);
    const { size } = ROW;
    const yOf = (height: number) => BASE_Y - height * size;
    drawSky(canvas, [0x7ec8f0, 0x9bd6f2, 0xbce3ee, 0xe0ecd9, 0xfbe9c0]);
    canvas.centre(SUN, 90 + 140 * state.hill, 110, 0xfff6cf);
    for (const column of COLUMNS) {
      const rock = cycle(hill.rock, column);
      for (let block = -1; block <= rock; block++) {
        canvas.rect(column * size, yOf(block), size, size, (block + column) & 1 ? 0x8b8499 : 0x7c758c);
      }
      canvas.rect(column * size, yOf(rock), size, 8, 0x5cb85c);
      for (let top = rock + 1; top <= topOf(hill, column); top++)
        canvas.stamp(CRATE, column * size, yOf(top), 0xe2a555);
    }
    canvas.stamp(FLAG, 610, yOf(topOf(hill, ROW.columns - 1)) - FLAG.height, RED);
    const { x } = placeOf(state.walker, ROW);
    const feet = yOf(topOf(hill, div(x, size)));
    canvas.centre(BUILDER(state.walker.stride), x, feet - 18, ORANGE);
    if (state.carrying) canvas.centre(CRATE, x, feet - 52, 0xe2a555);
  },

  status: ({ hill }) => `HILL ${hill + 1}/${HILLS}`,

  solve({ hills, hill, walker, carrying }, _controls, ticks) {
    if (!isReady(walker, ticks) || walker.cell === ROW.columns - 1) return {};
    const { column, acts } = errandOf(cycle(hills, hill), walker.cell, carrying);
    return { flick: acts && column === walker.cell ? 'SPACE' : column < walker.cell ? 'LEFT' : 'RIGHT' };
  },
};
