import { axisOf, type Point } from '../controls.js';
import type { Game } from '../game.js';
import { cycle, div, range } from '../integer.js';
import { drawPlate } from '../kit/figures.js';
import { between, pick, type Random } from '../random.js';
import { drawSky } from '../scenery.js';
import { RED, WHITE, YELLOW } from '../screen.js';
import { INK, shapeOf, sprite } from '../shapes.js';

const SLABS = 72;
/** A slab is this many units square, and the ball rolls one in a tick. */
const SIDE = 30;
const HALF_WIDTH = 48;
const HALF_DEPTH = 24;
/** The path strays at most this many slabs from the middle of the screen. */
const STRAY = 5;
const FALL_TICKS = 30;
const PAUSE_TICKS = 70;
const SLAB = shapeOf(24, 20, 4, (x, y) => {
  const inset = Math.abs(2 * x - 23) >> 2;
  if (y < inset || y >= 20 - inset) return undefined;
  return y < 12 - inset ? INK : x < 12 ? 0xc0688c : 0x8a4a7c;
});
const BALL = sprite('..###.. .ww###. #ww#### ####### ######d .####d. ..ddd..', 4, { w: WHITE, d: 0x143a8a });
const SHADOW = sprite('.####. ###### .####.', 4);
const FLAG = sprite('w#### w###. w#... w.... w.... w....', 8, { w: 0x3a2a50 });
const CLOUD = sprite('...####.... .#########. ###########', 10);

/** On the ground, x runs down to the right of the screen and y down to the left. */
interface State extends Point {
  slabs: Point[];
  /** 1 to roll down to the right, and -1 down to the left. */
  way: number;
  /** The slab that the ball is on, or fell from. */
  slab: number;
  falling: number;
  pause: number;
  lives: number;
}

function pave(random: Random): Point[] {
  const slabs = [{ x: 0, y: 0 }];
  for (let way = pick(random, [-1, 1]); slabs.length <= SLABS; way = -way) {
    for (const _ of range(slabs.length === 1 ? 3 : between(random, 1, 4))) {
      const { x, y } = cycle(slabs, -1);
      if (Math.abs(x - y + way) <= STRAY) slabs.push(way > 0 ? { x: x + 1, y } : { x, y: y + 1 });
    }
  }
  return slabs.slice(0, SLABS + 1);
}

function exitOf({ slabs, slab }: State): number {
  return cycle(slabs, slab + 1).x > cycle(slabs, slab).x ? 1 : -1;
}

/** Rests the ball in the middle of its slab, ready to roll the right way. */
function rest(state: State): State {
  const { x, y } = cycle(state.slabs, state.slab);
  state.x = x * SIDE + (SIDE >> 1);
  state.y = y * SIDE + (SIDE >> 1);
  state.way = exitOf(state);
  state.pause = PAUSE_TICKS;
  return state;
}

export const causeway: Game<State> = {
  version: '1',
  title: 'Causeway',
  brief:
    'Keep the rolling ball on the zigzag path as far as the flag. LEFT sends it down to the left and RIGHT down to ' +
    'the right, so press while it is on a corner slab. You lose at your third fall.',
  tags: ['goal', 'hostile', '3d', 'timing', 'keyboard'],
  pointer: false,

  start: (random) => rest({ slabs: pave(random), x: 0, y: 0, way: 1, slab: 0, falling: 0, pause: 0, lives: 3 }),

  update(state, { pressed }) {
    if (state.falling > 0) {
      if (++state.falling < FALL_TICKS) return undefined;
      state.falling = 0;
      rest(state);
      return --state.lives === 0 ? 'lost' : undefined;
    }
    state.way = axisOf(pressed, 'LEFT', 'RIGHT') || state.way;
    if (state.pause > 0) state.pause--;
    else if (state.way > 0) state.x++;
    else state.y++;
    const under = { x: div(state.x, SIDE), y: div(state.y, SIDE) };
    const slab = state.slabs[under.x + under.y];
    if (slab?.x === under.x) state.slab = under.x + under.y;
    else state.falling = 1;
    return state.slab === SLABS ? 'won' : undefined;
  },

  draw({ slabs, slab, x, y, way, falling, pause }, canvas) {
    const depth = div((x + y) * HALF_DEPTH, SIDE);
    const top = 168 - (depth & ~3);
    drawSky(canvas, [0x9fe3e0, 0x8ad6de, 0x76c6dc, 0x66b3d8, 0x5a9fd2]);
    for (const at of [70, 250, 560]) canvas.centre(CLOUD, at, 90 + (at % 300), 0xdff7f7);
    for (let index = Math.max(slab - 9, 0); index <= Math.min(slab + 14, SLABS); index++) {
      const at = cycle(slabs, index);
      const middle = 320 + (at.x - at.y) * HALF_WIDTH;
      const corner = top + index * HALF_DEPTH;
      canvas.stamp(SLAB, middle - HALF_WIDTH, corner, index === SLABS ? YELLOW : index & 1 ? 0xfff0dc : 0xf9d5b8);
      if (index === SLABS) canvas.stamp(FLAG, middle - 4, corner + HALF_DEPTH - FLAG.height, RED);
    }
    const across = 320 + div((x - y) * HALF_WIDTH, SIDE) + way * falling;
    if (falling === 0) canvas.centre(SHADOW, across, 168, 0xc9a08c);
    canvas.centre(BALL, across, 156 + ((falling * falling) >> 2), 0x2a62d8);
    if (pause > 0) drawPlate(canvas, 'READY', across, 116);
  },

  status: ({ slab, lives }) => `SLABS ${slab}/${SLABS}   LIVES ${lives}`,

  solve(state) {
    const way = exitOf(state);
    return state.falling > 0 || way === state.way ? {} : { flick: way < 0 ? 'LEFT' : 'RIGHT' };
  },
};
