import type { Canvas } from '../canvas.js';
import { label } from '../font.js';
import type { Game } from '../game.js';
import { clamp, div } from '../integer.js';
import { drawGround, GLINT, RIPPLE } from '../kit/decor.js';
import { ACROSS, leanOf, steer } from '../kit/piloting.js';
import { FINE } from '../kit/vectors.js';
import { pick, type Random } from '../random.js';
import { drawSky } from '../scenery.js';
import { BLACK, ORANGE, PINK, WHITE, WIDTH, YELLOW } from '../screen.js';
import { shapeOf, sprite } from '../shapes.js';

const VISITS = 18;
const VISIT_TICKS = 140;
const PIVOT = { x: 320, y: 340 };
const HALF_PLANK = 272;
const PERCHES = [90, 120, 150, 180, 210, 240];
/** The walrus weighs as much as this many penguins. */
const WEIGHT = 3;
const WALK_SPEED = 2;
/** The first visits all load one side, up to the heavy lean, so that a walrus that stays put is tipped in. */
const STEADY_VISITS = 4;
/** The penguins add nothing to a lean as hard as this, so that it can always be balanced. */
const HEAVY_LEAN = 380;
/** The plank settles with its end this many fine units down for each unit of lean. */
const GIVE = 80;
const SETTLE_TICKS = 56;
const SEA_DEPTH = 68;
const SKY = [0x16305a, 0x1c4a6a, 0x22687a, 0x2e8884, 0x58a894, 0x8cc4ac];
const PENGUIN = sprite('..kkk.. .kwkwk. .kkokk. kkwwwkk kkwwwkk kkwwwkk .kwwwk. .oo.oo.', 4, {
  k: BLACK,
  w: WHITE,
  o: ORANGE,
});
const WALRUS = sprite(
  `....bbbbb.... ...bkbbbkb... ...bllkllb... ..bblllllbb.. .bbbwbbbwbbb. .bbbwbbbwbbb.
   bbbbwbbbwbbbb bbbbbbbbbbbbb .bbbbbbbbbbb. ddd.......ddd`,
  5,
  { b: 0xa8704c, l: 0xe0b890, k: BLACK, w: WHITE, d: 0x74482e },
);
const CANOPY = sprite('..#####.. .#######. ######### #...#...# .#..#..#. ..#.#.#..', 4);
const BERG = shapeOf(24, 12, 6, (x, y) => (Math.abs(2 * x - 23) > 2 * y + 1 ? undefined : x < 12 ? WHITE : 0xb4dcec));

interface State {
  random: Random;
  /** Places on the plank are pixels to the right of the pivot. */
  penguins: number[];
  walrus: number;
  /** The perch that a penguin is about to land on, or to leave if it is taken. */
  perch: number;
  side: number;
  /** How far the right end is down, in fine units. */
  tilt: number;
  age: number;
}

function momentOf(penguins: readonly number[]): number {
  return penguins.reduce((sum, perch) => sum + perch, 0);
}

function afterVisit({ penguins, perch }: State): number[] {
  return penguins.includes(perch) ? penguins.filter((taken) => taken !== perch) : [...penguins, perch];
}

function planVisit(state: State): void {
  const { random, penguins } = state;
  if (state.age > STEADY_VISITS * VISIT_TICKS) state.side = pick(random, [-1, 1]);
  if (state.side * momentOf(penguins) >= HEAVY_LEAN) state.side = -state.side;
  const leaving = penguins.filter((perch) => perch * state.side < 0);
  const landing = PERCHES.map((perch) => perch * state.side).filter((perch) => !penguins.includes(perch));
  state.perch = pick(random, [...landing, ...leaving]);
}

function plankY({ tilt }: State, place: number): number {
  return PIVOT.y + div(div(tilt, FINE) * place, HALF_PLANK);
}

function drawPenguins(canvas: Canvas, state: State): void {
  const { penguins, perch } = state;
  for (const place of penguins) canvas.centre(PENGUIN, PIVOT.x + place, plankY(state, place) - 16);
  const [x, y] = [PIVOT.x + perch, plankY(state, perch) - 16];
  if (penguins.includes(perch)) {
    label(canvas, 'BYE!', x, y - 32, 2, YELLOW);
    return;
  }
  const height = 2 * (VISIT_TICKS - (state.age % VISIT_TICKS));
  canvas.centre(CANOPY, x, y - height - 28, PINK);
  canvas.centre(PENGUIN, x, y - height);
}

export const walrus: Game<State> = {
  version: '1',
  title: 'Walrus',
  brief:
    `Keep the plank out of the sea while penguins come and go ${VISITS} times. Walk the walrus with LEFT and RIGHT to ` +
    `balance them: it weighs as much as ${WEIGHT} of them, and weight counts for more far from the middle. ` +
    'You lose if either end touches the water.',
  tags: ['survival', 'hostile', 'physics', 'keyboard'],
  pointer: false,

  start(random) {
    const side = pick(random, [-1, 1]);
    return { random, penguins: [], walrus: 0, perch: side * pick(random, PERCHES), side, tilt: 0, age: 0 };
  },

  update(state, controls) {
    state.walrus = clamp(state.walrus + WALK_SPEED * leanOf(controls, ACROSS), 16 - HALF_PLANK, HALF_PLANK - 16);
    const lean = momentOf(state.penguins) + WEIGHT * state.walrus;
    state.tilt += div(lean * GIVE - state.tilt, SETTLE_TICKS);
    if (Math.abs(state.tilt) >= SEA_DEPTH * FINE) return 'lost';
    if (++state.age % VISIT_TICKS !== 0) return undefined;
    state.penguins = afterVisit(state);
    planVisit(state);
    return state.age === VISITS * VISIT_TICKS ? 'won' : undefined;
  },

  draw(state, canvas) {
    drawSky(canvas, SKY);
    for (let x = 30; x < WIDTH; x += 83) canvas.stamp(GLINT, x, 50 + ((x * x) % 110), WHITE);
    canvas.centre(BERG, PIVOT.x, PIVOT.y + 44);
    drawGround(canvas, 0x143c6c, RIPPLE, 0x4a7ab0, PIVOT.y + SEA_DEPTH + 8);
    for (let place = -HALF_PLANK; place < HALF_PLANK; place += 16) {
      canvas.rect(PIVOT.x + place, plankY(state, place + 8), 16, 10, 0xe8b868);
    }
    canvas.centre(WALRUS, PIVOT.x + state.walrus, plankY(state, state.walrus) - 24);
    drawPenguins(canvas, state);
    if (Math.abs(state.tilt) > 44 * FINE) label(canvas, 'TIPPING!', PIVOT.x, 200, 3, YELLOW);
  },

  status: ({ age }) => `PENGUINS ${div(age, VISIT_TICKS)}/${VISITS}`,

  solve(state, controls, ticks) {
    const soon = state.age % VISIT_TICKS > VISIT_TICKS - 30;
    const balance = div(0 - momentOf(soon ? afterVisit(state) : state.penguins), WEIGHT);
    return { hold: steer(controls, ACROSS, balance - state.walrus, WALK_SPEED * ticks) };
  },
};
