import { label } from '../font.js';
import { ARROWS, beside, type Grid, middleOf } from '../grid.js';
import { cycle, range } from '../integer.js';
import { drawNote } from '../kit/notes.js';
import { WALKER } from '../kit/people.js';
import { drawRoom, fail, inRounds, pass } from '../kit/rounds.js';
import { nextToward } from '../kit/routes.js';
import { arrowsOf, drawBoard, fillCell, isDark, stampCell, stepTo } from '../kit/steps.js';
import { painted } from '../kit/things.js';
import { between, pick, type Random, shuffled } from '../random.js';
import { WHITE } from '../screen.js';

const GRID: Grid = { left: 100, top: 204, columns: 10, rows: 5, size: 44 };
const CELLS = range(GRID.columns * GRID.rows);
const LEGS = [2, 3, 3, 4];
const COMPASS = ['NORTH', 'EAST', 'SOUTH', 'WEST'];
const PACES = ['ONE PACE', 'TWO PACES', 'THREE PACES', 'FOUR PACES'];
const LANDMARKS = Object.entries({
  PALM: '.dd.dd.. ddddddd. d.dnd.dd ...n...d ...n.... ....n... ....n... ...nnn..',
  SKULL: '.kkkkkk. kwwwwwwk kwkwwkwk kwkwwkwk kwwwwwwk .kwwwwk. .kwkkwk. ..kkkk..',
  ANCHOR: '..kkk.. ..k.k.. ..kkk.. ...k... .kkkkk. k..k..k kk.k.kk .kkkkk.',
  TENT: '...bb... ...bb... ..bbbb.. ..bbbb.. .bbkkbb. .bbkkbb. bbkkkkbb bbkkkkbb',
  CRAB: 'r.r..r.r rrr..rrr .r.kk.r. .rrrrrr. ..rrrr.. .rrrrrr. r.r..r.r',
}).map(([name, art]) => ({ name, shape: painted(art, 5) }));
const CHEST = painted('.nnnnnn. nyyyyyyn kkkkkkkk nnnyynnn nnnyynnn nnnnnnnn', 5);
const WAVE = painted('.ww...ww. w..www..w', 4);

interface Hunt {
  /** The cell of each of `LANDMARKS`. */
  landmarks: number[];
  directions: string[];
  treasure: number;
  at: number;
}

interface Leg {
  words: string;
  way: number;
  to: number;
}

/** Every way to word a next leg that turns a corner and stays on the island. */
function legsFrom(at: number, facing: number | undefined, landmarks: readonly number[]): Leg[] {
  const legs: Leg[] = [];
  for (const [way, arrow] of ARROWS.entries()) {
    if (facing !== undefined && (way + facing) % 2 === 0) continue;
    for (const [index, paces] of PACES.entries()) {
      const to = beside(GRID, at, { x: arrow.x * (index + 1), y: arrow.y * (index + 1) });
      if (to === undefined) break;
      legs.push({ words: `GO ${paces} ${COMPASS[way]}.`, way, to });
      if (facing !== undefined) {
        const hand = way === (facing + 1) % ARROWS.length ? 'RIGHT' : 'LEFT';
        legs.push({ words: `TURN TO YOUR ${hand} AND GO ${paces}.`, way, to });
      }
      const axis = arrow.x === 0 ? 'y' : 'x';
      const level = LANDMARKS[landmarks.findIndex((cell) => middleOf(GRID, cell)[axis] === middleOf(GRID, to)[axis])];
      const line = axis === 'y' ? 'ROW' : 'COLUMN';
      if (level) legs.push({ words: `GO ${COMPASS[way]} AS FAR AS THE ${line} OF THE ${level.name}.`, way, to });
    }
  }
  return legs;
}

function deal(random: Random, level: number): Hunt {
  const [at = 0, ...landmarks] = shuffled(random, CELLS).slice(0, LANDMARKS.length + 1);
  const start = between(random, 0, LANDMARKS.length - 1);
  const directions = [`START AT THE ${cycle(LANDMARKS, start).name}.`];
  let treasure = cycle(landmarks, start);
  let facing: number | undefined;
  while (directions.length <= cycle(LEGS, level)) {
    const { words, way, to } = pick(random, legsFrom(treasure, facing, landmarks));
    directions.push(words);
    facing = way;
    treasure = to;
  }
  return treasure === at || landmarks.includes(treasure)
    ? deal(random, level)
    : { landmarks, directions, treasure, at };
}

export const parchment = inRounds<Hunt>({
  version: '1',
  title: 'Parchment',
  brief:
    `Dig up ${LEGS.length} treasures by following written directions to their end. A pace is one square, north is ` +
    'up, and a turn left or right is from the way that the previous line had you walking. Each press of an arrow ' +
    'key takes a pace, and SPACE digs. Your third empty hole loses.',
  tags: ['quota', 'strict', 'reading', 'navigation', 'keyboard'],
  pointer: false,
  noun: 'FOUND',
  goal: LEGS.length,
  lives: 3,
  prompt: 'WALK TO WHERE THE DIRECTIONS END. SPACE DIGS.',
  deal,

  play(hunt, controls) {
    for (const arrow of arrowsOf(controls)) hunt.at = beside(GRID, hunt.at, arrow) ?? hunt.at;
    if (!controls.pressed.has('SPACE')) return undefined;
    return hunt.at === hunt.treasure ? pass('GOLD!') : fail('ONLY SAND. THE CHEST LAY ELSEWHERE.');
  },

  draw({ landmarks, directions, treasure, at }, canvas, verdict) {
    drawRoom(canvas, 0x1f7fa8);
    for (const wave of range(4)) canvas.stamp(WAVE, wave % 2 ? 24 : 580, wave < 2 ? 220 : 390);
    drawNote(canvas, directions, 32, 36, 576);
    drawBoard(canvas, GRID, 4, 0xbfe9ee);
    for (const cell of CELLS) fillCell(canvas, GRID, cell, isDark(GRID, cell) ? 0xe6c684 : 0xf2d89c);
    label(canvas, 'WEST', 58, 314, 2, WHITE);
    label(canvas, 'EAST', 582, 314, 2, WHITE);
    label(canvas, 'SOUTH', 320, 438, 2, WHITE);
    label(canvas, 'NORTH', 320, 190, 2, WHITE);
    for (const [index, cell] of landmarks.entries()) stampCell(canvas, GRID, cell, cycle(LANDMARKS, index).shape);
    stampCell(canvas, GRID, at, WALKER);
    if (verdict) stampCell(canvas, GRID, treasure, CHEST);
  },

  solve({ at, treasure }) {
    if (at === treasure) return { flick: 'SPACE' };
    const next = nextToward(GRID, at, treasure, () => true);
    return stepTo(GRID, at, next);
  },
});
