import { countBefore } from './collections.js';
import type { Place } from './problems.js';
import { exactTime } from './wording.js';
/** An episode's time. A position on it is a tick of a replay, or a millisecond of a captured game. */
export interface Axis {
  unit: 'tick' | 'millisecond';
  last: number;
  /** How many positions a frame lasts, as a rule. */
  step: number;
  /** Positions in a second of game time. Null for a game that moves in steps. */
  perSecond: number | null;
}

/** Anything that has a position. */
export interface Placed {
  at: number;
}

export interface PlacedInput extends Placed {
  action: string;
}

export interface PlacedDecision extends Placed {
  reply: string;
  milliseconds: number | null;
}

/** Positions from one to another, inclusive. */
export type PositionSpan = [from: number, to: number];

/** How quickly a game that moves in steps is shown. */
const STEPS_PER_SECOND = 8;

export function playSpeed({ perSecond }: Axis): number {
  return perSecond ?? STEPS_PER_SECOND;
}

/** Milliseconds from H:MM:SS, M:SS or plain seconds, each with any fraction. Null for other text. */
export function parseTime(text: string): number | null {
  const match = /^(\d{1,6}(?::[0-5]\d){0,2})(\.\d+)?$/.exec(text.trim());
  if (!match?.[1]) return null;
  const seconds = match[1].split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
  return Math.round((seconds + Number(match[2] ?? 0)) * 1000);
}

/** `tick 240`, or `0:01:02.500`. */
export function describePosition({ unit }: Pick<Axis, 'unit'>, position: number): string {
  return unit === 'tick' ? `tick ${position}` : exactTime(position);
}

/** The part of a link, from its `#`, that opens the viewer at a position. */
export function linkTo({ unit }: Axis, position: number): string {
  return unit === 'tick' ? `#tick=${position}` : `#at=${exactTime(position)}`;
}

/** The position that is showing at a time, which may be past the end. Null for a game that moves in steps. */
export function positionAt({ perSecond }: Axis, milliseconds: number): number | null {
  return perSecond === null ? null : Math.round((milliseconds * perSecond) / 1000);
}

/** Where a problem lies on the axis, if it says. */
export function locate(axis: Axis, { tick, seconds }: Place): number | null {
  if (tick !== undefined && axis.unit === 'tick') return Math.min(tick, axis.last);
  const position = seconds === undefined ? null : positionAt(axis, seconds * 1000);
  return position === null ? null : Math.min(position, axis.last);
}

export function inSpans(spans: readonly PositionSpan[], position: number): boolean {
  return spans.some(([from, to]) => from <= position && position <= to);
}

/** Adds positions after all that the spans hold. */
export function extend(spans: PositionSpan[], from: number, to: number = from): void {
  const last = spans.at(-1);
  if (last && last[1] >= from - 1) last[1] = to;
  else spans.push([from, to]);
}

/** The positions from one to another, in steps. */
export function positionsIn([from, to]: PositionSpan, every = 1): number[] {
  const count = Math.max(0, Math.floor((to - from) / every) + 1);
  return Array.from({ length: count }, (_, n) => Math.round(from + n * every));
}

/** How many of the entries, which are in order of time, come before a position. */
export function countEarlier(entries: readonly Placed[], position: number): number {
  return countBefore(entries, ({ at }) => at < position);
}

/** Up to `before` entries from before a position, and `after` from it on. */
export function around<T extends Placed>(entries: readonly T[], position: number, before: number, after: number): T[] {
  const place = countEarlier(entries, position);
  return entries.slice(Math.max(0, place - before), place + after);
}
