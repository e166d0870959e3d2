import { clickAt, clickOf } from '../controls.js';
import { label } from '../font.js';
import { ARROWS, beside, cellAt, type Grid, middleOf } from '../grid.js';
import { cycle, div, range } from '../integer.js';
import { eachWay } from '../kit/figures.js';
import { drawRoom, fail, inRounds, pass } from '../kit/rounds.js';
import { windingPath } from '../kit/routes.js';
import { drawBoard, fillCell, isDark, stampCell, wayBetween } from '../kit/steps.js';
import { PALETTE, painted } from '../kit/things.js';
import { between, pick, type Random } from '../random.js';
import { TICKS_PER_SECOND, WHITE } from '../screen.js';
import { INK, shapeOf } from '../shapes.js';

const GRID: Grid = { left: 68, top: 78, columns: 7, rows: 5, size: 72 };
const CELLS = range(GRID.columns * GRID.rows);
const LENGTHS = [8, 10, 12];
const HEAD_START_TICKS = 900;
const FLOW_TICKS = 210;
const RUSH_TICKS = 8;
const WATER = 0x35b6f2;
/** A tile has one bit for each of `ARROWS` to which it is open. These are the two straights and the four bends. */
const TILES = [5, 10, 3, 6, 12, 9];
const WELL = painted('...rrr... .rrrrrrr. rrrrrrrrr .n.....n. .n.....n. sbbbbbbbs swsswssws ssswsswss swsswssws', 5);
const GARDEN = painted('.p.....y. pop.r.yoy .p.ror.y. .d..r..d. .dg.d.gd. .d..d..d. nnnnnnnnn .nnnnnnn. .nnnnnnn.', 6);
const SPOUTS = eachWay('...w... ..wbw.. .wbbbw. wbbbbbw wwwwwww', 4, PALETTE);
const CHANNELS = range(16).map((tile) =>
  shapeOf(9, 9, 8, (x, y) => {
    const within = (half: number) =>
      ARROWS.some((arrow, way) => {
        const along = (x - 4) * arrow.x + (y - 4) * arrow.y;
        const across = (x - 4) * arrow.y + (y - 4) * arrow.x;
        return (tile >> way) & 1 && along >= -half && Math.abs(across) <= half;
      });
    if (within(0)) return INK;
    return within(1) ? 0xf1e4c6 : undefined;
  }),
);

interface Valley {
  tiles: number[];
  /** One course from the well to the garden, and how each of its tiles must lie. */
  plan: { cell: number; tile: number }[];
  well: number;
  garden: number;
  /** How many tiles of the course are wet, with the well's. */
  wet: number;
  /** Ticks until the water moves on. */
  wait: number;
  /** Once the course is whole, the tiles are fixed and the water rushes. */
  joined: boolean;
}

function wayOf(opening: number): number {
  return 31 - Math.clz32(opening);
}

/** The cells that water would run through as the tiles lie now. */
function courseOf({ tiles, well, garden }: Valley): number[] {
  const course = [well];
  for (let exit = cycle(tiles, well); ; ) {
    const way = wayOf(exit);
    const next = beside(GRID, cycle(course, -1), cycle(ARROWS, way));
    if (next === garden) return [...course, next];
    const entry = 1 << (way ^ 2);
    if (next === undefined || (cycle(tiles, next) & entry) === 0) return course;
    course.push(next);
    exit = cycle(tiles, next) ^ entry;
  }
}

