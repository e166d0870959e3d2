import { clickAt, clickOf } from '../controls.js';
import { label } from '../font.js';
import { cellAt, type Grid, middleOf } from '../grid.js';
import { cycle, range } from '../integer.js';
import { drawRoom, fail, inRounds, pass } from '../kit/rounds.js';
import { drawBoard, fillCell, isDark, stampCell } from '../kit/steps.js';
import { painted, THINGS } from '../kit/things.js';
import { type Random, shuffled } from '../random.js';
import { WHITE, YELLOW } from '../screen.js';
import { disc } from '../shapes.js';

const BLANKET: Grid = { left: 120, top: 190, columns: 5, rows: 3, size: 80 };
const CELLS = range(BLANKET.columns * BLANKET.rows);
const HAULS = [5, 7, 9];
const FLIGHT_TICKS = 36;
const BIRD = painted(
  '........kkk... .......kkwkkoo .......kkkk... bb...kkkkkk... .bbbkkwwwkk... ...kbbbwwww... ....kkwwww.... ......o.o.....',
  6,
);
const NEST = painted('n.o.n..o.n..n.o. onnonnnnonnnonnn .nnnnonnnnonnnn. ..nonnnnonnnnn.. ....nnnnnnnn....', 6);
const CROWN = disc(70);

interface Raid {
  random: Random;
  kinds: number[];
  /** The cell on which each of `kinds` lies. */
  cells: number[];
  taken: number[];
  /** Ticks until the bird is back and the things are laid out anew. */
  flight: number;
}

export const magpie = inRounds<Raid>({
  version: '1',
  title: 'Magpie',
  brief:
    `Fill ${HAULS.length} nests with one of every kind of thing on the blanket. A left click steals a thing, but ` +
    'then it is replaced and everything is moved, so remember which kinds you have. Stealing a kind twice spoils ' +
    'the nest, and your third spoilt nest loses.',
  tags: ['quota', 'strict', 'memory', 'pointer'],
  pointer: true,
  noun: 'NESTS',
  goal: HAULS.length,
  lives: 3,
  prompt: 'CLICK A KIND THAT YOU HAVE NOT TAKEN YET',

  deal(random, level) {
    const kinds = shuffled(random, range(THINGS.length)).slice(0, cycle(HAULS, level));
    return { random, kinds, cells: shuffled(random, CELLS), taken: [], flight: 0 };
  },

  play(raid, controls) {
    const { kinds, taken } = raid;
    if (raid.flight > 0) {
      if (--raid.flight === 0) raid.cells = shuffled(raid.random, CELLS);
      return undefined;
    }
    const kind = kinds[raid.cells.indexOf(cellAt(BLANKET, clickOf(controls)) ?? -1)];
    if (kind === undefined) return undefined;
    if (taken.includes(kind)) return fail(`YOU ALREADY HAD THE ${cycle(THINGS, kind).name}`);
    taken.push(kind);
    raid.flight = FLIGHT_TICKS;
    return taken.length === kinds.length ? pass('ONE OF EVERYTHING!') : undefined;
  },

  draw({ kinds, cells, taken, flight }, canvas) {
    drawRoom(canvas, 0x3f5f9e, 0x4f9150, 168);
    canvas.rect(584, 100, 32, 110, 0x6b4423);
    canvas.centre(CROWN, 604, 60, 0x2f7a42);
    canvas.rect(400, 136, 190, 10, 0x6b4423);
    canvas.centre(NEST, 470, 124);
    label(canvas, `${taken.length} OF ${kinds.length}`, 470, 84, 3, flight > 0 ? YELLOW : WHITE);
    drawBoard(canvas, BLANKET, 6, WHITE);
    for (const cell of CELLS) fillCell(canvas, BLANKET, cell, isDark(BLANKET, cell) ? 0x2a3558 : 0x36446e);
    if (flight > 0) {
      const x = 330 - 20 * (flight >> 2);
      canvas.centre(BIRD, x, 96);
      canvas.centre(cycle(THINGS, cycle(taken, -1)).shape, x + 62, 104);
      return;
    }
    canvas.centre(BIRD, 130, 160);
    for (const [index, kind] of kinds.entries()) {
      stampCell(canvas, BLANKET, cycle(cells, index), cycle(THINGS, kind).shape);
    }
  },

  solve({ kinds, cells, taken, flight }, controls) {
    const fresh = kinds.findIndex((kind) => !taken.includes(kind));
    return flight > 0 ? {} : clickAt(controls, middleOf(BLANKET, cycle(cells, fresh)));
  },
});
