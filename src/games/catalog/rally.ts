import { axisOf } from '../controls.js';
import type { Game } from '../game.js';
import { clamp, div, range } from '../integer.js';
import { between, pick, type Random } from '../random.js';
import { BLACK, HEIGHT, ORANGE, RED, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { sprite } from '../shapes.js';

/** The road is laid in strips of this many pixels, and distances along it are in pixels too. */
const STRIP = 8;
const SPEED = 6;
const STEER = 4;
const LANE = 88;
const HALF_ROAD = 136;
const GATES = 24;
const GATE_GAP = 480;
const FINISH = (GATES + 2) * GATE_GAP;
const CAR_Y = 400;
const CAR = sprite(
  `..####.. .######. o######o o#wwww#o .#wwww#. .######. .######. .######. o#wwww#o o######o .######.`,
  4,
  { o: BLACK, w: 0x27476e },
);
const BARRIER = sprite('##ww##ww##ww##ww##ww ##ww##ww##ww##ww##ww ##ww##ww##ww##ww##ww .o................o.', 4, {
  w: WHITE,
  o: BLACK,
});
const TREE = sprite('..##.. .####. ###### ###### .####. ..oo..', 8, { o: 0x6b4a2f });

interface State {
  /** The middle of the road at each strip. */
  road: number[];
  /** The open lane of each gate: -1, 0 or 1. */
  gates: number[];
  distance: number;
  x: number;
  lives: number;
  /** Ticks for which the car cannot crash again. */
  dazed: number;
}

function layRoad(random: Random): number[] {
  let middle = 320;
  let bend = 0;
  return range(div(FINISH + 2 * HEIGHT, STRIP)).map((strip) => {
    if (strip % 24 === 0) bend = between(random, -1, 1);
    if (middle + bend < 200 || middle + bend > 440) bend = -bend;
    middle += bend;
    return middle;
  });
}

function middleAt({ road }: State, distance: number): number {
  return road[Math.max(div(distance, STRIP), 0)] ?? 320;
}

function gateDistance(gate: number): number {
  return (gate + 1) * GATE_GAP + 240;
}

/** The first gate that the car's tail has not passed. */
function nextGate({ distance }: State): number {
  return Math.max(div(distance - CAR.height - BARRIER.height - gateDistance(0), GATE_GAP) + 1, 0);
}

function toOpenLane(state: State): number {
  const gate = nextGate(state);
  return middleAt(state, gateDistance(gate)) + (state.gates[gate] ?? 0) * LANE - state.x;
}

export const rally: Game<State> = {
  version: '1',
  title: 'Rally',
  brief:
    'Drive the yellow car to the finish line. It moves forward by itself; hold LEFT or RIGHT to steer. ' +
    'Striped barriers close two of the three lanes at a time. You lose at your third crash into one.',
  tags: ['navigation', 'timing', 'scrolling', 'keyboard'],
  pointer: false,

  start(random) {
    let lane = 0;
    const gates = range(GATES).map(() => {
      lane = lane === 0 ? pick(random, [-1, 1]) : pick(random, [0, 0, lane]);
      return lane;
    });
    return { road: layRoad(random), gates, distance: 0, x: 320, lives: 3, dazed: 0 };
  },

  update(state, controls) {
    state.distance += SPEED;
    const middle = middleAt(state, state.distance);
    const reach = HALF_ROAD - (CAR.width >> 1);
    state.x = clamp(state.x + STEER * axisOf(controls.held, 'LEFT', 'RIGHT'), middle - reach, middle + reach);
    state.dazed = Math.max(state.dazed - 1, 0);
    const gate = nextGate(state);
    const open = state.gates[gate];
    if (open !== undefined && state.dazed === 0 && state.distance > gateDistance(gate)) {
      const across = state.x - middleAt(state, gateDistance(gate));
      const hits = (lane: number) =>
        lane !== open && 2 * Math.abs(across - lane * LANE) < BARRIER.width + CAR.width - 8;
      if ([-1, 0, 1].some(hits)) {
        state.lives--;
        state.dazed = 40;
      }
    }
    return state.lives === 0 ? 'lost' : state.distance >= FINISH ? 'won' : undefined;
  },

  draw(state, canvas) {
    const yOf = (distance: number) => CAR_Y + state.distance - distance;
    const first = div(state.distance + CAR_Y - HEIGHT, STRIP);
    const last = div(state.distance + CAR_Y - TOP, STRIP);
    for (let strip = first; strip <= last; strip++) {
      const y = yOf((strip + 1) * STRIP);
      const middle = middleAt(state, strip * STRIP);
      canvas.rect(0, y, WIDTH, STRIP, strip & 1 ? 0x55b257 : 0x51ad54);
      canvas.rect(middle - HALF_ROAD - 12, y, 2 * HALF_ROAD + 24, STRIP, strip & 4 ? RED : WHITE);
      canvas.rect(middle - HALF_ROAD, y, 2 * HALF_ROAD, STRIP, strip & 1 ? 0x4a4e5c : 0x484c59);
      if (strip & 4) {
        canvas.rect(middle - (LANE >> 1) - 2, y, 4, STRIP, 0xb9bdc9);
        canvas.rect(middle + (LANE >> 1) - 2, y, 4, STRIP, 0xb9bdc9);
      }
      if (strip * STRIP < FINISH || strip * STRIP >= FINISH + 4 * STRIP) continue;
      for (let x = 0; x < 2 * HALF_ROAD; x += 16) {
        canvas.rect(middle - HALF_ROAD + x, y, 16, STRIP, ((x >> 4) ^ (strip >> 1)) & 1 ? BLACK : WHITE);
      }
    }
    for (let tree = first >> 4; tree <= (last >> 4) + 1; tree++) {
      const distance = tree * 16 * STRIP;
      const aside = (tree & 1 ? 1 : -1) * (HALF_ROAD + 48 + ((tree * 23) & 63));
      canvas.stamp(TREE, middleAt(state, distance) + aside - (TREE.width >> 1), yOf(distance), 0x23753c);
    }
    for (let gate = Math.max(nextGate(state) - 1, 0); gate < Math.min(nextGate(state) + 2, GATES); gate++) {
      const distance = gateDistance(gate);
      for (let lane = -1; lane <= 1; lane++) {
        const x = middleAt(state, distance) + lane * LANE - (BARRIER.width >> 1);
        if (lane !== state.gates[gate]) canvas.stamp(BARRIER, x, yOf(distance) - BARRIER.height, ORANGE);
      }
    }
    canvas.stamp(CAR, state.x - (CAR.width >> 1), CAR_Y, state.dazed & 8 ? WHITE : YELLOW);
  },

  status: (state) => `GATES ${Math.min(nextGate(state), GATES)}/${GATES}   LIVES ${state.lives}`,

  solve(state, _controls, ticks) {
    const off = toOpenLane(state);
    return 2 * Math.abs(off) > STEER * ticks ? { hold: [off < 0 ? 'LEFT' : 'RIGHT'] } : {};
  },

  foresight: {
    grips: [{}, { hold: ['LEFT'] }, { hold: ['RIGHT'] }],
    turns: 8,
    // The 1 tells the two sides of the lane apart.
    cost: (state) => Math.abs(4 * toOpenLane(state) + 1) - 4 * WIDTH * state.lives,
  },
};
