import type { Controls, Point } from '../controls.js';
import { label } from '../font.js';
import type { Game } from '../game.js';
import { cycle, range } from '../integer.js';
import { type Attempts, drawVerdict, fail, freshAttempts, playAttempt, progress, succeed } from '../kit/attempts.js';
import { drawDots, drawGround, RIPPLE } from '../kit/decor.js';
import { extendLine, type Pen, readStroke, type Stroke, traceGrip } from '../kit/strokes.js';
import { near, stepToward } from '../kit/vectors.js';
import { between, type Random, shuffled } from '../random.js';
import { BLACK, HEIGHT, NIGHT, RED, TOP, WHITE, YELLOW } from '../screen.js';
import { sprite } from '../shapes.js';

const GOAL = 4;
const REEF_XS = [190, 330, 470];
const ROCK_ROWS = 11;
const ROCK_REACH = 28;
const QUAY_X = 580;
const PIER_YS = [112, 256, 400];
const PIER_REACH = 48;
const LETTERS = [...'ABC'];
const GRAB_REACH = 44;
const SAIL_SPEED = 3;
const ROUTE_POINTS = 400;
const ROCK = sprite('...llll... ..llllld.. .lllllldd. .llllllddd llllllddd. lllldddddd wddddddddw .wwwwwwww.', 4, {
  l: 0x9a938c,
  d: 0x66605e,
  w: 0xbfe6f2,
});
const BOAT = sprite(
  '..wwwwww... ..wwwwww... ..wwwwww... ..wwwwww... ..wwwwww... ..wwwwww... rrrrrrrrrrr .rrrrrrrrr. ..kkkkkkk..',
  3,
  { w: WHITE, r: RED, k: NIGHT },
);

interface Voyage {
  boat: Point;
  pier: number;
  /** The height of the channel through each reef. */
  channels: number[];
  rocks: Point[];
  route: Point[];
  plotting: boolean;
  age: number;
}

interface State extends Voyage, Attempts, Pen {
  random: Random;
}

function voyage(random: Random): Voyage {
  // No two channels are in line, so a boat that is left to drift always strikes a rock.
  const channels = shuffled(random, [1, 4, 7]).map((row) => 76 + 40 * (row + between(random, 0, 1)));
  const rocks = REEF_XS.flatMap((x, reef) =>
    range(ROCK_ROWS)
      .map((row) => ({ x: x + between(random, -6, 6), y: 56 + 40 * row }))
      .filter(({ y }) => Math.abs(y - cycle(channels, reef)) > 20),
  );
  const boat = { x: 24, y: between(random, 90, 420) };
  return { boat, pier: between(random, 0, 2), channels, rocks, route: [], plotting: false, age: 0 };
}

function plot(state: State, { began, points, ended }: Stroke): void {
  if (began) {
    state.plotting = near(cycle(points, 0), state.boat, GRAB_REACH);
    if (state.plotting) state.route = [];
  } else if (state.plotting) {
    extendLine(state.route, points, ROUTE_POINTS);
  }
  if (ended) state.plotting = false;
}

function sail(state: State, controls: Controls): void {
  const stroke = readStroke(state, controls);
  if (stroke) plot(state, stroke);
  if (state.plotting) return;
  const [next] = state.route;
  const drifted = { x: state.boat.x + (++state.age & 1), y: state.boat.y };
  const boat = next ? stepToward(state.boat, next, SAIL_SPEED) : drifted;
  state.boat = { x: boat.x, y: Math.max(boat.y, TOP + 14) };
  // A point of the route that lies under the top bar is passed over.
  if (next && (near(boat, next, 1) || boat.y < state.boat.y)) state.route.shift();
  if (state.rocks.some((rock) => near(rock, state.boat, ROCK_REACH))) fail(state, 'WRECKED', boat);
  else if (boat.x < QUAY_X) return;
  else if (Math.abs(boat.y - cycle(PIER_YS, state.pier)) <= PIER_REACH) succeed(state, 'MOORED!', boat);
  else fail(state, 'NOT ITS BERTH', boat);
}

export const harbour: Game<State> = {
  version: '1',
  title: 'Harbour',
  brief:
    `Bring in ${GOAL} boats. Press on the boat and drag a route through the reefs, right into the berth with its ` +
    'letter; it sails when you let go. Without a route it drifts to the right. ' +
    'A rock or the wrong part of the quay costs one of 3 lives.',
  tags: ['quota', 'hostile', 'dragging', 'navigation', 'pointer'],
  pointer: true,

  start: (random) => ({ random, ...voyage(random), ...freshAttempts(), nib: null }),

  update: (state, controls) =>
    playAttempt(
      state,
      GOAL,
      () => sail(state, controls),
      () => Object.assign(state, voyage(state.random)),
    ),

  draw(state, canvas) {
    const { boat } = state;
    drawGround(canvas, 0x2b86b8, RIPPLE, 0x62b1d8);
    canvas.rect(QUAY_X + 12, TOP, 48, HEIGHT, 0xe4cf9a);
    for (const [pier, y] of PIER_YS.entries()) {
      canvas.rect(QUAY_X - 8, y - PIER_REACH - 6, 68, 2 * PIER_REACH + 12, 0x8a5a2c);
      canvas.rect(QUAY_X - 8, y - PIER_REACH, 62, 2 * PIER_REACH, 0x1f6c9a);
      label(canvas, cycle(LETTERS, pier), 614, y, 4, WHITE);
    }
    for (const { x, y } of state.rocks) canvas.centre(ROCK, x, y);
    drawDots(canvas, state.route, 4, YELLOW);
    canvas.centre(BOAT, boat.x, boat.y);
    label(canvas, cycle(LETTERS, state.pier), boat.x - 1, boat.y - 4, 2, BLACK);
    drawVerdict(canvas, state);
  },

  status: (state) => progress('BOATS', state, GOAL),

  solve(state, controls) {
    const { boat, channels, route, plotting, verdict } = state;
    if (verdict || (route.length > 0 && !plotting)) return {};
    const passages = REEF_XS.flatMap((x, reef) =>
      [x - 50, x + 50].map((end) => ({ x: end, y: cycle(channels, reef) })),
    );
    const berth = [QUAY_X - 24, QUAY_X + 20].map((x) => ({ x, y: cycle(PIER_YS, state.pier) }));
    return traceGrip(state, controls, [boat, ...[...passages, ...berth].filter(({ x }) => x > boat.x)]);
  },
};
