import type { Cost, Sheet } from '../model/generated/sheet.js';

/** With at most that many decimals, and no zeros at the end. */
export function rounded(value: number, decimals = 3): string {
  return String(Number(value.toFixed(decimals)));
}

export function intervalText(interval: Sheet['interval']): string | null {
  return interval?.map((end) => rounded(end, 1)).join(' to ') ?? null;
}

/** Rounded down, so that a time just under the limit is never shown as on it. */
export function millisecondsText(value: number): string {
  return `${rounded(Math.floor(value * 10) / 10, 1)} ms`;
}

export function costText({ amount, currency, floor }: Cost): string | null {
  if (amount === null) return null;
  return `${floor ? 'at least ' : ''}${amount.toFixed(amount < 1 ? 4 : 2)} ${currency ?? ''}`.trim();
}

/** Enough of a digest to tell it from others. */
export function shortDigest(digest: string): string {
  return digest.slice(0, 'sha256:'.length + 12);
}
