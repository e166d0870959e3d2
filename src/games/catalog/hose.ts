import type { Canvas } from '../canvas.js';
import type { Point } from '../controls.js';
import { label } from '../font.js';
import type { Game } from '../game.js';
import { type Grid, middleOf } from '../grid.js';
import { cycle, div, range } from '../integer.js';
import {
  type Attempts,
  drawVerdict,
  endingOf,
  fadeVerdict,
  fail,
  freshAttempts,
  progress,
  succeed,
} from '../kit/attempts.js';
import { drawDots, drawDotted } from '../kit/decor.js';
import { advance, type Body, FINE, launched, near, pixelOf, stepToward } from '../kit/vectors.js';
import { pick, type Random } from '../random.js';
import { drawSky } from '../scenery.js';
import { BLACK, GREY, HEIGHT, NIGHT, RED, SLATE, TEAL, WHITE, WIDTH, YELLOW } from '../screen.js';
import { sprite } from '../shapes.js';

const GOAL = 16;
const NOZZLE = { x: 84, y: 400 };
const WINDOWS: Grid = { left: 288, top: 96, columns: 4, rows: 3, size: 80 };
const WINDOW_REACH = 26;
const JET_SPEED = 11 * FINE;
const GRAVITY = 32;
const DROP_TICKS = 5;
const FIRE_TICKS = 140;
const FIRST_HEAT = 160;
const FULL_HEAT = 640;
const DOUSE = 50;
const STREET_Y = 440;
const FLAME_ART = '...r.... ..rr..r. .rrrr.r. .rryrrrr rryyyrrr rryyyyrr rryywyyr .ryywyr.';
const FLAMES = [3, 4, 6].map((scale) => sprite(FLAME_ART, scale, { r: 0xf0501e, y: YELLOW, w: WHITE }));
const ENGINE = sprite(
  '.........rrrr.. wwwwwwww.rbbrr. rrrrrrrrrrbbrrr rrrrrrrrrrrrrrr ryyyyyyyyyyyyyr rrkkrrrrrrrkkrr ..kk.......kk..',
  6,
  { r: RED, w: GREY, b: TEAL, y: YELLOW, k: BLACK },
);

interface Fire {
  window: number;
  heat: number;
}

interface State extends Attempts {
  random: Random;
  fires: Fire[];
  gutted: number[];
  drops: Body[];
  aim: Point;
  age: number;
}

function ignite({ random, fires, gutted }: State): void {
  const free = range(WINDOWS.columns * WINDOWS.rows).filter(
    (window) => !gutted.includes(window) && fires.every((fire) => fire.window !== window),
  );
  if (free.length > 0) fires.push({ window: pick(random, free), heat: FIRST_HEAT });
}

/** Moves a drop, and says whether it is still in the air. */
function fall(drop: Body, fires: readonly Fire[]): boolean {
  drop.vy += GRAVITY;
  advance(drop);
  const at = pixelOf(drop);
  const fire = fires.find(({ window }) => near(middleOf(WINDOWS, window), at, WINDOW_REACH));
  if (fire) fire.heat -= DOUSE;
  return !fire && at.y < STREET_Y && at.x > 0 && at.x < WIDTH;
}

/** Where to point for the flattest arc that passes through a place. */
function aimFor({ x, y }: Point): Point {
  for (let flight = 10; flight < 120; flight++) {
    const vx = div((x - NOZZLE.x) * FINE, flight);
    const vy = div((y - NOZZLE.y) * FINE, flight) - ((GRAVITY * (flight + 1)) >> 1);
    if (vx * vx + vy * vy <= JET_SPEED * JET_SPEED) return { x: NOZZLE.x + (vx >> 3), y: NOZZLE.y + (vy >> 3) };
  }
  return { x, y };
}

function drawStreet(canvas: Canvas, gutted: readonly number[]): void {
  drawSky(canvas, [0x1c1c44, 0x282450, 0x382c5a, 0x4c3460, 0x643c62]);
  for (let x = 0; x < 280; x += 56) canvas.rect(x, 300 + (x % 3) * 24, 50, 140, NIGHT);
  canvas.rect(276, 80, 344, STREET_Y - 80, 0x9c5a48);
  canvas.rect(268, 68, 360, 14, 0x5e3430);
  canvas.rect(424, 372, 48, 68, 0x3c2424);
  canvas.rect(0, STREET_Y, WIDTH, HEIGHT - STREET_Y, SLATE);
  for (let window = 0; window < WINDOWS.columns * WINDOWS.rows; window++) {
    const { x, y } = middleOf(WINDOWS, window);
    canvas.rect(x - 24, y - 26, 48, 52, gutted.includes(window) ? BLACK : 0x2c4468);
    if (gutted.includes(window)) label(canvas, 'X', x, y, 4, GREY);
    else canvas.rect(x - 28, y + 26, 56, 4, 0xe6c4a8);
  }
  canvas.stamp(ENGINE, 30, STREET_Y - 38);
}

export const hose: Game<State> = {
  version: '1',
  title: 'Hose',
  brief:
    `Put out ${GOAL} fires. Hold the left button to spray toward the pointer; the water falls in an arc, so aim above ` +
    'the flames. The bar under a fire shows its heat. A window whose bar fills is gutted, and costs one of 3 lives.',
  tags: ['quota', 'hostile', 'aiming', 'physics', 'pointer'],
  pointer: true,

  start: (random) => ({
    random,
    fires: [],
    gutted: [],
    drops: [],
    aim: { x: 300, y: 200 },
    age: 0,
    ...freshAttempts(),
  }),

  update(state, { pointer, held, pressed }) {
    fadeVerdict(state);
    if (state.age % FIRE_TICKS === 0) ignite(state);
    if (pointer) state.aim = pointer;
    const spraying = pressed.has('left') || (held.has('left') && state.age % DROP_TICKS === 0);
    if (spraying) state.drops.push(launched(NOZZLE, state.aim, JET_SPEED));
    state.age++;
    state.drops = state.drops.filter((drop) => fall(drop, state.fires));
    for (const fire of state.fires) {
      fire.heat++;
      if (fire.heat <= 0) succeed(state, 'OUT!', middleOf(WINDOWS, fire.window));
      if (fire.heat < FULL_HEAT) continue;
      fail(state, 'GUTTED', middleOf(WINDOWS, fire.window));
      state.gutted.push(fire.window);
    }
    state.fires = state.fires.filter(({ heat }) => heat > 0 && heat < FULL_HEAT);
    return endingOf(state, GOAL);
  },

  draw(state, canvas) {
    drawStreet(canvas, state.gutted);
    for (const { window, heat } of state.fires) {
      const { x, y } = middleOf(WINDOWS, window);
      const flame = cycle(FLAMES, div(heat * FLAMES.length, FULL_HEAT));
      canvas.stamp(flame, x - (flame.width >> 1), y + 26 - flame.height);
      canvas.rect(x - 28, y + 30, 56, 8, BLACK);
      canvas.rect(x - 26, y + 32, div(52 * heat, FULL_HEAT), 4, YELLOW);
    }
    drawDots(canvas, state.drops.map(pixelOf), 8, 0x9adcff);
    drawDotted(canvas, NOZZLE, stepToward(NOZZLE, state.aim, 28), 8, YELLOW, 4);
    drawVerdict(canvas, state);
  },

  status: (state) => progress('FIRES', state, GOAL),

  solve: ({ fires: [fire] }) => (fire ? { pointer: aimFor(middleOf(WINDOWS, fire.window)), hold: ['left'] } : {}),
};
