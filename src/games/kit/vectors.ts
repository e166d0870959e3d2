import { cosine, root, sine, UNIT } from '../angles.js';
import type { Point } from '../controls.js';
import { clamp, div, range } from '../integer.js';
import { HEIGHT, WIDTH } from '../screen.js';

/** Things that move smoothly keep their place and speed in this many parts of a pixel. */
export const FINE = 256;

/** A place and a speed, both in fine units. */
export interface Body extends Point {
  vx: number;
  vy: number;
}

export function bodyAt({ x, y }: Point, vx = 0, vy = 0): Body {
  return { x: x * FINE, y: y * FINE, vx, vy };
}

export function pixelOf({ x, y }: Body): Point {
  return { x: div(x, FINE), y: div(y, FINE) };
}

export function advance(body: Body): void {
  body.x += body.vx;
  body.y += body.vy;
}

function squareBetween(a: Point, b: Point): number {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

export function distance(a: Point, b: Point): number {
  return root(squareBetween(a, b));
}

export function near(a: Point, b: Point, reach: number): boolean {
  return squareBetween(a, b) <= reach * reach;
}

export function nearest<T extends Point>(items: readonly T[], to: Point): T | undefined {
  return items.toSorted((a, b) => squareBetween(a, to) - squareBetween(b, to))[0];
}

/** The nearest whole point to `part` in `whole` of the way from one point to another. It may lie beyond either. */
export function partWay(from: Point, to: Point, part: number, whole: number): Point {
  if (whole === 0) return { x: from.x, y: from.y };
  const share = (length: number) => div(2 * length * part + whole, 2 * whole);
  return { x: from.x + share(to.x - from.x), y: from.y + share(to.y - from.y) };
}

/** One step of at most `length`, which does not pass the goal. */
export function stepToward(from: Point, to: Point, length: number): Point {
  const whole = distance(from, to);
  return partWay(from, to, Math.min(length, whole), whole);
}

/** A body that leaves one point for another, at a speed in fine units. */
export function launched(from: Point, at: Point, speed: number): Body {
  const heading = { x: (at.x - from.x) * FINE, y: (at.y - from.y) * FINE };
  const origin = { x: 0, y: 0 };
  const { x, y } = partWay(origin, heading, speed, distance(origin, heading));
  return bodyAt(from, x, y);
}

/** Points at most `gap` apart, from just after one point up to another. */
export function pointsAlong(from: Point, to: Point, gap: number): Point[] {
  const count = div(distance(from, to) + gap - 1, gap);
  return range(count).map((index) => partWay(from, to, index + 1, count));
}

export function nearSegment(point: Point, from: Point, to: Point, reach: number): boolean {
  const whole = squareBetween(from, to);
  const part = (point.x - from.x) * (to.x - from.x) + (point.y - from.y) * (to.y - from.y);
  return near(point, partWay(from, to, clamp(part, 0, whole), whole), reach);
}

/** The point at an angle on a circle, or on an ellipse if two radii are given. */
export function around(centre: Point, angle: number, across: number, down = across): Point {
  return { x: centre.x + div(cosine(angle) * across, UNIT), y: centre.y + div(sine(angle) * down, UNIT) };
}

/** The nearest place to which a pointer can go. */
export function onScreen({ x, y }: Point): Point {
  return { x: clamp(x, 0, WIDTH - 1), y: clamp(y, 0, HEIGHT - 1) };
}
