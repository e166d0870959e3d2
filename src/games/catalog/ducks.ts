import { label } from '../font.js';
import { cycle, div, range, zigzag } from '../integer.js';
import { REACTION_TICKS } from '../kit/attempts.js';
import { PEN } from '../kit/notes.js';
import { drawRoom, fail, inRounds, pass } from '../kit/rounds.js';
import { painted } from '../kit/things.js';
import { between, shuffled } from '../random.js';
import { RED, WHITE, YELLOW } from '../screen.js';
import { disc } from '../shapes.js';

const CATCHES = [2, 2, 3, 3];
const DUCKS = 7;
const PITCH = 84;
const LEFT = 26;
const STEP_TICKS = 3;
const STEP = 6;
const DUCK = painted(
  '.......yyy.. ......yyyky. ......yyyyoo y......yyy.. yyyyyyyyyyy. yyyyyyyyyyy. yyyyyyyyyyy. yyyyyyyyyyy. yyyyyyyyyyy. .yyyyyyyyy..',
  6,
);
const HOOK = painted('rrrrrrr ...w... ...w... ...w... ...w... ...s... s..s... s..s... .ss....', 5);
const POINTER = painted('..w.. .www. wwwww', 6);
const SCALLOP = disc(20);

interface Stall {
  numbers: number[];
  /** Ducks that make the total. */
  plan: number[];
  total: number;
  hooked: number[];
  clock: number;
}

function hookX(clock: number): number {
  return LEFT + STEP * zigzag(div(clock, STEP_TICKS), div(DUCKS * PITCH, STEP) - 1);
}

function duckUnder(clock: number): number {
  return div(hookX(clock) - LEFT, PITCH);
}

function duckX(duck: number): number {
  return LEFT + duck * PITCH + (PITCH >> 1);
}

function sumOf(numbers: readonly number[], chosen: readonly number[]): number {
  return chosen.reduce((sum, duck) => sum + cycle(numbers, duck), 0);
}

export const ducks = inRounds<Stall>({
  version: '1',
  title: 'Ducks',
  brief:
    `Win ${CATCHES.length} prizes at the fair by hooking ducks whose numbers add up to the total on the sign, with ` +
    'exactly as many ducks as it says. The hook sweeps to and fro, and SPACE lifts the nearest duck, which an arrow ' +
    'marks from below. Your third wrong total loses.',
  tags: ['quota', 'strict', 'counting', 'timing', 'keyboard'],
  pointer: false,
  noun: 'PRIZES',
  goal: CATCHES.length,
  lives: 3,
  prompt: 'SPACE LIFTS THE DUCK ABOVE THE ARROW',

  deal(random, level) {
    const numbers = shuffled(random, range(15 + 2 * level).slice(2)).slice(0, DUCKS);
    const plan = shuffled(random, range(DUCKS)).slice(0, cycle(CATCHES, level));
    return { numbers, plan, total: sumOf(numbers, plan), hooked: [], clock: between(random, 0, DUCKS * PITCH) };
  },

  play(stall, { pressed }) {
    const { numbers, plan, total, hooked } = stall;
    const duck = duckUnder(stall.clock++);
    if (!pressed.has('SPACE') || hooked.includes(duck) || hooked.push(duck) < plan.length) return undefined;
    const sum = sumOf(numbers, hooked);
    return sum === total ? pass(`${total} WINS A PRIZE!`) : fail(`THOSE MAKE ${sum} - NOT ${total}`);
  },

  draw({ numbers, plan, total, hooked, clock }, canvas) {
    drawRoom(canvas, 0x3b2560, 0xb5462f, 372);
    for (let stripe = 0; stripe < 16; stripe++) {
      canvas.centre(SCALLOP, stripe * 40 + 20, 52, stripe % 2 ? WHITE : RED);
      canvas.rect(stripe * 40, 32, 40, 20, stripe % 2 ? WHITE : RED);
    }
    label(canvas, `MAKE ${total} WITH ${plan.length} DUCKS`, 320, 104, 4, YELLOW);
    canvas.rect(0, 324, 640, 48, 0x2f8fd6);
    canvas.rect(0, 368, 640, 8, YELLOW);
    canvas.rect(0, 214, 640, 4, 0x8f7bc0);
    for (const [duck, number] of numbers.entries()) {
      const y = hooked.includes(duck) ? 172 : 308;
      canvas.centre(DUCK, duckX(duck), y);
      label(canvas, String(number), duckX(duck) - 3, y + 10, 3, PEN);
    }
    canvas.stamp(HOOK, hookX(clock) - 15, 216);
    canvas.centre(POINTER, duckX(duckUnder(clock)), 352);
    label(canvas, `SO FAR ${sumOf(numbers, hooked)}`, 320, 412, 4, WHITE);
  },

  solve({ plan, hooked, clock }) {
    const duck = duckUnder(clock);
    const sure = plan.includes(duck) && !hooked.includes(duck) && duckUnder(clock + REACTION_TICKS) === duck;
    return sure ? { flick: 'SPACE' } : {};
  },
});
