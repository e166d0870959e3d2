import type { Canvas } from '../canvas.js';
import { tap } from '../controls.js';
import type { Game } from '../game.js';
import { ARROWS } from '../grid.js';
import { clamp, cycle, mod } from '../integer.js';
import { between, pick } from '../random.js';
import { BLACK, ORANGE, PINK, PURPLE, RED, TEAL, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { mirrored, sprite } from '../shapes.js';

/** The rows from the top: grass, water and road. */
const ROWS = 'gwwwwgrrrgrrrg';
const START = ROWS.length - 1;
const SIZE = 32;
const GOAL = 3;
const HOP_TICKS = 8;
const FROG = sprite('.w..w. .####. ###### .####. #.##.# #....#', 4, { w: WHITE });
const SPLAT = sprite('#....# .#..#. ..##.. ..##.. .#..#. #....#', 4);
const FLOWER = sprite('.#. #y# .#.', 4, { y: YELLOW });
const CAR_ART = '..oo......oo.. #############y ##w#####ww#### ##w#####ww#### #############y ..oo......oo..';
const CARS = [mirrored(CAR_ART), CAR_ART].map((art) => sprite(art, 4, { o: BLACK, w: 0xcfe8ff, y: WHITE }));

/** Logs or cars of one length at even spaces, moving at `speed` half-pixels a tick. */
interface Lane {
  speed: number;
  offset: number;
  period: number;
  length: number;
  colour: number;
}

interface Frog {
  row: number;
  x: number;
  clock: number;
}

interface State extends Frog {
  lanes: Lane[];
  /** Ticks until the frog can hop again. */
  rest: number;
  splat: Frog | null;
  crossed: number;
  lives: number;
}

function shift({ speed, offset }: Lane, clock: number): number {
  return offset + ((speed * clock) >> 1);
}

/** Moves the frog on by a tick, and says whether it lives. */
function survives(lanes: readonly Lane[], frog: Frog): boolean {
  const lane = cycle(lanes, frog.row);
  const ground = ROWS[frog.row];
  frog.clock++;
  if (ground === 'g') return true;
  if (ground === 'r') return mod(frog.x + 8 - shift(lane, frog.clock), lane.period) >= lane.length + 16;
  frog.x += shift(lane, frog.clock) - shift(lane, frog.clock - 1);
  return frog.x >= 0 && frog.x < WIDTH && mod(frog.x + 4 - shift(lane, frog.clock), lane.period) < lane.length + 8;
}

/** Whether a hop up now can lead on to grass, for a player who acts every `ticks` ticks. */
function hopIsSafe(lanes: readonly Lane[], from: Frog, ticks: number): boolean {
  const frog = { row: from.row - 1, x: from.x, clock: from.clock };
  if (ROWS[frog.row] === 'g') return true;
  for (let waited = 1; survives(lanes, frog); waited++) {
    const canHop = waited % ticks === 0 && waited >= Math.max(HOP_TICKS, 2 * ticks);
    if (canHop && hopIsSafe(lanes, frog, ticks)) return true;
  }
  return false;
}

function drawRow(canvas: Canvas, row: number, lane: Lane, clock: number): void {
  const y = TOP + row * SIZE;
  const ground = ROWS[row];
  canvas.rect(0, y, WIDTH, SIZE, ground === 'g' ? 0x2f7d46 : ground === 'w' ? 0x2a62c4 : 0x3c404e);
  if (ground === 'r' && ROWS[row - 1] === 'r') for (let x = 20; x < WIDTH; x += 80) canvas.rect(x, y, 40, 2, 0x9a9eac);
  for (let x = mod(shift(lane, clock), lane.period) - lane.period; x < WIDTH; x += lane.period) {
    if (ground === 'g') canvas.stamp(FLOWER, x, y + 8, row === 0 ? WHITE : PINK);
    else if (ground === 'r') canvas.stamp(cycle(CARS, Number(lane.speed > 0)), x, y + 4, lane.colour);
    else {
      canvas.rect(x, y + 4, lane.length, 24, 0x8a5a34);
      canvas.rect(x + lane.length - 8, y + 4, 8, 24, 0xd2a56b);
      canvas.rect(x + 12, y + 12, lane.length >> 1, 4, 0x6b4426);
    }
  }
}

export const crossing: Game<State> = {
  version: '1',
  title: 'Crossing',
  brief:
    `Take the frog from the bottom to the top bank ${GOAL} times. Each press of UP, DOWN, LEFT or RIGHT is one hop, ` +
    `at most one in ${HOP_TICKS} ticks. Keep clear of the cars, and cross the river on the logs. You have 3 lives, ` +
    'and lose one under a car, in the water, or by riding a log off the screen.',
  tags: ['timing', 'navigation', 'keyboard'],
  pointer: false,

  start(random) {
    const lanes = [...ROWS].map((ground, row) => {
      const way = row & 1 ? 1 : -1;
      const lane = { offset: between(random, 0, 255), colour: pick(random, [RED, ORANGE, YELLOW, TEAL, PURPLE, PINK]) };
      if (ground === 'g') return { speed: 0, period: between(random, 90, 130), length: 0, ...lane };
      if (ground === 'r')
        return { speed: way * between(random, 2, 4), period: between(random, 200, 280), length: 56, ...lane };
      const length = between(random, 100, 140);
      return { speed: way * between(random, 1, 2), period: length + between(random, 70, 100), length, ...lane };
    });
    return { row: START, x: 320, clock: 0, lanes, rest: 0, splat: null, crossed: 0, lives: 3 };
  },

  update(state, { pressed }) {
    const hop = state.rest === 0 ? ARROWS.find(({ key }) => pressed.has(key)) : undefined;
    if (hop) {
      state.row = Math.min(state.row + hop.y, START);
      state.x = clamp(state.x + hop.x * SIZE, 16, WIDTH - 16);
      state.rest = HOP_TICKS;
    }
    state.rest = Math.max(state.rest - 1, 0);
    if (!survives(state.lanes, state)) {
      state.splat = { row: state.row, x: state.x, clock: state.clock };
      if (--state.lives === 0) return 'lost';
    } else if (state.row > 0) return undefined;
    else if (++state.crossed === GOAL) return 'won';
    state.row = START;
    state.x = 320;
    state.rest = 20;
    return undefined;
  },

  draw({ lanes, clock, row, x, rest, splat, crossed, lives }, canvas) {
    for (let index = 0; index < lanes.length; index++) drawRow(canvas, index, cycle(lanes, index), clock);
    for (let home = 0; home < Math.min(crossed, GOAL - 1); home++) canvas.stamp(FROG, 8 + home * SIZE, TOP + 4, YELLOW);
    if (splat && clock < splat.clock + 45) canvas.centre(SPLAT, splat.x, TOP + splat.row * SIZE + 16, WHITE);
    if (lives > 0) canvas.centre(FROG, x, TOP + row * SIZE + 16 - (rest & 4), 0x9dff4a);
  },

  status: ({ crossed, lives }) => `FROGS HOME ${crossed}/${GOAL}   LIVES ${lives}`,

  solve(state, controls, ticks) {
    return state.rest === 0 && hopIsSafe(state.lanes, state, ticks) ? tap(controls, 'UP') : {};
  },

  foresight: {
    grips: [{}, ...ARROWS.map(({ key }) => ({ flick: key }))],
    turns: 6,
    cost: ({ row, x, crossed, lives }) => (row - (crossed + GOAL * lives) * ROWS.length) * WIDTH + Math.abs(x - 320),
  },
};
