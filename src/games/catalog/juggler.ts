import { clickAt, clickOf, type Point } from '../controls.js';
import type { Game } from '../game.js';
import { clamp, cycle, div } from '../integer.js';
import {
  type Attempts,
  announce,
  drawVerdict,
  fadeVerdict,
  fail,
  freshAttempts,
  REACTION_TICKS,
} from '../kit/attempts.js';
import { GLINT } from '../kit/decor.js';
import { advance, type Body, bodyAt, FINE, near, onScreen, pixelOf } from '../kit/vectors.js';
import { between, type Random } from '../random.js';
import { HEIGHT, ORANGE, PINK, RED, TEAL, TICKS_PER_SECOND, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { INK, shapeOf, sprite } from '../shapes.js';

const SHOW_SECONDS = 40;
/** The ticks at which the balls join in. */
const ENTRANCES = [0, 360, 900];
const RADIUS = 28;
const CLICK_REACH = RADIUS + 8;
const GRAVITY = 8;
const FALL_SPEED = 2 * FINE;
const BAT_SPEED = 4 * FINE;
/** The sideways speed, in fine units, for each pixel by which a click is off the middle. */
const SLICE = 12;
const CEILING = (TOP + RADIUS) * FINE;
const FLOOR_Y = 448;
const PATTERNS = [
  (x: number) => (x >> 2) % 2 === 0,
  (x: number, y: number) => x < 7 === y < 7,
  (x: number, y: number) => Math.abs(2 * x - 13) + Math.abs(2 * y - 13) < 9,
];
const BALLS = PATTERNS.map((pattern) =>
  shapeOf(14, 14, 4, (x, y) => {
    if (!near({ x: 2 * x, y: 2 * y }, { x: 13, y: 13 }, 14)) return undefined;
    return pattern(x, y) ? WHITE : INK;
  }),
);
const COLOURS = [RED, TEAL, ORANGE];
const PENNANT = sprite('####### .#####. .#####. ..###.. ..###.. ...#...', 4);

interface State extends Attempts {
  random: Random;
  balls: Body[];
  age: number;
}

function tossed(random: Random): Body {
  return bodyAt({ x: between(random, 80, 560), y: TOP + RADIUS }, between(random, -200, 200));
}

function float(ball: Body): void {
  ball.vy = Math.min(ball.vy + GRAVITY, FALL_SPEED);
  advance(ball);
  if (ball.x < RADIUS * FINE) ball.vx = Math.abs(ball.vx);
  if (ball.x > (WIDTH - RADIUS) * FINE) ball.vx = 0 - Math.abs(ball.vx);
  if (ball.y < CEILING) Object.assign(ball, { y: CEILING, vy: 0 });
}

function bat(state: State, click: Point): void {
  for (const ball of state.balls) {
    const at = pixelOf(ball);
    if (ball.vy < 0 || !near(at, click, CLICK_REACH)) continue;
    ball.vx = clamp((at.x - click.x) * SLICE + between(state.random, -200, 200), -FALL_SPEED, FALL_SPEED);
    ball.vy = -BAT_SPEED;
    announce(state, 'HUP!', { x: at.x, y: at.y + 80 }, true);
  }
}

export const juggler: Game<State> = {
  version: '1',
  title: 'Juggler',
  brief:
    `Keep the balls off the floor for ${SHOW_SECONDS} seconds, as one becomes three. Click a falling ball to bat it ` +
    'up; a click to one side sends it the other way. Each ball that lands costs one of 3 lives.',
  tags: ['survival', 'hostile', 'physics', 'aiming', 'pointer'],
  pointer: true,

  start: (random) => ({ random, balls: [], age: 0, ...freshAttempts() }),

  update(state, controls) {
    fadeVerdict(state);
    if (ENTRANCES.includes(state.age++)) state.balls.push(tossed(state.random));
    const click = clickOf(controls);
    if (click) bat(state, click);
    for (const ball of state.balls) {
      float(ball);
      if (ball.y < (FLOOR_Y - RADIUS) * FINE) continue;
      fail(state, 'DROPPED', pixelOf(ball));
      Object.assign(ball, tossed(state.random));
    }
    if (state.lives === 0) return 'lost';
    return state.age === SHOW_SECONDS * TICKS_PER_SECOND ? 'won' : undefined;
  },

  draw(state, canvas) {
    canvas.rect(0, TOP, WIDTH, HEIGHT - TOP, 0x33245c);
    for (let x = 40; x < WIDTH; x += 160) canvas.rect(x, TOP, 80, HEIGHT, 0x422e72);
    for (let index = 0; index < 16; index++) canvas.stamp(PENNANT, 6 + 40 * index, TOP, cycle([YELLOW, PINK], index));
    canvas.rect(0, FLOOR_Y - 32, WIDTH, 32, 0x8e1c34);
    for (let x = 16; x < WIDTH; x += 40) canvas.stamp(GLINT, x, FLOOR_Y - 14, YELLOW);
    canvas.rect(0, FLOOR_Y, WIDTH, HEIGHT - FLOOR_Y, 0xe4c080);
    for (const [index, ball] of state.balls.entries()) {
      const { x, y } = pixelOf(ball);
      canvas.rect(x - 20, FLOOR_Y + 10, 40, 6, 0xb89458);
      canvas.centre(cycle(BALLS, index), x, y, cycle(COLOURS, index));
    }
    drawVerdict(canvas, state);
  },

  status: ({ age, lives }) => `SECONDS ${div(age, TICKS_PER_SECOND)}/${SHOW_SECONDS}   LIVES ${lives}`,

  solve({ balls }, controls) {
    const [lowest] = balls.filter(({ y, vy }) => vy > 0 && y > 200 * FINE).sort((a, b) => b.y - a.y);
    if (!lowest) return {};
    const ahead = { ...lowest };
    for (let tick = 0; tick < REACTION_TICKS >> 1; tick++) float(ahead);
    return clickAt(controls, onScreen(pixelOf(ahead)));
  },
};
