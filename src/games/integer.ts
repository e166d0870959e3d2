/** Division, rounded down. Games divide in no other way, so their state never holds a fraction. */
export function div(a: number, b: number): number {
  return Math.floor(a / b) | 0;
}

/** The remainder of `div`, which is never negative. */
export function mod(a: number, b: number): number {
  return a - div(a, b) * b;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

/** A triangle wave: it rises from 0 to `peak` as `step` grows, falls back, and repeats. */
export function zigzag(step: number, peak: number): number {
  return peak - Math.abs(mod(step, 2 * peak) - peak);
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

/** The item at `index`, going round the list as often as needed. @throws for an empty list. */
export function cycle<T>(items: readonly T[], index: number): T {
  const item = items[mod(index, items.length)];
  if (item === undefined) throw new RangeError('The list is empty.');
  return item;
}

/** The place of the lowest bit that is set. */
export function lowestBit(bits: number): number {
  return 31 - Math.clz32(bits & -bits);
}
