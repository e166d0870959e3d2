import { TURN } from '../angles.js';
import type { Canvas } from '../canvas.js';
import type { Point } from '../controls.js';
import { label } from '../font.js';
import type { Game } from '../game.js';
import { cycle, div, range } from '../integer.js';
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
import { drawDots, hoop } from '../kit/decor.js';
import { around, near, nearest, nearSegment } from '../kit/vectors.js';
import { between, pick, type Random } from '../random.js';
import { drawSky, drawStars, scatterStars } from '../scenery.js';
import { BLUE, HEIGHT, ORANGE, RED, SLATE, TEAL, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { disc } from '../shapes.js';

const GOAL = 9;
const RADIUS = 52;
const HOP = 172;
const SPEED = 4;
const RANGE = 260;
const WORLD = disc(24);
const RING = hoop(RADIUS, 2);
const CRATER = disc(6);
const HULL = disc(8);
const COLOURS = [0xe07a4a, 0x4ab8a8, 0xc070d0, 0xe0c050, 0x6a90e8];

interface State extends Attempts {
  random: Random;
  stars: Point[];
  home: Point;
  next: Point;
  /** The angle round `home` at which the ship arrived. */
  entry: number;
  age: number;
  /** How far it has gone since it let go, or null while it circles. */
  flown: number | null;
}

function nextWorld(random: Random, home: Point): Point {
  const places = range(32).map((index) => around(home, index * 8, HOP));
  return pick(
    random,
    places.filter(({ x, y }) => x > 70 && x < WIDTH - 70 && y > TOP + 64 && y < HEIGHT - 64),
  );
}

/** Where the ship would be after letting go at an age and flying a distance. Each world turns the other way. */
function shipAt({ home, entry, scored }: State, age: number, flown: number): Point {
  const spin = scored % 2 === 0 ? 1 : -1;
  const angle = entry + spin * ((3 * age) >> 2);
  return around(around(home, angle, RADIUS), angle + spin * (TURN >> 2), flown);
}

function wouldArrive(state: State, age: number): boolean {
  return nearSegment(state.next, shipAt(state, age, 0), shipAt(state, age, RANGE), RADIUS - 2);
}

function arrive(state: State, ship: Point): void {
  const home = state.next;
  const berths = range(TURN).map((angle) => ({ ...around(home, angle, RADIUS), angle }));
  const entry = nearest(berths, ship)?.angle ?? 0;
  succeed(state, 'IN ORBIT!', home);
  Object.assign(state, { home, next: nextWorld(state.random, home), entry, age: 0, flown: null });
}

function drawWorld(canvas: Canvas, { x, y }: Point, index: number, ring: number): void {
  canvas.centre(RING, x, y, ring);
  canvas.centre(WORLD, x, y, cycle(COLOURS, index));
  canvas.centre(CRATER, x - 8, y - 8, 0x5a4468);
  canvas.centre(CRATER, x + 10, y + 6, 0x5a4468);
}

export const orbit: Game<State> = {
  version: '1',
  title: 'Orbit',
  brief:
    `Hop across ${GOAL} planets. Your ship circles one, and SPACE lets go, so that it flies straight on the way its ` +
    'dots point. Touch the ring of the planet marked NEXT. Flying off into space costs one of 3 lives.',
  tags: ['quota', 'strict', 'timing', 'aiming', 'keyboard'],
  pointer: false,

  start(random) {
    const home = { x: between(random, 120, 520), y: between(random, 130, 380) };
    const stars = scatterStars(random, 40).map(({ x, y }) => ({ x, y: div(y * 7, 5) }));
    const entry = between(random, 0, TURN - 1);
    return { random, stars, home, next: nextWorld(random, home), entry, age: 0, flown: null, ...freshAttempts() };
  },

  update(state, { pressed }) {
    fadeVerdict(state);
    if (pressed.has('SPACE')) state.flown ??= 0;
    if (state.flown === null) {
      state.age++;
      return undefined;
    }
    state.flown += SPEED;
    const ship = shipAt(state, state.age, state.flown);
    if (near(ship, state.next, RADIUS + 2)) {
      arrive(state, ship);
    } else if (state.flown >= RANGE) {
      fail(state, 'ADRIFT', ship);
      state.flown = null;
    }
    return endingOf(state, GOAL);
  },

  draw(state, canvas) {
    const { home, next, age, flown, scored } = state;
    drawSky(canvas, [0x0e1430, 0x121838, 0x181c42, 0x20204c, 0x2a2456]);
    drawStars(canvas, state.stars);
    drawWorld(canvas, home, scored, SLATE);
    drawWorld(canvas, next, scored + 1, YELLOW);
    label(canvas, 'NEXT', next.x, next.y + 34, 2, YELLOW);
    const ahead = (length: number) => shipAt(state, age, (flown ?? 0) + length);
    if (flown === null) drawDots(canvas, [26, 40, 54, 68].map(ahead), 4, TEAL);
    drawDots(canvas, [ahead(-12)], 8, ORANGE);
    drawDots(canvas, [ahead(10)], 8, RED);
    const ship = ahead(0);
    canvas.centre(HULL, ship.x, ship.y, WHITE);
    drawDots(canvas, [ship], 6, BLUE);
    drawVerdict(canvas, state);
  },

  status: (state) => progress('PLANETS', state, GOAL),

  solve(state) {
    const sure = wouldArrive(state, state.age) && wouldArrive(state, state.age + REACTION_TICKS);
    return state.flown === null && sure ? { flick: 'SPACE' } : {};
  },
};
