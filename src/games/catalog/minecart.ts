import type { Canvas } from '../canvas.js';
import { axisOf } from '../controls.js';
import { label } from '../font.js';
import type { Game } from '../game.js';
import { clamp, cycle, div, range } from '../integer.js';
import { drawPlate, zoomable } from '../kit/figures.js';
import { pick, type Random, shuffled } from '../random.js';
import { drawSky } from '../scenery.js';
import { BLACK, GREEN, ORANGE, PINK, RED, TEAL, WHITE, YELLOW } from '../screen.js';
import { sprite } from '../shapes.js';

/** The number of forks on each route. */
const ROUTES = [3, 4, 5];
const READ_TICKS = 270;
const FORK_TICKS = 170;
const TRACKS = [-1, 0, 1];
const HORIZON = 200;
/** At the cart's depth, the rails are this far apart and this far below the eye. Scales are out of `NEAR`. */
const GAUGE = 192;
const DROP = 256;
const NEAR = 16;
const SIGNS = [
  { art: zoomable('...#... ..###.. ####### .#####. .##.##. .#...#.'), ink: YELLOW },
  { art: zoomable('.##.##. ####### ####### .#####. ..###.. ...#...'), ink: PINK },
  { art: zoomable('..####. .###... ###.... ###.... .###... ..####.'), ink: WHITE },
  { art: zoomable('..###.. .#####. ####### ...#... ...#... ..###..'), ink: GREEN },
  { art: zoomable('..###.# .###### #.####. ####### ..###.# .......'), ink: TEAL },
  { art: zoomable('###.... #.##### #.##### ###.#.# ....#.# .......'), ink: ORANGE },
];
const CART = sprite(
  '....yyyy.... ...yyyyyy... ....ssss.... llllllllllll .##########. .#l######l#. .##########. ..oo....oo..',
  8,
  {
    y: YELLOW,
    s: 0x8a4b22,
    l: 0xc9d2e0,
    o: BLACK,
  },
);

interface Fork {
  /** The sign over each track, from the left. */
  signs: number[];
  track: number;
}

interface State {
  routes: Fork[][];
  route: number;
  fork: number;
  /** Ticks to the next fork. The route's board shows while they are more than `FORK_TICKS`. */
  ahead: number;
  track: number;
  lives: number;
  verdict: string;
}

/** No route starts on the middle track, and no two forks running are on the same one. */
function layRoute(random: Random, forks: number): Fork[] {
  let track = 0;
  return range(forks).map(() => {
    const others = TRACKS.filter((other) => other !== track);
    track = pick(random, others);
    return { signs: shuffled(random, range(SIGNS.length)).slice(0, TRACKS.length), track };
  });
}

function drawSign(canvas: Canvas, sign: number, x: number, y: number, scale: number): void {
  const { art, ink } = cycle(SIGNS, sign);
  canvas.centre(art(scale), x, y, ink);
}

function drawRails(canvas: Canvas, ahead: number): void {
  for (let down = 56; down < 280; down += 8) {
    const half = div(down * 40, DROP);
    const sleeper = ((div(6000, down) - div(ahead, 5) * 2) & 7) < 3;
    for (const track of TRACKS) {
      const x = 320 + div(track * GAUGE * down, DROP);
      if (sleeper) canvas.rect(x - half - 8, HORIZON + down, 2 * half + 16, 8, 0x7d5632);
      for (const side of [-half, half]) canvas.rect(x + side - 3, HORIZON + down, 6, 8, 0xaab3c4);
    }
  }
}

