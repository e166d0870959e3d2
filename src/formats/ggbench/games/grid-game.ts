import { CELLS, type Piece, type Point } from './board.js';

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
