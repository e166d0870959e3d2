import type { Game } from '../game.js';
import { clamp, cycle, div, range, zigzag } from '../integer.js';
import { ACROSS, leanOf, steer } from '../kit/piloting.js';
import { between, pick } from '../random.js';
import { drawSky } from '../scenery.js';
import { BLACK, HEIGHT, PINK, RED, WHITE, WIDTH, YELLOW } from '../screen.js';
import { disc, sprite } from '../shapes.js';

const CLOUDS = 30;
const RISE = 80;
/** The rabbit's height and speed are in this many parts of a pixel. */
const FINE = 20;
const BOUNCE = 120;
const GRAVITY = 3;
const SPEED = 3;
const REACH = 52;
/** The flood is never further than this below the camera. */
const FLOOD_LAG = 200;
const BASE_Y = 360;
const RABBIT = sprite('.#..#. .#..#. .####. #o##o# ##pp## .####. rrrrrr ..oo.. ..oo.. ..oo..', 4, {
  o: BLACK,
  p: PINK,
  r: RED,
});
const CLOUD = sprite('...#######... .###########. ############# .sss#####sss. ....sssss....', 8, { s: 0xd3d9f7 });
const STAR = sprite('...#... ..###.. ####### .#####. .##.##. .#...#.', 6);
const WAVE = sprite('..ww.... ww##wwww ########', 8, { w: 0x9fd4ff });
const SUN = disc(44);

interface State {
  clouds: number[];
  tick: number;
  x: number;
  height: number;
  climb: number;
  /** The cloud of the last bounce. */
  level: number;
  camera: number;
  flood: number;
}

/** Every third cloud drifts from side to side. */
function cloudX({ clouds, tick }: State, level: number): number {
  return cycle(clouds, level) + (level % 3 === 2 ? 4 * zigzag((tick >> 4) + level, 8) - 16 : 0);
}

export const pogo: Game<State> = {
  version: '1',
  title: 'Pogo',
  brief:
    `Bounce up ${CLOUDS} clouds to the star. The rabbit bounces by itself and passes up through clouds; ` +
    'hold LEFT or RIGHT to steer it onto the next one. You lose if the rising flood reaches you.',
  tags: ['goal', 'hostile', 'platforms', 'physics', 'keyboard'],
  pointer: false,

  start(random) {
    const clouds = [320];
    for (const level of range(CLOUDS)) {
      const x = cycle(clouds, level);
      const step = pick(random, [-1, 1]) * between(random, 84, 124);
      clouds.push(x + step < 80 || x + step > WIDTH - 80 ? x - step : x + step);
    }
    return { clouds, tick: 0, x: 320, height: 0, climb: BOUNCE, level: 0, camera: 0, flood: -FLOOD_LAG };
  },

  update(state, controls) {
    state.tick++;
    state.x = clamp(state.x + SPEED * leanOf(controls, ACROSS), 12, WIDTH - 12);
    const below = div(state.height, RISE * FINE);
    state.climb -= GRAVITY;
    state.height += state.climb;
    if (below >= 0 && state.height < below * RISE * FINE && Math.abs(state.x - cloudX(state, below)) <= REACH) {
      state.height = below * RISE * FINE;
      state.climb = BOUNCE;
      state.level = below;
    }
    const wanted = Math.min(state.level * RISE, div(state.height, FINE) + RISE);
    if (state.tick % 4 === 0) state.camera += 20 * Math.sign(div(wanted - state.camera, 20));
    if (state.tick % 8 === 0) state.flood = Math.max(state.flood + 4, state.camera - FLOOD_LAG);
    return state.level === CLOUDS ? 'won' : state.height < state.flood * FINE ? 'lost' : undefined;
  },

  draw(state, canvas) {
    const yOf = (height: number) => BASE_Y + state.camera - height;
    drawSky(canvas, [0x5560c8, 0x6c74d6, 0x8c86dc, 0xb496da, 0xe0a8cf, 0xf8c2bd]);
    canvas.centre(SUN, 540, 400, 0xffe3b0);
    const lowest = Math.max(div(state.camera, RISE) - 1, 0);
    for (let level = lowest; level <= Math.min(lowest + 6, CLOUDS); level++) {
      const x = cloudX(state, level);
      canvas.centre(CLOUD, x, yOf(level * RISE) + 16, WHITE);
      if (level === CLOUDS) canvas.centre(STAR, x, yOf(level * RISE) - 22, YELLOW);
    }
    canvas.centre(RABBIT, state.x, (yOf(div(state.height, FINE)) - 20) & ~1, 0xffe9c4);
    // While the flood is out of sight its crests stay at the bottom, as a warning.
    const tide = Math.min(yOf(state.flood), HEIGHT - 8);
    for (let x = 0; x < WIDTH; x += WAVE.width) canvas.stamp(WAVE, x, tide - 16, 0x2466c8);
    canvas.rect(0, tide + 8, WIDTH, HEIGHT, 0x2466c8);
  },

  status: ({ level }) => `CLOUD ${level}/${CLOUDS}`,

  solve(state, controls, ticks) {
    const { height, climb } = state;
    const peak = height + (climb > 0 ? div(climb * climb, 2 * GRAVITY) : 0);
    const level = clamp(div(peak, RISE * FINE), 0, CLOUDS);
    return { hold: steer(controls, ACROSS, cloudX(state, level) - state.x, SPEED * ticks) };
  },
};
