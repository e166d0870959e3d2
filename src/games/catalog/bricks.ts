import { clickAt, clickOf } from '../controls.js';
import { label } from '../font.js';
import type { Game } from '../game.js';
import { clamp, cycle, div, range } from '../integer.js';
import { between, pick, type Random, shuffled } from '../random.js';
import { drawSky } from '../scenery.js';
import { BLUE, GREEN, GREY, HEIGHT, ORANGE, RED, TEAL, TOP, WHITE, WIDTH } from '../screen.js';
import { disc, rounded } from '../shapes.js';

const COLUMNS = 8;
const SLOTS = range(4 * COLUMNS);
const BRICKS = 20;
const BRICK = { width: 80, height: 32 };
const WALL_TOP = 80;
const RADIUS = 6;
const PADDLE_Y = 448;
/** The ball's sideways speed after it hits each part of the paddle. It always moves 4 pixels a tick up or down. */
const BOUNCES = [-5, -3, -2, -1, 1, 2, 3, 5];
const PART = 14;
const REACH = (BOUNCES.length * PART) >> 1;
const RISE = 4;
const BALL = disc(RADIUS);
const PADDLE = rounded(2 * (REACH - 4), 12, 6);

/** All that a flight depends on. `wall` has a bit for each brick that stands. */
interface Flight {
  x: number;
  y: number;
  vx: number;
  vy: number;
  wall: number;
  broken: number;
}

interface State extends Flight {
  random: Random;
  paddle: number;
  served: boolean;
  returns: number;
  balls: number;
}

function breaksBrick(flight: Flight, x: number, y: number): boolean {
  const slot = div(y - WALL_TOP, BRICK.height) * COLUMNS + div(clamp(x, 0, WIDTH - 1), BRICK.width);
  if (slot < 0 || slot >= SLOTS.length || !((flight.wall >> slot) & 1)) return false;
  flight.wall ^= 1 << slot;
  flight.broken++;
  return true;
}

function fly(flight: Flight): void {
  const x = flight.x + flight.vx + Math.sign(flight.vx) * RADIUS;
  if (x < 0 || x >= WIDTH || breaksBrick(flight, x, flight.y)) flight.vx = -flight.vx;
  else flight.x += flight.vx;
  const y = flight.y + flight.vy + Math.sign(flight.vy) * RADIUS;
  if (y < TOP || breaksBrick(flight, flight.x, y)) flight.vy = -flight.vy;
  else flight.y += flight.vy;
}

function atPaddle({ y, vy }: Flight): boolean {
  return vy > 0 && y + RADIUS >= PADDLE_Y;
}

function landing({ x, y, wall, broken }: Flight, vx: number, vy: number): Flight {
  const flight = { x, y, vx, vy, wall, broken };
  while (!atPaddle(flight)) fly(flight);
  return flight;
}

export const bricks: Game<State> = {
  version: '1',
  title: 'Bricks',
  brief:
    `Break all ${BRICKS} bricks with the ball. The paddle follows the pointer from side to side, and a left click ` +
    'serves. The further from its middle the ball hits the paddle, the more it flies off to that side. ' +
    'You lose when 3 balls have fallen past the paddle.',
  tags: ['physics', 'aiming', 'pointer'],
  pointer: true,

  start(random) {
    const half = shuffled(
      random,
      SLOTS.filter((slot) => slot % COLUMNS < COLUMNS >> 1),
    ).slice(0, BRICKS >> 1);
    // The wall is its own mirror image.
    const wall = half.reduce((bits, slot) => bits | (1 << slot) | (1 << (slot ^ (COLUMNS - 1))), 0);
    const paddle = between(random, 200, 440);
    const flight = { x: paddle, y: PADDLE_Y - RADIUS, vx: 0, vy: 0, wall, broken: 0 };
    return { ...flight, random, paddle, served: false, returns: 0, balls: 3 };
  },

  update(state, controls) {
    state.paddle = controls.pointer?.x ?? state.paddle;
    if (!state.served) {
      state.x = clamp(state.paddle, RADIUS, WIDTH - 1 - RADIUS);
      state.y = PADDLE_Y - RADIUS;
      if (!clickOf(controls)) return undefined;
      state.served = true;
      state.vx = pick(state.random, [-2, -1, 1, 2]);
      state.vy = -RISE;
    }
    fly(state);
    const bounce = atPaddle(state) && state.y <= PADDLE_Y && BOUNCES[div(state.x - state.paddle + REACH, PART)];
    if (bounce) {
      state.vx = bounce;
      state.vy = -RISE;
      state.returns++;
    }
    if (state.y > HEIGHT + RADIUS) {
      state.served = false;
      state.balls--;
    }
    return state.wall === 0 ? 'won' : state.balls === 0 ? 'lost' : undefined;
  },

  draw({ x, y, wall, paddle, served, balls }, canvas) {
    drawSky(canvas, [0x14172e, 0x181b37, 0x1c2040, 0x212549, 0x262a53, 0x2b305d, 0x313667]);
    for (const slot of SLOTS) {
      if (!((wall >> slot) & 1)) continue;
      const row = div(slot, COLUMNS);
      const left = (slot % COLUMNS) * BRICK.width + 2;
      const top = WALL_TOP + row * BRICK.height + 2;
      canvas.rect(left, top, BRICK.width - 4, BRICK.height - 4, cycle([RED, ORANGE, GREEN, BLUE], row));
      canvas.rect(left, top, BRICK.width - 4, 4, cycle([0xf58a93, 0xfbbd85, 0x9be3ad, 0x8fb5f5], row));
    }
    if (!served && balls > 0) label(canvas, 'CLICK TO SERVE', 320, 330, 3, GREY);
    canvas.stamp(PADDLE, paddle - (PADDLE.width >> 1), PADDLE_Y, TEAL);
    canvas.centre(BALL, x, y, WHITE);
  },

  status: ({ broken, balls }) => `BRICKS ${broken}/${BRICKS}   BALLS ${balls}`,

  solve(state, controls, ticks) {
    if (!state.served) return clickAt(controls, { x: state.paddle, y: 464 });
    if (state.vy < 0 || state.y + RISE * ticks + RADIUS < PADDLE_Y) return { pointer: { x: state.x, y: 464 } };
    const contact = landing(state, state.vx, state.vy);
    let best = { x: contact.x, broken: -1 };
    // Starting from another part at each return keeps the ball out of a rut when no shot breaks anything.
    for (const turn of range(BOUNCES.length)) {
      const part = (turn + state.returns * 3) % BOUNCES.length;
      const x = contact.x + REACH - part * PART - (PART >> 1);
      const { broken } = landing(contact, cycle(BOUNCES, part), -RISE);
      if (x >= 0 && x < WIDTH && broken > best.broken) best = { x, broken };
    }
    return { pointer: { x: best.x, y: 464 } };
  },
};
