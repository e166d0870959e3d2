import { UsageError } from './errors.js';
import type { Cell } from './generated/run.js';

export type { Cell };

/** An episode's id, which is also its folder in a native run. A slash in a game's name becomes an underscore. */
export function episodeId({ game, seed }: Cell): string {
  const name = game.replaceAll('/', '_');
  return seed === null ? name : `${name}-${seed}`;
}

/** Tells cells apart, which ids cannot: `a-1` with no seed, and `a` on seed 1. */
export function cellKey({ game, seed }: Cell): string {
  return `${game} ${seed}`;
}

export function isSeed(text: string): boolean {
  return /^(0|[1-9]\d{0,19})$/.test(text) && BigInt(text) < 2n ** 64n;
}

/** @throws UsageError unless the text is an unsigned 64-bit integer. */
export function parseSeed(text: string): string {
  if (!isSeed(text)) throw new UsageError(`"${text}" is not a seed. Use a whole number from 0 to 2^64 - 1.`);
  return text;
}

/** An order for text that is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function compareSeeds(a: string | null, b: string | null): number {
  return (a?.length ?? 0) - (b?.length ?? 0) || compareText(a ?? '', b ?? '');
}