function drawFork(canvas: Canvas, { signs }: Fork, ahead: number): void {
  const scale = div(NEAR * 80, 80 + ahead - (ahead % 5));
  const foot = HORIZON + div(DROP * scale, NEAR);
  canvas.rect(320 - 20 * scale, foot - 23 * scale, 40 * scale, 23 * scale, 0x77604f);
  for (const track of TRACKS) {
    const x = 320 + div(track * GAUGE * scale, NEAR);
    canvas.rect(x - 5 * scale, foot - 13 * scale, 10 * scale, 13 * scale, 0xb9834a);
    canvas.rect(x - 4 * scale, foot - 12 * scale, 8 * scale, 12 * scale, BLACK);
    canvas.rect(x - 5 * scale, foot - 22 * scale, 10 * scale, 8 * scale, 0x2a2030);
    drawSign(canvas, cycle(signs, track + 1), x, foot - 18 * scale, scale);
  }
}

export const minecart: Game<State> = {
  version: '1',
  title: 'Minecart',
  brief:
    `Ride ${ROUTES.length} routes through the mine. A board shows each route as a row of signs, and then is gone. ` +
    'At each fork, take the tunnel under the next sign of the row: LEFT and RIGHT change track. ' +
    'You lose at your second wrong tunnel.',
  tags: ['quiz', 'hostile', '3d', 'memory', 'keyboard'],
  pointer: false,

  start(random) {
    const routes = ROUTES.map((forks) => layRoute(random, forks));
    return { routes, route: 0, fork: 0, ahead: READ_TICKS + FORK_TICKS, track: 0, lives: 2, verdict: '' };
  },

  update(state, { pressed }) {
    state.track = clamp(state.track + axisOf(pressed, 'LEFT', 'RIGHT'), -1, 1);
    if (--state.ahead > 0) return undefined;
    const forks = cycle(state.routes, state.route);
    const right = state.track === cycle(forks, state.fork).track;
    state.verdict = right ? 'GOOD!' : 'WRONG TUNNEL';
    if (!right && --state.lives === 0) return 'lost';
    state.ahead = FORK_TICKS;
    if (++state.fork < forks.length) return undefined;
    if (state.route === ROUTES.length - 1) return 'won';
    state.route++;
    state.fork = 0;
    state.ahead += READ_TICKS;
    return undefined;
  },

  draw({ routes, route, fork, ahead, track, verdict }, canvas) {
    const forks = cycle(routes, route);
    drawSky(canvas, [0x35283a, 0x291f2f, 0x1c1623, 0x1c1623, 0x33272b, 0x41312f, 0x4e3b33, 0x5a4437]);
    drawRails(canvas, ahead);
    if (ahead <= FORK_TICKS) drawFork(canvas, cycle(forks, fork), ahead);
    else {
      canvas.rect(72, 72, 496, 192, 0xb9834a);
      canvas.rect(80, 80, 480, 176, 0x2a2030);
      label(canvas, 'REMEMBER THE ROUTE', 320, 104, 3, WHITE);
      for (const [index, { signs, track: through }] of forks.entries()) {
        const x = 320 + 44 * (2 * index + 1 - forks.length);
        drawSign(canvas, cycle(signs, through + 1), x, 168, 8);
        label(canvas, `${index + 1}`, x, 216, 2, WHITE);
      }
      canvas.rect(88, 240, 8 * div(58 * (ahead - FORK_TICKS), READ_TICKS), 8, YELLOW);
    }
    canvas.centre(CART, 320 + track * GAUGE, 440, 0x4f78a8);
    const sinceFork = FORK_TICKS + (fork === 0 ? READ_TICKS : 0) - ahead;
    if (verdict && sinceFork < 45) drawPlate(canvas, verdict, 320, 52, verdict === 'GOOD!' ? BLACK : RED);
  },

  status({ route, fork, lives }) {
    const forks = cycle(ROUTES, route);
    return `ROUTE ${route + 1}/${ROUTES.length}  FORK ${Math.min(fork + 1, forks)}/${forks}  LIVES ${lives}`;
  },

  solve({ routes, route, fork, track }) {
    const off = cycle(cycle(routes, route), fork).track - track;
    return off === 0 ? {} : { flick: off < 0 ? 'LEFT' : 'RIGHT' };
  },
};
