import { tap } from '../controls.js';
import { label } from '../font.js';
import type { Game } from '../game.js';
import { ARROWS } from '../grid.js';
import { cycle, div, range } from '../integer.js';
import { between } from '../random.js';
import { BLACK, BLUE, GREEN, GREY, HEIGHT, NIGHT, RED, SLATE, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { disc, rounded, sprite, turned } from '../shapes.js';

const SHORTEST = 3;
const LONGEST = 7;
const PAUSE_TICKS = 45;
const BEAT_TICKS = 45;
const LIT_TICKS = 30;
const BOARD = disc(196);
const PAD = rounded(104, 104, 20);
const DOT = disc(8);
const ARROW = '...#... ..###.. .#####. ####### ..###.. ..###.. ..###..';
const PADS = [
  { arrow: sprite(ARROW, 8), lit: GREEN, dim: 0x1f4a31 },
  { arrow: sprite(turned(ARROW), 8), lit: RED, dim: 0x58222d },
  { arrow: sprite(turned(turned(ARROW)), 8), lit: BLUE, dim: 0x1f3463 },
  { arrow: sprite(turned(turned(turned(ARROW))), 8), lit: YELLOW, dim: 0x5c5022 },
];

interface State {
  tune: number[];
  /** How much of the tune this round plays. */
  length: number;
  /** Ticks since the round began. */
  clock: number;
  repeated: number;
  /** The pad that the player pressed last, which stays lit for `glow` ticks. */
  pad: number;
  glow: number;
}

function playersTurn({ clock, length }: State): boolean {
  return clock >= PAUSE_TICKS + length * BEAT_TICKS;
}

function litPad({ tune, length, clock, pad, glow }: State): number | undefined {
  if (glow > 0) return pad;
  const beat = div(clock - PAUSE_TICKS, BEAT_TICKS);
  return beat >= 0 && beat < length && (clock - PAUSE_TICKS) % BEAT_TICKS < LIT_TICKS ? tune[beat] : undefined;
}

export const echo: Game<State> = {
  version: '1',
  title: 'Echo',
  brief:
    'Watch the arrow pads light up, one after another. When the middle says GO, press the same arrow keys ' +
    `(UP, DOWN, LEFT, RIGHT) in the same order. The first round has ${SHORTEST} steps, and each round adds one. ` +
    `Repeat ${LONGEST} steps to win. One wrong key loses; keys pressed before GO do nothing.`,
  tags: ['memory', 'keyboard'],
  pointer: false,

  start(random) {
    const tune = range(LONGEST).map(() => between(random, 0, 3));
    return { tune, length: SHORTEST, clock: 0, repeated: 0, pad: 0, glow: 0 };
  },

  update(state, controls) {
    state.glow = Math.max(state.glow - 1, 0);
    for (const key of controls.pressed) {
      const pad = ARROWS.findIndex((arrow) => arrow.key === key);
      if (pad < 0 || !playersTurn(state)) continue;
      state.pad = pad;
      state.glow = 14;
      if (pad !== state.tune[state.repeated]) return 'lost';
      if (++state.repeated < state.length) continue;
      if (state.length === LONGEST) return 'won';
      state.length++;
      state.repeated = 0;
      state.clock = 0;
    }
    state.clock++;
    return undefined;
  },

  draw(state, canvas) {
    canvas.rect(0, TOP, WIDTH, HEIGHT - TOP, NIGHT);
    canvas.centre(BOARD, 320, 238, BLACK);
    const lit = litPad(state);
    for (const [pad, { x, y }] of ARROWS.entries()) {
      const look = cycle(PADS, pad);
      canvas.centre(PAD, 320 + x * 116, 238 + y * 116, pad === lit ? look.lit : look.dim);
      canvas.centre(look.arrow, 320 + x * 116, 238 + y * 116, pad === lit ? WHITE : look.lit);
    }
    if (playersTurn(state)) label(canvas, 'GO', 320, 238, 6, WHITE);
    else label(canvas, 'WATCH', 320, 238, 3, GREY);
    for (let step = 0; step < state.length; step++) {
      canvas.centre(DOT, 334 + step * 28 - state.length * 14, 456, step < state.repeated ? GREEN : SLATE);
    }
  },

  status: ({ length }) => `ROUND ${length - SHORTEST + 1}/${LONGEST - SHORTEST + 1}   STEPS ${length}`,

  solve(state, controls) {
    if (!playersTurn(state) || state.glow > 0) return {};
    return tap(controls, cycle(ARROWS, cycle(state.tune, state.repeated)).key);
  },
};
