import type { Controls, Point } from '../controls.js';
import type { Game } from '../game.js';
import { cycle, div } from '../integer.js';
import { type Attempts, announce, drawVerdict, freshAttempts, playAttempt, succeed } from '../kit/attempts.js';
import { drawGauge } from '../kit/bars.js';
import { GLINT } from '../kit/decor.js';
import { type Pen, readStroke, STROKE_GAP, traceGrip } from '../kit/strokes.js';
import { advance, type Body, bodyAt, FINE, near, pixelOf, pointsAlong } from '../kit/vectors.js';
import { between, type Random } from '../random.js';
import { drawSky } from '../scenery.js';
import { HEIGHT, NIGHT, ORANGE, RED, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { sprite } from '../shapes.js';

const GOAL = 4;
const COLUMN = 4;
const SNOW_COLUMNS = 104;
const LEDGE_X = 36;
const GRAVITY = 32;
const TOP_SPEED = 3 * FINE;
/** The sled mounts a step of this many pixels, and passes under anything higher. */
const STEP_UP = 26;
const STAR_REACH = 24;
const SKY = [0x27407a, 0x31508c, 0x3d629e, 0x4c76b0, 0x608cc0, 0x78a3d0];
const SLED = sprite('...rr.... ...ss.... ..rrrr... ..rrrrs.b ..kkkkk.b bbbbbbbb.', 4, {
  r: RED,
  s: 0xf2c29a,
  k: NIGHT,
  b: ORANGE,
});
const STAR = sprite('....#.... ...###... ######### .#######. ..#####.. .###.###. .#.....#.', 3);
const PINE = sprite('...#... ..###.. ..###.. .#####. ..###.. .#####. ####### ...#...', 7);

/** The height of the snow in each column of the screen, or 0 where there is none. */
type Slope = number[];

interface Hill {
  ledge: Point;
  stars: (Point & { taken: boolean })[];
  /** The corners of the slope from which the stars were placed. */
  answer: Point[];
  slope: Slope;
  sled: Body | null;
}

interface State extends Hill, Attempts, Pen {
  random: Random;
}

function bareSlope(): Slope {
  return new Array<number>(div(WIDTH, COLUMN)).fill(0);
}

function snowLeft(slope: Slope): number {
  return slope.reduce((left, height) => left - Math.sign(height), SNOW_COLUMNS);
}

function lay(slope: Slope, points: readonly Point[]): void {
  for (const { x, y } of points) {
    const column = div(x, COLUMN);
    if (slope[column] || snowLeft(slope) > 0) slope[column] = Math.max(y, TOP);
  }
}

/** Moves the sled for a tick, and says whether it is still going. */
function slide(sled: Body, slope: Slope): boolean {
  const above = sled.y - STEP_UP * FINE;
  sled.vy += GRAVITY;
  advance(sled);
  const column = div(sled.x, COLUMN * FINE);
  const snow = slope[column] ?? 0;
  if (snow > 0 && sled.y >= snow * FINE && above <= snow * FINE) {
    // Only the part of its speed that runs along the snow is kept.
    const run = 4 * COLUMN;
    const fall = (slope[column + 2] || snow) - (slope[column - 2] || snow);
    const along = div((sled.vx * run + sled.vy * fall) * run, run * run + fall * fall);
    sled.vx = Math.min(along, TOP_SPEED);
    sled.vy = div(sled.vx * fall, run);
    sled.y = snow * FINE;
  }
  return sled.vx > FINE >> 3 && sled.x < WIDTH * FINE && sled.y < HEIGHT * FINE;
}

function hill(random: Random): Hill {
  const ledge = { x: LEDGE_X, y: between(random, 76, 110) };
  let y = ledge.y + 10;
  const drops = [0, between(random, 30, 90), between(random, 30, 90), between(random, -10, 20)];
  const answer = drops.map((drop, index) => {
    y += drop;
    return { x: LEDGE_X + 120 * index, y };
  });
  const slope = bareSlope();
  for (const index of [1, 2, 3]) lay(slope, pointsAlong(cycle(answer, index - 1), cycle(answer, index), STROKE_GAP));
  const sled = bodyAt(ledge, FINE);
  const stars = [150, 270, 390, 500].map((x) => {
    for (let going = true; going && sled.x < x * FINE; ) going = slide(sled, slope);
    return { ...riderOf(sled), taken: false };
  });
  return { ledge, stars, answer, slope: bareSlope(), sled: null };
}

function riderOf(sled: Body): Point {
  const { x, y } = pixelOf(sled);
  return { x, y: y - 12 };
}

function ride(state: State, controls: Controls): void {
  const stroke = readStroke(state, controls);
  if (stroke?.began) {
    Object.assign(state, { slope: bareSlope(), sled: null });
    for (const star of state.stars) star.taken = false;
  }
  if (stroke) lay(state.slope, stroke.points);
  if (stroke?.ended) state.sled = bodyAt(state.ledge, FINE);
  if (!state.sled) return;
  const going = slide(state.sled, state.slope);
  const rider = riderOf(state.sled);
  for (const star of state.stars) star.taken ||= near(star, rider, STAR_REACH);
  if (state.stars.every(({ taken }) => taken)) succeed(state, 'WHEE!', rider);
  else if (!going) announce(state, 'TRY AGAIN', rider, false);
}

export const toboggan: Game<State> = {
  version: '1',
  title: 'Toboggan',
  brief:
    `Clear ${GOAL} hills by sledding through all four stars in one run. Drag to draw a slope of snow from the sled, ` +
    'just under the first three stars, and let go to set off. The snow runs out there, so end it nearly level, for ' +
    'a jump to the last star. You may draw again as often as time allows.',
  tags: ['quota', 'forgiving', 'dragging', 'physics', 'pointer'],
  pointer: true,

  start: (random) => ({ random, ...hill(random), ...freshAttempts(), nib: null }),

  update: (state, controls) =>
    playAttempt(
      state,
      GOAL,
      () => ride(state, controls),
      (cleared) => Object.assign(state, cleared ? hill(state.random) : { sled: null }),
    ),

  draw(state, canvas) {
    const { ledge, slope, sled } = state;
    drawSky(canvas, SKY);
    for (let x = 10; x < WIDTH; x += 70) canvas.stamp(PINE, x, 424 + (x % 3) * 6, 0x2c5a6e);
    canvas.rect(0, ledge.y, LEDGE_X + 4, 12, WHITE);
    for (let column = 0; column < slope.length; column++) {
      const y = slope[column];
      if (y) canvas.rect(column * COLUMN, y, COLUMN, 10, WHITE);
    }
    for (const { x, y, taken } of state.stars) canvas.centre(taken ? GLINT : STAR, x, y, YELLOW);
    const rider = riderOf(sled ?? bodyAt(ledge));
    canvas.centre(SLED, rider.x, rider.y);
    drawGauge(canvas, snowLeft(slope), SNOW_COLUMNS, WHITE);
    drawVerdict(canvas, state);
  },

  status: ({ scored, slope }) => `HILLS ${scored}/${GOAL}   SNOW ${div(100 * snowLeft(slope), SNOW_COLUMNS)}%`,

  solve: (state, controls) => (state.verdict || state.sled ? {} : traceGrip(state, controls, state.answer)),
};
