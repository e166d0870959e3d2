import { beside, type Grid } from '../grid.js';
import { cycle, range } from '../integer.js';
import { WALKER } from '../kit/people.js';
import { drawRoom, fail, inRounds, pass } from '../kit/rounds.js';
import { firstStep } from '../kit/routes.js';
import { arrowsOf, drawBoard, fillCell, stampCell, stepGrip } from '../kit/steps.js';
import { painted } from '../kit/things.js';
import { between, pick, type Random } from '../random.js';
import { BLACK, SLATE, YELLOW } from '../screen.js';
import { disc, sprite } from '../shapes.js';

const CELLARS: Grid[] = [5, 7, 9, 9].map((columns) => ({
  left: 320 - 32 * columns,
  top: 108,
  columns,
  rows: 5,
  size: 64,
}));
const LONGEST_JOG = 3;
const PLANKS = sprite(
  'aaaaaaaaaa akaaaaaaka bbbbbbbbbb aaaaaaaaaa akaaaaaaka bbbbbbbbbb aaaaaaaaaa akaaaaaaka bbbbbbbbbb',
  6,
  {
    a: 0xc08a4a,
    b: 0x7c5228,
    k: 0x5a3a1c,
  },
);
const RIPPLE = sprite('.##.... #..##.. ....... ...##.. ..#..##', 4);
const DOOR = painted('..sssss.. .sgggggs. sgggggggs sgggggggs sgggggygs sgggggggs sgggggggs sgggggggs sgggggggs', 6);
const BULB = painted('...s... ...s... ...s... ..sss.. .#####. ####### ####### .#####. ..###..', 6);
const BARREL = painted('.nnnnn. sssssss nnnnnnn nonnnnn nonnnnn sssssss .nnnnn.', 7);
const GLOW = disc(30);

interface Cellar {
  grid: Grid;
  planks: number[];
  door: number;
  at: number;
  dark: boolean;
}

function deal(random: Random, level: number): Cellar {
  const grid = cycle(CELLARS, level);
  let row = between(random, 0, grid.rows - 1);
  const planks: number[] = [];
  for (let column = 0; column < grid.columns; column++) {
    planks.push(row * grid.columns + column);
    if (column % 2 === 0) continue;
    const rows = range(grid.rows).filter((other) => other !== row && Math.abs(other - row) <= LONGEST_JOG);
    for (const to = pick(random, rows); row !== to; ) {
      row += Math.sign(to - row);
      planks.push(row * grid.columns + column);
    }
  }
  const [at, door] = [cycle(planks, 0), cycle(planks, -1)];
  // Stray planks make the route harder to take in.
  for (let stray = 0; stray < 2 * level; stray++) planks.push(between(random, 0, grid.columns * grid.rows - 1));
  return { grid, planks, door, at, dark: false };
}

export const cellar = inRounds<Cellar>({
  version: '1',
  title: 'Cellar',
  brief:
    `Cross ${CELLARS.length} flooded cellars to the green door, keeping to the planks. Study them for as long as ` +
    'you like, because the light goes out at your first step. Each press of an arrow key takes one step. Your ' +
    'third fall into the water loses.',
  tags: ['goal', 'strict', 'memory', 'grid', 'navigation', 'keyboard'],
  pointer: false,
  noun: 'CROSSED',
  goal: CELLARS.length,
  lives: 3,
  prompt: 'LEARN THE PLANKS. YOUR FIRST STEP ENDS THE LIGHT.',
  deal,

  play(round, controls) {
    for (const arrow of arrowsOf(controls)) {
      const to = beside(round.grid, round.at, arrow);
      if (to === undefined) continue;
      round.at = to;
      round.dark = true;
      if (to === round.door) return pass('ACROSS WITH DRY FEET!');
      if (!round.planks.includes(to)) return fail('SPLASH!');
    }
    return undefined;
  },

  draw({ grid, planks, door, at, dark }, canvas, verdict) {
    const lit = !dark || verdict !== null;
    drawRoom(canvas, lit ? 0x4d4658 : BLACK);
    canvas.stamp(BULB, 299, 32, lit ? YELLOW : SLATE);
    if (lit) for (const x of [60, 116, 500]) canvas.stamp(BARREL, x, 52);
    drawBoard(canvas, grid, 6, 0x45405e);
    for (let cell = 0; cell < grid.columns * grid.rows; cell++) {
      fillCell(canvas, grid, cell, lit ? 0x1c4468 : BLACK, 1);
      if (lit) stampCell(canvas, grid, cell, planks.includes(cell) ? PLANKS : RIPPLE, 0x3a6f9c);
    }
    stampCell(canvas, grid, door, DOOR);
    if (!lit) stampCell(canvas, grid, at, GLOW, 0x7c5228);
    stampCell(canvas, grid, at, WALKER);
  },

  solve({ grid, planks, door, at }) {
    const isPlank = (cell: number) => planks.includes(cell);
    return stepGrip(firstStep(grid, at, isPlank, (cell) => cell === door));
  },
});
