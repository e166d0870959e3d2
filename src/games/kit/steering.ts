import { axisOf, type Controls, type Grip } from '../controls.js';
import { REACTION_TICKS } from './attempts.js';

/** -1 for LEFT and 1 for RIGHT. A key that went down and up within the tick counts for that tick. */
export function steering({ held, pressed }: Controls): number {
  return axisOf(held, 'LEFT', 'RIGHT') || axisOf(pressed, 'LEFT', 'RIGHT');
}

/** Closes a gap to the right, or to the left if it is negative, and lets go early enough for a slow hand. */
export function steerGrip(gap: number, speed: number): Grip {
  if (Math.abs(gap) <= speed * REACTION_TICKS) return {};
  return { hold: [gap < 0 ? 'LEFT' : 'RIGHT'] };
}
