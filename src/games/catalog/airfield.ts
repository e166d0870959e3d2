import { clickAt, clickOf } from '../controls.js';
import { ARROWS, beside, cellAt, type Grid, middleOf } from '../grid.js';
import { cycle, range } from '../integer.js';
import { drawPatience } from '../kit/bars.js';
import { eachWay } from '../kit/figures.js';
import { drawRoom, fail, inRounds, pass } from '../kit/rounds.js';
import { drawBoard, fillCell, stampCell } from '../kit/steps.js';
import { PALETTE, painted } from '../kit/things.js';
import { pick, type Random, shuffled } from '../random.js';
import { ORANGE, PINK, TEAL, WHITE, YELLOW } from '../screen.js';

const GRID: Grid = { left: 128, top: 104, columns: 6, rows: 5, size: 64 };
const CELLS = range(GRID.columns * GRID.rows);
const FLEETS = [10, 14, 18];
const TICKS_PER_PLANE = 180;
const FLIGHT_TICKS = 24;
const SPEED = 20;
const PLANES = eachWay(
  `......#...... .....###..... .....#k#..... .....#k#..... ....#####.... ..#########.. #############
   ###..###..### .....###..... ......#...... ......#...... .....###..... ...###.###...`,
  4,
  PALETTE,
);
const PAINTS = [WHITE, YELLOW, TEAL, PINK];
const TOWER = painted('...k... ...k... .rrrrr. bbwbwbb bbbbbbb .wwwww. ..www.. ..rrr.. ..www.. ..rrr.. .wwwww.', 8);
const SOCK = painted('soowwo... soowwoowo soowwo... s........ s........ s........ s........', 7);

interface Plane {
  cell: number;
  /** Its heading, as an index in `ARROWS`. */
  way: number;
}

interface Field {
  parked: Plane[];
  leaving: (Plane & { ticks: number }) | null;
  /** The two planes that collided. */
  crash: number[];
  allowed: number;
  left: number;
}

function ahead({ cell, way }: Plane): number[] {
  const next = beside(GRID, cell, cycle(ARROWS, way));
  return next === undefined ? [] : [next, ...ahead({ cell: next, way })];
}

function blockerOf(parked: readonly Plane[], plane: Plane): number | undefined {
  return ahead(plane).find((cell) => parked.some((other) => other.cell === cell));
}

/** Each plane parks with a clear run, and where it can in the way of another, so the last to park can leave first. */
function deal(random: Random, level: number): Field {
  const parked: Plane[] = [];
  while (parked.length < cycle(FLEETS, level)) {
    const inTheWay = shuffled(random, parked.flatMap(ahead));
    const choices = (cell: number) =>
      ARROWS.map((_, way) => ({ cell, way })).filter((plane) => blockerOf(parked, plane) === undefined);
    const cell = [...inTheWay, ...shuffled(random, CELLS)].find(
      (spot) => !parked.some((plane) => plane.cell === spot) && choices(spot).length > 0,
    );
    if (cell === undefined) break;
    const inward = choices(cell).filter((plane) => ahead(plane).length > 1);
    parked.push(pick(random, inward.length > 0 ? inward : choices(cell)));
  }
  const allowed = parked.length * TICKS_PER_PLANE;
  return { parked, leaving: null, crash: [], allowed, left: allowed };
}

export const airfield = inRounds<Field>({
  version: '1',
  title: 'Airfield',
  brief:
    `Clear ${FLEETS.length} airfields before the fog comes. A left click sends a plane off in a straight line, the ` +
    'way its nose points, so no other plane may stand anywhere ahead of it. A collision or the fog fails the ' +
    'field, and your second failure loses.',
  tags: ['goal', 'hostile', 'grid', 'logic', 'pointer'],
  pointer: true,
  noun: 'CLEARED',
  goal: FLEETS.length,
  lives: 2,
  prompt: 'CLICK A PLANE THAT HAS NOTHING AHEAD OF IT',
  deal,

  play(field, controls) {
    if (field.leaving && ++field.leaving.ticks > FLIGHT_TICKS) field.leaving = null;
    const cell = cellAt(GRID, clickOf(controls));
    const plane = field.parked.find((parked) => parked.cell === cell);
    if (plane) {
      const blocker = blockerOf(field.parked, plane);
      if (blocker !== undefined) {
        field.crash = [plane.cell, blocker];
        return fail('ANOTHER PLANE WAS IN THE WAY');
      }
      field.parked.splice(field.parked.indexOf(plane), 1);
      field.leaving = { ...plane, ticks: 0 };
      if (field.parked.length === 0) return pass('ALL AIRBORNE!');
    }
    return --field.left === 0 ? fail('THE FOG CLOSED IN') : undefined;
  },

  draw({ parked, leaving, crash, allowed, left }, canvas, verdict) {
    drawRoom(canvas, left === 0 ? 0xa9b8b0 : 0x4f9a58);
    canvas.centre(TOWER, 60, 150);
    canvas.centre(SOCK, 584, 380);
    drawPatience(canvas, 'TIME TO THE FOG', left, allowed, 226, 46);
    drawBoard(canvas, GRID, 6, 0x6a7184);
    for (const cell of CELLS) fillCell(canvas, GRID, cell, 0x3c4254, 1);
    for (const cell of crash) fillCell(canvas, GRID, cell, ORANGE, 1);
    for (const { cell, way } of parked) stampCell(canvas, GRID, cell, cycle(PLANES, way), cycle(PAINTS, cell));
    if (!leaving || verdict) return;
    const { x, y } = middleOf(GRID, leaving.cell);
    const heading = cycle(ARROWS, leaving.way);
    const flown = (leaving.ticks >> 2) * 4 * SPEED;
    canvas.centre(
      cycle(PLANES, leaving.way),
      x + heading.x * flown,
      y + heading.y * flown,
      cycle(PAINTS, leaving.cell),
    );
  },

  solve({ parked }, controls) {
    const last = parked.at(-1);
    return last ? clickAt(controls, middleOf(GRID, last.cell)) : {};
  },
});
