import type { Game } from '../game.js';
import { cycle, div, range } from '../integer.js';
import { drawPlate, personIn } from '../kit/figures.js';
import { firstStep } from '../kit/routes.js';
import { cellOn, drawScreen, worldOf } from '../kit/screens.js';
import { stepGrip } from '../kit/steps.js';
import { isReady, type Walker, walk, walkerAt } from '../kit/walker.js';
import { between, pick, type Random, shuffled } from '../random.js';
import { BLACK, RED, WHITE, YELLOW } from '../screen.js';
import { sprite } from '../shapes.js';

const WORLD = worldOf(2, 2);
const CHESTS = 4;
const SPADES = 3;
const [SAND, SHELL, HOLE, CHEST, PALM, ROCK, SEA] = [0, 1, 2, 3, 4, 5, 6];
const SEEKER = personIn(0x7a4a1e);
/** The picture of each kind of tile but sand. */
const TILES = [
  undefined,
  sprite('.p.p. ppppp .ppp.', 3, { p: 0xf2a69b }),
  sprite('.bbbb. boooob .bbbb.', 6, { b: 0xb98f55, o: 0x5d4026 }),
  sprite('.yyyy. bbbbbb bbyybb bbbbbb', 6, { b: 0x8a4b22, y: YELLOW }),
  sprite('.gg.gg.. gggggggg g.gbg..g ...b.... ...b.... ....b... ....b... ...bbb..', 5, { g: 0x2f9e4e, b: 0x8a5a2e }),
  sprite('.ll.. lllg. lgggg ggggg', 7, { l: 0xb5b0b8, g: 0x85808f }),
  sprite('bbbbb bwwbb bbbbb bbbbb bbbbb', 8, { b: 0x2aa5cf, w: 0x9fe0f2 }),
];

interface State {
  tiles: number[];
  chests: number[];
  found: number;
  spades: number;
  walker: Walker;
}

/** Palms and rocks stand only on even columns and rows, so they never shut a way. */
function tileAt(random: Random, cell: number): number {
  const column = cell % WORLD.columns;
  const row = div(cell, WORLD.columns);
  const fromSide = Math.min(column, WORLD.columns - 1 - column);
  const fromEnd = Math.min(row, WORLD.rows - 1 - row);
  if (fromSide === 0 || fromEnd === 0 || fromSide + fromEnd < 4) return SEA;
  const inland = fromSide > 1 && fromEnd > 1;
  return inland && (column | row) % 2 === 0 ? pick(random, [PALM, PALM, ROCK, SHELL, SAND, SAND, SAND]) : SAND;
}

function stepsLeft({ chests, found, walker }: State): number {
  const chest = cycle(chests, found);
  const across = (chest % WORLD.columns) - (walker.cell % WORLD.columns);
  return Math.abs(across) + Math.abs(div(chest, WORLD.columns) - div(walker.cell, WORLD.columns));
}

function isOpen({ tiles }: State, cell: number): boolean {
  return (tiles[cell] ?? SEA) < PALM;
}

export const dowser: Game<State> = {
  version: '1',
  title: 'Dowser',
  brief:
    `Dig up ${CHESTS} buried chests on an island of four screens. Walk with the arrows: the number beside you is ` +
    'how many steps away the next chest lies. SPACE digs, so press it at 0. You lose at your third empty hole.',
  tags: ['quota', 'strict', 'exploring', 'navigation', 'logic', 'keyboard'],
  pointer: false,

  start(random) {
    const tiles = range(WORLD.columns * WORLD.rows).map((cell) => tileAt(random, cell));
    const spotOn = (screen: number) => cellOn(WORLD, screen, 1 + 2 * between(random, 1, 6), between(random, 2, 8));
    const screens = shuffled(random, range(CHESTS));
    const walker = walkerAt(spotOn(cycle(screens, -1)));
    return { tiles, chests: screens.map(spotOn), found: 0, spades: SPADES, walker };
  },

  update(state, controls) {
    const { tiles, walker } = state;
    if (controls.pressed.has('SPACE')) {
      if (stepsLeft(state) === 0) {
        tiles[walker.cell] = CHEST;
        state.found++;
      } else if (tiles[walker.cell] === SAND || tiles[walker.cell] === SHELL) {
        tiles[walker.cell] = HOLE;
        state.spades--;
      }
    }
    walk(walker, controls, WORLD, (cell) => isOpen(state, cell));
    return state.found === CHESTS ? 'won' : state.spades === 0 ? 'lost' : undefined;
  },

  draw(state, canvas) {
    const { tiles, walker } = state;
    const place = drawScreen(canvas, WORLD, walker, 0xf3dca0, (cell, x, y) => {
      const tile = TILES[tiles[cell] ?? SAND];
      if (tile) canvas.centre(tile, x, y);
    });
    const standsOnChest = tiles[walker.cell] === CHEST && walker.stride === 0;
    canvas.centre(SEEKER(walker.stride), place.x, place.y - (standsOnChest ? 24 : 0), WHITE);
    const steps = stepsLeft(state);
    const x = Math.min(Math.max(place.x, 40), 600);
    drawPlate(
      canvas,
      steps === 0 ? '0 DIG!' : `${steps}`,
      x,
      place.y + (place.y > 440 ? -32 : 32),
      steps ? BLACK : RED,
    );
  },

  status: ({ found, spades }) => `CHESTS ${found}/${CHESTS}   SPADES ${spades}`,

  solve(state, _controls, ticks) {
    if (!isReady(state.walker, ticks)) return {};
    if (stepsLeft(state) === 0) return { flick: 'SPACE' };
    const chest = cycle(state.chests, state.found);
    const open = (cell: number) => isOpen(state, cell);
    return stepGrip(firstStep(WORLD, state.walker.cell, open, (cell) => cell === chest));
  },
};
