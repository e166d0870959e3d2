import { cosine, sine, TURN, UNIT } from '../angles.js';
import type { Point } from '../controls.js';
import type { Game } from '../game.js';
import { clamp, cycle, div, range } from '../integer.js';
import { hoop } from '../kit/decor.js';
import { drawPlate } from '../kit/figures.js';
import { ACROSS, leanOf, steerTo, UPRIGHT } from '../kit/piloting.js';
import { near } from '../kit/vectors.js';
import { between, pick } from '../random.js';
import { drawSky } from '../scenery.js';
import { BLACK, HEIGHT, RED, WHITE, WIDTH, YELLOW } from '../screen.js';
import { type Shape, sprite } from '../shapes.js';

const HOOPS = 20;
const HOOP_TICKS = 112;
const RADIUS = 72;
const SLACK = 60;
const SPEED = 3;
/** Things this many ticks ahead look half their size. */
const FOCUS = 130;
const VANISHING: Point = { x: 320, y: 256 };
const GROUND = 304;
const PLANE = sprite('.......r....... ......rrr...... r#####ooo#####r .######o######. ......###......', 4, {
  r: RED,
  o: BLACK,
});
const CLOUD = sprite('...###.... .########. ##########', 8);
const PEAK = sprite('.....ww..... ....wwww.... ...##w###... ..########.. .##########. ############', 12, { w: WHITE });
const hoopShapes: Shape[] = [];

interface State extends Point {
  /** Each hoop's offset from the line of flight. */
  hoops: Point[];
  tick: number;
  passed: number;
  lives: number;
  madeLast: boolean;
}

/** A ring whose radius is this many cells of four pixels. */
function hoopShape(cells: number): Shape {
  hoopShapes[cells] ??= hoop(4 * cells, 4 + 4 * (cells >> 3), 4);
  return hoopShapes[cells];
}

/** The first hoop is twice as far off as the rest are apart. */
function arrivalOf(index: number): number {
  return (index + 2) * HOOP_TICKS;
}

export const glider: Game<State> = {
  version: '1',
  title: 'Glider',
  brief:
    `Fly through ${HOOPS} hoops, which grow and move outward from the middle of the screen as they come toward you. ` +
    'The arrows move the glider up, down, left and right; be inside the nearest, thickest hoop when it arrives. ' +
    'You lose at the third that you miss.',
  tags: ['goal', 'hostile', '3d', 'prediction', 'navigation', 'keyboard'],
  pointer: false,

  start(random) {
    let angle = between(random, 0, TURN - 1);
    const hoops = range(HOOPS).map(() => {
      angle += pick(random, [-1, 1]) * between(random, 28, 46);
      const out = between(random, 130, 190);
      return { x: div(out * cosine(angle), UNIT), y: div(3 * out * sine(angle), 4 * UNIT) };
    });
    return { hoops, x: 0, y: 0, tick: 0, passed: 0, lives: 3, madeLast: false };
  },

  update(state, controls) {
    state.x = clamp(state.x + SPEED * leanOf(controls, ACROSS), -280, 280);
    state.y = clamp(state.y + SPEED * leanOf(controls, UPRIGHT), -200, 200);
    if (++state.tick < arrivalOf(state.passed)) return undefined;
    state.madeLast = near(state, cycle(state.hoops, state.passed++), SLACK);
    if (!state.madeLast) state.lives--;
    return state.lives === 0 ? 'lost' : state.passed === HOOPS ? 'won' : undefined;
  },

  draw({ hoops, x, y, tick, passed, madeLast }, canvas) {
    const shown = tick & ~3;
    drawSky(canvas, [0x3f8fe0, 0x5aa5e8, 0x7cbcef, 0xa2d2f3, 0xc9e6f5, 0xc9e6f5, 0xc9e6f5]);
    for (const at of [90, 300, 540]) canvas.centre(CLOUD, at, 80 + (at % 70), 0xdcefff);
    for (const at of [-20, 90, 400, 510]) canvas.stamp(PEAK, at, GROUND - PEAK.height, 0x8a9cc8);
    canvas.rect(0, GROUND, WIDTH, HEIGHT - GROUND, 0x5fae5a);
    for (let field = 0; field < 8; field++) {
      const ahead = 64 * field + 63 - (shown & 63);
      const [far, near] = [div(7000, ahead + 64), div(7000, ahead + 32)];
      canvas.rect(0, GROUND + far - 12, WIDTH, near - far, 0x4f9b52);
    }
    for (let index = Math.min(passed + 2, HOOPS - 1); index >= passed; index--) {
      const shrunk = (length: number) => div(length * FOCUS, FOCUS + arrivalOf(index) - shown);
      const at = cycle(hoops, index);
      const ink = index === passed ? 0xff5a1f : YELLOW;
      canvas.centre(hoopShape((shrunk(RADIUS) + 6) >> 2), VANISHING.x + shrunk(at.x), VANISHING.y + shrunk(at.y), ink);
    }
    canvas.centre(PLANE, VANISHING.x + x, VANISHING.y + y, WHITE);
    if (passed > 0 && tick < arrivalOf(passed - 1) + 36) {
      drawPlate(canvas, madeLast ? 'THROUGH!' : 'MISSED', 320, 56, madeLast ? BLACK : RED);
    }
  },

  status: ({ passed, lives }) => `HOOPS ${passed}/${HOOPS}   LIVES ${lives}`,

  solve: (state, controls, ticks) => ({
    hold: steerTo(controls, state, cycle(state.hoops, state.passed), SPEED * ticks),
  }),
};
