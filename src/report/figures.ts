import type { Cost, Sheet } from '../model/generated/sheet.js';
import { rounded } from '../model/wording.js';

export function intervalText(interval: Sheet['interval']): string | null {
  return interval?.map((end) => rounded(end, 1)).join(' to ') ?? null;
}

export function costText({ amount, currency, floor }: Cost): string | null {
  if (amount === null) return null;
  return `${floor ? 'at least ' : ''}${amount.toFixed(amount < 1 ? 4 : 2)} ${currency ?? ''}`.trim();
}

/** Enough of a digest to tell it from others. */
export function shortDigest(digest: string): string {
  return digest.slice(0, 'sha256:'.length + 12);
}
