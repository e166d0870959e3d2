import { label } from '../font.js';
import type { Game } from '../game.js';
import { cycle, div, range } from '../integer.js';
import { drawSupply } from '../kit/bars.js';
import { drawPlate, personIn } from '../kit/figures.js';
import { firstStep } from '../kit/routes.js';
import { drawScreen, SCREEN, worldOf } from '../kit/screens.js';
import { stepGrip } from '../kit/steps.js';
import { isReady, type Walker, walk, walkerAt } from '../kit/walker.js';
import { between, pick, shuffled } from '../random.js';
import { BLACK, ORANGE, YELLOW } from '../screen.js';
import { sprite } from '../shapes.js';

const WORLD = worldOf(3, 2);
const LETTERS = 5;
const LETTER_TICKS = 1500;
const NAMES = ['ASH', 'BAY', 'CEDAR', 'ELM', 'FIR', 'HAZEL', 'LIME', 'MAPLE', 'OAK', 'PINE', 'ROWAN', 'YEW'];
const STREET_ROWS = [3, 8, 14, 19];
/** On each screen, the columns of the doors, and that of the lane that joins the streets. */
const DOORS = [1, 3, 5, 10, 12, 14];
const LANE = [7, 8];
const HOUSES = 3 * DOORS.length;
const CARRIER = personIn(0x24346a);
const HOUSE = sprite('...###... .#######. ######### .wwwwwww. .wwwwwww. .wwwwwww. .wbwddww. .wwwddww.', 8, {
  w: 0xf7ecd4,
  b: 0x7ec8f0,
  d: 0x7a4a1e,
});
const BUSH = sprite('.###. ##p## ##### .###.', 6, { p: 0xffd9e8 });
const ROOFS = [0xc8553d, 0x4a6fa5, 0x8a5fa8, 0xd9913b, 0x3f7f74];

interface State {
  streets: string[];
  /** The cell in front of each letter's door. */
  doors: number[];
  posted: number;
  mistakes: number;
  timeLeft: number;
  walker: Walker;
  /** Ticks for which the answer to the last letter still shows: above 0 for thanks, and below for a refusal. */
  answer: number;
}

function streetOf(cell: number): number {
  return STREET_ROWS.indexOf(div(cell, WORLD.columns));
}

/** The number of the house whose door is at this cell, or 0. */
function numberAt(cell: number): number {
  const door = DOORS.indexOf(cell % SCREEN.columns);
  return door < 0 || streetOf(cell) < 0 ? 0 : div(cell % WORLD.columns, SCREEN.columns) * DOORS.length + door + 1;
}

const CELLS = range(WORLD.columns * WORLD.rows);
const ROADS = CELLS.map((cell) => streetOf(cell) >= 0 || LANE.includes(cell % SCREEN.columns));
const NUMBERS = CELLS.map(numberAt);
const isRoad = (cell: number) => ROADS[cell] === true;

export const postie: Game<State> = {
  version: '1',
  title: 'Postie',
  brief:
    `Deliver ${LETTERS} letters in a town of six screens; the top bar gives each address. Streets run in ` +
    'alphabetical order from top to bottom, each with its houses above it and its name below, and numbers grow to ' +
    'the right. Walk with the arrows, and press SPACE just below the door. You lose at the third wrong door, or if ' +
    'the time for a letter runs out.',
  tags: ['quota', 'hostile', 'exploring', 'reading', 'navigation', 'keyboard'],
  pointer: false,

  start(random) {
    const streets = shuffled(random, NAMES).slice(0, STREET_ROWS.length).sort();
    const order = shuffled(random, STREET_ROWS);
    const doors = range(LETTERS).map((letter) => {
      const house = between(random, 0, HOUSES - 1);
      return cycle(order, letter) * WORLD.columns + div(house, DOORS.length) * SCREEN.columns + cycle(DOORS, house);
    });
    const walker = walkerAt(pick(random, STREET_ROWS) * WORLD.columns + SCREEN.columns + 7);
    return { streets, doors, posted: 0, mistakes: 0, timeLeft: LETTER_TICKS, walker, answer: 0 };
  },

  update(state, controls) {
    const { walker } = state;
    state.timeLeft--;
    state.answer -= Math.sign(state.answer);
    if (controls.pressed.has('SPACE') && numberAt(walker.cell) > 0 && state.answer <= 0) {
      const right = walker.cell === state.doors[state.posted];
      state.answer = right ? 40 : -40;
      if (right) {
        state.posted++;
        state.timeLeft = LETTER_TICKS;
      } else state.mistakes++;
    }
    walk(walker, controls, WORLD, isRoad);
    return state.posted === LETTERS ? 'won' : state.mistakes === 3 || state.timeLeft === 0 ? 'lost' : undefined;
  },

  draw({ streets, walker, timeLeft, answer }, canvas) {
    const place = drawScreen(canvas, WORLD, walker, 0x7cc56a, (cell, x, y) => {
      const number = NUMBERS[cell];
      if (isRoad(cell)) canvas.rect(x - 20, y - 20, 40, 40, 0xb9b3ae);
      else if (cell % SCREEN.columns === 3 && isRoad(cell - WORLD.columns)) {
        drawPlate(canvas, `${cycle(streets, streetOf(cell - WORLD.columns))} ST`, x, y - 4, 0x1f5a3c);
      } else if (cell % 5 === 0 && x > 360 && isRoad(cell - WORLD.columns)) canvas.centre(BUSH, x, y, 0x3c9450);
      if (!number) return;
      canvas.centre(HOUSE, x, y - 52, cycle(ROOFS, cell));
      label(canvas, `${number}`, x, y - 48, 2, BLACK);
    });
    canvas.centre(CARRIER(walker.stride), place.x, place.y, YELLOW);
    if (answer !== 0) drawPlate(canvas, answer > 0 ? 'THANKS!' : 'NOT MINE', place.x, place.y - 32, BLACK);
    drawSupply(canvas, 'TIME', timeLeft, LETTER_TICKS, timeLeft * 4 < LETTER_TICKS ? ORANGE : YELLOW);
  },

  status({ streets, doors, posted, mistakes }) {
    const door = cycle(doors, Math.min(posted, LETTERS - 1));
    return `TO ${numberAt(door)} ${cycle(streets, streetOf(door))} ST   ${posted}/${LETTERS}   WRONG ${mistakes}`;
  },

  solve({ doors, posted, walker }, _controls, ticks) {
    if (!isReady(walker, ticks)) return {};
    const isDoor = (cell: number) => cell === doors[posted];
    return isDoor(walker.cell) ? { flick: 'SPACE' } : stepGrip(firstStep(WORLD, walker.cell, isRoad, isDoor));
  },
};
