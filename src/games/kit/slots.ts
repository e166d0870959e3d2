import type { Canvas } from '../canvas.js';
import { type Controls, clickAt, clickOf, type Grip, type Point } from '../controls.js';
import { label } from '../font.js';
import { cycle, range } from '../integer.js';
import { BLACK, GREY, YELLOW } from '../screen.js';
import { rounded } from '../shapes.js';

const REACH = 44;
const DONE: Point = { x: 560, y: 410 };
const BUTTON = rounded(112, 48, 12);

/** Pieces that are dragged between fixed spots. The first spots are where they wait, and the rest are the slots. */
export interface Pieces {
  /** The spot of each piece. */
  at: number[];
  carried: { piece: number; to: Point } | null;
}

export function waitingPieces(count: number): Pieces {
  return { at: range(count), carried: null };
}

/** The slot of each piece, counted from 0. It is negative for a piece that still waits. */
export function slotsOf({ at }: Pieces): number[] {
  return at.map((spot) => spot - at.length);
}

function allPlaced({ at }: Pieces): boolean {
  return at.every((spot) => spot >= at.length);
}

function spotNear(spots: readonly Point[], { x, y }: Point): number {
  const gaps = spots.map((spot) => Math.max(Math.abs(spot.x - x), Math.abs(spot.y - y)));
  const least = Math.min(...gaps);
  return least <= REACH ? gaps.indexOf(least) : -1;
}

/** Plays a tick of dragging, where a piece dropped on another swaps with it. Says whether the layout was handed in. */
export function arrange(pieces: Pieces, spots: readonly Point[], controls: Controls): boolean {
  const click = clickOf(controls);
  if (click) {
    const onButton =
      Math.abs(click.x - DONE.x) <= BUTTON.width >> 1 && Math.abs(click.y - DONE.y) <= BUTTON.height >> 1;
    const piece = pieces.at.indexOf(spotNear(spots, click));
    pieces.carried = piece < 0 ? null : { piece, to: click };
    if (onButton) return allPlaced(pieces);
  }
  const { at, carried } = pieces;
  if (!carried || !controls.pointer) return false;
  carried.to = controls.pointer;
  if (controls.held.has('left')) return false;
  pieces.carried = null;
  const spot = spotNear(spots, carried.to);
  if (spot < 0) return false;
  if (at.includes(spot)) at[at.indexOf(spot)] = cycle(at, carried.piece);
  at[carried.piece] = spot;
  return false;
}

/** Draws the button that hands the layout in, and then each piece, with the carried one on top. */
export function drawPieces(
  canvas: Canvas,
  pieces: Pieces,
  spots: readonly Point[],
  drawPiece: (piece: number, at: Point) => void,
): void {
  const { at, carried } = pieces;
  canvas.centre(BUTTON, DONE.x, DONE.y, allPlaced(pieces) ? YELLOW : GREY);
  label(canvas, 'DONE', DONE.x, DONE.y, 3, BLACK);
  for (const [piece, spot] of at.entries()) {
    if (piece !== carried?.piece) drawPiece(piece, cycle(spots, spot));
  }
  if (carried) drawPiece(carried.piece, carried.to);
}

/** The next move towards handing in the layout that has each piece in its `wanted` slot. */
export function arrangeAs(pieces: Pieces, spots: readonly Point[], wanted: number[], controls: Controls): Grip {
  const { at, carried } = pieces;
  if (carried) {
    const pointer = cycle(spots, at.length + cycle(wanted, carried.piece));
    return carried.to.x === pointer.x && carried.to.y === pointer.y ? {} : { pointer, hold: ['left'] };
  }
  const stray = slotsOf(pieces).findIndex((slot, piece) => slot !== wanted[piece]);
  return clickAt(controls, stray < 0 ? DONE : cycle(spots, cycle(at, stray)));
}
