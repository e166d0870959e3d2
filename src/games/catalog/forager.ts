import type { Point } from '../controls.js';
import type { Game } from '../game.js';
import { ARROWS } from '../grid.js';
import { cycle, div, mod, range } from '../integer.js';
import { arrowSigns, drawPlate } from '../kit/figures.js';
import { ACROSS, leanOf, steerTo, UPRIGHT } from '../kit/piloting.js';
import { near } from '../kit/vectors.js';
import { between, pick, type Random } from '../random.js';
import { BLACK, HEIGHT, PINK, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { sprite } from '../shapes.js';

const FLOWERS = 4;
const VIEW = HEIGHT - TOP;
const SPEED = 4;
const REACH = 42;
/** The way home may take this many more meadows than the shortest. */
const SPARE = 2;
const HIVE: Point = { x: WIDTH >> 1, y: VIEW >> 1 };
const GRASSES = [0x74bf5a, 0x8cc95e, 0x62b56c, 0xa3c95a, 0x58a862];
const BEE = sprite('..ww.ww.. ..wwwww.. .#o#o###. o#o#o##o# .#o#o###. ..#o#o...', 4, { o: BLACK, w: WHITE });
const SKEP = sprite('...####... ..bbbbbb.. .########. .bbbbbbbb. ########## bbbboobbbb ####oo####', 8, {
  b: 0xb9772a,
  o: BLACK,
});
const BLOOM = sprite('..#.#.. .#####. ##yyy## .#yyy#. ##yyy## .#####. ..#g#.. ...g.g. ...gg..', 8, {
  y: YELLOW,
  g: 0x1f6b35,
});
const SCENERY = [
  sprite('g...g g.g.g .ggg.', 4, { g: 0x357f3e }),
  sprite('.rrr. rwrwr ..w.. ..w..', 6, { r: 0xd9473f, w: WHITE }),
  sprite('.ll.. lllg. ggggg', 8, { l: 0xc3c0c4, g: 0x918d99 }),
  sprite('..gggg.. .gggggg. gggggggg .gggggg. ...bb... ...bb...', 8, { g: 0x2c7a44, b: 0x7a4a1e }),
];
const SIGNS = arrowSigns(6);

interface State extends Point {
  flowers: Point[];
  visited: number;
  /** How many more meadows the bee can enter on its way home. */
  strength: number;
}

function meadowOf({ x, y }: Point): Point {
  return { x: div(x, WIDTH), y: div(y, VIEW) };
}

function meadowsBetween(a: Point, b: Point): number {
  return Math.abs(div(a.x, WIDTH) - div(b.x, WIDTH)) + Math.abs(div(a.y, VIEW) - div(b.y, VIEW));
}

/** Each flower is two meadows from the last, and none is at the hive. */
function sow(random: Random): Point[] {
  let meadow = { x: 0, y: 0 };
  const hops = ARROWS.flatMap((way, index) =>
    [way, cycle(ARROWS, index + 1)].map((then) => ({ x: way.x + then.x, y: way.y + then.y })),
  );
  return range(FLOWERS).map((flower) => {
    const choices = hops
      .map((hop) => ({ x: meadow.x + hop.x, y: meadow.y + hop.y }))
      .filter(({ x, y }) => Math.abs(x) + Math.abs(y) === (flower < 2 ? 2 : 4));
    meadow = pick(random, choices);
    return { x: meadow.x * WIDTH + between(random, 120, 520), y: meadow.y * VIEW + between(random, 110, 340) };
  });
}

export const forager: Game<State> = {
  version: '1',
  title: 'Forager',
  brief:
    `Fly the bee with the arrows from meadow to meadow, following the white signs to ${FLOWERS} big flowers, then ` +
    'back to the hive where it began. No sign points home, so keep track of how far you have gone. ' +
    `You lose if the way home takes over ${SPARE} meadows more than the shortest.`,
  tags: ['goal', 'strict', 'exploring', 'memory', 'navigation', 'keyboard'],
  pointer: false,

  start: (random) => ({ x: HIVE.x, y: HIVE.y + 56, flowers: sow(random), visited: 0, strength: 0 }),

  update(state, controls) {
    const before = { x: state.x, y: state.y };
    state.x += SPEED * leanOf(controls, ACROSS);
    state.y += SPEED * leanOf(controls, UPRIGHT);
    const flower = state.flowers[state.visited];
    if (!flower) {
      state.strength -= meadowsBetween(before, state);
      return state.strength < 0 ? 'lost' : near(state, HIVE, REACH) ? 'won' : undefined;
    }
    if (near(state, flower, REACH)) {
      state.visited++;
      state.strength = meadowsBetween(state, HIVE) + SPARE;
    }
    return undefined;
  },

  draw(state, canvas) {
    const meadow = meadowOf(state);
    const left = meadow.x * WIDTH;
    const top = meadow.y * VIEW - TOP;
    canvas.rect(0, TOP, WIDTH, VIEW, cycle(GRASSES, meadow.x + 2 * meadow.y));
    // A meadow's scenery comes from where it lies, so it looks the same on every visit.
    for (let item = 0; item < 12; item++) {
      const mix = Math.imul(meadow.x * 31 + meadow.y * 57 + item * 131 + 7, 0x9e3779b1) >>> 8;
      const shape = cycle(SCENERY, item % 3 === 0 ? meadow.x + 3 * meadow.y + (item & 1) : 0);
      canvas.centre(shape, 40 + ((mix >> 7) % 560), 72 + 32 * item);
    }
    canvas.centre(SKEP, HIVE.x - left, HIVE.y - top, 0xf2b84b);
    const flower = state.flowers[state.visited];
    if (flower) canvas.centre(BLOOM, flower.x - left, flower.y - top, PINK);
    const goal = flower ? meadowOf(flower) : meadow;
    for (const [way, { x, y }] of ARROWS.entries()) {
      const leads = x * (goal.x - meadow.x) + y * (goal.y - meadow.y) > 0;
      if (leads) canvas.centre(cycle(SIGNS, way), 320 + 288 * x, 256 + 192 * y, WHITE);
    }
    if (!flower) drawPlate(canvas, 'NOW FLY HOME', 320, 60);
    canvas.centre(BEE, mod(state.x, WIDTH), TOP + mod(state.y, VIEW), YELLOW);
  },

  status: ({ visited, strength }) =>
    visited < FLOWERS ? `FLOWERS ${visited}/${FLOWERS}` : `MEADOWS TO SPEND ${Math.max(strength, 0)}`,

  solve: (state, controls, ticks) => ({
    hold: steerTo(controls, state, state.flowers[state.visited] ?? HIVE, SPEED * ticks),
  }),
};
