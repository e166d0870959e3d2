import type { Point } from '../controls.js';
import type { Game } from '../game.js';
import { clamp, cycle, div, range, zigzag } from '../integer.js';
import { drawSupply } from '../kit/bars.js';
import { drawPlate } from '../kit/figures.js';
import { ACROSS, leanOf, steer, UPRIGHT } from '../kit/piloting.js';
import { near } from '../kit/vectors.js';
import { between } from '../random.js';
import { drawSky } from '../scenery.js';
import { BLACK, HEIGHT, ORANGE, PINK, RED, TEAL, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { sprite } from '../shapes.js';

/** The sea is this many screens wide and two deep, with a pearl in each stretch. */
const STRETCHES = 4;
const VIEW = HEIGHT - TOP;
const SURFACE = 88;
const LEDGE = 80;
const LEDGES = div(WIDTH, LEDGE);
const SPEED = 3;
const FULL_AIR = 900;
const STING = 5;
const SWIMMER = sprite('.y.###.. .y#www#. .y#www#. .yy###.. .y#####. ..#####. ..#...#. .oo...oo', 4, {
  y: YELLOW,
  w: 0xbfefff,
  o: BLACK,
});
const JELLY = sprite('..####.. .######. #o####o# ######## #.#..#.# .#.##.#. #......#', 5, { o: BLACK });
const CLAM = sprite('.######. ##....## #..ww..# ...ww... ######## .######.', 5, { w: WHITE });
const BUBBLE = sprite('.#. #.# .#.', 4);
const WEED = sprite('.#... #...# #..#. .#.#. .#..# #..#. #..#.', 4);

interface State extends Point {
  /** The depth of the bed at each ledge. */
  bed: number[];
  pearls: Point[];
  jellies: Point[];
  tick: number;
  air: number;
  stung: boolean;
}

function drifted({ x, y }: Point, tick: number): Point {
  return { x: x + 4 * zigzag((tick >> 3) + y, 40) - 80, y };
}

function floorAt({ bed }: State, x: number): number {
  return cycle(bed, div(x, LEDGE)) - 16;
}

export const diver: Game<State> = {
  version: '1',
  title: 'Diver',
  brief:
    `Fetch ${STRETCHES} pearls from a sea that is ${STRETCHES} screens wide and 2 deep, then come up. ` +
    'Swim with the arrows; bubbles rise above each pearl. ' +
    'The surface refills your air and jellyfish drain it, and you lose when it runs out.',
  tags: ['quota', 'hostile', 'exploring', 'navigation', 'keyboard'],
  pointer: false,

  start(random) {
    const bed = range(STRETCHES * LEDGES).map(() => 8 * between(random, 80, 106));
    const pearls = range(STRETCHES).map((stretch) => {
      const ledge = stretch * LEDGES + between(random, 1, LEDGES - 2);
      return { x: ledge * LEDGE + (LEDGE >> 1), y: cycle(bed, ledge) - 16 };
    });
    const jellies = range(4 * STRETCHES).map((jelly) => ({
      x: 160 * jelly + between(random, 40, 120),
      y: jelly & 1 ? between(random, 220, 400) : between(random, 490, 590),
    }));
    return { bed, pearls, jellies, x: between(random, 700, 1200), y: 160, tick: 0, air: FULL_AIR, stung: false };
  },

  update(state, controls) {
    state.tick++;
    const x = clamp(state.x + SPEED * leanOf(controls, ACROSS), 16, STRETCHES * WIDTH - 16);
    if (state.y <= floorAt(state, x)) state.x = x;
    state.y = clamp(state.y + SPEED * leanOf(controls, UPRIGHT), SURFACE, floorAt(state, state.x));
    state.stung = state.jellies.some(
      (jelly) => Math.abs(jelly.y - state.y) < 30 && near(state, drifted(jelly, state.tick), 30),
    );
    const breathing = state.y === SURFACE;
    state.air = clamp(state.air + (breathing ? 15 : state.stung ? -STING : -1), 0, FULL_AIR);
    state.pearls = state.pearls.filter((pearl) => !near(state, pearl, 34));
    return state.air === 0 ? 'lost' : breathing && state.pearls.length === 0 ? 'won' : undefined;
  },

  draw(state, canvas) {
    const stretch = div(state.x, WIDTH);
    const deep = state.y >= VIEW;
    const left = stretch * WIDTH;
    const down = deep ? TOP - VIEW : TOP;
    drawSky(canvas, deep ? [0x155590, 0x124880, 0x103b6e, 0x0e2f5c] : [0x35b0d4, 0x2a9ac8, 0x2182b8, 0x1a69a4]);
    canvas.rect(0, down, WIDTH, SURFACE, 0xffe7bd);
    canvas.rect(0, down + SURFACE, WIDTH, 4, WHITE);
    for (let ledge = 0; ledge < LEDGES; ledge++) {
      const y = down + cycle(state.bed, stretch * LEDGES + ledge);
      canvas.rect(ledge * LEDGE, y, LEDGE, VIEW, 0x54466b);
      canvas.rect(ledge * LEDGE, y, LEDGE, 8, 0xd9bf86);
      if (y & 8) canvas.stamp(WEED, ledge * LEDGE, y - WEED.height, 0x2f9e6e);
    }
    for (const { x, y } of state.pearls) {
      canvas.centre(CLAM, x - left, y + down, 0xc9a0f0);
      for (let at = y - 30 - 16 * ((state.tick >> 4) % 6); at > SURFACE + 8; at -= 96) {
        canvas.centre(BUBBLE, x - left, at + down, 0xd6f4ff);
      }
    }
    for (const jelly of state.jellies) canvas.centre(JELLY, drifted(jelly, state.tick).x - left, jelly.y + down, PINK);
    canvas.centre(SWIMMER, state.x - left, state.y + down, state.stung ? WHITE : ORANGE);
    if (state.stung) drawPlate(canvas, 'OW!', state.x - left, state.y + down - 32, RED);
    drawSupply(canvas, 'AIR', state.air, FULL_AIR, TEAL);
    for (const box of range(STRETCHES)) canvas.rect(520 + 28 * box, 48, 24, 22, BLACK);
    canvas.rect(524 + 28 * stretch, deep ? 60 : 50, 16, 8, ORANGE);
  },

  status: ({ pearls }) => `PEARLS ${STRETCHES - pearls.length}/${STRETCHES}${pearls.length === 0 ? '   SWIM UP' : ''}`,

  solve(state, controls, ticks) {
    const pearl = state.pearls[0];
    if (!pearl) return { hold: ['UP'] };
    // It sets off with full lungs, and turns back while it can still afford two stings.
    const needed = state.y === SURFACE ? FULL_AIR - 1 : div(2 * pearl.y - state.y - SURFACE, SPEED) + 200;
    const dives = Math.abs(pearl.x - state.x) <= 30 && state.air > needed;
    return { hold: [dives ? 'DOWN' : 'UP', ...steer(controls, ACROSS, pearl.x - state.x, SPEED * ticks)] };
  },
};
