import { LATENCY_LIMIT_MS } from '../grade/statistics.js';
import type { ReportRun } from '../model/generated/report.js';
import type { Cost, Latency, Sheet } from '../model/generated/sheet.js';
import { count, millisecondsText, rounded } from '../model/wording.js';

export function intervalText(interval: Sheet['interval']): string | null {
  return interval?.map((end) => rounded(end, 1)).join(' to ') ?? null;
}

export function costText({ amount, currency, floor }: Cost): string | null {
  if (amount === null) return null;
  return `${floor ? 'at least ' : ''}${amount.toFixed(amount < 1 ? 4 : 2)} ${currency ?? ''}`.trim();
}

/** In a table, where a dash would say that there was no request. */
export function costOrRequests(cost: Cost): string {
  return costText(cost) ?? `${count(cost.requests, 'request')}, no price`;
}

/** Rounded, but a time that passes is never shown as on its limit. */
export function p95Text({ p95, passes, limitMs }: Latency): string {
  const limit = limitMs ?? LATENCY_LIMIT_MS;
  return millisecondsText(passes && Number(rounded(p95, 1)) >= limit ? Math.floor(p95 * 10) / 10 : p95);
}

export function gapText(gap: NonNullable<ReportRun['gap']>): string {
  return rounded(gap.public - gap.heldOut, 1);
}

/** To the minute. It is in UTC, so that a page is the same wherever it is made. */
export function dateText(time: string): string {
  return time.replace(/^(.{10})T(\d\d:\d\d).*Z$/, '$1 $2 UTC');
}

/** Enough of a digest to tell it from others. */
export function shortDigest(digest: string): string {
  return digest.slice(0, 'sha256:'.length + 12);
}

export const entrantText = ({ name, attempts }: { name: string; attempts: number }) =>
  `${name} (${count(attempts, 'attempt')})`;
