import type { Point } from '../controls.js';
import { label } from '../font.js';
import { cycle, range } from '../integer.js';
import { drawNote, PEN } from '../kit/notes.js';
import { drawPerson, NAMES } from '../kit/people.js';
import { drawRoom, fail, inRounds, pass } from '../kit/rounds.js';
import { arrange, arrangeAs, drawPieces, type Pieces, slotsOf, waitingPieces } from '../kit/slots.js';
import { between, type Random, shuffled } from '../random.js';
import { WHITE } from '../screen.js';
import { rounded } from '../shapes.js';

const PARTIES = [3, 4, 5];
const MOST_WISHES = 5;
const CHAIR = rounded(68, 88, 16);
const CUSHION = rounded(56, 76, 12);
const CARD = rounded(60, 22, 4);
const PLATE = rounded(56, 16, 8);

/** `a` and `b` are the seats of two guests, counted from the left, and `last` is the seat on the far right. */
const KINDS: { words(a: string, b: string): string; holds(a: number, b: number, last: number): boolean }[] = [
  { words: (a, b) => `${a} SITS NEXT TO ${b}`, holds: (a, b) => Math.abs(a - b) === 1 },
  { words: (a, b) => `${a} IS NOT NEXT TO ${b}`, holds: (a, b) => Math.abs(a - b) > 1 },
  { words: (a, b) => `${a} IS SOMEWHERE LEFT OF ${b}`, holds: (a, b) => a < b },
  { words: (a, b) => `${a} IS JUST RIGHT OF ${b}`, holds: (a, b) => a === b + 1 },
  { words: (a, b) => `ONE GUEST SITS BETWEEN ${a} AND ${b}`, holds: (a, b) => Math.abs(a - b) === 2 },
  { words: (a) => `${a} SITS AT AN END`, holds: (a, _, last) => a === 0 || a === last },
];

interface Wish {
  kind: number;
  a: number;
  b: number;
}

interface Party {
  guests: number[];
  wishes: Wish[];
  /** The seat of each guest, in the one plan that grants every wish. */
  seats: number[];
  pieces: Pieces;
  spots: Point[];
}

function grants(seats: readonly number[], { kind, a, b }: Wish): boolean {
  return cycle(KINDS, kind).holds(cycle(seats, a), cycle(seats, b), seats.length - 1);
}

function wordsOf(guests: readonly number[], { kind, a, b }: Wish): string {
  return cycle(KINDS, kind).words(cycle(NAMES, cycle(guests, a)), cycle(NAMES, cycle(guests, b)));
}

function orderings(count: number): number[][] {
  if (count === 0) return [[]];
  return orderings(count - 1).flatMap((rest) => range(count).map((at) => rest.toSpliced(at, 0, count - 1)));
}

function deal(random: Random, level: number): Party {
  const count = cycle(PARTIES, level);
  const seats = shuffled(random, range(count));
  const wishes: Wish[] = [];
  for (let plans = orderings(count); plans.length > 1; ) {
    const [a = 0, b = 0] = shuffled(random, range(count));
    const wish = { kind: between(random, 0, KINDS.length - 1), a, b };
    if (!grants(seats, wish)) continue;
    const kept = plans.filter((plan) => grants(plan, wish));
    if (kept.length < plans.length) wishes.push(wish);
    plans = kept;
  }
  if (wishes.length > MOST_WISHES) return deal(random, level);
  const queue = range(count).map((index) => ({ x: 64 + 92 * index, y: 392 }));
  const chairs = range(count).map((index) => ({ x: 320 + 52 * (2 * index + 1 - count), y: 246 }));
  const guests = shuffled(random, range(NAMES.length)).slice(0, count);
  return { guests, wishes, seats, pieces: waitingPieces(count), spots: [...queue, ...chairs] };
}

export const banquet = inRounds<Party>({
  version: '1',
  title: 'Banquet',
  brief:
    `Seat the guests of ${PARTIES.length} banquets so that every line of the note is true, with left and right as ` +
    'you see them. Drag each guest onto a chair, or onto another guest to swap them, and then click DONE. Your ' +
    'second wrong seating loses.',
  tags: ['quiz', 'strict', 'reading', 'logic', 'dragging', 'pointer'],
  pointer: true,
  noun: 'SEATED',
  goal: PARTIES.length,
  lives: 2,
  prompt: 'DRAG THE GUESTS TO THEIR CHAIRS',
  deal,

  play({ guests, wishes, pieces, spots }, controls) {
    if (!arrange(pieces, spots, controls)) return undefined;
    const broken = wishes.find((wish) => !grants(slotsOf(pieces), wish));
    return broken ? fail(`UNTRUE: ${wordsOf(guests, broken)}`) : pass('LET THE FEAST BEGIN!');
  },

  draw({ guests, wishes, pieces, spots }, canvas) {
    drawRoom(canvas, 0x4a1f33, 0x5a3b28, 330);
    for (const x of [16, 592]) canvas.rect(x, 32, 32, 298, 0x7d2c45);
    const lines = wishes.map((wish) => `${wordsOf(guests, wish)}.`);
    drawNote(canvas, lines, 76, 44, 488);
    const chairs = spots.slice(guests.length);
    for (const { x, y } of chairs) {
      canvas.centre(CHAIR, x, y + 6, 0xd9a441);
      canvas.centre(CUSHION, x, y + 6, 0x23405e);
    }
    canvas.rect(56, 284, 528, 44, WHITE);
    canvas.rect(56, 328, 528, 8, 0xd9a441);
    for (const { x } of chairs) canvas.centre(PLATE, x, 314, 0xb9c6d9);
    drawPieces(canvas, pieces, spots, (piece, { x, y }) => {
      const guest = cycle(guests, piece);
      drawPerson(canvas, guest, x, y);
      canvas.centre(CARD, x, y + 40, 0xf7dfa0);
      label(canvas, cycle(NAMES, guest), x, y + 40, 2, PEN);
    });
  },

  solve: ({ pieces, spots, seats }, controls) => arrangeAs(pieces, spots, seats, controls),
});
