import { label } from '../font.js';
import { clamp, cycle, range } from '../integer.js';
import { PAPER, PEN } from '../kit/notes.js';
import { drawRoom, fail, inRounds, pass } from '../kit/rounds.js';
import { arrowsOf, walkThen } from '../kit/steps.js';
import { painted } from '../kit/things.js';
import { between, pick, type Random, shuffled } from '../random.js';
import { BLACK, GREEN, GREY, ORANGE, TEAL, WHITE, YELLOW } from '../screen.js';
import { rounded } from '../shapes.js';

const TRIPS = [2, 2, 3, 3];
const LANES = range(3);
const LANE_WIDTH = 150;
const ROW_PITCH = 102;
const KERB = 412;
const SIGN = rounded(140, 32, 8);
const LORRY = painted(
  '..y......y.. ..rrrrrrrr.. .krbbbbbbrk. .krrrrrrrrk. wwwwwwwwwwww wwwwwwwwwwww wwwwwwwwwwww wwwwwwwwwwww wwwwwwwwwwww wwwwwwwwwwww .kk......kk.',
  6,
);
const CACTUS = painted('...d... d..d... d..d..d dddd..d ...dddd ...d... ...d...', 7);
const COLOURS = { ADD: GREEN, MINUS: ORANGE, TIMES: TEAL };

interface Gate {
  verb: keyof typeof COLOURS;
  by: number;
}

interface Trip {
  rows: Gate[][];
  /** The lanes of one route that arrives with the wanted load. */
  plan: number[];
  wanted: number;
  load: number;
  lane: number;
  /** The lane taken at each row so far. */
  taken: number[];
}

function through(load: number, { verb, by }: Gate): number {
  if (verb === 'TIMES') return load * by;
  return verb === 'ADD' ? load + by : load - by;
}

function laneX(lane: number): number {
  return 320 + (lane - 1) * LANE_WIDTH;
}

function deal(random: Random, level: number): Trip {
  const rows = range(cycle(TRIPS, level)).map(() =>
    shuffled<Gate>(random, [
      { verb: 'ADD', by: between(random, 2, 9) },
      { verb: 'MINUS', by: between(random, 1, 4) },
      { verb: 'TIMES', by: between(random, 2, 3) },
    ]),
  );
  const load = between(random, 5, 12);
  const plan = rows.map(() => pick(random, LANES));
  const wanted = rows.map((row, index) => cycle(row, cycle(plan, index))).reduce(through, load);
  return wanted < 1 || wanted > 60 ? deal(random, level) : { rows, plan, wanted, load, lane: 1, taken: [] };
}

export const tollway = inRounds<Trip>({
  version: '1',
  title: 'Tollway',
  brief:
    `Bring ${TRIPS.length} lorries to the depot with exactly the number that it asks for. Each gate that you drive ` +
    'through changes the number on the lorry as its sign says, so plan the route first. LEFT and RIGHT change lane ' +
    'and UP drives through the next gate, with no way back. Your third wrong delivery loses.',
  tags: ['quiz', 'strict', 'counting', 'logic', 'keyboard'],
  pointer: false,
  noun: 'DELIVERED',
  goal: TRIPS.length,
  lives: 3,
  prompt: 'LEFT AND RIGHT PICK A LANE. UP DRIVES THROUGH.',
  deal,

  play(trip, controls) {
    const { rows, taken, wanted } = trip;
    for (const { key, x } of arrowsOf(controls)) {
      trip.lane = clamp(trip.lane + x, 0, LANES.length - 1);
      if (key !== 'UP') continue;
      trip.load = through(trip.load, cycle(cycle(rows, taken.length), trip.lane));
      if (taken.push(trip.lane) < rows.length) continue;
      return trip.load === wanted ? pass(`EXACTLY ${wanted}!`) : fail(`YOU BROUGHT ${trip.load} - NOT ${wanted}`);
    }
    return undefined;
  },

  draw({ rows, wanted, load, lane, taken }, canvas) {
    drawRoom(canvas, 0xe3bf7f);
    for (const row of range(4)) canvas.centre(CACTUS, row % 2 ? 44 : 596, 110 + 90 * row);
    canvas.rect(88, 32, 464, 416, 0x474b5c);
    for (let y = 84; y < 440; y += 48) {
      for (const x of [243, 393]) canvas.rect(x, y, 4, 24, PAPER);
    }
    canvas.rect(88, 32, 464, 40, 0x7a2f3a);
    label(canvas, `THE DEPOT WANTS ${wanted}`, 320, 52, 3, YELLOW);
    for (const [index, row] of rows.entries()) {
      const y = KERB - index * ROW_PITCH - (ROW_PITCH >> 1);
      canvas.rect(80, y - 3, 480, 6, WHITE);
      for (const [gate, { verb, by }] of row.entries()) {
        const missed = index < taken.length && taken[index] !== gate;
        canvas.centre(SIGN, laneX(gate), y, missed ? GREY : COLOURS[verb]);
        label(canvas, `${verb} ${by}`, laneX(gate), y, 3, BLACK);
      }
    }
    const y = KERB - taken.length * ROW_PITCH;
    canvas.centre(LORRY, laneX(lane), y);
    label(canvas, String(load), laneX(lane), y + 9, 3, PEN);
  },

  solve: ({ plan, taken, lane }) => walkThen(lane, cycle(plan, taken.length), 'UP'),
});
