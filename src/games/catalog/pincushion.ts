import { TURN } from '../angles.js';
import type { Canvas } from '../canvas.js';
import type { Point } from '../controls.js';
import type { Game } from '../game.js';
import { cycle, div, mod, range } from '../integer.js';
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
import { drawDotted } from '../kit/decor.js';
import { around } from '../kit/vectors.js';
import { between, type Random, shuffled } from '../random.js';
import { BLACK, BLUE, GREEN, HEIGHT, ORANGE, PINK, SLATE, TEAL, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { disc, sprite } from '../shapes.js';

const CUSHIONS = 3;
const PATCHES = 12;
const BARE_PATCHES = 4;
const GOAL = CUSHIONS * BARE_PATCHES;
/** A patch takes this long to pass the point at which pins arrive. */
const PATCH_TICKS = 32;
const FLIGHT_TICKS = 20;
const MIDDLE = { x: 320, y: 186 };
const RADIUS = 100;
const PIN_LENGTH = 36;
const PIN_SPEED = 6;
const RIM = disc(RADIUS);
const STALK = sprite('...#... #.###.# .#####. ####### .#####. #.###.# ...#...', 6);
const HEAD = disc(8);
const TARGET = disc(18);
const BULL = disc(6);
const SPOOL = sprite('wwwwwww .#####. .#####. .#####. .#####. .#####. wwwwwww', 8, { w: 0xe0b070 });
const CLOTHS = [0xd8404a, 0x7a54c8, 0x2a8a9a];

interface State extends Attempts {
  random: Random;
  bare: boolean[];
  /** How far the cushion has turned, in ticks. */
  turn: number;
  spin: number;
  /** How long the pin has flown, or null while it waits. */
  flight: number | null;
  cushion: number;
}

function barePatches(random: Random): boolean[] {
  return shuffled(random, range(PATCHES)).map((rank) => rank < BARE_PATCHES);
}

/** The patch that will be at the bottom some ticks from now. */
function patchBelow({ turn, spin }: State, later: number): number {
  return mod(div((PATCH_TICKS >> 1) - turn - spin * later, PATCH_TICKS), PATCHES);
}

function land(state: State): void {
  const patch = patchBelow(state, 0);
  const at = { x: MIDDLE.x + 110, y: 390 };
  state.flight = null;
  if (!state.bare[patch]) {
    fail(state, 'MISSED', at);
    return;
  }
  state.bare[patch] = false;
  state.spin = -state.spin;
  succeed(state, 'STUCK!', at);
}

function drawPin(canvas: Canvas, point: Point, head: Point): void {
  drawDotted(canvas, point, head, 4, SLATE);
  canvas.centre(HEAD, head.x, head.y, BLUE);
}

function drawTable(canvas: Canvas): void {
  canvas.rect(0, TOP, WIDTH, HEIGHT - TOP, 0xf4e6cc);
  for (const x of [0, 560]) canvas.rect(x, TOP, 80, HEIGHT, 0xead4ac);
  for (const [index, x] of [12, 96, 488, 572].entries())
    canvas.stamp(SPOOL, x, 400, cycle([PINK, TEAL, ORANGE], index));
  canvas.rect(0, 456, WIDTH, 24, YELLOW);
  for (let x = 0; x < WIDTH; x += 16) canvas.rect(x, 456, 2, x % 64 === 0 ? 14 : 8, BLACK);
}

export const pincushion: Game<State> = {
  version: '1',
  title: 'Pincushion',
  brief:
    `Stick a pin in every white target on ${CUSHIONS} turning cushions. SPACE throws a pin straight up, which takes a ` +
    'moment to arrive, and each hit reverses the turn. A pin that misses every target costs one of 3 lives.',
  tags: ['quota', 'strict', 'timing', 'keyboard'],
  pointer: false,

  start(random) {
    const turn = between(random, 0, PATCH_TICKS - 1);
    return { random, bare: barePatches(random), turn, spin: 1, flight: null, cushion: 0, ...freshAttempts() };
  },

  update(state, { pressed }) {
    const full = !state.bare.includes(true);
    if (fadeVerdict(state) && full) {
      state.bare = barePatches(state.random);
      state.cushion++;
    }
    if (pressed.has('SPACE') && !full) state.flight ??= 0;
    state.turn += state.spin;
    if (state.flight !== null && ++state.flight === FLIGHT_TICKS) land(state);
    return endingOf(state, GOAL);
  },

  draw(state, canvas) {
    drawTable(canvas);
    canvas.centre(RIM, MIDDLE.x, MIDDLE.y, cycle(CLOTHS, state.cushion));
    canvas.centre(STALK, MIDDLE.x, MIDDLE.y, GREEN);
    // It turns in steps of two units, so that most frames repeat the last and replay faster.
    const twist = 2 * div(state.turn * (TURN >> 1), PATCHES * PATCH_TICKS);
    for (const [patch, bare] of state.bare.entries()) {
      const at = (radius: number) => around(MIDDLE, (TURN >> 2) + twist + div(patch * TURN, PATCHES), radius);
      if (bare) {
        const { x, y } = at(RADIUS - 16);
        canvas.centre(TARGET, x, y, WHITE);
        canvas.centre(BULL, x, y, BLACK);
      } else {
        drawPin(canvas, at(RADIUS - 10), at(RADIUS - 10 + PIN_LENGTH));
      }
    }
    const y = MIDDLE.y + RADIUS - 10 + PIN_SPEED * (FLIGHT_TICKS - (state.flight ?? 0));
    drawPin(canvas, { x: MIDDLE.x, y }, { x: MIDDLE.x, y: y + PIN_LENGTH });
    drawVerdict(canvas, state);
  },

  status: (state) => progress('PINS', state, GOAL),

  solve(state) {
    const sure = [0, REACTION_TICKS].every((delay) => state.bare[patchBelow(state, FLIGHT_TICKS + delay)]);
    return state.flight === null && sure ? { flick: 'SPACE' } : {};
  },
};
