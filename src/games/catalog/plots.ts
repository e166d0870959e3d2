import type { Canvas } from '../canvas.js';
import { clickAt, clickOf } from '../controls.js';
import { label } from '../font.js';
import { cellAt, type Grid, middleOf } from '../grid.js';
import { cycle, div, range } from '../integer.js';
import { PAPER, PEN } from '../kit/notes.js';
import { drawRoom, inRounds, pass } from '../kit/rounds.js';
import { drawBoard, fillCell, stampCell } from '../kit/steps.js';
import { painted } from '../kit/things.js';
import { between, pick, type Random } from '../random.js';
import { WHITE, YELLOW } from '../screen.js';
import { rounded } from '../shapes.js';

const FIELDS: Grid[] = [
  { left: 160, top: 124, columns: 5, rows: 4, size: 64 },
  { left: 128, top: 96, columns: 6, rows: 5, size: 64 },
  { left: 96, top: 96, columns: 7, rows: 5, size: 64 },
];
const LARGEST = 8;
const SIGN = rounded(40, 40, 8);
const CROPS = [
  '.g.g.g. ..ggg.. ..ooo.. ..ooo.. ..ooo.. ...o... ...o...',
  '..ggg.. .gdddg. gdgggdg gdgdgdg gdgggdg .gdddg. ..ggg..',
  '...g... ..ggg.. .rrgrr. rwrrrrr rrrrrrr rrrrrrr .rrrrr.',
  '...y... ..yyy.. ..yyy.. g.yyy.g gg.y.gg .ggggg. ...g...',
].map((art) => painted(art, 5));

/** The cells of a rectangle, row by row, so that the first and the last are opposite corners. */
type Plot = number[];

interface Field {
  grid: Grid;
  /** Each signpost, with the plot that it has in one solution. */
  signs: { cell: number; plot: Plot }[];
  planted: Plot[];
  drag: { from: number; to: number } | null;
  remark: string;
}

function plotOf({ columns }: Grid, from: number, to: number): Plot {
  const span = (a: number, b: number) => range(Math.abs(a - b) + 1).map((step) => Math.min(a, b) + step);
  const across = span(from % columns, to % columns);
  return span(div(from, columns), div(to, columns)).flatMap((row) => across.map((column) => row * columns + column));
}

function divide(random: Random, grid: Grid, plot: Plot): Plot[] {
  if (plot.length <= between(random, 4, LARGEST)) return [plot];
  const cuts = plot
    .map((corner) => plotOf(grid, cycle(plot, 0), corner))
    .map((part) => [part, plot.filter((cell) => !part.includes(cell))])
    .filter((parts) => parts.every((part) => part.length > 1 && isRectangle(grid, part)));
  return pick(random, cuts).flatMap((part) => divide(random, grid, part));
}

function isRectangle(grid: Grid, cells: number[]): boolean {
  return plotOf(grid, cycle(cells, 0), cycle(cells, -1)).join() === cells.join();
}

/** Plants the plot if it is a fair one, and says what happened. */
function plant(field: Field, plot: Plot): string {
  const [sign, another] = field.signs.filter(({ cell }) => plot.includes(cell));
  if (!sign || another) return 'A PLOT NEEDS EXACTLY ONE SIGN';
  if (sign.plot.length !== plot.length) return `THAT PLOT HAS SIZE ${plot.length} - NOT ${sign.plot.length}`;
  field.planted = [...field.planted.filter((old) => !old.some((cell) => plot.includes(cell))), plot];
  return 'PLANTED';
}

function drawFence(canvas: Canvas, grid: Grid, from: number, to: number, colour: number): void {
  const [a, b] = [middleOf(grid, from), middleOf(grid, to)];
  const reach = (grid.size >> 1) - 2;
  const [left, top] = [Math.min(a.x, b.x) - reach, Math.min(a.y, b.y) - reach];
  const [width, height] = [Math.abs(a.x - b.x) + 2 * reach, Math.abs(a.y - b.y) + 2 * reach];
  for (const y of [top, top + height - 4]) canvas.rect(left, y, width, 4, colour);
  for (const x of [left, left + width - 4]) canvas.rect(x, top, 4, height, colour);
}

export const plots = inRounds<Field>({
  version: '1',
  title: 'Plots',
  brief:
    `Divide each of ${FIELDS.length} fields into rectangular plots, with no square left over. A plot must hold ` +
    'exactly one sign, and have as many squares as that sign says. Drag from one corner square to the opposite ' +
    'one to plant a plot, which replaces any that it overlaps. Only the time limit loses.',
  tags: ['goal', 'forgiving', 'grid', 'logic', 'counting', 'dragging', 'pointer'],
  pointer: true,
  noun: 'FIELDS',
  goal: FIELDS.length,
  prompt: 'DRAG A RECTANGLE OF THAT SIZE ROUND EACH SIGN',

  deal(random, level) {
    const grid = cycle(FIELDS, level);
    const parts = divide(random, grid, range(grid.columns * grid.rows));
    const signs = parts.map((plot) => ({ cell: pick(random, plot), plot }));
    return { grid, signs, planted: [], drag: null, remark: 'FILL THE WHOLE FIELD' };
  },

  play(field, controls) {
    const from = cellAt(field.grid, clickOf(controls));
    if (from !== undefined) field.drag = { from, to: from };
    const { grid, drag } = field;
    if (!drag) return undefined;
    drag.to = cellAt(grid, controls.pointer) ?? drag.to;
    if (controls.held.has('left')) return undefined;
    field.drag = null;
    field.remark = plant(field, plotOf(grid, drag.from, drag.to));
    return field.planted.length === field.signs.length ? pass('EVERY SQUARE IS SOWN!') : undefined;
  },

  draw({ grid, signs, planted, drag, remark }, canvas) {
    drawRoom(canvas, 0x2f6b8f, 0x5fa653, 76);
    label(canvas, remark, 320, 54, 2, WHITE);
    drawBoard(canvas, grid, 6, 0x4a2f1b);
    for (let cell = 0; cell < grid.columns * grid.rows; cell++) fillCell(canvas, grid, cell, 0x9a6b3f, 1);
    for (const plot of planted) {
      for (const cell of plot) {
        fillCell(canvas, grid, cell, 0x5b3a21);
        stampCell(canvas, grid, cell, cycle(CROPS, plot.length));
      }
      drawFence(canvas, grid, cycle(plot, 0), cycle(plot, -1), PAPER);
    }
    for (const { cell, plot } of signs) {
      const { x, y } = middleOf(grid, cell);
      canvas.centre(SIGN, x, y, PAPER);
      label(canvas, String(plot.length), x, y, 4, PEN);
    }
    if (drag) drawFence(canvas, grid, drag.from, drag.to, YELLOW);
  },

  solve({ grid, signs, planted, drag }, controls) {
    const plot = signs.find((sign) => !planted.some((done) => done.join() === sign.plot.join()))?.plot;
    if (!plot) return {};
    if (!drag) return clickAt(controls, middleOf(grid, cycle(plot, 0)));
    return drag.to === plot.at(-1) ? {} : { pointer: middleOf(grid, cycle(plot, -1)), hold: ['left'] };
  },
});
