import type { Key } from '../actions.js';
import { axisOf, type Controls, type Point } from '../controls.js';

type Axis = readonly [less: Key, more: Key];

export const ACROSS: Axis = ['LEFT', 'RIGHT'];
export const UPRIGHT: Axis = ['UP', 'DOWN'];

/** -1, 0 or 1, from two opposite keys. A key that is tapped within the tick counts as held for it. */
export function leanOf({ held, pressed }: Controls, [less, more]: Axis): number {
  if (held.size + pressed.size === 0) return 0;
  return axisOf(held, less, more) || axisOf(pressed, less, more);
}

/**
 * The key, if any, that a solver holds to close a gap, where one turn covers `stride`.
 * It lets go a turn early, as a person does, so that it still settles when its actions land late.
 */
export function steer({ held }: Controls, [less, more]: Axis, gap: number, stride: number): Key[] {
  const moving = axisOf(held, less, more);
  const left = gap - moving * stride;
  if (2 * Math.abs(left) <= stride || left * moving < 0) return [];
  return [left < 0 ? less : more];
}

export function steerTo(controls: Controls, from: Point, to: Point, stride: number): Key[] {
  return [...steer(controls, ACROSS, to.x - from.x, stride), ...steer(controls, UPRIGHT, to.y - from.y, stride)];
}