function deal(random: Random, level: number): Valley {
  const whole = windingPath(random, GRID);
  const length = cycle(LENGTHS, level);
  const first = between(random, 0, whole.length - length);
  const path = whole.slice(first, first + length);
  const [well, garden] = [cycle(path, 0), cycle(path, -1)];
  const [from, to] = [middleOf(GRID, well), middleOf(GRID, garden)];
  if (Math.abs(from.x - to.x) + Math.abs(from.y - to.y) < 5 * GRID.size) return deal(random, level);
  const opening = (at: number, step: number) => 1 << wayBetween(GRID, cycle(path, at), path[at + step]);
  const plan = path.slice(1, -1).map((cell, at) => ({ cell, tile: opening(at + 1, -1) | opening(at + 1, 1) }));
  const tiles = CELLS.map(() => pick(random, TILES));
  for (const { cell, tile } of plan) tiles[cell] = range(between(random, 0, 3)).reduce(turn, tile);
  tiles[well] = opening(0, 1);
  tiles[garden] = 0;
  const valley = { tiles, plan, well, garden, wet: 1, wait: HEAD_START_TICKS, joined: false };
  return courseOf(valley).length > 2 ? deal(random, level) : valley;
}

function turn(tile: number): number {
  return ((tile << 1) | (tile >> 3)) & 15;
}

export const aqueduct = inRounds<Valley>({
  version: '1',
  title: 'Aqueduct',
  brief:
    `Join the arrow of the well to any side of the flower pot with one unbroken channel, ${LENGTHS.length} times. A ` +
    'left click turns a dry tile a quarter turn. The water sets off when the countdown ends and then creeps on ' +
    'tile by tile, and your second spill loses.',
  tags: ['goal', 'hostile', 'grid', 'logic', 'pointer'],
  pointer: true,
  noun: 'WATERED',
  goal: LENGTHS.length,
  lives: 2,
  prompt: 'CLICK TILES TO JOIN THE WELL TO THE FLOWERS',
  deal,

  play(valley, controls) {
    const { tiles, garden, wet } = valley;
    const cell = cellAt(GRID, clickOf(controls));
    if (cell !== undefined && !valley.joined && !courseOf(valley).slice(0, wet).includes(cell)) {
      tiles[cell] = turn(cycle(tiles, cell));
      valley.joined = courseOf(valley).includes(garden);
      if (valley.joined) valley.wait = Math.min(valley.wait, RUSH_TICKS);
    }
    if (--valley.wait > 0) return undefined;
    const course = courseOf(valley);
    if (wet === course.length) return fail('THE WATER SPILLED');
    valley.wait = valley.joined ? RUSH_TICKS : FLOW_TICKS;
    return course[valley.wet++] === garden ? pass('THE FLOWERS DRINK!') : undefined;
  },

  draw(valley, canvas) {
    const { tiles, well, garden, wait } = valley;
    const wet = courseOf(valley).slice(0, valley.wet);
    drawRoom(canvas, 0x7a4a32);
    const seconds = div(wait + TICKS_PER_SECOND - 1, TICKS_PER_SECOND);
    label(canvas, valley.joined ? 'JOINED!' : `THE WATER MOVES IN ${seconds}`, 320, 54, 2, WHITE);
    drawBoard(canvas, GRID, 4, 0x4a2b1d);
    for (const [cell, tile] of tiles.entries()) {
      const soil = isDark(GRID, cell) ? 0xc28f55 : 0xcd9c62;
      fillCell(canvas, GRID, cell, cell === well || cell === garden ? 0x7fc06a : soil, 1);
      stampCell(canvas, GRID, cell, cycle(CHANNELS, tile), wet.includes(cell) ? WATER : 0x4a2b1d);
      if (wet.includes(cell)) fillCell(canvas, GRID, cell, WATER, 26);
    }
    stampCell(canvas, GRID, well, WELL);
    stampCell(canvas, GRID, garden, GARDEN);
    const way = wayOf(cycle(tiles, well));
    const [{ x, y }, outward] = [middleOf(GRID, well), cycle(ARROWS, way)];
    canvas.centre(cycle(SPOUTS, way), x + 34 * outward.x, y + 34 * outward.y);
  },

  solve(valley, controls) {
    const crooked = valley.plan.find(({ cell, tile }) => valley.tiles[cell] !== tile);
    return crooked && !valley.joined ? clickAt(controls, middleOf(GRID, crooked.cell)) : {};
  },
});
