import { clickAt, clickOf } from '../controls.js';
import { label } from '../font.js';
import { cellAt, type Grid, middleOf } from '../grid.js';
import { cycle, range } from '../integer.js';
import { PAPER, PEN } from '../kit/notes.js';
import { drawRoom, inRounds, pass } from '../kit/rounds.js';
import { drawBoard, fillCell, stampCell } from '../kit/steps.js';
import { between, type Random } from '../random.js';
import { GREY, RED } from '../screen.js';
import { rounded, sprite } from '../shapes.js';

const CLOTHS: Grid[] = [
  { left: 240, top: 156, columns: 4, rows: 4, size: 60 },
  { left: 224, top: 144, columns: 5, rows: 5, size: 54 },
  { left: 224, top: 144, columns: 5, rows: 5, size: 54 },
];
const HOOP = rounded(440, 404, 36);
const LINEN = rounded(416, 380, 26);
const THREAD = sprite('##.##.# #.##.## .##.##. ##.##.# #.##.## .##.##. ##.##.#', 6);
const CROSS = sprite('#...# .#.#. ..#.. .#.#. #...#', 4);
const MET = 0xcfe6b0;
const CLUE_PITCH = 28;

interface Sampler {
  grid: Grid;
  pattern: boolean[];
  sewn: boolean[];
  /** Squares that the player has noted as empty. */
  pinned: boolean[];
  /** The rows and then the columns. */
  lines: { cells: number[]; runs: string; met: boolean }[];
}

/** The lengths of the runs of stitches, one digit each. */
function runsOf(stitches: readonly (boolean | undefined)[]): string {
  const runs = stitches.map(Number).join('').split('0');
  return runs.map((run) => run.length || '').join('');
}

/** Whether looking at one line at a time settles every square, so that no guess is needed. */
function isDeducible({ grid, lines }: Sampler): boolean {
  const fillings = range(1 << grid.rows).map((bits) => range(grid.rows).map((at) => ((bits >> at) & 1) === 1));
  const clues = fillings.map(runsOf);
  const known = new Map<number, boolean>();
  for (let before = -1; known.size > before; ) {
    before = known.size;
    for (const { cells, runs } of lines) {
      const fits = fillings.filter(
        (filling, index) => clues[index] === runs && cells.every((cell, at) => known.get(cell) !== !filling[at]),
      );
      for (const [at, cell] of cells.entries()) {
        const first = fits[0]?.[at] === true;
        if (fits.every((filling) => filling[at] === first)) known.set(cell, first);
      }
    }
  }
  return known.size === grid.rows * grid.columns;
}

function deal(random: Random, level: number): Sampler {
  const grid = cycle(CLOTHS, level);
  const side = range(grid.rows);
  const pattern = range(grid.rows * grid.columns).map(() => between(random, 0, 4) < 3);
  const rows = side.map((row) => side.map((column) => row * grid.columns + column));
  const columns = side.map((column) => side.map((row) => row * grid.columns + column));
  const lines = [...rows, ...columns].map((cells) => ({
    cells,
    runs: runsOf(cells.map((cell) => pattern[cell])),
    met: false,
  }));
  const sampler = { grid, pattern, sewn: pattern.map(() => false), pinned: pattern.map(() => false), lines };
  return lines.every(({ runs }) => runs !== '') && isDeducible(sampler) ? sampler : deal(random, level);
}

export const stitch = inRounds<Sampler>({
  version: '1',
  title: 'Stitch',
  brief:
    `Sew ${CLOTHS.length} patterns. The numbers beside each row and above each column are the lengths of its ` +
    'unbroken runs of stitches, in order, with a gap between runs. A left click sews or unpicks a square, and a ' +
    'right click marks it as empty, if that helps you. Only the time limit loses.',
  tags: ['goal', 'forgiving', 'grid', 'logic', 'counting', 'pointer'],
  pointer: true,
  noun: 'PATTERNS',
  goal: CLOTHS.length,
  prompt: '2 1 MEANS TWO STITCHES - A GAP - THEN ONE',
  deal,

  play({ grid, sewn, pinned, lines }, controls) {
    const pin = cellAt(grid, clickOf(controls, 'right'));
    if (pin !== undefined) pinned[pin] = !pinned[pin];
    const cell = cellAt(grid, clickOf(controls));
    if (cell === undefined) return undefined;
    sewn[cell] = !sewn[cell];
    for (const line of lines) line.met = runsOf(line.cells.map((at) => sewn[at])) === line.runs;
    return lines.every(({ met }) => met) ? pass('NEATLY SEWN!') : undefined;
  },

  draw({ grid, sewn, pinned, lines }, canvas) {
    drawRoom(canvas, 0x4b3566);
    canvas.centre(HOOP, 320, 240, 0xb9824a);
    canvas.centre(LINEN, 320, 240, PAPER);
    drawBoard(canvas, grid, 2, 0xa8946a);
    for (const [cell, stitched] of sewn.entries()) {
      fillCell(canvas, grid, cell, stitched ? 0xa81f30 : 0xfffaf0, 2);
      if (stitched) stampCell(canvas, grid, cell, THREAD, RED);
      else if (pinned[cell]) stampCell(canvas, grid, cell, CROSS, GREY);
    }
    for (const [index, { cells, runs, met }] of lines.entries()) {
      const first = middleOf(grid, cycle(cells, 0));
      for (let at = 0; at < runs.length; at++) {
        const back = (grid.size >> 1) + (runs.length - at) * CLUE_PITCH - 10;
        const x = index < grid.rows ? first.x - back : first.x;
        const y = index < grid.rows ? first.y : first.y - back;
        if (met) canvas.rect(x - 14, y - 14, CLUE_PITCH, CLUE_PITCH, MET);
        if (met) canvas.rect(x - 14, y + 12, CLUE_PITCH, 2, PEN);
        label(canvas, runs.charAt(at), x, y, 3, PEN);
      }
    }
  },

  solve({ grid, pattern, sewn }, controls) {
    const wrong = pattern.findIndex((stitched, cell) => stitched !== sewn[cell]);
    return wrong < 0 ? {} : clickAt(controls, middleOf(grid, wrong));
  },
});
