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

let empty: Uint8Array | undefined;

function emptyBoard(): Uint8Array {
  const rgb = new Uint8Array(SIDE * SIDE * 3);
  for (let pixel = 0; pixel < SIDE * SIDE; pixel++) {
    const onLine = pixel % CELL_PIXELS === 0 || Math.floor(pixel / SIDE) % CELL_PIXELS === 0;
    rgb.set(onLine ? LINE : BACKGROUND, pixel * 3);
  }
  return rgb;
}

/** Paints the pieces in order. The bytes of `reused`, an earlier frame, are overwritten. */
export function paintBoard(pieces: Piece[], reused?: Frame): Frame {
  empty ??= emptyBoard();
  const rgb = reused?.rgb ?? new Uint8Array(empty.length);
  rgb.set(empty);
  for (const [kind, { x, y }] of pieces) {
    const [red, green, blue] = COLOURS[kind];
    for (let row = MARGIN; row < CELL_PIXELS - MARGIN; row++) {
      let at = ((y * CELL_PIXELS + row) * SIDE + x * CELL_PIXELS + MARGIN) * 3;
      for (let column = MARGIN; column < CELL_PIXELS - MARGIN; column++) {
        rgb[at++] = red;
        rgb[at++] = green;
        rgb[at++] = blue;
      }
    }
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
