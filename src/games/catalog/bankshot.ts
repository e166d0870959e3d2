import type { Canvas } from '../canvas.js';
import { type Controls, clickAt, clickOf, type Point } from '../controls.js';
import type { Game } from '../game.js';
import { div, range, zigzag } from '../integer.js';
import { type Attempts, drawVerdict, fail, freshAttempts, playAttempt, progress, succeed } from '../kit/attempts.js';
import { drawDots, RIPPLE } from '../kit/decor.js';
import { distance, near, nearSegment, partWay } from '../kit/vectors.js';
import { between, type Random, shuffled } from '../random.js';
import { BLACK, HEIGHT, RED, TOP, WHITE, WIDTH } from '../screen.js';
import { disc, sprite } from '../shapes.js';

const GOAL = 5;
const LIVES = 6;
/** The middle of the ball stays within these. */
const GREEN_BOX = { left: 32, top: 64, width: 576, height: 384 };
const ROLL_LENGTH = 860;
const ROLL_TICKS = 170;
const CUP_REACH = 22;
const POND_RADIUS = 34;
const GUIDE_LENGTH = 340;
const BALL = disc(8);
const CUP = disc(CUP_REACH - 4);
const POND = disc(POND_RADIUS);
const BANK = disc(POND_RADIUS + 4);
const FLAG = sprite('wrr.. wrrrr wrr.. w.... w.... w.... w....', 5, { w: WHITE, r: RED });

interface Hole {
  tee: Point;
  cup: Point;
  ponds: Point[];
  /** The place on a rail from which the ball rebounds into the cup. */
  answer: Point;
}

interface State extends Hole, Attempts {
  random: Random;
  aim: Point | null;
  /** How long the ball has rolled, or null while it is on the tee. */
  rolled: number | null;
}

function reboundOn(rail: number, tee: Point, cup: Point): Point {
  const rise = Math.abs(tee.y - rail);
  return { x: partWay(tee, cup, rise, rise + Math.abs(cup.y - rail)).x, y: rail };
}

/** One pond blocks the straight putt, and the other blocks one of the two rails. */
function hole(random: Random): Hole {
  const [teeX = 0, cupX = 0] = shuffled(random, [between(random, 70, 170), between(random, 470, 570)]);
  const tee = { x: teeX, y: between(random, 150, 362) };
  const cup = { x: cupX, y: between(random, 150, 362) };
  const [open = 0, shut = 0] = shuffled(random, [GREEN_BOX.top, GREEN_BOX.top + GREEN_BOX.height]);
  const blocked = reboundOn(shut, tee, cup);
  const ponds = [partWay(tee, cup, 1, 2), { x: blocked.x, y: shut + 30 * Math.sign(open - shut) }];
  return { tee, cup, ponds, answer: reboundOn(open, tee, cup) };
}

/** Where a putt has got to after a length, with its straight line folded at each rail. */
function puttAt(tee: Point, aim: Point, length: number): Point {
  const { left, top, width, height } = GREEN_BOX;
  const { x, y } = partWay(tee, aim, length, distance(tee, aim));
  return { x: left + zigzag(x - left, width), y: top + zigzag(y - top, height) };
}

function lengthAfter(ticks: number): number {
  return div(ROLL_LENGTH * ticks * (2 * ROLL_TICKS - ticks), ROLL_TICKS * ROLL_TICKS);
}

function ballOf({ tee, aim, rolled }: State): Point {
  return aim && rolled ? puttAt(tee, aim, lengthAfter(rolled)) : tee;
}

function putt(state: State, controls: Controls): void {
  if (state.rolled === null) {
    state.aim = controls.pointer;
    const click = clickOf(controls);
    if (click && !near(click, state.tee, 8)) state.rolled = 0;
    return;
  }
  const before = ballOf(state);
  state.rolled++;
  const ball = ballOf(state);
  if (nearSegment(state.cup, before, ball, CUP_REACH)) succeed(state, 'HOLE IN ONE!', state.cup);
  else if (state.ponds.some((pond) => near(pond, ball, POND_RADIUS))) fail(state, 'SPLASH', ball);
  else if (state.rolled === ROLL_TICKS) fail(state, 'MISSED', ball);
}

function drawCourse(canvas: Canvas, { tee, cup, ponds }: Hole): void {
  const { left, top, width, height } = GREEN_BOX;
  canvas.rect(0, TOP, WIDTH, HEIGHT - TOP, 0x24583a);
  canvas.rect(left - 22, top - 22, width + 44, height + 44, 0xc8935a);
  canvas.rect(left - 8, top - 8, width + 16, height + 16, 0x4fb45c);
  for (let x = left + 24; x < left + width; x += 96) canvas.rect(x, top - 8, 48, height + 16, 0x5cc068);
  for (const { x, y } of ponds) {
    canvas.centre(BANK, x, y, 0xe4cf9a);
    canvas.centre(POND, x, y, 0x2f86d0);
    canvas.centre(RIPPLE, x, y, WHITE);
  }
  canvas.rect(tee.x - 14, tee.y - 14, 28, 28, 0x2f7a44);
  canvas.centre(CUP, cup.x, cup.y, BLACK);
  canvas.stamp(FLAG, cup.x - 2, cup.y - 35);
}

export const bankshot: Game<State> = {
  version: '1',
  title: 'Bankshot',
  brief:
    `Sink ${GOAL} holes in one. A click putts the ball toward the pointer, always at the same strength. A pond blocks ` +
    'the straight line, so bounce it off a wooden rail. ' +
    `A splash or a miss costs one of ${LIVES} lives, and you try that hole again.`,
  tags: ['quota', 'strict', 'aiming', 'prediction', 'physics', 'pointer'],
  pointer: true,

  start: (random) => ({ random, ...hole(random), ...freshAttempts(LIVES), aim: null, rolled: null }),

  update: (state, controls) =>
    playAttempt(
      state,
      GOAL,
      () => putt(state, controls),
      (sunk) => Object.assign(state, sunk ? hole(state.random) : {}, { rolled: null }),
    ),

  draw(state, canvas) {
    const { tee, aim, rolled, verdict } = state;
    drawCourse(canvas, state);
    const length = rolled === null ? GUIDE_LENGTH : lengthAfter(rolled);
    if (aim) {
      const dots = range(div(length, 20)).map((index) => puttAt(tee, aim, 20 * (index + 1)));
      drawDots(canvas, dots, 4, rolled === null ? WHITE : 0x2f7a44);
    }
    const ball = verdict?.good ? state.cup : ballOf(state);
    canvas.centre(BALL, ball.x, ball.y, WHITE);
    drawVerdict(canvas, state);
  },

  status: (state) => progress('HOLES', state, GOAL),

  solve: ({ rolled, answer }, controls) => (rolled === null ? clickAt(controls, answer) : {}),
};
