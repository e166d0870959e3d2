import { isKey } from '../actions.js';
import type { Canvas } from '../canvas.js';
import { label } from '../font.js';
import { cycle, div, range } from '../integer.js';
import { PAPER, PEN } from '../kit/notes.js';
import { drawRoom, fail, inRounds, pass } from '../kit/rounds.js';
import { painted } from '../kit/things.js';
import { between, type Random } from '../random.js';
import { WHITE, YELLOW } from '../screen.js';
import { disc, rounded, shapeOf } from '../shapes.js';

const FLOCKS = [4, 6, 8];
const OPENING_TICKS = 120;
const WALK_TICKS = 144;
const STRIDE_TICKS = 4;
const STRIDE = 12;
const SPACING = 62;
const LANE = 310;
const DIGITS = 2;
const SHEEP = painted(
  '..wwwww.... .wwwwwwwkk. wwwwwwwkwkk wwwwwwwkkkk wwwwwwww... .wwwwww.... .k.k.k.k... .k.k.k.k...',
  5,
);
const PIG = painted(
  '.......p... p.pppppppp. .pppppppkp. .pppppppppr .pppppppppr ..ppppppp.. ..p.p.p.p.. ..n.n.n.n..',
  5,
);
const ROOF = shapeOf(30, 10, 8, (x, y) => (Math.abs(2 * x - 29) <= 3 * y + 3 ? 0x4a3340 : undefined));
const SUN = disc(28);
const SLATE = rounded(96, 52, 8);

/** Animals that walk together, either in from the left or out to the right. */
interface Flock {
  leaves: boolean;
  sheep: boolean[];
}

interface Evening {
  flocks: Flock[];
  inside: number;
  clock: number;
  typed: string;
}

function deal(random: Random, level: number): Evening {
  let [inside, pigs] = [0, 0];
  const flocks = range(cycle(FLOCKS, level)).map(() => {
    const size = between(random, 1, 3);
    const leaves = inside > size && between(random, 0, 1) === 0;
    const sheep = range(size).map(() => true);
    const pig = level > 0 && (!leaves || pigs > 0) && between(random, 0, 2) === 0;
    if (pig) sheep[between(random, 0, size - 1)] = false;
    const sign = leaves ? -1 : 1;
    inside += sign * (size - Number(pig));
    pigs += sign * Number(pig);
    return { leaves, sheep };
  });
  return { flocks, inside, clock: 0, typed: '' };
}

function isOver({ flocks, clock }: Evening): boolean {
  return clock >= OPENING_TICKS + flocks.length * WALK_TICKS;
}

function drawBarn(canvas: Canvas, open: boolean): void {
  canvas.rect(216, 180, 208, 156, 0xb83a32);
  for (let x = 238; x < 424; x += 26) canvas.rect(x, 180, 2, 156, 0x932c27);
  canvas.stamp(ROOF, 200, 104);
  canvas.rect(264, 230, 112, 106, WHITE);
  canvas.rect(270, 236, 100, 100, open ? 0x2a1a17 : 0x932c27);
  if (open) label(canvas, 'EMPTY', 320, 286, 2, YELLOW);
  else canvas.rect(317, 236, 6, 100, WHITE);
}

export const barn = inRounds<Evening>({
  version: '1',
  title: 'Barn',
  brief:
    'In each round the barn starts empty, and animals walk in on the left and out on the right. Keep count of the ' +
    'sheep inside, but not of the pigs, and when you are asked, type the number (BACKSPACE deletes) and press ' +
    `ENTER. ${FLOCKS.length} right answers win, and your second wrong one loses.`,
  tags: ['quiz', 'strict', 'counting', 'memory', 'keyboard'],
  pointer: false,
  noun: 'COUNTED',
  goal: FLOCKS.length,
  lives: 2,
  prompt: 'COUNT THE SHEEP THAT STAY INSIDE',
  deal,

  play(evening, { pressed }) {
    if (!isOver(evening)) {
      evening.clock++;
      return undefined;
    }
    for (const key of pressed) {
      if (key === 'BACKSPACE') evening.typed = evening.typed.slice(0, -1);
      if (/^\d$/.test(key) && evening.typed.length < DIGITS) evening.typed += key;
      if (key !== 'ENTER' || evening.typed === '') continue;
      return (Number(evening.typed) === evening.inside ? pass : fail)(`THE BARN HOLDS ${evening.inside} SHEEP`);
    }
    return undefined;
  },

  draw(evening, canvas) {
    const { flocks, clock, typed } = evening;
    drawRoom(canvas, 0x8ecae6, 0x58a04e, 240);
    canvas.centre(SUN, 540, 96, YELLOW);
    for (let x = 12; x < 640; x += 44) canvas.rect(x, 216, 8, 40, 0x8a5a2e);
    canvas.rect(0, 226, 640, 6, 0x8a5a2e);
    canvas.rect(0, LANE + 4, 640, 24, 0xa98553);
    const flock = flocks[div(clock - OPENING_TICKS, WALK_TICKS)];
    if (flock) {
      const walked = div((clock - OPENING_TICKS) % WALK_TICKS, STRIDE_TICKS) * STRIDE;
      const lead = (flock.leaves ? 394 : -28) + walked;
      for (const [index, sheep] of flock.sheep.entries()) {
        const x = lead - index * SPACING;
        // The barn hides the place where an animal ends or begins its walk.
        if (flock.leaves === x > 320) canvas.centre(sheep ? SHEEP : PIG, x, LANE);
      }
    }
    drawBarn(canvas, clock < OPENING_TICKS);
    if (!isOver(evening)) return;
    label(canvas, 'HOW MANY SHEEP ARE INSIDE? TYPE AND PRESS ENTER', 320, 362, 2, WHITE);
    canvas.centre(SLATE, 320, 410, PAPER);
    label(canvas, typed || '?', 320, 410, 5, PEN);
  },

  solve(evening) {
    if (!isOver(evening)) return {};
    const answer = String(evening.inside);
    if (!answer.startsWith(evening.typed)) return { flick: 'BACKSPACE' };
    const digit = answer.charAt(evening.typed.length);
    return { flick: isKey(digit) ? digit : 'ENTER' };
  },
});
