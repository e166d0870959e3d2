import type { Game } from '../game.js';
import { clamp, cycle, div, range } from '../integer.js';
import { personIn, rightAndLeft } from '../kit/figures.js';
import { ACROSS, leanOf, steer } from '../kit/piloting.js';
import { between, pick } from '../random.js';
import { HEIGHT, ORANGE, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { sprite } from '../shapes.js';

const FLOORS = 32;
const STOREY = 96;
const FIRST_FLOOR = 360;
const HALF_GAP = 36;
const WALL = 24;
const SPEED = 4;
const FALL = 8;
/** The floors rise by `LIFT` pixels once in `LIFT_TICKS`. */
const LIFT = 8;
const LIFT_TICKS = 9;
const TEETH_Y = 64;
const MINER = personIn(YELLOW);
const TOOTH = sprite('######## ######## .######. .######. ..####.. ..####.. ...##... ...##...', 4);
const BELT_ARROWS = rightAndLeft('.....#... .....##.. .....###. ######### .....###. .....##.. .....#...', 2);

interface State {
  /** A belt carries whoever stands on it to the left (-1) or the right (1). */
  floors: { gap: number; belt: number }[];
  tick: number;
  x: number;
  /** How far down the shaft the feet are. */
  feet: number;
  /** The floor that is underfoot, or next below. */
  floor: number;
  /** How far down the shaft the top of the screen is. */
  scroll: number;
}

function depthOf(floor: number): number {
  return FIRST_FLOOR + floor * STOREY;
}

export const sinker: Game<State> = {
  version: '1',
  title: 'Sinker',
  brief:
    `Drop through ${FLOORS} rising floors. Hold LEFT or RIGHT to run to the gap in each; a floor with arrows is a ` +
    'belt that drags you along. You lose if a floor lifts you into the teeth at the top.',
  tags: ['goal', 'hostile', 'platforms', 'navigation', 'keyboard'],
  pointer: false,

  start(random) {
    let gap = 320;
    const floors = range(FLOORS).map((floor) => {
      const step = pick(random, [-1, 1]) * between(random, 110, 230);
      gap += gap + step < 80 || gap + step > WIDTH - 80 ? -step : step;
      return { gap, belt: floor < 2 ? 0 : between(random, -1, 1) };
    });
    return { floors, tick: 0, x: 320, feet: FIRST_FLOOR, floor: 0, scroll: 0 };
  },

  update(state, controls) {
    state.tick++;
    const { gap, belt } = cycle(state.floors, state.floor);
    const standing = state.feet === depthOf(state.floor);
    const run = SPEED * leanOf(controls, ACROSS) + (standing ? belt : 0);
    state.x = clamp(state.x + run, WALL + 16, WIDTH - WALL - 16);
    if (standing && Math.abs(state.x - gap) <= HALF_GAP - 6) state.floor++;
    state.feet = Math.min(state.feet + FALL, depthOf(state.floor));
    if (state.tick % LIFT_TICKS === 0) state.scroll += LIFT;
    // The view catches up with a miner who gets ahead of the floors.
    if (state.tick % 3 === 0 && state.feet - state.scroll > FIRST_FLOOR) state.scroll += 2 * LIFT;
    if (state.floor === FLOORS) return 'won';
    return state.feet - state.scroll - MINER(0).height < TEETH_Y ? 'lost' : undefined;
  },

  draw(state, canvas) {
    const { scroll } = state;
    canvas.rect(0, TOP, WIDTH, HEIGHT - TOP, 0x40294a);
    for (const x of [120, 304, 488]) canvas.rect(x, TOP, 32, HEIGHT, 0x4b3356);
    const first = Math.max(div(scroll - FIRST_FLOOR, STOREY), 0);
    for (let floor = first; floor < Math.min(first + 7, FLOORS); floor++) {
      const { gap, belt } = cycle(state.floors, floor);
      const y = depthOf(floor) - scroll;
      const colour = belt === 0 ? 0xb9773f : 0x2f8f9d;
      canvas.rect(0, y, gap - HALF_GAP, 16, colour);
      canvas.rect(gap + HALF_GAP, y, WIDTH, 16, colour);
      for (let x = 48; x < WIDTH - WALL; x += 64) {
        if (Math.abs(x - gap) < HALF_GAP + 10) continue;
        if (belt === 0) canvas.rect(x, y, 4, 16, 0x7d4a26);
        else canvas.centre(cycle(BELT_ARROWS, Number(belt < 0)), x, y + 8, WHITE);
      }
    }
    canvas.centre(MINER(state.x >> 2), state.x, state.feet - scroll - 18, ORANGE);
    for (const x of [0, WIDTH - WALL]) canvas.rect(x, TOP, WALL, HEIGHT, 0x76566f);
    for (let x = 0; x < WIDTH; x += TOOTH.width) canvas.stamp(TOOTH, x, TEETH_Y - TOOTH.height + 4, 0xd9dde8);
  },

  status: ({ floor }) => `FLOORS ${floor}/${FLOORS}`,

  solve(state, controls, ticks) {
    const off = cycle(state.floors, state.floor).gap - state.x;
    // Running over the gap is enough, so it aims at the far edge.
    return { hold: steer(controls, ACROSS, off + Math.sign(off) * HALF_GAP, SPEED * ticks) };
  },
};
