import type { Canvas } from '../canvas.js';
import type { Point } from '../controls.js';
import { textWidth } from '../font.js';
import type { Ending } from '../game.js';
import { clamp } from '../integer.js';
import { BLACK, GREEN, HEIGHT, ORANGE, TOP, WIDTH } from '../screen.js';
import { drawPlate } from './figures.js';

const VERDICT_TICKS = 45;

/** A person's action lands about this long after what prompted it, and solvers allow for the same. */
export const REACTION_TICKS = 12;

/** How a player's attempts have gone, and a word about the last that shows for a moment. */
export interface Attempts {
  scored: number;
  lives: number;
  verdict: (Point & { text: string; good: boolean; ticks: number }) | null;
}

export function freshAttempts(lives = 3): Attempts {
  return { scored: 0, lives, verdict: null };
}

export function announce(attempts: Attempts, text: string, { x, y }: Point, good: boolean): void {
  const margin = (textWidth(text, 2) >> 1) + 10;
  const place = { x: clamp(x, margin, WIDTH - margin), y: clamp(y - 40, TOP + 16, HEIGHT - 16) };
  attempts.verdict = { ...place, text, good, ticks: VERDICT_TICKS };
}

export function succeed(attempts: Attempts, text: string, at: Point): void {
  attempts.scored++;
  announce(attempts, text, at, true);
}

export function fail(attempts: Attempts, text: string, at: Point): void {
  attempts.lives = Math.max(attempts.lives - 1, 0);
  announce(attempts, text, at, false);
}

/** Ages the verdict by a tick, and says whether that was its last. */
export function fadeVerdict(attempts: Attempts): boolean {
  if (!attempts.verdict || --attempts.verdict.ticks > 0) return false;
  attempts.verdict = null;
  return true;
}

export function endingOf({ scored, lives }: Attempts, goal: number): Ending | undefined {
  if (lives === 0) return 'lost';
  return scored >= goal ? 'won' : undefined;
}

/**
 * A tick of a game that stands still while a verdict shows, and then sets up the next attempt.
 * `next` is told whether the last one succeeded.
 */
export function playAttempt(
  attempts: Attempts,
  goal: number,
  play: () => void,
  next: (succeeded: boolean) => void,
): Ending | undefined {
  const { verdict } = attempts;
  if (!verdict) play();
  else if (fadeVerdict(attempts)) next(verdict.good);
  return endingOf(attempts, goal);
}

export function drawVerdict(canvas: Canvas, { verdict }: Attempts): void {
  if (verdict) drawPlate(canvas, verdict.text, verdict.x, verdict.y, BLACK, verdict.good ? GREEN : ORANGE);
}

export function progress(noun: string, { scored, lives }: Attempts, goal: number): string {
  return `${noun} ${scored}/${goal}   LIVES ${lives}`;
}
