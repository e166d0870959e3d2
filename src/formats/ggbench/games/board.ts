import type { Frame } from '../../../model/engine.js';

export const CELLS = 10;
const CELL_PIXELS = 16;
const SIDE = CELLS * CELL_PIXELS;
const MARGIN = 3;

export interface Point {
  x: number;
  y: number;
}

const BACKGROUND = [12, 18, 29];
const LINE = [23, 32, 44];
const COLOURS = { coin: [255, 209, 70], block: [255, 75, 88], player: [53, 221, 234] } as const;

export type Piece = [kind: keyof typeof COLOURS, at: Point];

const [ROW_BYTES, CELL_BYTES] = [3 * SIDE, 3 * CELL_PIXELS];
const PIECE_PIXELS = CELL_PIXELS - 2 * MARGIN;

const repeated = (bytes: readonly number[] | Uint8Array, length: number) =>
  Buffer.alloc(length, Uint8Array.from(bytes));

/** Each cell has a line along its top and its left. */
function emptyBoard(): Buffer {
  const cells = repeated([...LINE, ...repeated(BACKGROUND, CELL_BYTES - 3)], CELL_PIXELS * ROW_BYTES);
  cells.set(repeated(LINE, ROW_BYTES));
  return Buffer.alloc(SIDE * ROW_BYTES, cells);
}

const EMPTY = emptyBoard();
const STRIPES = new Map(Object.entries(COLOURS).map(([kind, colour]) => [kind, repeated(colour, 3 * PIECE_PIXELS)]));

/** Paints the pieces in order. The bytes of `reused`, an earlier frame, are overwritten. */
export function paintBoard(pieces: Piece[], reused?: Frame): Frame {
  const rgb = reused?.rgb ?? new Uint8Array(EMPTY.length);
  rgb.set(EMPTY);
  for (const piece of pieces) {
    const { x, y } = piece[1];
    const stripe = STRIPES.get(piece[0]) as Buffer;
    const corner = (y * CELL_PIXELS + MARGIN) * ROW_BYTES + x * CELL_BYTES + 3 * MARGIN;
    for (let row = 0; row < PIECE_PIXELS; row++) rgb.set(stripe, corner + row * ROW_BYTES);
  }
  return { width: SIDE, height: SIDE, rgb };
}

/** An action is its index here. */
export const ACTIONS = ['wait', 'left', 'right', 'up', 'down'];
export const [WAIT, LEFT, RIGHT, UP, DOWN] = [0, 1, 2, 3, 4];

export interface GridGame {
  advance(action: number, step: number): void;
  /** In the order in which they are painted. */
  pieces(): Piece[];
  /** The measure so far, which counts only once all `horizon` steps are played. */
  measure(horizon: number): { raw_score: number; score: number; metrics: { coins: number; hits: number } };
  bestAction(): number;
}

export type Randrange = (bound: number) => number;

export function moved({ x, y }: Point, action: number): Point {
  const along = (at: number, back: number, forth: number) =>
    Math.min(CELLS - 1, Math.max(0, at + Number(action === forth) - Number(action === back)));
  return { x: along(x, LEFT, RIGHT), y: along(y, UP, DOWN) };
}

export function firstCoin(randrange: Randrange): Point {
  return { x: randrange(CELLS), y: randrange(CELLS - 2) };
}
