import { cycle } from './integer.js';

/** The four words of a xoshiro128** generator. It is plain data, so a game's state can be copied. */
export type Random = [number, number, number, number];

/** A whole number from `low` to `high`, both included. */
export function between(random: Random, low: number, high: number): number {
  const drawn = low + (nextWord(random) % (high - low + 1));
  // The same number. V8 holds this remainder as a float, and would then do so for every game's `x` and `y`.
  return (drawn | 0) === drawn ? drawn | 0 : drawn;
}

export function pick<T>(random: Random, items: readonly T[]): T {
  return cycle(items, between(random, 0, items.length - 1));
}

export function shuffled<T>(random: Random, items: readonly T[]): T[] {
  const result: T[] = [];
  for (const item of items) result.splice(between(random, 0, result.length), 0, item);
  return result;
}

function nextWord(random: Random): number {
  const [a, b, c, d] = random;
  random[0] = a ^ d ^ b;
  random[1] = b ^ c ^ a;
  random[2] = c ^ a ^ (b << 9);
  random[3] = rotate(d ^ b, 11);
  return Math.imul(rotate(Math.imul(b, 5), 7), 9) >>> 0;
}

function rotate(word: number, bits: number): number {
  return (word << bits) | (word >>> (32 - bits));
}
