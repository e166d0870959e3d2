import { clickAt, clickOf, type Point } from '../controls.js';
import type { Game } from '../game.js';
import { cycle, div } from '../integer.js';
import {
  type Attempts,
  drawVerdict,
  endingOf,
  fadeVerdict,
  fail,
  freshAttempts,
  progress,
  REACTION_TICKS,
  succeed,
} from '../kit/attempts.js';
import { drawGround, RIPPLE } from '../kit/decor.js';
import { rightAndLeft } from '../kit/figures.js';
import { advance, type Body, FINE, launched, near, pixelOf } from '../kit/vectors.js';
import { between, pick, type Random } from '../random.js';
import { drawSky } from '../scenery.js';
import { BLUE, NIGHT, ORANGE, RED, SLATE, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { disc, rounded, sprite } from '../shapes.js';

const GOAL = 12;
const LIVES = 5;
const MOUTH = { x: 320, y: 396 };
const DROP_SPEED = 4;
const HIT_REACH = 24;
const MARGIN = 16;
const SKY = [0xf6dca0, 0xf3e2ac, 0xe6e4b0, 0xd2e2b0, 0xbadcae, 0xa4d2a8];
const FLY_ART = '.ww.ww... ..wwww... kkykykkr. kkykykkkk ..k.k.k..';
const FLIES = rightAndLeft(FLY_ART, 4, { w: WHITE, k: NIGHT, y: ORANGE, r: RED });
const FISH = sprite(
  '...ss... ..ssss.. .skssss. .ssssss. ykkkksyy ysssssy. .kkkkss. ..ssss.. ...ss... ..yyyy.. .yy..yy.',
  5,
  { s: 0xdfe8ee, k: NIGHT, y: YELLOW },
);
const DROP = disc(10);
const BULRUSH = rounded(10, 32, 4);

interface Fly {
  y: number;
  /** Pixels in four ticks, to the right. */
  speed: number;
  age: number;
}

interface State extends Attempts {
  random: Random;
  /** One high and one low. A fly with a negative age has not come into view yet. */
  flies: Fly[];
  drop: Body | null;
}

function hatch(random: Random, lane: number, wait: number): Fly {
  const y = 76 + 96 * lane + between(random, 0, 56);
  return { y, speed: between(random, 4, 7) * pick(random, [-1, 1]), age: 0 - wait };
}

function flyAt({ y, speed, age }: Fly, later = 0): Point {
  return { x: (speed > 0 ? -MARGIN : WIDTH + MARGIN) + ((speed * (age + later)) >> 2), y };
}

function ticksLeft({ speed, age }: Fly): number {
  return div(4 * (WIDTH + 2 * MARGIN), Math.abs(speed)) - age;
}

function moveDrop(state: State, drop: Body): void {
  advance(drop);
  const at = pixelOf(drop);
  const lane = state.flies.findIndex((fly) => fly.age >= 0 && near(flyAt(fly), at, HIT_REACH));
  if (lane >= 0) {
    state.flies[lane] = hatch(state.random, lane, 90);
    succeed(state, 'GULP!', at);
  } else if (at.y < TOP || at.x < 0 || at.x >= WIDTH) {
    fail(state, 'MISSED', at);
  } else {
    return;
  }
  state.drop = null;
}

export const archerfish: Game<State> = {
  version: '1',
  title: 'Archerfish',
  brief:
    `Knock down ${GOAL} flies. Click above the water to spit a drop that way. It flies slowly in a straight line, ` +
    `one at a time, so aim ahead of the fly. A miss, or a fly that gets across, costs one of ${LIVES} lives.`,
  tags: ['quota', 'hostile', 'aiming', 'prediction', 'pointer'],
  pointer: true,

  start: (random) => ({
    random,
    flies: [hatch(random, 0, 0), hatch(random, 1, 180)],
    drop: null,
    ...freshAttempts(LIVES),
  }),

  update(state, controls) {
    fadeVerdict(state);
    const click = clickOf(controls);
    if (click && click.y < MOUTH.y) state.drop ??= launched(MOUTH, click, DROP_SPEED * FINE);
    for (const [lane, fly] of state.flies.entries()) {
      fly.age++;
      if (ticksLeft(fly) > 0) continue;
      fail(state, 'GOT AWAY', flyAt(fly));
      state.flies[lane] = hatch(state.random, lane, 30);
    }
    if (state.drop) moveDrop(state, state.drop);
    return endingOf(state, GOAL);
  },

  draw(state, canvas) {
    drawSky(canvas, SKY);
    for (const x of [24, 52, 84, 548, 584, 612]) {
      const top = 290 + (x % 7) * 8;
      canvas.rect(x - 2, top, 4, 120, 0x4a8a4a);
      canvas.centre(BULRUSH, x, top, 0x74482a);
    }
    drawGround(canvas, 0x1f7a80, RIPPLE, 0x54aaa8, MOUTH.y + 8);
    canvas.centre(FISH, MOUTH.x, MOUTH.y + 28);
    for (const fly of state.flies) {
      const { x, y } = flyAt(fly);
      canvas.centre(cycle(FLIES, Number(fly.speed < 0)), x, y);
      for (const back of [20, 30, 40]) canvas.rect(flyAt(fly, -back).x, y, 4, 2, SLATE);
    }
    const drop = state.drop ? pixelOf(state.drop) : MOUTH;
    canvas.centre(DROP, drop.x, drop.y - 4, BLUE);
    canvas.rect(drop.x - 6, drop.y - 10, 4, 4, WHITE);
    drawVerdict(canvas, state);
  },

  status: (state) => progress('FLIES', state, GOAL),

  solve({ flies, drop }, controls) {
    if (drop) return {};
    for (const fly of flies.toSorted((a, b) => ticksLeft(a) - ticksLeft(b))) {
      const meeting = (flight: number) => flyAt(fly, flight + (REACTION_TICKS >> 1));
      let flight = 0;
      while (!near(MOUTH, meeting(flight), DROP_SPEED * flight)) flight++;
      const aim = meeting(flight);
      if (fly.age > 30 && aim.x > MARGIN && aim.x < WIDTH - MARGIN) return clickAt(controls, aim);
    }
    return {};
  },
};
