import type { Canvas } from '../canvas.js';
import type { Controls } from '../controls.js';
import type { Game } from '../game.js';
import { type Attempts, drawVerdict, fail, freshAttempts, playAttempt, progress, succeed } from '../kit/attempts.js';
import { drawGround } from '../kit/decor.js';
import { between, type Random } from '../random.js';
import { drawSky } from '../scenery.js';
import { BLUE, NIGHT, ORANGE, PINK, WHITE, WIDTH } from '../screen.js';
import { disc, rounded, sprite } from '../shapes.js';

const GOAL = 8;
/** The cutaway ends here, and the mole is out of sight from then on. */
const HIDDEN_X = 220;
const TUNNEL_Y = 348;
const LAWN_Y = 288;
/** The mole is under the net for this long on either side of its middle, whatever its speed. */
const WINDOW_TICKS = 17;
const SKY = [0xffe2a8, 0xffeab8, 0xfff2cc, 0xfff6dc];
const MOLE = sprite('...kkkkk.... .kkkkkkkkk.. kkkkkkkwkkk. kkkkkkkkkkpp kkkkkkkkkk.. .kkkkkkkpp.. .pp.....ppp.', 4, {
  k: 0x2c2838,
  w: WHITE,
  p: PINK,
});
const CARROT = sprite('g.g.g .ggg. ..g.. ooooo ooooo .ooo. .ooo. ..o..', 4, { g: 0x2f8a3c, o: ORANGE });
const PEBBLE = rounded(14, 8, 4);
const SUN = disc(32);

interface Run {
  /** Pixels in four ticks. */
  speed: number;
  net: number;
  age: number;
  dropped: boolean;
}

interface State extends Run, Attempts {
  random: Random;
}

function run(random: Random): Run {
  const speed = between(random, 5, 11);
  // A person's sense of time blurs as it runs on, so the net is never more than two seconds into the dark.
  const net = HIDDEN_X + ((speed * between(random, 56, 120)) >> 2);
  return { speed, net, age: 0, dropped: false };
}

function moleX({ speed, age }: Run): number {
  return ((speed * age) >> 2) - 24;
}

function netReach({ speed }: Run): number {
  return (speed * WINDOW_TICKS) >> 2;
}

function isUnderNet(run: Run): boolean {
  return Math.abs(moleX(run) - run.net) <= netReach(run);
}

function dig(state: State, { pressed }: Controls): void {
  const mole = { x: moleX(state), y: TUNNEL_Y + 90 };
  state.dropped = pressed.has('SPACE');
  if (state.dropped && isUnderNet(state)) succeed(state, 'GOT YOU!', mole);
  else if (state.dropped) fail(state, mole.x < state.net ? 'TOO SOON' : 'TOO LATE', mole);
  else if (mole.x > WIDTH - 16) fail(state, 'GOT AWAY', mole);
  else state.age++;
}

function drawNet(canvas: Canvas, state: State): void {
  const reach = netReach(state);
  const [left, top] = [state.net - reach, state.dropped ? TUNNEL_Y - 36 : 190];
  canvas.rect(state.net - 2, 112, 4, top - 112, 0x8a5a2c);
  for (let x = 0; x < 2 * reach; x += 10) canvas.rect(left + x, top, 2, 60, BLUE);
  for (let y = 0; y <= 60; y += 12) canvas.rect(left, top + y, 2 * reach, 2, BLUE);
  for (const x of [left, left + 2 * reach]) {
    canvas.rect(x - 2, top, 4, 62, NIGHT);
    for (let y = LAWN_Y + 20; y < TUNNEL_Y + 40; y += 12) canvas.rect(x - 1, y, 2, 6, WHITE);
  }
}

export const burrow: Game<State> = {
  version: '1',
  title: 'Burrow',
  brief:
    `Net ${GOAL} moles. Each runs along its tunnel at a steady speed, and soon goes out of sight. ` +
    'Press SPACE when you judge that it is between the dotted lines under the net. ' +
    'A miss, or a mole that gets past, costs one of 3 lives.',
  tags: ['quota', 'hostile', 'timing', 'prediction', 'keyboard'],
  pointer: false,

  start: (random) => ({ random, ...run(random), ...freshAttempts() }),

  update: (state, controls) =>
    playAttempt(
      state,
      GOAL,
      () => dig(state, controls),
      () => Object.assign(state, run(state.random)),
    ),

  draw(state, canvas) {
    drawSky(canvas, SKY);
    canvas.centre(SUN, 90, 110, 0xffb640);
    canvas.rect(270, 104, 370, 10, 0x8a5a2c);
    canvas.rect(622, 104, 10, LAWN_Y - 104, 0x8a5a2c);
    for (let x = 8; x < 610; x += 32) canvas.rect(x, 244, 20, 44, 0xf0d0a0);
    drawGround(canvas, 0x7a4e2e, PEBBLE, 0x9a6c46, LAWN_Y);
    canvas.rect(0, TUNNEL_Y - 22, state.verdict ? WIDTH : HIDDEN_X, 44, 0xd2a874);
    canvas.centre(MOLE, moleX(state), TUNNEL_Y + 6);
    if (!state.verdict) canvas.rect(HIDDEN_X, TUNNEL_Y - 22, WIDTH, 44, 0x6c4326);
    canvas.rect(0, LAWN_Y, WIDTH, 10, 0x58b048);
    for (let x = 20; x < WIDTH; x += 80) canvas.stamp(CARROT, x, LAWN_Y - 14);
    drawNet(canvas, state);
    drawVerdict(canvas, state);
  },

  status: (state) => progress('MOLES', state, GOAL),

  solve: (state) => (!state.verdict && isUnderNet(state) ? { flick: 'SPACE' } : {}),
};
