import type { Controls, Grip, Point } from '../controls.js';
import { near, pointsAlong } from './vectors.js';

/** A pointer that jumps is taken to have passed through points this far apart. */
export const STROKE_GAP = 3;
const LINE_GAP = 5;

export interface Pen {
  /** Where the drag had got to at the last update, or null if there is none. */
  nib: Point | null;
}

/** One tick's part of a drag. */
export interface Stroke {
  began: boolean;
  points: Point[];
  ended: boolean;
}

export function readStroke(pen: Pen, { pointer, pressed, held }: Controls): Stroke | null {
  const began = pressed.has('left');
  const from = began ? pointer : pen.nib;
  if (!pointer || !from) return null;
  const ended = !held.has('left');
  pen.nib = ended ? null : pointer;
  return { began, points: began ? [pointer] : pointsAlong(from, pointer, STROKE_GAP), ended };
}

/** Adds evenly spaced points to a line, so that a slow hand uses up its `limit` no sooner than a quick one. */
export function extendLine(line: Point[], points: readonly Point[], limit: number): void {
  for (const point of points) {
    const last = line.at(-1);
    if (line.length < limit && !(last && near(last, point, LINE_GAP))) line.push(point);
  }
}

/** A solver's drag through the corners of a path, one to a turn. It lets go after the last. */
export function traceGrip({ nib }: Pen, { held }: Controls, path: readonly Point[]): Grip {
  if (!held.has('left')) return { pointer: path[0], hold: ['left'] };
  if (!nib) return {};
  const reached = path.findLastIndex((corner) => near(corner, nib, 0));
  const pointer = path[Math.max(reached, 0) + 1];
  return pointer ? { pointer, hold: ['left'] } : {};
}
