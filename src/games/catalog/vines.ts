import { sine, TURN, UNIT } from '../angles.js';
import type { Game } from '../game.js';
import { cycle, div, mod, range } from '../integer.js';
import { between } from '../random.js';
import { drawSky } from '../scenery.js';
import { BLACK, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { sprite } from '../shapes.js';

const VINES = 16;
const SPACING = 160;
const SWING = 60;
const LEAP_SPEED = 5;
const LEAP_TICKS = 20;
/** The hands catch a vine from this far off. */
const GRASP = 12;
const FALL_TICKS = 60;
const GRIP_Y = 288;
const RIVER_Y = 408;
const LINKS = 9;
const MONKEY = sprite('.#....#.. .#....#.. .######.. ##offo##. .#ffff#.. ..####..# ..#ff#..# ..######. ..#..#...', 4, {
  o: BLACK,
  f: 0xf7c99b,
});
const BANANAS = sprite('...oo.. ..###.. .#.#.#. #..#..# #..#..# ##.##.#', 5, { o: 0x6b4a2f });
const LEAVES = sprite('########## ########## .########. ..##..##..', 8);
const CROCODILE = sprite('.........#o#.. #.#.#...###### ##########w.w. .#############', 6, { o: YELLOW, w: WHITE });

interface State {
  phases: number[];
  period: number;
  tick: number;
  /** The vine that the monkey holds or last held. */
  vine: number;
  /** Ticks since it let go, or 0 while it hangs. */
  flight: number;
  leftFrom: number;
  camera: number;
  lives: number;
}

/** Where a vine's end is. Vines move on every fourth tick. */
function tipOf({ phases, period }: State, vine: number, tick: number): number {
  return vine * SPACING + div(SWING * sine(cycle(phases, vine) + div((tick & ~3) * TURN, period)), UNIT);
}

function wouldCatch(state: State, tick: number): boolean {
  const reach = tipOf(state, state.vine, tick) + LEAP_SPEED * LEAP_TICKS;
  return reach >= tipOf(state, state.vine + 1, tick + LEAP_TICKS);
}

export const vines: Game<State> = {
  version: '1',
  title: 'Vines',
  brief:
    `Take the monkey across ${VINES} swinging vines to the bananas. SPACE makes a short leap to the right, as far ` +
    'as the dots show, so leap as the next vine swings near. You lose at your third fall into the river.',
  tags: ['goal', 'strict', 'platforms', 'timing', 'prediction', 'keyboard'],
  pointer: false,

  start(random) {
    let phase = between(random, 0, TURN - 1);
    const phases = range(VINES + 1).map(() => {
      phase += (TURN >> 1) + between(random, -44, 44);
      return phase;
    });
    const period = between(random, 170, 230);
    return { phases, period, tick: 0, vine: 0, flight: 0, leftFrom: 0, camera: 0, lives: 3 };
  },

  update(state, { pressed }) {
    state.tick++;
    if (state.tick % 4 === 0 && state.camera < state.vine * SPACING) state.camera += 20;
    if (state.flight === 0) {
      if (!pressed.has('SPACE')) return undefined;
      state.leftFrom = tipOf(state, state.vine, state.tick);
    }
    state.flight++;
    const hands = state.leftFrom + LEAP_SPEED * state.flight + GRASP;
    if (state.flight <= LEAP_TICKS && hands >= tipOf(state, state.vine + 1, state.tick)) {
      state.vine++;
      state.flight = 0;
    } else if (state.flight === FALL_TICKS) {
      state.lives--;
      state.flight = 0;
    }
    return state.lives === 0 ? 'lost' : state.vine === VINES ? 'won' : undefined;
  },

  draw(state, canvas) {
    const { tick, vine, flight, camera } = state;
    const xOf = (x: number) => x - camera + 220;
    const arc = (ticks: number) => GRIP_Y + div(ticks * (ticks - LEAP_TICKS), 4);
    drawSky(canvas, [0x7cc79a, 0x97d6a4, 0xb5e3ae, 0xd3edb8]);
    for (const x of [40, 250, 430, 580]) canvas.rect(x, TOP, 32, RIVER_Y, 0x86bf92);
    for (let other = Math.max(vine - 2, 0); other <= Math.min(vine + 3, VINES); other++) {
      const anchor = other * SPACING;
      const sway = tipOf(state, other, tick) - anchor;
      for (let link = 1; link <= LINKS + 1; link++) {
        const x = xOf(anchor + div(sway * Math.min(link, LINKS), LINKS));
        canvas.rect(x - 4, 48 + 24 * link, 8, 24, link & 1 ? 0x2f7a3a : 0x215f2e);
      }
      if (other === VINES) canvas.centre(BANANAS, xOf(anchor + sway), GRIP_Y + 36, 0xf5b800);
    }
    for (let x = 0; x < WIDTH; x += LEAVES.width) canvas.stamp(LEAVES, x, 56, 0x1c5a34);
    canvas.rect(0, TOP, WIDTH, 24, 0x14462a);
    const x = xOf(flight > 0 ? state.leftFrom + LEAP_SPEED * Math.min(flight, 28) : tipOf(state, vine, tick));
    for (let dot = 4; flight === 0 && dot <= LEAP_TICKS; dot += 4) {
      canvas.rect(x + LEAP_SPEED * dot, arc(dot) & ~3, 4, 4, 0x7a3d16);
    }
    canvas.centre(MONKEY, x + 2, arc(flight) + 18, 0x8a4b22);
    canvas.rect(0, RIVER_Y, WIDTH, 72, 0x2a7f9e);
    for (const at of [100, 330, 600]) canvas.centre(CROCODILE, mod(at - camera, 760) - 60, 440, 0x5fb04a);
  },

  status: ({ vine, lives }) => `VINE ${vine}/${VINES}   LIVES ${lives}`,

  solve(state, _controls, ticks) {
    const safe = wouldCatch(state, state.tick) && wouldCatch(state, state.tick + Math.min(ticks, 13));
    return state.flight === 0 && safe ? { flick: 'SPACE' } : {};
  },
};
