import { clickAt, clickOf } from '../controls.js';
import { write } from '../font.js';
import { cellAt, type Grid, middleOf, neighbours } from '../grid.js';
import { clamp, range } from '../integer.js';
import { drawRoom, fail, inRounds, pass } from '../kit/rounds.js';
import { distances } from '../kit/routes.js';
import { fillCell, isDark, stampCell } from '../kit/steps.js';
import { painted } from '../kit/things.js';
import { between, type Random, shuffled } from '../random.js';
import { WHITE } from '../screen.js';

const GRID: Grid = { left: 8, top: 60, columns: 13, rows: 8, size: 48 };
const CELLS = range(GRID.columns * GRID.rows);
const ROWS = range(GRID.rows);
const VILLAGES = 4;
const DITCHES = 3;
const SPREAD_TICKS = 170;

type Ground = 'forest' | 'pond' | 'cottage' | 'ditch' | 'fire';

const TREE = painted('...d... ..ddd.. .ddddd. ..ddd.. .ddddd. ddddddd ...n...', 5);
const LOOKS = {
  pond: { ground: 0x2f74c9, shape: painted('.ww.... w..ww.. ....... ...ww.. ..w..ww', 4) },
  cottage: { ground: 0xc9dd8a, shape: painted('...r.k. ..rrrk. .rrrrr. rrrrrrr .wwwww. .wbwnw. .wwwnw.', 6) },
  ditch: { ground: 0xc79a5b, shape: painted('nnnnnnn nkkkkkn nkkkkkn nkkkkkn nnnnnnn', 6) },
  fire: { ground: 0x4a1d18, shape: painted('...r... ..rr..r r.rorrr rrooorr rooyoor royyyor .ryyyr.', 6) },
};
const SPADE = painted('n....sss. nnnnnssss n....sss.', 4);

interface Woods {
  ground: Ground[];
  /** The gaps in a chain of ponds that runs from top to bottom. */
  gaps: number[];
  spades: number;
  wait: number;
}

function cellsOf(ground: readonly Ground[], kind: Ground): number[] {
  return CELLS.filter((cell) => ground[cell] === kind);
}

function burns(kind: Ground | undefined): boolean {
  return kind === 'forest' || kind === 'cottage';
}

function inDanger(ground: readonly Ground[]): boolean {
  const steps = distances(GRID, cellsOf(ground, 'fire'), (cell) => burns(ground[cell]));
  return cellsOf(ground, 'cottage').some((cell) => steps[cell] !== -1);
}

function deal(random: Random, level: number): Woods {
  const ground = CELLS.map((): Ground => (between(random, 0, 99) < 8 + 3 * level ? 'pond' : 'forest'));
  let column = between(random, 6, 9);
  const chain = ROWS.map((row) => {
    column = clamp(column + between(random, -1, 1), 6, 9);
    return row * GRID.columns + column;
  });
  const gaps = shuffled(random, chain).slice(0, DITCHES);
  for (const cell of chain) ground[cell] = gaps.includes(cell) ? 'forest' : 'pond';
  for (const row of ROWS) ground[row * GRID.columns] = 'fire';
  for (const row of shuffled(random, ROWS).slice(0, 4))
    ground[row * GRID.columns + between(random, 11, 12)] = 'cottage';
  return inDanger(ground) ? { ground, gaps, spades: DITCHES, wait: SPREAD_TICKS } : deal(random, level);
}

function dig(woods: Woods, cell: number): void {
  if (woods.ground[cell] === 'ditch') {
    woods.ground[cell] = 'forest';
    woods.spades++;
  } else if (woods.ground[cell] === 'forest' && woods.spades > 0) {
    woods.ground[cell] = 'ditch';
    woods.spades--;
  }
}

export const firebreak = inRounds<Woods>({
  version: '1',
  title: 'Firebreak',
  brief:
    `Cut the fire off from the cottages of ${VILLAGES} villages. It spreads up, down, left and right through the ` +
    `trees, but never diagonally, and ponds and ditches stop it. A left click digs one of your ${DITCHES} ditches, ` +
    'or takes it back. You lose when fire reaches a cottage for the second time.',
  tags: ['quota', 'hostile', 'grid', 'logic', 'prediction', 'pointer'],
  pointer: true,
  noun: 'SAVED',
  goal: VILLAGES,
  lives: 2,
  prompt: 'CLICK TREES TO CLOSE THE GAPS BETWEEN PONDS',
  deal,

  play(woods, controls) {
    const { ground } = woods;
    const cell = cellAt(GRID, clickOf(controls));
    if (cell !== undefined) {
      dig(woods, cell);
      if (!inDanger(ground)) return pass('THE VILLAGE IS SAFE!');
    }
    if (--woods.wait > 0) return undefined;
    woods.wait = SPREAD_TICKS;
    const caught = cellsOf(ground, 'fire')
      .flatMap((flame) => neighbours(GRID, flame))
      .filter((next) => burns(ground[next]));
    const ruined = caught.some((next) => ground[next] === 'cottage');
    for (const next of caught) ground[next] = 'fire';
    return ruined ? fail('A COTTAGE CAUGHT FIRE') : undefined;
  },

  draw({ ground, spades }, canvas) {
    drawRoom(canvas, 0x23402a);
    write(canvas, `DITCHES LEFT ${spades}`, 12, 39, 2, WHITE);
    for (let spade = 0; spade < spades; spade++) canvas.stamp(SPADE, 200 + 48 * spade, 40);
    for (const [cell, kind] of ground.entries()) {
      const grass = isDark(GRID, cell) ? 0x6fb457 : 0x7bbf60;
      fillCell(canvas, GRID, cell, kind === 'forest' ? grass : LOOKS[kind].ground);
      stampCell(canvas, GRID, cell, kind === 'forest' ? TREE : LOOKS[kind].shape);
    }
  },

  solve({ ground, gaps }, controls) {
    const wasted = cellsOf(ground, 'ditch').find((cell) => !gaps.includes(cell));
    const cell = wasted ?? gaps.find((gap) => ground[gap] === 'forest');
    return cell === undefined ? {} : clickAt(controls, middleOf(GRID, cell));
  },
});
