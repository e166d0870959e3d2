import { clickAt, clickOf } from '../controls.js';
import type { Game } from '../game.js';
import { cellAt, type Grid, middleOf } from '../grid.js';
import { cycle, range } from '../integer.js';
import { shuffled } from '../random.js';
import { BLUE, GREEN, HEIGHT, ORANGE, PINK, PURPLE, RED, SLATE, TEAL, TOP, WHITE, WIDTH, YELLOW } from '../screen.js';
import { rounded, sprite } from '../shapes.js';

const GRID: Grid = { left: 112, top: 48, columns: 4, rows: 4, size: 104 };
const MISSES = 12;
const TURN_TICKS = 10;
const CARD = rounded(92, 92, 8);
const BACK = sprite('#...#...# .#.#.#.#. ..#...#.. .#.#.#.#. #...#...# .#.#.#.#. ..#...#.. .#.#.#.#. #...#...#', 8);
const FACES = [
  sprite('.##.##. ####### ####### ####### .#####. ..###.. ...#...', 8, { '#': RED }),
  sprite('...#... ..###.. ####### .#####. ..###.. .##.##. .#...#.', 8, { '#': ORANGE }),
  sprite('...#... ..###.. .#####. ..###.. .#####. ####### ...o...', 8, { '#': GREEN, o: 0x6b4a2f }),
  sprite('...#... ...#... ..###.. .#####. .#w###. .#####. ..###..', 8, { '#': BLUE, w: WHITE }),
  sprite('..####. ..#..#. ..#..#. ..#..#. ###..#. ###.### ....###', 8, { '#': SLATE }),
  sprite('#..#..# ##.#.## ####### ##o#o## ####### ....... #######', 8, { '#': PURPLE, o: YELLOW }),
  sprite('....... ..###.# .###### #o##### .###### ..###.# .......', 8, { '#': TEAL, o: SLATE }),
  sprite('..###.. .#####. ###o### ##ooo## ###o### .#####. ..###..', 8, { '#': PINK, o: YELLOW }),
];

interface Card {
  face: number;
  matched: boolean;
  /** Ticks until it has finished turning over. */
  turning: number;
}

interface State {
  cards: Card[];
  /** The unmatched cards that are face up. Two that differ stay up until the next click, whatever the pace. */
  shown: number[];
  found: number;
  misses: number;
}

export const pairs: Game<State> = {
  version: '1',
  title: 'Pairs',
  brief:
    `Find all ${FACES.length} pairs of cards. A left click turns a card face up. Two that match stay up; ` +
    `two that differ are a miss, and turn back when you click the next card. You lose at your ${MISSES}th miss.`,
  tags: ['memory', 'puzzle', 'pointer'],
  pointer: true,

  start(random) {
    const cards = range(2 * FACES.length).map((card) => ({ face: card >> 1, matched: false, turning: 0 }));
    return { cards: shuffled(random, cards), shown: [], found: 0, misses: 0 };
  },

  update(state, controls) {
    const { cards, shown } = state;
    for (const card of cards) card.turning = Math.max(card.turning - 1, 0);
    const cell = cellAt(GRID, clickOf(controls));
    if (cell === undefined) return undefined;
    const card = cycle(cards, cell);
    if (card.matched || (shown.length === 1 && shown[0] === cell)) return undefined;
    if (shown.length === 2) for (const other of shown.splice(0)) cycle(cards, other).turning = TURN_TICKS;
    card.turning = TURN_TICKS;
    if (shown.push(cell) === 1) return undefined;
    if (cycle(cards, cycle(shown, 0)).face !== card.face) return ++state.misses === MISSES ? 'lost' : undefined;
    for (const other of shown.splice(0)) cycle(cards, other).matched = true;
    return ++state.found === FACES.length ? 'won' : undefined;
  },

  draw({ cards, shown }, canvas) {
    canvas.rect(0, TOP, WIDTH, HEIGHT - TOP, 0x5b3a29);
    canvas.rect(16, TOP + 8, WIDTH - 32, HEIGHT - TOP - 16, 0x1d6b4a);
    for (let cell = 0; cell < cards.length; cell++) {
      const { face, matched, turning } = cycle(cards, cell);
      const { x, y } = middleOf(GRID, cell);
      const up = matched || shown.includes(cell);
      const colour = matched ? 0xcdeccf : up ? WHITE : 0x2f4f9e;
      if (turning > 0) canvas.rect(x - 46 + 2 * turning, y - 46, 92 - 4 * turning, 92, colour);
      else canvas.centre(CARD, x, y, colour);
      if (up) canvas.centre(cycle(FACES, face), x, y);
      else if (turning === 0) canvas.centre(BACK, x, y, 0x4a6fc9);
    }
  },

  status: ({ found, misses }) => `PAIRS ${found}/${FACES.length}   MISSES ${misses}/${MISSES}`,

  solve({ cards, shown }, controls) {
    if (cards.some(({ turning }) => turning > 0)) return {};
    const first = shown.length === 1 ? cycle(cards, cycle(shown, 0)) : undefined;
    const cell = cards.findIndex((card) => (first ? card !== first && card.face === first.face : !card.matched));
    return clickAt(controls, middleOf(GRID, cell));
  },
};
