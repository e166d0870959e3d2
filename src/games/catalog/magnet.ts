import { label } from '../font.js';
import type { Game } from '../game.js';
import { clamp, cycle, div, range } from '../integer.js';
import { between, pick } from '../random.js';
import { BLACK, HEIGHT, RED, TEAL, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { sprite, turned } from '../shapes.js';

const HALLS = 10;
const SPEED = 3;
const FALL = 12;
const CEILING = 168;
const FLOOR = 360;
const HALF_ROBOT = 18;
/** How near the robot's middle may come to that of a bank of spikes, along the hall and across it. */
const REACH = 28;
const CLEARANCE = 36;
const START_TICKS = 90;
/** The side of each bank in a hall: 1 is the floor and -1 the ceiling. */
const LAYOUTS = [
  [1, -1, 1],
  [-1, 1, -1],
  [1, 1, -1],
  [-1, 1, 1],
  [1, -1, -1],
  [-1, -1, 1],
];
const bothWays = (art: string, palette: Record<string, number>) =>
  [art, turned(turned(art))].map((side) => sprite(side, 4, palette));
const ROBOT = bothWays('...ww... .######. .#o##o#. .######. ..####.. .rrrrrr. .rr..rr. .rr..rr. .ww..ww.', {
  o: BLACK,
  r: RED,
  w: WHITE,
});
const SPIKES = bothWays('.#...#...#. .#...#...#. ###.###.### ###.###.### ###.###.### rrrrrrrrrrr', { r: RED });
const COG = sprite('..#.#.. .#####. ###.### .#...#. ###.### .#####. ..#.#..', 8);
const STRIPE = sprite('####.... .####... ..####..', 4);

interface State {
  banks: { x: number; side: number }[];
  x: number;
  y: number;
  /** The side that the robot is drawn to. */
  side: number;
  /** The first bank that it has neither passed nor hit. */
  next: number;
  lives: number;
  dazed: number;
  waiting: number;
}

function surfaceOf(side: number): number {
  return side > 0 ? FLOOR : CEILING;
}

export const magnet: Game<State> = {
  version: '1',
  title: 'Magnet',
  brief:
    `Get the robot through ${HALLS} halls. It runs by itself; SPACE swaps it between the floor and the ceiling. ` +
    'You lose at the third bank of spikes that it touches.',
  tags: ['goal', 'hostile', 'platforms', 'timing', 'keyboard'],
  pointer: false,

  start(random) {
    const banks = range(HALLS).flatMap((hall) =>
      pick(random, LAYOUTS).map((side, bank) => ({
        x: hall * WIDTH + 210 + 190 * bank + between(random, -16, 16),
        side,
      })),
    );
    return { banks, x: 24, y: FLOOR - HALF_ROBOT, side: 1, next: 0, lives: 3, dazed: 0, waiting: START_TICKS };
  },

  update(state, { pressed }) {
    if (pressed.has('SPACE')) state.side = -state.side;
    state.y = clamp(state.y + FALL * state.side, CEILING + HALF_ROBOT, FLOOR - HALF_ROBOT);
    state.dazed = Math.max(state.dazed - 1, 0);
    if (state.waiting > 0) state.waiting--;
    else state.x += SPEED;
    const bank = state.banks[state.next];
    if (bank && state.x > bank.x - REACH) {
      const hit = Math.abs(state.y - surfaceOf(bank.side)) < CLEARANCE;
      if (hit) {
        state.lives--;
        state.dazed = 40;
      }
      if (hit || state.x > bank.x + REACH) state.next++;
    }
    return state.lives === 0 ? 'lost' : state.x >= HALLS * WIDTH - HALF_ROBOT ? 'won' : undefined;
  },

  draw({ banks, x, y, side, dazed, waiting }, canvas) {
    const hall = div(x, WIDTH);
    canvas.rect(0, TOP, WIDTH, HEIGHT - TOP, 0x3c4a5e);
    canvas.rect(0, CEILING, WIDTH, FLOOR - CEILING, cycle([0x16283c, 0x281f40, 0x153333], hall));
    for (const edge of [CEILING - 12, FLOOR]) {
      canvas.rect(0, edge, WIDTH, 12, BLACK);
      for (let left = 0; left < WIDTH; left += STRIPE.width) canvas.stamp(STRIPE, left, edge, YELLOW);
    }
    for (let cog = 0; cog < 5; cog++) {
      canvas.centre(COG, 64 + 128 * cog, (cog + hall) & 1 ? 92 : 428, 0xc98a45);
      canvas.centre(COG, 64 + 128 * cog, (cog + hall) & 1 ? 428 : 92, 0x566880);
    }
    label(canvas, waiting > 0 ? 'READY' : `HALL ${hall + 1}`, 320, 264, 4, waiting > 0 ? WHITE : 0x44587a);
    for (const bank of banks.slice(3 * hall, 3 * hall + 3)) {
      const spikes = cycle(SPIKES, Number(bank.side < 0));
      canvas.centre(spikes, bank.x % WIDTH, surfaceOf(bank.side) - 12 * bank.side, WHITE);
    }
    canvas.centre(cycle(ROBOT, Number(side < 0)), x % WIDTH, y, dazed & 4 ? RED : TEAL);
  },

  status: ({ x, lives }) => `HALL ${div(x, WIDTH) + 1}/${HALLS}   LIVES ${lives}`,

  solve: ({ banks, next, side }) => (banks[next]?.side === side ? { flick: 'SPACE' } : {}),
};
