import type { Point } from '../controls.js';
import type { Game } from '../game.js';
import { clamp, cycle, div, range } from '../integer.js';
import { drawPlate, personIn, rightAndLeft } from '../kit/figures.js';
import { ACROSS, leanOf, steerTo, UPRIGHT } from '../kit/piloting.js';
import { distance, near } from '../kit/vectors.js';
import { between, shuffled } from '../random.js';
import { BLACK, BLUE, HEIGHT, PINK, RED, TEAL, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { rounded, sprite } from '../shapes.js';

const POTS = 10;
const POTS_AT_ONCE = 2;
const SPEED = 3;
const CHARGE_SPEED = 8;
/** The bull watches, then paws the ground with its line fixed, and then charges. */
const WATCH_TICKS = 120;
const PAW_TICKS = 60;
const HORNS = 32;
const SMASH = 40;
const ARENA = { left: 36, right: 604, top: 92, bottom: 444 };
const MIDDLE: Point = { x: 320, y: 268 };
const RUNNER = personIn(BLACK);
const BULLS = rightAndLeft(
  '.......w...w .......w###w #.#######r#r .########### .#########pp .########... .#.#...#.#.. .w.w...w.w..',
  5,
  { w: WHITE, r: RED, p: PINK },
);
const POT = sprite('.####. ..##.. .####. wwwwww ###### .####.', 5, { w: WHITE });
const SHARDS = sprite('#...#. ..#... .#..##', 4);
const SAND = rounded(632, 408, 16);
const FAN = sprite('.ss. .ss. #### ####', 6, { s: 0xf7c99b });

interface State extends Point {
  pots: (Point & { whole: boolean })[];
  /** The pots that wait to be set out between charges. */
  spare: Point[];
  bull: Point;
  /** The charge runs from `from` through `aim`. */
  from: Point;
  aim: Point;
  /** Ticks since the last charge ended. */
  clock: number;
  lives: number;
  tossed: boolean;
}

function alongCharge({ from, aim }: State, length: number): Point {
  const apart = distance(from, aim);
  return { x: from.x + div((aim.x - from.x) * length, apart), y: from.y + div((aim.y - from.y) * length, apart) };
}

function inArena({ x, y }: Point): Point {
  return { x: clamp(x, ARENA.left, ARENA.right), y: clamp(y, ARENA.top, ARENA.bottom) };
}

function charge(state: State): void {
  const next = alongCharge(state, CHARGE_SPEED * (state.clock - WATCH_TICKS - PAW_TICKS));
  state.bull = inArena(next);
  for (const pot of state.pots) pot.whole &&= !near(pot, state.bull, SMASH);
  if (!state.tossed && near(state, state.bull, HORNS)) {
    state.tossed = true;
    state.lives--;
  }
  if (near(next, state.bull, 16)) return;
  state.clock = 0;
  setOutPots(state);
}

function setOutPots(state: State): State {
  const standing = state.pots.filter(({ whole }) => whole).length;
  for (const spot of state.spare.splice(0, POTS_AT_ONCE - standing)) state.pots.push({ ...spot, whole: true });
  return state;
}

function smashed({ pots }: State): number {
  return pots.filter(({ whole }) => !whole).length;
}

export const bullring: Game<State> = {
  version: '1',
  title: 'Bullring',
  brief:
    `Trick the bull into smashing ${POTS} pots. Run with the arrows. It aims at where you stand, marks its line ` +
    'with dots and then charges, so line it up with a pot and step aside. You lose the third time that it hits you.',
  tags: ['quota', 'hostile', 'aiming', 'timing', 'keyboard'],
  pointer: false,

  start(random) {
    const spare = shuffled(random, range(15))
      .slice(0, POTS)
      .map((spot) => ({
        x: 110 + 105 * (spot % 5) + between(random, -20, 20),
        y: 160 + 108 * div(spot, 5) + between(random, -20, 20),
      }));
    const bull = { x: ARENA.left, y: between(random, ARENA.top, ARENA.bottom) };
    return setOutPots({ ...MIDDLE, pots: [], spare, bull, from: bull, aim: MIDDLE, clock: 0, lives: 3, tossed: false });
  },

  update(state, controls) {
    state.x = clamp(state.x + SPEED * leanOf(controls, ACROSS), ARENA.left, ARENA.right);
    state.y = clamp(state.y + SPEED * leanOf(controls, UPRIGHT), ARENA.top, ARENA.bottom);
    if (++state.clock === WATCH_TICKS) {
      state.from = state.bull;
      // Someone who stands on the bull gives it no line, so it makes for the middle.
      state.aim = near(state, state.bull, 8) ? MIDDLE : { x: state.x, y: state.y };
      state.tossed = false;
    }
    if (state.clock > WATCH_TICKS + PAW_TICKS) charge(state);
    return state.lives === 0 ? 'lost' : smashed(state) === POTS ? 'won' : undefined;
  },

  draw(state, canvas) {
    const { bull, clock, x, y } = state;
    canvas.rect(0, TOP, WIDTH, HEIGHT - TOP, 0x9c2f2f);
    for (const fan of range(19))
      canvas.stamp(FAN, 20 + 32 * fan, 42, cycle([YELLOW, TEAL, WHITE, PINK, BLUE], fan * 3));
    canvas.stamp(SAND, 4, 68, 0xeccb86);
    const pawing = clock >= WATCH_TICKS && clock <= WATCH_TICKS + PAW_TICKS;
    for (let length = 48; pawing && length < WIDTH; length += 24) {
      const dot = alongCharge(state, length);
      if (near(dot, inArena(dot), 0)) canvas.rect(dot.x - 4, dot.y - 4, 8, 8, RED);
    }
    for (const pot of state.pots)
      canvas.centre(pot.whole ? POT : SHARDS, pot.x, pot.y, pot.whole ? 0x2a6fc0 : 0xb09868);
    const smarting = state.tossed && (clock < 40 || clock > WATCH_TICKS);
    canvas.centre(RUNNER((x + y) >> 2), x, y, smarting ? WHITE : RED);
    const facesLeft = (clock < WATCH_TICKS ? x - bull.x : state.aim.x - state.from.x) < 0;
    canvas.centre(cycle(BULLS, Number(facesLeft)), bull.x, bull.y - (pawing ? clock & 4 : 0), 0x35252b);
    if (smarting) drawPlate(canvas, 'OUCH!', x, y - 32, RED);
  },

  status: (state) => `POTS ${smashed(state)}/${POTS}   LIVES ${state.lives}`,

  solve(state, controls, ticks) {
    const { from, aim } = state;
    if (state.clock < WATCH_TICKS) {
      const whole = state.pots.filter((pot) => pot.whole);
      const nearest = whole.reduce((a, b) => (distance(state, b) < distance(state, a) ? b : a), whole[0] ?? MIDDLE);
      return { hold: steerTo(controls, state, nearest, SPEED * ticks) };
    }
    // It steps off the line on the side where there is more room.
    const normal = { x: from.y - aim.y, y: aim.x - from.x };
    const side = normal.x * (MIDDLE.x - aim.x) + normal.y * (MIDDLE.y - aim.y) < 0 ? -90 : 90;
    const apart = distance(from, aim);
    const safety = { x: aim.x + div(normal.x * side, apart), y: aim.y + div(normal.y * side, apart) };
    return { hold: steerTo(controls, state, safety, SPEED * ticks) };
  },
};
