import { root } from '../angles.js';
import type { Controls, Point } from '../controls.js';
import type { Game } from '../game.js';
import { cycle, div } from '../integer.js';
import { type Attempts, drawVerdict, fail, freshAttempts, playAttempt, progress, succeed } from '../kit/attempts.js';
import { drawCloud, drawDots, drawGround, RIPPLE } from '../kit/decor.js';
import { rightAndLeft } from '../kit/figures.js';
import { between, type Random } from '../random.js';
import { drawSky } from '../scenery.js';
import { GREEN, NIGHT, RED, TEAL, WHITE, WIDTH, YELLOW } from '../screen.js';
import { disc, sprite } from '../shapes.js';

const GOAL = 8;
const PLANE_SPEED = 2;
const RUN_UP = 30;
const SEA_Y = 408;
/** A parcel falls by the square of its ticks in the air, divided by this. */
const FALL_DIVISOR = 16;
const RAFT_REACH = 48;
const SKY = [0x4a5a9c, 0x7068a4, 0xa078a4, 0xd08c9c, 0xf0a890, 0xfcc890];
const PLANE_ART = `
  rr......bb....k rrr....bbbb...k .rrrrrrrrrrrrrk ..rrrwwwwwrrrrk ....rrrrrrrr..k ........k.k....`;
const PLANES = rightAndLeft(PLANE_ART, 4, { r: YELLOW, w: RED, b: TEAL, k: NIGHT });
const PARCEL = sprite('wwrww wwrww rrrrr wwrww wwrww', 4, { w: WHITE, r: 0x8a5a2c });
const CASTAWAY = sprite('s.ss.s s.ss.s .gggg. ..gg.. ..kk.. .k..k.', 5, { s: 0x8a5436, g: GREEN, k: NIGHT });
const LOG = disc(8);
const SUN = disc(44);

/** One pass, with distances counted in the plane's own direction. */
interface Pass {
  westward: boolean;
  altitude: number;
  raft: number;
  /** The raft's pixels in four ticks. */
  drift: number;
  age: number;
  droppedAt: number | null;
}

interface State extends Pass, Attempts {
  random: Random;
}

function fallTicks(altitude: number): number {
  return root(FALL_DIVISOR * (SEA_Y - altitude));
}

function flown(age: number): number {
  return PLANE_SPEED * age - RUN_UP;
}

/** The raft is placed so that one drop, made well after the plane comes into view, lands in its middle. */
function pass(random: Random): Pass {
  const altitude = between(random, 64, 240);
  const landing = between(random, 65, 215) + fallTicks(altitude);
  // A raft that is met late must not come from beyond the screen.
  const drift = between(random, landing > 220 ? 0 : -2, 2);
  const raft = flown(landing) - ((drift * landing) >> 2);
  return { westward: between(random, 0, 1) === 1, altitude, raft, drift, age: 0, droppedAt: null };
}

function raftAt({ raft, drift }: Pass, age: number): number {
  return raft + ((drift * age) >> 2);
}

function wouldLand(pass: Pass, droppedAt: number): boolean {
  const landing = droppedAt + fallTicks(pass.altitude);
  return Math.abs(flown(landing) - raftAt(pass, landing)) <= RAFT_REACH;
}

function screenX({ westward }: Pass, along: number): number {
  return westward ? WIDTH - along : along;
}

function parcelAt(pass: Pass, age: number): Point {
  const falling = age - (pass.droppedAt ?? age);
  return { x: screenX(pass, flown(age)), y: pass.altitude + div(falling * falling, FALL_DIVISOR) };
}

function fly(state: State, { pressed }: Controls): void {
  if (pressed.has('SPACE')) state.droppedAt ??= state.age;
  const { droppedAt } = state;
  const parcel = parcelAt(state, ++state.age);
  if (droppedAt === null) {
    if (flown(state.age) > WIDTH) fail(state, 'FLEW PAST', parcel);
  } else if (state.age === droppedAt + fallTicks(state.altitude)) {
    if (wouldLand(state, droppedAt)) succeed(state, 'DELIVERED!', parcel);
    else fail(state, 'SPLASH', parcel);
  }
}

export const airdrop: Game<State> = {
  version: '1',
  title: 'Airdrop',
  brief:
    `Land ${GOAL} parcels on the drifting raft. SPACE drops the one parcel of each pass, and it keeps the speed of ` +
    'the plane as it falls, so let go early. A splash, or a pass with no drop, costs one of 3 lives.',
  tags: ['quota', 'hostile', 'timing', 'prediction', 'physics', 'keyboard'],
  pointer: false,

  start: (random) => ({ random, ...pass(random), ...freshAttempts() }),

  update: (state, controls) =>
    playAttempt(
      state,
      GOAL,
      () => fly(state, controls),
      () => Object.assign(state, pass(state.random)),
    ),

  draw(state, canvas) {
    const { age, droppedAt } = state;
    drawSky(canvas, SKY);
    canvas.centre(SUN, 130, SEA_Y - 8, 0xffe8a8);
    drawCloud(canvas, 520, 290);
    drawGround(canvas, 0x24508c, RIPPLE, 0x5a86bc, SEA_Y + 8);
    const raft = screenX(state, raftAt(state, age));
    for (let x = 8 - RAFT_REACH; x < RAFT_REACH; x += 16) canvas.centre(LOG, raft + x, SEA_Y + 14, 0xb87838);
    canvas.centre(CASTAWAY, raft, SEA_Y - 8);
    for (let then = droppedAt ?? age; then < age; then += 8) drawDots(canvas, [parcelAt(state, then)], 4, WHITE);
    const parcel = parcelAt(state, age);
    canvas.centre(PARCEL, parcel.x, parcel.y);
    canvas.centre(cycle(PLANES, Number(state.westward)), parcel.x, state.altitude - 18);
    drawVerdict(canvas, state);
  },

  status: (state) => progress('PARCELS', state, GOAL),

  solve: (state) => (state.droppedAt === null && wouldLand(state, state.age) ? { flick: 'SPACE' } : {}),
};
