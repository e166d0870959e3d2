import { cosine, sine, TURN, UNIT } from '../angles.js';
import type { Game } from '../game.js';
import { div, mod, range } from '../integer.js';
import { drawPlate, zoomable } from '../kit/figures.js';
import { ACROSS, leanOf, steer } from '../kit/piloting.js';
import { between, pick } from '../random.js';
import { drawSky } from '../scenery.js';
import { BLACK, GREEN, ORANGE, RED, WHITE, WIDTH, YELLOW } from '../screen.js';
import { disc, shapeOf, sprite } from '../shapes.js';

const SHIPS = 12;
const TORPEDOES = 16;
/** Bearings are in pixels, with three screens to a full turn. */
const CIRCLE = 3 * WIDTH;
const SPEED = 6;
const SHIP_GAP = 190;
const APPROACH = 760;
const RUN_TICKS = 24;
const HORIZON = 224;
const RADAR = { x: 320, y: 416, radius: 52 };
const SHIP = zoomable(
  `.........#rr........ .........#.......... .......####..#...... ..###..#yy#..#..###. ....#.########..#...
   #################### .##################. ..wwwwwwwwwwwwwwww..`,
  { r: RED, y: YELLOW, w: WHITE },
);
const ISLAND = sprite('....##........ ..######..##.. ##############', 12);
const BLAST = sprite('#..#..# .#yyy#. #yywyy# .#yyy#. ##...##', 14, { y: YELLOW, w: WHITE });
const SPLASH = sprite('.#.#. ..#.. .###. #####', 8);
const DIAL = disc(RADAR.radius + 4);
const VIEW_WEDGE = shapeOf(23, 13, 4, (x, y) =>
  4 * Math.abs(x - 11) <= 7 * (12 - y) && (x - 11) * (x - 11) + (13 - y) * (13 - y) <= 170 ? 0x1f5f4a : undefined,
);
const EYEPIECE = shapeOf(80, 56, 8, (x, y) => {
  const [dx, dy] = [Math.max(Math.abs(2 * x - 79) - 44, 0), Math.max(Math.abs(2 * y - 55) - 20, 0)];
  return dx * dx + dy * dy > 1200 ? BLACK : undefined;
});

interface Ship {
  bearing: number;
  /** The tick at which it comes over the horizon. */
  due: number;
}

interface State {
  ships: Ship[];
  tick: number;
  bearing: number;
  torpedoes: number;
  /** The last shot, which shows until the tube is loaded again. */
  shot: { bearing: number; y: number; hit: boolean; until: number };
}

function offsetOf(state: State, bearing: number): number {
  return mod(bearing - state.bearing + (CIRCLE >> 1), CIRCLE) - (CIRCLE >> 1);
}

function scaleOf({ tick }: State, { due }: Ship): number {
  return 5 + div(7 * (tick - due), APPROACH);
}

function waterlineOf(state: State, ship: Ship): number {
  return HORIZON + 14 * (scaleOf(state, ship) - 4);
}

function isInSights(state: State, ship: Ship): boolean {
  return ship.due <= state.tick && Math.abs(offsetOf(state, ship.bearing)) <= 10 * scaleOf(state, ship);
}

export const periscope: Game<State> = {
  version: '1',
  title: 'Periscope',
  brief:
    `Sink ${SHIPS} warships that close in from all round. LEFT and RIGHT turn the periscope, and SPACE fires at ` +
    'the ship on the centre line. The radar shows each ship, with straight ahead at the top. ' +
    'You lose if a ship reaches you or you run out of torpedoes.',
  tags: ['quota', 'hostile', '3d', 'aiming', 'keyboard'],
  pointer: false,

  start(random) {
    let bearing = 0;
    const ships = range(SHIPS).map((ship) => {
      bearing += pick(random, [-1, 1]) * between(random, 200, ship === 0 ? 260 : 800);
      return { bearing, due: ship * SHIP_GAP };
    });
    return { ships, tick: 0, bearing: 0, torpedoes: TORPEDOES, shot: { bearing: 0, y: 0, hit: false, until: 0 } };
  },

  update(state, controls) {
    state.tick++;
    state.bearing += SPEED * leanOf(controls, ACROSS);
    if (controls.pressed.has('SPACE') && state.tick >= state.shot.until) {
      const target = state.ships.find((ship) => isInSights(state, ship));
      const y = target ? waterlineOf(state, target) : HORIZON + 14;
      state.shot = { bearing: state.bearing, y, hit: target !== undefined, until: state.tick + RUN_TICKS };
      state.ships = state.ships.filter((ship) => ship !== target);
      state.torpedoes--;
    }
    const first = state.ships[0];
    if (!first) return 'won';
    return state.torpedoes === 0 || state.tick >= first.due + APPROACH ? 'lost' : undefined;
  },

  draw(state, canvas) {
    const { tick, shot } = state;
    // The view turns in steps of two ticks' travel.
    const xOf = (bearing: number) => 320 + offsetOf(state, bearing) + mod(state.bearing, 2 * SPEED);
    const ships = state.ships.filter(({ due }) => due <= tick);
    drawSky(canvas, [0xe9825f, 0xf6a96b, 0xfcd28a, 0x2f7fa0, 0x276d92, 0x1f5b82, 0x184a70]);
    for (const bearing of [90, 520, 900, 1330, 1640]) canvas.centre(ISLAND, xOf(bearing), HORIZON - 18, 0xd98f78);
    for (const ship of ships.toReversed()) {
      const shape = SHIP(scaleOf(state, ship));
      canvas.centre(shape, xOf(ship.bearing), waterlineOf(state, ship) - (shape.height >> 1), 0x262b3d);
    }
    if (tick < shot.until)
      canvas.centre(shot.hit ? BLAST : SPLASH, xOf(shot.bearing), shot.y - 20, shot.hit ? RED : WHITE);
    canvas.rect(319, 72, 2, 272, WHITE);
    for (const y of [120, 168, 312]) canvas.rect(308, y, 24, 2, WHITE);
    canvas.stamp(EYEPIECE, 0, 32);
    canvas.centre(DIAL, RADAR.x, RADAR.y, 0x0c2a24);
    canvas.centre(VIEW_WEDGE, RADAR.x, RADAR.y - 26);
    canvas.rect(RADAR.x - 2, RADAR.y - 2, 4, 4, GREEN);
    for (const ship of ships) {
      const angle = div((xOf(ship.bearing) - 320) * TURN, CIRCLE);
      const out = RADAR.radius - 4 - div(40 * (tick - ship.due), APPROACH);
      canvas.rect(
        RADAR.x - 4 + div(out * sine(angle), UNIT),
        RADAR.y - 4 - div(out * cosine(angle), UNIT),
        8,
        8,
        ORANGE,
      );
    }
    if (ships.some(({ due }) => tick > due + APPROACH - 240)) drawPlate(canvas, 'SHIP CLOSE!', 320, 56, RED);
  },

  status: ({ ships, torpedoes }) => `SUNK ${SHIPS - ships.length}/${SHIPS}   TORPEDOES ${torpedoes}`,

  solve(state, controls, ticks) {
    const ship = state.ships[0];
    if (!ship || ship.due > state.tick) return {};
    if (controls.held.size === 0 && isInSights(state, ship)) return { flick: 'SPACE' };
    return { hold: steer(controls, ACROSS, offsetOf(state, ship.bearing), SPEED * ticks) };
  },
};
