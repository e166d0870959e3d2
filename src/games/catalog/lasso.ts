import { TURN } from '../angles.js';
import type { Controls, Point } from '../controls.js';
import type { Game } from '../game.js';
import { cycle, div } from '../integer.js';
import { type Attempts, drawVerdict, fail, freshAttempts, playAttempt, progress, succeed } from '../kit/attempts.js';
import { drawDots, drawDotted, drawGround, TUFT } from '../kit/decor.js';
import { extendLine, type Pen, readStroke, traceGrip } from '../kit/strokes.js';
import { around } from '../kit/vectors.js';
import { between, type Random, shuffled } from '../random.js';
import { BLACK, WHITE, WIDTH, YELLOW } from '../screen.js';
import { sprite } from '../shapes.js';

const GOAL = 5;
const MIDDLE = { x: 320, y: 256 };
const HERD = [true, true, true, true, false, false, false, false];
const ROPE_POINTS = 600;
/** A shorter rope is a slip of the hand, and costs nothing. */
const LEAST_POINTS = 12;
const ROPE = 0x7a4a1e;
const SHEEP = sprite(
  '..wwwwww.... .wwwwwwwwkk. wwwwwwwwkwkk wwwwwwwwkkkk wwwwwwwwwkk. .wwwwwwww... ..k.k..k.k.. ..k.k..k.k..',
  3,
  { w: WHITE, k: BLACK },
);
const WOLF = sprite(
  '.k..k........ .kkkk.......k kykyk......kk kkkkkkkkkkkk. wwkkkkkkkkk.. ...kkkkkkkk.. ...k.k...kk.. ...k.k...k.k.',
  3,
  { k: 0x3c4056, y: YELLOW, w: WHITE },
);

interface Animal extends Point {
  sheep: boolean;
}

interface Pasture {
  animals: Animal[];
  /** The corners of one loop that works. */
  loop: Point[];
  rope: Point[];
}

interface State extends Pasture, Attempts, Pen {
  random: Random;
}

/** Each animal has a spoke of its own, so a loop can always pass outside the sheep and inside the wolves. */
function pasture(random: Random): Pasture {
  const twist = between(random, 0, TURN - 1);
  const spokes = shuffled(random, HERD).map((sheep, index) => {
    const radius = sheep ? between(random, 110, 165) : between(random, 75, 130);
    const at = (reach: number) => around(MIDDLE, twist + index * div(TURN, HERD.length), div(reach * 3, 2), reach);
    return { animal: { ...at(radius), sheep }, corner: at(radius + (sheep ? 40 : -45)) };
  });
  return { animals: spokes.map(({ animal }) => animal), loop: spokes.map(({ corner }) => corner), rope: [] };
}

/** Counts how often the rope winds round a point, so that an end that overlaps the start does no harm. */
function encloses(rope: readonly Point[], { x, y }: Point): boolean {
  let winding = 0;
  for (const [index, from] of rope.entries()) {
    const to = cycle(rope, index + 1);
    const side = (to.x - from.x) * (y - from.y) - (x - from.x) * (to.y - from.y);
    if (from.y <= y && to.y > y && side > 0) winding++;
    if (from.y > y && to.y <= y && side < 0) winding--;
  }
  return winding !== 0;
}

function throwRope(state: State, controls: Controls): void {
  const stroke = readStroke(state, controls);
  if (!stroke) return;
  if (stroke.began) state.rope = [];
  extendLine(state.rope, stroke.points, ROPE_POINTS);
  if (!stroke.ended) return;
  if (state.rope.length < LEAST_POINTS) {
    state.rope = [];
    return;
  }
  const wrong = state.animals.find((animal) => encloses(state.rope, animal) !== animal.sheep);
  if (wrong) fail(state, wrong.sheep ? 'LEFT OUT' : 'A WOLF!', wrong);
  else succeed(state, 'ROUNDED UP!', MIDDLE);
}

export const lasso: Game<State> = {
  version: '1',
  title: 'Lasso',
  brief:
    `Round up ${GOAL} flocks. Drag one loop of rope round all the woolly sheep and none of the wolves; when you let ` +
    'go, a straight line closes it. An animal is inside if its middle is. A loop that misses a sheep or takes in a ' +
    'wolf costs one of 3 lives.',
  tags: ['quota', 'strict', 'dragging', 'pointer'],
  pointer: true,

  start: (random) => ({ random, ...pasture(random), ...freshAttempts(), nib: null }),

  update: (state, controls) =>
    playAttempt(
      state,
      GOAL,
      () => throwRope(state, controls),
      () => Object.assign(state, pasture(state.random)),
    ),

  draw(state, canvas) {
    const { rope } = state;
    drawGround(canvas, 0x8cc665, TUFT, 0x5fa347);
    canvas.rect(0, 40, WIDTH, 4, 0xd9b77c);
    for (let x = 12; x < WIDTH; x += 56) canvas.rect(x, 36, 6, 12, 0xb08850);
    for (const { x, y, sheep } of state.animals) canvas.centre(sheep ? SHEEP : WOLF, x, y);
    drawDots(canvas, rope, 6, ROPE);
    if (rope.length > 1) drawDotted(canvas, cycle(rope, -1), cycle(rope, 0), 4, ROPE, state.verdict ? 4 : 16);
    drawVerdict(canvas, state);
  },

  status: (state) => progress('FLOCKS', state, GOAL),

  solve: (state, controls) => (state.verdict ? {} : traceGrip(state, controls, state.loop)),
};
