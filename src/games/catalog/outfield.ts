import type { Canvas } from '../canvas.js';
import type { Point } from '../controls.js';
import type { Game } from '../game.js';
import { clamp, cycle, div, range, zigzag } from '../integer.js';
import { type Attempts, drawVerdict, fail, freshAttempts, playAttempt, progress, succeed } from '../kit/attempts.js';
import { drawCloud, drawDots, drawGround, TUFT } from '../kit/decor.js';
import { rightAndLeft } from '../kit/figures.js';
import { ACROSS, leanOf, steer } from '../kit/piloting.js';
import { between, pick, type Random } from '../random.js';
import { drawSky } from '../scenery.js';
import { NIGHT, RED, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { shapeOf, sprite } from '../shapes.js';

const GOAL = 10;
const WALL = 24;
const SPAN = WIDTH - 2 * WALL - 16;
const GLOVE_Y = 392;
const GLOVE_REACH = 44;
const RUN_SPEED = 3;
const SKY = [0x5eb4ee, 0x72bff1, 0x88caf3, 0x9fd5f5, 0xb6e0f7];
const BALL = sprite('.wwww. wrwwrw wrwwrw wrwwrw wrwwrw .wwww.', 3, { w: WHITE, r: RED });
const RUNNER = `
  s..bbb..s s..sss..s s..sss..s .swwwwws. ...wbw... ...www... ...bbb... ..bb.b... .bb..b... .k...kk..`;
const STRIDES = rightAndLeft(RUNNER, 4, { s: 0xd99a6c, b: NIGHT, w: WHITE, k: RED });
const BASKET = shapeOf(22, 4, 4, (x, y) => (x < y || x > 21 - y ? undefined : (x + y) % 2 ? 0xa86a2c : 0xe0a858));

interface Lob {
  /** How far the ball has gone sideways at the start, with each rebound unfolded. */
  from: number;
  /** Pixels in four ticks. It is always more than the fielder's, so that following the ball is no use. */
  speed: number;
  height: number;
  ticks: number;
  age: number;
}

interface State extends Attempts {
  random: Random;
  lob: Lob;
  x: number;
}

function lob(random: Random): Lob {
  const from = pick(random, [0, SPAN]);
  return {
    from,
    speed: between(random, 13, 24),
    height: between(random, 250, 335),
    ticks: between(random, 200, 230),
    age: 0,
  };
}

function ballAt({ from, speed, height, ticks }: Lob, age: number): Point {
  const x = WALL + 8 + zigzag(from + ((speed * age) >> 2), SPAN);
  return { x, y: GLOVE_Y - div(4 * height * age * (ticks - age), ticks * ticks) };
}

function fly(state: State): void {
  if (++state.lob.age < state.lob.ticks) return;
  const ball = ballAt(state.lob, state.lob.age);
  if (Math.abs(ball.x - state.x) <= GLOVE_REACH + 6) succeed(state, 'CAUGHT!', ball);
  else fail(state, 'DROPPED', ball);
}

function drawPark(canvas: Canvas): void {
  drawSky(canvas, SKY);
  drawCloud(canvas, 150, 200);
  drawCloud(canvas, 470, 130);
  canvas.rect(0, 340, WIDTH, 48, 0x2a6a4a);
  canvas.rect(0, 336, WIDTH, 4, YELLOW);
  drawGround(canvas, 0x5cb454, TUFT, 0x3f9440, 388);
  for (const x of [0, WIDTH - WALL]) {
    canvas.rect(x, TOP, WALL, 408, 0xb4543c);
    for (let y = 48; y < 440; y += 24) canvas.rect(x, y, WALL, 2, 0xe6c4a8);
  }
}

export const outfield: Game<State> = {
  version: '1',
  title: 'Outfield',
  brief:
    `Catch ${GOAL} high balls in your basket. Run with LEFT and RIGHT to where each will come down: ` +
    'it is faster than you, and rebounds from the brick walls. A dropped ball costs one of 3 lives.',
  tags: ['quota', 'hostile', 'prediction', 'keyboard'],
  pointer: false,

  start: (random) => ({ random, lob: lob(random), x: 320, ...freshAttempts() }),

  update(state, controls) {
    state.x = clamp(state.x + RUN_SPEED * leanOf(controls, ACROSS), WALL + GLOVE_REACH, WIDTH - WALL - GLOVE_REACH);
    return playAttempt(
      state,
      GOAL,
      () => fly(state),
      () => Object.assign(state, { lob: lob(state.random) }),
    );
  },

  draw(state, canvas) {
    const { lob, x } = state;
    drawPark(canvas);
    // The trail is left at fixed times, so that a single picture shows the ball's speed and curve.
    const trail = range(Math.min(lob.age >> 3, 5)).map((back) => ballAt(lob, ((lob.age >> 3) - back) << 3));
    drawDots(canvas, trail, 4, WHITE);
    canvas.centre(cycle(STRIDES, x >> 4), x, GLOVE_Y + 36);
    const ball = ballAt(lob, lob.age);
    canvas.centre(BALL, ball.x, ball.y);
    canvas.centre(BASKET, x, GLOVE_Y + 8);
    drawVerdict(canvas, state);
  },

  status: (state) => progress('CATCHES', state, GOAL),

  solve({ lob, x, verdict }, controls, ticks) {
    const goal = verdict ? 320 : ballAt(lob, lob.ticks).x;
    return { hold: steer(controls, ACROSS, goal - x, RUN_SPEED * ticks) };
  },
};
