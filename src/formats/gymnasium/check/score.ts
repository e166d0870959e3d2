import type { Anchors } from '../../../model/generated/gymnasium-options.js';

/** The return that scores a half, where nothing gives a scale. */
const HALF_RETURN = 100;

/** An environment whose threshold is not above 0 charges for each step, so the worst return is a point a step. */
export function registeredAnchors(threshold: number | null, limitTicks: number): Anchors | null {
  if (threshold === null) return null;
  const low = threshold > 0 ? 0 : -limitTicks;
  return low < threshold ? { low, high: threshold } : null;
}

/** From 0 to 1. Without anchors it rises with any positive return and never reaches 1, so it still ranks agents. */
export function scaleReturn(total: number, anchors: Anchors | null): number {
  if (!anchors) return total > 0 ? total / (total + HALF_RETURN) : 0;
  return Math.min(1, Math.max(0, (total - anchors.low) / (anchors.high - anchors.low)));
}
