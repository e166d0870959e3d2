import type { Key } from '../actions.js';
import type { Canvas } from '../canvas.js';
import { axisOf, type Point } from '../controls.js';
import { label, write } from '../font.js';
import type { Game } from '../game.js';
import { clamp, cycle, div, range } from '../integer.js';
import { between } from '../random.js';
import { drawSky, drawStars, scatterStars } from '../scenery.js';
import { BLUE, GREEN, GREY, HEIGHT, ORANGE, RED, SLATE, TEAL, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { disc, sprite } from '../shapes.js';

/** Positions and speeds are in 256ths of a pixel, so `>> FINE` gives pixels. */
const FINE = 8;
const GRAVITY = 2;
const LIFT = 6;
const NUDGE = 3;
const SAFE_FALL = 200;
const SAFE_DRIFT = 120;
const FUEL = 900;
const COLUMN = 16;
const PAD_COLUMNS = 5;
const HALF_SHIP = 14;
const SIDEWAYS: Key[][] = [[], ['LEFT'], ['RIGHT']];
const SHIP = sprite('..###.. .##t##. .#ttt#. .#####. yyyyyyy .g.g.g. g.....g', 4, { t: TEAL, y: YELLOW, g: GREY });
const FLAMES = ['#y# #y# .#.', '#y# #y# #y# .#. .#.'].map((art) => sprite(art, 4, { y: YELLOW }));
const WRECK = sprite('#...#...# .#.#y#.#. ..#yyy#.. ##yywyy## ..#yyy#.. .#.#y#.#. #...#...#', 6, {
  y: YELLOW,
  w: WHITE,
});
const PLANET = disc(28);
const LAND = sprite('.##.... ####... .###..# ..#..## ..#...#', 6);

interface State {
  /** The point between the ship's feet. */
  x: number;
  y: number;
  vx: number;
  vy: number;
  fuel: number;
  lifting: boolean;
  nudging: number;
  wrecked: boolean;
  /** The height of the ground in each column, as a y on the screen. */
  ground: number[];
  /** The middle of the pad. */
  pad: Point;
  stars: Point[];
}

function drawGauge(canvas: Canvas, name: string, y: number, length: number, good: boolean): void {
  write(canvas, name, 12, y, 2, GREY);
  canvas.rect(80, y + 2, 100, 10, SLATE);
  canvas.rect(80, y + 2, clamp(length, 2, 100), 10, good ? GREEN : RED);
}

/** What the ship's speeds lack for a flight over the hills and down to the pad. */
function corrections({ x, y, vx, vy, pad }: State): { drift: number; fall: number } {
  const across = pad.x - (x >> FINE);
  const above = (Math.abs(across) > 16 ? 260 : pad.y + 40) - (y >> FINE);
  return { drift: clamp(across * 4, -240, 240) - vx, fall: Math.min(above * 3, 240) - vy };
}

export const lander: Game<State> = {
  version: '1',
  title: 'Lander',
  brief:
    'Land the ship with both feet on the green pad. Gravity pulls it down. Hold UP to fire the main engine, and ' +
    'LEFT or RIGHT to push sideways; each burns fuel. Touch down while the FALL and DRIFT gauges are both green. ' +
    'Any other contact with the ground loses.',
  tags: ['physics', 'keyboard'],
  pointer: false,

  start(random) {
    const onLeft = between(random, 0, 1) === 0;
    const first = onLeft ? between(random, 3, 10) : between(random, 25, 32);
    let level = between(random, 48, 56) * 8;
    const ground = range(div(WIDTH, COLUMN)).map((column) => {
      if (column <= first || column >= first + PAD_COLUMNS) level = clamp(level + between(random, -2, 2) * 8, 344, 456);
      return level;
    });
    const pad = { x: first * COLUMN + ((PAD_COLUMNS * COLUMN) >> 1), y: cycle(ground, first) };
    const x = (pad.x + (onLeft ? 1 : -1) * between(random, 200, 260)) << FINE;
    const ship = { x, y: 136 << FINE, vx: between(random, -30, 30), vy: 0, fuel: FUEL };
    return { ...ship, lifting: false, nudging: 0, wrecked: false, ground, pad, stars: scatterStars(random, 40) };
  },

  update(state, { held }) {
    state.lifting = state.fuel > 0 && held.has('UP');
    state.nudging = state.fuel > 0 ? axisOf(held, 'LEFT', 'RIGHT') : 0;
    state.fuel = Math.max(state.fuel - Number(state.lifting) - Math.abs(state.nudging), 0);
    state.vx += state.nudging * NUDGE;
    state.vy += GRAVITY - (state.lifting ? LIFT : 0);
    // The edges of the sky stop the ship without harm.
    const x = clamp(state.x + state.vx, HALF_SHIP << FINE, (WIDTH - 1 - HALF_SHIP) << FINE);
    const y = Math.max(state.y + state.vy, (TOP + SHIP.height) << FINE);
    state.vx = x - state.x;
    state.vy = y - state.y;
    state.x = x;
    state.y = y;
    const touches = (side: number) => y >> FINE >= cycle(state.ground, div((x >> FINE) + side, COLUMN));
    if (![-HALF_SHIP, 0, HALF_SHIP - 1].some(touches)) return undefined;
    const onPad = 2 * (Math.abs((x >> FINE) - state.pad.x) + HALF_SHIP) <= PAD_COLUMNS * COLUMN;
    state.wrecked = !onPad || state.vy > SAFE_FALL || Math.abs(state.vx) > SAFE_DRIFT;
    return state.wrecked ? 'lost' : 'won';
  },

  draw(state, canvas) {
    const { pad, vx, vy, fuel, nudging } = state;
    const x = state.x >> FINE;
    const y = state.y >> FINE;
    drawSky(canvas, [0x080a18, 0x0c0f22, 0x11152e, 0x181c3c]);
    drawStars(canvas, state.stars);
    canvas.centre(PLANET, 560, 92, BLUE);
    canvas.centre(LAND, 560, 91, GREEN);
    for (const [column, level] of state.ground.entries()) {
      canvas.rect(column * COLUMN, level, COLUMN, HEIGHT - level, 0x5d5f78);
      canvas.rect(column * COLUMN, level, COLUMN, 8, 0x9a9cb4);
    }
    canvas.rect(pad.x - ((PAD_COLUMNS * COLUMN) >> 1), pad.y, PAD_COLUMNS * COLUMN, 8, GREEN);
    label(canvas, 'PAD', pad.x, pad.y + 17, 2, WHITE);
    drawGauge(canvas, 'FUEL', 42, div(fuel * 100, FUEL), fuel > 150);
    drawGauge(canvas, 'FALL', 62, div(vy * 50, SAFE_FALL), vy <= SAFE_FALL);
    drawGauge(canvas, 'DRIFT', 82, div(Math.abs(vx) * 50, SAFE_DRIFT), Math.abs(vx) <= SAFE_DRIFT);
    if (state.wrecked) {
      canvas.centre(WRECK, x, y - 12, ORANGE);
      return;
    }
    if (state.lifting) canvas.stamp(cycle(FLAMES, fuel >> 2), x - 6, y - 4, ORANGE);
    if (nudging !== 0) canvas.rect(x - nudging * 18 - 4, y - 20, 8, 4, ORANGE);
    canvas.stamp(SHIP, x - HALF_SHIP, y - SHIP.height, WHITE);
  },

  status: ({ y, pad }) => `HEIGHT ${Math.max(div(pad.y - (y >> FINE), 10), 0)}`,

  solve(state, _controls, ticks) {
    const { drift, fall } = corrections(state);
    const hold: Key[] = fall < 0 ? ['UP'] : [];
    if (Math.abs(drift) > NUDGE * ticks) hold.push(drift < 0 ? 'LEFT' : 'RIGHT');
    return { hold };
  },

  foresight: {
    grips: SIDEWAYS.flatMap((hold) => [{ hold }, { hold: [...hold, 'UP'] }]),
    turns: 10,
    cost(state) {
      const { drift, fall } = corrections(state);
      const { x, y, pad } = state;
      return Math.abs(drift) + Math.abs(fall) + 4 * Math.abs(pad.x - (x >> FINE)) + 2 * (pad.y - (y >> FINE));
    },
  },
};
