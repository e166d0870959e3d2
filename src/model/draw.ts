import { randomBytes } from 'node:crypto';
import type { Cell } from './cell.js';
import { digestOf, hexOf } from './digest.js';

/** Cells, with the random number from which their drawn seeds follow, if any was drawn. */
export interface DrawnCells {
  cells: Cell[];
  draw?: string;
}

/** Seeds pass through a hash, so that not even the holder of a key can pass a chosen one off as drawn. */
function seedAt(draw: string, position: number): string {
  return BigInt(`0x${hexOf(digestOf(`${draw} ${position}`)).slice(0, 16)}`).toString();
}

/** Gives a fresh seed to each cell that `needsOne`. */
export function drawSeeds(
  cells: Cell[],
  needsOne: (cell: Cell) => boolean,
  draw = randomBytes(32).toString('hex'),
): DrawnCells {
  if (!cells.some(needsOne)) return { cells };
  return { cells: cells.map((cell, at) => (needsOne(cell) ? { ...cell, seed: seedAt(draw, at) } : cell)), draw };
}

/** The cells whose seeds follow from the draw, in the run's order. */
export function drawnAmong({ cells, draw }: DrawnCells): Cell[] {
  return draw === undefined ? [] : cells.filter(({ seed }, at) => seed === seedAt(draw, at));
}
