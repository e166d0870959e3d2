import type { Canvas } from './canvas.js';
import type { Point } from './controls.js';
import { div, range } from './integer.js';
import { between, type Random } from './random.js';
import { GREY, HEIGHT, TOP, WHITE, WIDTH } from './screen.js';

/** Fills the playing field with level stripes of equal height. */
export function drawSky(canvas: Canvas, colours: readonly number[]): void {
  const height = div(HEIGHT - TOP + colours.length - 1, colours.length);
  for (const [index, colour] of colours.entries()) canvas.rect(0, TOP + index * height, WIDTH, height, colour);
}

export function scatterStars(random: Random, count: number): Point[] {
  return range(count).map(() => ({ x: between(random, 0, WIDTH - 2), y: TOP + 2 * between(random, 2, 150) }));
}

export function drawStars(canvas: Canvas, stars: readonly Point[]): void {
  for (const { x, y } of stars) canvas.rect(x, y, 2, 2, x % 3 === 0 ? WHITE : GREY);
}
