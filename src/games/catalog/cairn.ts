import type { Canvas } from '../canvas.js';
import type { Point } from '../controls.js';
import { label } from '../font.js';
import { cycle, range } from '../integer.js';
import { PEN } from '../kit/notes.js';
import { drawRoom, fail, inRounds, pass } from '../kit/rounds.js';
import { arrange, arrangeAs, drawPieces, type Pieces, slotsOf, waitingPieces } from '../kit/slots.js';
import { between, type Random, shuffled } from '../random.js';
import { WHITE } from '../screen.js';
import { rounded, shapeOf } from '../shapes.js';

const GAPS = [4, 5, 6];
const ROWS = 4;
/** The places of the stones, from the top. The two that bear one come `row + 1` and `row + 2` after it. */
const PLACES = range(ROWS).flatMap((row) =>
  range(row + 1).map((column) => ({ row, x: 320 + 84 * column - 42 * row, y: 130 + 60 * row })),
);
const EDGE = rounded(78, 56, 20);
const STONE = rounded(70, 48, 16);
const BLOCK_EDGE = rounded(82, 58, 2);
const BLOCK = rounded(74, 50, 2);
const PEAK = shapeOf(33, 17, 8, (x, y) => {
  if (Math.abs(x - 16) > y) return undefined;
  return y < 4 + (x % 2) ? WHITE : 0x6d7fa6;
});

interface Cairn {
  numbers: number[];
  /** The places that are empty. */
  gaps: number[];
  /** For each loose stone, the gap that it came from. */
  origins: number[];
  pieces: Pieces;
  spots: Point[];
}

/** What the two stones under a place add up to. The bottom row has none. */
function sumUnder(numbers: readonly number[], place: number): number | undefined {
  const { row } = cycle(PLACES, place);
  return row === ROWS - 1 ? undefined : cycle(numbers, place + row + 1) + cycle(numbers, place + row + 2);
}

function looseNumber({ numbers, gaps, origins }: Cairn, piece: number): number {
  return cycle(numbers, cycle(gaps, cycle(origins, piece)));
}

function deal(random: Random, level: number): Cairn {
  const numbers = PLACES.map(() => 0);
  for (const place of range(PLACES.length).reverse()) {
    numbers[place] = sumUnder(numbers, place) ?? between(random, 1, 7 + 2 * level);
  }
  const count = cycle(GAPS, level);
  const gaps = shuffled(random, range(PLACES.length)).slice(0, count);
  const heap = range(count).map((index) => ({ x: 52 + 82 * index, y: 410 }));
  const spots = [...heap, ...gaps.map((gap) => cycle(PLACES, gap))];
  return { numbers, gaps, origins: shuffled(random, range(count)), pieces: waitingPieces(count), spots };
}

/** A stone that can be moved is round, and one that is set in place is square. */
function drawStone(canvas: Canvas, number: number, { x, y }: Point, loose: boolean): void {
  canvas.centre(loose ? EDGE : BLOCK_EDGE, x, y, 0x3d3a45);
  canvas.centre(loose ? STONE : BLOCK, x, y - 1, loose ? 0xf0d49a : 0xb4b7bf);
  label(canvas, String(number), x, y, 4, PEN);
}

export const cairn = inRounds<Cairn>({
  version: '1',
  title: 'Cairn',
  brief:
    `Rebuild ${GAPS.length} cairns so that each stone's number is the sum of the two stones under it. Drag every ` +
    'round stone into a gap, where you can still move it, and then click DONE. Your second wrong cairn loses.',
  tags: ['quiz', 'strict', 'counting', 'logic', 'dragging', 'pointer'],
  pointer: true,
  noun: 'BUILT',
  goal: GAPS.length,
  lives: 2,
  prompt: 'EACH STONE IS THE SUM OF THE TWO UNDER IT',
  deal,

  play(round, controls) {
    if (!arrange(round.pieces, round.spots, controls)) return undefined;
    const built = [...round.numbers];
    for (const [piece, slot] of slotsOf(round.pieces).entries()) {
      built[cycle(round.gaps, slot)] = looseNumber(round, piece);
    }
    const wrong = built.findIndex((number, place) => number !== (sumUnder(built, place) ?? number));
    if (wrong < 0) return pass('IT STANDS FIRM!');
    return fail(`THE STONES UNDER ${built[wrong]} MAKE ${sumUnder(built, wrong)}`);
  },

  draw(round, canvas) {
    drawRoom(canvas, 0xa9d3ec, 0x6b9a55, 300);
    for (const x of [-70, 440]) canvas.stamp(PEAK, x, 164);
    canvas.rect(0, 372, 640, 76, 0x55793f);
    for (const [index, place] of PLACES.entries()) {
      if (round.gaps.includes(index)) {
        canvas.centre(EDGE, place.x, place.y, WHITE);
        canvas.centre(STONE, place.x, place.y, 0x33405c);
      } else {
        drawStone(canvas, cycle(round.numbers, index), place, false);
      }
    }
    drawPieces(canvas, round.pieces, round.spots, (piece, at) => {
      drawStone(canvas, looseNumber(round, piece), at, true);
    });
  },

  solve: ({ pieces, spots, origins }, controls) => arrangeAs(pieces, spots, origins, controls),
});
