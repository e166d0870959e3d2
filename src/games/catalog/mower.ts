import { beside, type Grid, middleOf } from '../grid.js';
import { cycle, range } from '../integer.js';
import { drawRoom, inRounds, pass } from '../kit/rounds.js';
import { windingPath } from '../kit/routes.js';
import { arrowsOf, drawBoard, fillCell, stampCell, stepGrip, wayBetween } from '../kit/steps.js';
import { painted } from '../kit/things.js';
import { pick, type Random } from '../random.js';
import { PINK, WHITE, YELLOW } from '../screen.js';

const LAWNS: Grid[] = [
  { left: 160, top: 112, columns: 5, rows: 4, size: 64 },
  { left: 128, top: 80, columns: 6, rows: 5, size: 64 },
  { left: 96, top: 80, columns: 7, rows: 5, size: 64 },
];
const TRACK = 12;
const GRASS = painted('.#.....#. .#..#..#. ##..#.##. .#.##..#. ......... ...#..... #..#...#. #.##..##. ##.#...#.', 5);
const FLOWER = painted('..#.#.. .#####. ###o### .#####. ..#d#.. g..d..g .ggdgg. ...d...', 6);
const MOWER = painted(
  'kk........ .k........ ..k..sss.. ...k.sss.. ..rrrrrrr. .rrwwrrrrr .rrrrrrrrr .kkk...kkk .ksk...ksk .kkk...kkk',
  5,
);
const PETALS = [PINK, WHITE, YELLOW];

interface Lawn {
  grid: Grid;
  /** Every square of grass, in an order in which it can be mown. */
  plan: number[];
  mown: number[];
}

/** Flower beds take the place of the path's hairpin bends, which leaves a path through all the rest. */
function deal(random: Random, level: number): Lawn {
  const grid = cycle(LAWNS, level);
  const plan = windingPath(random, grid).slice(1);
  for (let bed = 0; bed <= level; bed++) {
    const bends = range(plan.length).filter((at) => wayBetween(grid, cycle(plan, at), plan[at + 3]) >= 0);
    if (bends.length > 0) plan.splice(pick(random, bends) + 1, 2);
  }
  return { grid, plan, mown: plan.slice(0, 1) };
}

export const mower = inRounds<Lawn>({
  version: '1',
  title: 'Mower',
  brief:
    `Mow every square of long grass on ${LAWNS.length} lawns. Each press of an arrow key drives one square, but ` +
    'never onto flowers or across your own track. Drive back along the track to undo it. Only the time limit loses.',
  tags: ['goal', 'forgiving', 'grid', 'logic', 'keyboard'],
  pointer: false,
  noun: 'LAWNS',
  goal: LAWNS.length,
  prompt: 'MOW EACH SQUARE ONCE. DRIVE BACK TO UNDO.',
  deal,

  play({ grid, plan, mown }, controls) {
    for (const arrow of arrowsOf(controls)) {
      const to = beside(grid, cycle(mown, -1), arrow);
      if (to === undefined) continue;
      if (to === mown.at(-2)) mown.pop();
      else if (plan.includes(to) && !mown.includes(to)) mown.push(to);
      if (mown.length === plan.length) return pass('NOT A BLADE LEFT!');
    }
    return undefined;
  },

  draw({ grid, plan, mown }, canvas) {
    drawRoom(canvas, 0xd9c9a0);
    for (let x = 8; x < 640; x += 32) canvas.rect(x, 36, 16, 28, WHITE);
    canvas.rect(0, 46, 640, 6, WHITE);
    drawBoard(canvas, grid, 8, 0x1d4f2b);
    for (let cell = 0; cell < grid.columns * grid.rows; cell++) {
      if (mown.includes(cell)) {
        fillCell(canvas, grid, cell, 0x9bd66b, 1);
      } else if (plan.includes(cell)) {
        fillCell(canvas, grid, cell, 0x2f8040, 1);
        stampCell(canvas, grid, cell, GRASS, 0x52ad57);
      } else {
        fillCell(canvas, grid, cell, 0x54371f, 1);
        stampCell(canvas, grid, cell, FLOWER, cycle(PETALS, cell));
      }
    }
    for (const [index, cell] of mown.entries()) {
      const to = middleOf(grid, cell);
      const from = middleOf(grid, mown[index - 1] ?? cell);
      const left = Math.min(from.x, to.x) - (TRACK >> 1);
      const top = Math.min(from.y, to.y) - (TRACK >> 1);
      canvas.rect(left, top, Math.abs(from.x - to.x) + TRACK, Math.abs(from.y - to.y) + TRACK, 0xe6f7c1);
    }
    stampCell(canvas, grid, cycle(mown, -1), MOWER);
  },

  solve({ grid, plan, mown }) {
    const onPlan = mown.every((cell, index) => cell === plan[index]);
    return stepGrip(wayBetween(grid, cycle(mown, -1), onPlan ? plan[mown.length] : mown.at(-2)));
  },
});
