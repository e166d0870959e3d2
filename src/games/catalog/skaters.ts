import type { Canvas } from '../canvas.js';
import type { Controls, Point } from '../controls.js';
import { label } from '../font.js';
import type { Game } from '../game.js';
import { clamp, cycle, range } from '../integer.js';
import { type Attempts, drawVerdict, fail, freshAttempts, playAttempt, progress, succeed } from '../kit/attempts.js';
import { drawDots, drawGround, GLINT, hoop } from '../kit/decor.js';
import { rightAndLeft } from '../kit/figures.js';
import { extendLine, type Pen, readStroke, STROKE_GAP, traceGrip } from '../kit/strokes.js';
import { near, pointsAlong } from '../kit/vectors.js';
import { between, type Random, shuffled } from '../random.js';
import { BLUE, HEIGHT, NIGHT, PURPLE, RED, SLATE, TOP, WHITE, WIDTH } from '../screen.js';
import { disc } from '../shapes.js';

const GOAL = 5;
const ROW_YS = [144, 252, 360];
const LANE_XS = range(7).map((lane) => 26 + 44 * lane);
/** Holes in neighbouring lanes overlap at this reach, so each row has just one way through. */
const HOLE_REACH = 24;
const START_Y = 72;
const FINISH_Y = 428;
const GRAB_REACH = 36;
const TRACK_POINTS = 500;
const HOLE = disc(20);
const CRUST = disc(24);
const GRIP = hoop(24, 2);
const SKATER_ART = '...ss... ...ss..s s######. ...##... ..####.. ..k.kk.. ..k..kk. .kkk....';
const SKATERS = rightAndLeft(SKATER_ART, 4, { s: 0xc98a5e, k: NIGHT });

/** Every place is kept as it is on the left half. What belongs to the right half is reflected when it is drawn. */
interface Rink {
  holes: (Point & { partners: boolean })[];
  gaps: Point[];
  skater: Point;
  track: Point[];
  leading: boolean;
}

interface State extends Rink, Attempts, Pen {
  random: Random;
}

function rink(random: Random): Rink {
  const lanes = shuffled(random, LANE_XS);
  const gaps = ROW_YS.map((y, row) => ({ x: cycle(lanes, row), y }));
  const holes = gaps.flatMap((gap) => {
    const blocked = LANE_XS.filter((x) => x !== gap.x);
    return shuffled(random, blocked).map((x, index) => ({ x, y: gap.y, partners: index % 2 === 0 }));
  });
  return { holes, gaps, skater: { x: between(random, 60, 260), y: START_Y }, track: [], leading: false };
}

function reflected({ x, y }: Point): Point {
  return { x: WIDTH - x, y };
}

function glideTo(state: State, { x, y }: Point): void {
  const goal = { x: clamp(x, 12, 304), y: Math.max(y, TOP + 18) };
  for (const skater of pointsAlong(state.skater, goal, STROKE_GAP)) {
    if (state.verdict) return;
    state.skater = skater;
    extendLine(state.track, [skater], TRACK_POINTS);
    const hole = state.holes.find((hole) => near(hole, skater, HOLE_REACH));
    if (hole) fail(state, 'SPLASH', hole.partners ? reflected(skater) : skater);
    else if (skater.y >= FINISH_Y) succeed(state, 'BRAVO!', { x: WIDTH >> 1, y: FINISH_Y });
  }
}

function skate(state: State, controls: Controls): void {
  const stroke = readStroke(state, controls);
  if (!stroke) return;
  if (stroke.began) state.leading = near(cycle(stroke.points, 0), state.skater, GRAB_REACH);
  if (state.leading) for (const point of stroke.points) glideTo(state, point);
  if (stroke.ended) state.leading = false;
}

function drawIce(canvas: Canvas): void {
  drawGround(canvas, 0xd4ecf6, GLINT, WHITE);
  // The lanes are lettered alike on both halves, so that they can be matched without measuring.
  for (const [lane, x] of LANE_XS.entries()) {
    for (const middle of [x, WIDTH - x]) {
      if (lane % 2 === 0) canvas.rect(middle - 22, TOP, 44, HEIGHT, 0xc0e0f0);
      label(canvas, 'ABCDEFG'.charAt(lane), middle, 460, 2, SLATE);
    }
  }
  for (let x = 0; x < WIDTH; x += 8) canvas.rect(x, FINISH_Y + (x & 8), 8, 8, NIGHT);
  canvas.rect(318, TOP, 4, HEIGHT, PURPLE);
}

export const skaters: Game<State> = {
  version: '1',
  title: 'Skaters',
  brief:
    `Finish ${GOAL} duets. Press on the ringed skater on the left, and drag her down to the chequered line. ` +
    'Her partner on the right mirrors every move, so in each row find the lane that is safe for both. ' +
    'If either falls in a hole, you lose one of 3 lives.',
  tags: ['quota', 'strict', 'dragging', 'pointer'],
  pointer: true,

  start: (random) => ({ random, ...rink(random), ...freshAttempts(), nib: null }),

  update: (state, controls) =>
    playAttempt(
      state,
      GOAL,
      () => skate(state, controls),
      () => Object.assign(state, rink(state.random), { nib: null }),
    ),

  draw(state, canvas) {
    const { skater, track } = state;
    drawIce(canvas);
    for (const hole of state.holes) {
      const { x, y } = hole.partners ? reflected(hole) : hole;
      canvas.centre(CRUST, x, y, WHITE);
      canvas.centre(HOLE, x, y, 0x1c4a7a);
    }
    drawDots(canvas, track, 2, BLUE);
    drawDots(canvas, track.map(reflected), 2, BLUE);
    canvas.centre(GRIP, skater.x, skater.y, RED);
    canvas.centre(cycle(SKATERS, 0), skater.x, skater.y, RED);
    canvas.centre(cycle(SKATERS, 1), reflected(skater).x, skater.y, PURPLE);
    drawVerdict(canvas, state);
  },

  status: (state) => progress('DUETS', state, GOAL),

  solve(state, controls) {
    const { skater, gaps, verdict } = state;
    if (verdict) return {};
    const corners = gaps.flatMap(({ x, y }) => [y - 54, y + 54].map((end) => ({ x, y: end })));
    const path = [skater, ...corners, { x: cycle(gaps, -1).x, y: FINISH_Y + 8 }];
    return traceGrip(state, controls, path);
  },
};
