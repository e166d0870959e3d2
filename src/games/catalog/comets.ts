import { TURN } from '../angles.js';
import { type Controls, clickAt, clickOf, type Point } from '../controls.js';
import type { Game } from '../game.js';
import { cycle, div, range } from '../integer.js';
import { type Attempts, drawVerdict, fail, freshAttempts, playAttempt, progress, succeed } from '../kit/attempts.js';
import { drawGauge } from '../kit/bars.js';
import { drawDots, hoop } from '../kit/decor.js';
import { arrowSigns } from '../kit/figures.js';
import { around, near, nearest, onScreen, partWay } from '../kit/vectors.js';
import { between, pick, type Random } from '../random.js';
import { drawStars, scatterStars } from '../scenery.js';
import { BLUE, GREEN, HEIGHT, ORANGE, PURPLE, TEAL, TOP, WHITE, WIDTH } from '../screen.js';
import { disc, sprite } from '../shapes.js';

const GOAL = 8;
const COMETS = 5;
const IMPACT_TICK = 320;
const DEADLINE_TICK = 210;
/** Once the shot is fired, the rest plays this many times as fast. */
const HASTE = 4;
const CLICK_REACH = 36;
const ORIGIN = { x: 0, y: 0 };
const HEAD = disc(10);
const SIGHT = hoop(20, 4);
const HEADINGS = arrowSigns(2);
const AIR = disc(28);
const PLANET = sprite(
  `...wwwwww... ..bbbwwbbb.. .bggbbbbbgb. bggggbbbgggb bbgggbbbgggb bbbgbbbbbggb
   bbbggbbbbgbb bbbgggbbbbbb bbbbggbbggbb .bbbgbbbggb. ..bbbbbbbb.. ...wwwwww...`,
  4,
  { b: BLUE, g: GREEN, w: WHITE },
);

/** Where a comet is at the start and at the time of impact, as seen from the planet. */
interface Comet {
  from: Point;
  to: Point;
}

interface Shower {
  comets: Comet[];
  threat: number;
  chosen: number | null;
  heading: number;
  age: number;
}

interface State extends Shower, Attempts {
  random: Random;
  stars: Point[];
}

function shower(random: Random): Shower {
  const twist = between(random, 0, TURN - 1);
  const threat = between(random, 0, COMETS - 1);
  const comets = range(COMETS).map((index) => {
    const angle = twist + index * div(TURN, COMETS) + between(random, -10, 10);
    const miss = index === threat ? 0 : between(random, 70, 100) * pick(random, [-1, 1]);
    return { from: around(ORIGIN, angle, 250, 200), to: around(ORIGIN, angle + (TURN >> 2), miss) };
  });
  return { comets, threat, chosen: null, heading: pick(random, [-1, 1]), age: 0 };
}

function planetAt({ heading }: Shower, age: number): Point {
  return { x: 320 + heading * ((age >> 2) - 30), y: 256 };
}

function cometAt(shower: Shower, index: number, age = shower.age): Point {
  const { from, to } = cycle(shower.comets, index);
  const planet = planetAt(shower, age);
  const { x, y } = partWay(from, to, age, IMPACT_TICK);
  return { x: planet.x + x, y: planet.y + y };
}

function watch(state: State, controls: Controls): void {
  const open = state.chosen === null && state.age < DEADLINE_TICK;
  const click = open && clickOf(controls);
  if (click) {
    const heads = range(COMETS).map((index) => ({ ...cometAt(state, index), index }));
    const head = nearest(heads, click);
    if (head && near(head, click, CLICK_REACH)) state.chosen = head.index;
  }
  state.age += open ? 1 : HASTE;
  const planet = planetAt(state, state.age);
  if (!near(cometAt(state, state.threat), planet, 36)) return;
  if (state.chosen === state.threat) succeed(state, 'STOPPED IT!', planet);
  else fail(state, 'IMPACT!', planet);
}

export const comets: Game<State> = {
  version: '1',
  title: 'Comets',
  brief:
    `Save the planet ${GOAL} times, as it drifts the way its arrow points. Five comets fly in straight lines, and ` +
    'just one will strike it: click the head of that one before the bar runs out. You get one choice, and each ' +
    'impact costs one of 3 lives.',
  tags: ['quiz', 'hostile', 'prediction', 'pointer'],
  pointer: true,

  start: (random) => ({ random, ...shower(random), ...freshAttempts(), stars: scatterStars(random, 30) }),

  update: (state, controls) =>
    playAttempt(
      state,
      GOAL,
      () => watch(state, controls),
      () => Object.assign(state, shower(state.random)),
    ),

  draw(state, canvas) {
    // Comets move less than a pixel in a tick, so drawing every third loses nothing and replays faster.
    const age = state.age - (state.age % 3);
    canvas.rect(0, TOP, WIDTH, HEIGHT - TOP, 0x140f30);
    drawStars(canvas, state.stars);
    const planet = planetAt(state, age);
    canvas.centre(AIR, planet.x, planet.y, 0x27407a);
    canvas.centre(PLANET, planet.x, planet.y);
    canvas.centre(cycle(HEADINGS, 2 - state.heading), planet.x + 42 * state.heading, planet.y, WHITE);
    if (state.chosen === null) drawGauge(canvas, Math.max(DEADLINE_TICK - age, 0), DEADLINE_TICK, TEAL);
    for (const index of range(COMETS)) {
      for (const back of [5, 4, 3, 2, 1]) {
        drawDots(canvas, [cometAt(state, index, age - 14 * back)], 14 - 2 * back, back < 3 ? ORANGE : PURPLE);
      }
      const { x, y } = cometAt(state, index, age);
      canvas.centre(HEAD, x, y, 0xfff0b0);
      if (index === state.chosen) canvas.centre(SIGHT, x, y, TEAL);
    }
    drawVerdict(canvas, state);
  },

  status: (state) => progress('STOPPED', state, GOAL),

  solve(state, controls) {
    if (state.chosen !== null || state.age < 60) return {};
    return clickAt(controls, onScreen(cometAt(state, state.threat)));
  },
};
