import { cosine, sine, TURN, UNIT } from '../angles.js';
import type { Point } from '../controls.js';
import type { Game } from '../game.js';
import { clamp, cycle, div, range } from '../integer.js';
import { TUFT } from '../kit/decor.js';
import { drawPlate, rightAndLeft } from '../kit/figures.js';
import { ACROSS, leanOf, steerTo, UPRIGHT } from '../kit/piloting.js';
import { distance, near } from '../kit/vectors.js';
import { between } from '../random.js';
import { BLACK, HEIGHT, ORANGE, PINK, TOP, WHITE, WIDTH } from '../screen.js';
import { disc } from '../shapes.js';

const GEESE = 8;
const SPEED = 3;
const POND_RADIUS = 48;
const EARSHOT = 110;
const BARK_TICKS = 24;
const BOLT_SPEED = 3;
/** Geese keep this far from the fence, so that the dog can always get behind them. */
const VERGE = 56;
const DOGS = rightAndLeft('......#.# w.....### #....#w#w .#####wwp .#####w.. .#.#.#w.. .w.w.ww..', 4, {
  w: WHITE,
  p: PINK,
});
const GOOSE = rightAndLeft('....##.. ....#obb ....#... #..##... ######.. .####... ..b.b...', 4, {
  o: BLACK,
  b: ORANGE,
});
const BANK = disc(POND_RADIUS + 8);
const POND = disc(POND_RADIUS);

interface Goose extends Point {
  /** Where it is running to, or where it stands. */
  to: Point;
  swimming: boolean;
}

interface State extends Point {
  geese: Goose[];
  pond: Point;
  facing: number;
  barking: number;
  tick: number;
}

/** The point that lies `length` beyond `through`, on the line from `from`. */
function beyond(from: Point, through: Point, length: number, margin: number): Point {
  const apart = Math.max(distance(from, through), 1);
  return {
    x: clamp(through.x + div((through.x - from.x) * length, apart), margin, WIDTH - margin),
    y: clamp(through.y + div((through.y - from.y) * length, apart), TOP + margin, HEIGHT - margin),
  };
}

function waddle(goose: Goose, pond: Point): void {
  if (goose.x === goose.to.x && goose.y === goose.to.y) return;
  const apart = Math.max(distance(goose, goose.to), 2 * BOLT_SPEED);
  goose.x += div((goose.to.x - goose.x) * 2 * BOLT_SPEED, apart);
  goose.y += div((goose.to.y - goose.y) * 2 * BOLT_SPEED, apart);
  if (goose.swimming || !near(goose, pond, POND_RADIUS)) return;
  goose.swimming = true;
  goose.to = beyond(pond, goose, -20, 0);
}

export const collie: Game<State> = {
  version: '1',
  title: 'Collie',
  brief:
    `Herd ${GEESE} geese into the pond. The arrows move the dog, and SPACE barks: every goose nearby runs straight ` +
    'away from the dog, so get behind one first. Geese in the pond stay there. Only the time limit loses.',
  tags: ['quota', 'forgiving', 'aiming', 'navigation', 'keyboard'],
  pointer: false,

  start(random) {
    const pond = { x: between(random, 240, 400), y: between(random, 216, 296) };
    const geese = range(GEESE).map((goose) => {
      const angle = div(goose * TURN, GEESE) + between(random, 0, 24);
      const through = { x: pond.x + div(64 * cosine(angle), UNIT), y: pond.y + div(48 * sine(angle), UNIT) };
      const to = beyond(pond, through, between(random, 90, 220), VERGE);
      return { ...to, to, swimming: false };
    });
    return { geese, pond, x: pond.x, y: pond.y + 80, facing: 1, barking: 0, tick: 0 };
  },

  update(state, controls) {
    const across = leanOf(controls, ACROSS);
    state.facing = across || state.facing;
    state.x = clamp(state.x + SPEED * across, 16, WIDTH - 16);
    state.y = clamp(state.y + SPEED * leanOf(controls, UPRIGHT), TOP + 16, HEIGHT - 16);
    if (state.barking > 0) state.barking--;
    else if (controls.pressed.has('SPACE')) {
      state.barking = BARK_TICKS;
      for (const goose of state.geese) {
        if (!goose.swimming && near(goose, state, EARSHOT)) goose.to = beyond(state, goose, 72, VERGE);
      }
    }
    if (state.tick++ % 2 === 0) for (const goose of state.geese) waddle(goose, state.pond);
    return state.geese.every(({ swimming }) => swimming) ? 'won' : undefined;
  },

  draw({ geese, pond, x, y, facing, barking }, canvas) {
    canvas.rect(0, TOP, WIDTH, HEIGHT - TOP, 0xa9763f);
    canvas.rect(8, TOP + 8, WIDTH - 16, HEIGHT - TOP - 16, 0x6dba58);
    for (const tuft of range(13)) canvas.centre(TUFT, 40 + ((tuft * 233) % 560), 64 + 32 * tuft, 0x4c9a48);
    canvas.centre(BANK, pond.x, pond.y, 0xdcc58a);
    canvas.centre(POND, pond.x, pond.y, 0x3a96d8);
    for (const goose of geese) canvas.centre(cycle(GOOSE, Number(goose.to.x < goose.x)), goose.x, goose.y, WHITE);
    canvas.centre(cycle(DOGS, Number(facing < 0)), x, y, 0x2a2230);
    if (barking > 0) drawPlate(canvas, 'WOOF', clamp(x, 32, WIDTH - 32), y + (y < 80 ? 30 : -30));
  },

  status: ({ geese }) => `GEESE ${geese.filter(({ swimming }) => swimming).length}/${GEESE}`,

  solve(state, controls, ticks) {
    const goose = state.geese.find(({ swimming }) => !swimming);
    if (!goose) return {};
    const hold = steerTo(controls, state, beyond(state.pond, goose.to, 60, 16), SPEED * ticks);
    return hold.length + controls.held.size + state.barking === 0 ? { flick: 'SPACE' } : { hold };
  },
};
