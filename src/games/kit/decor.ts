import type { Canvas } from '../canvas.js';
import type { Point } from '../controls.js';
import { div } from '../integer.js';
import { HEIGHT, TOP, WHITE, WIDTH } from '../screen.js';
import { INK, rounded, type Shape, shapeOf, sprite } from '../shapes.js';
import { pointsAlong } from './vectors.js';

export const TUFT = sprite('#.#.# #.#.# .###.', 2);
export const RIPPLE = sprite('..##....##.. ##..####..##', 2);
export const GLINT = sprite('.#. ### .#.', 2);
const CLOUD = rounded(104, 24, 12);
const BILLOW = rounded(52, 36, 18);

/** A circle of ink, in square cells of so many pixels. */
export function hoop(radius: number, thickness: number, cell = 2): Shape {
  const inner = radius - thickness;
  return shapeOf(div(2 * radius, cell), div(2 * radius, cell), cell, (x, y) => {
    const [dx, dy] = [cell * x + (cell >> 1) - radius, cell * y + (cell >> 1) - radius];
    const square = dx * dx + dy * dy;
    return square <= radius * radius && square > inner * inner ? INK : undefined;
  });
}

/** Fills the screen from `top` down, and strews a motif over it in a fixed pattern. */
export function drawGround(canvas: Canvas, colour: number, motif: Shape, ink: number, top = TOP): void {
  canvas.rect(0, top, WIDTH, HEIGHT - top, colour);
  for (let y = top + 18; y < HEIGHT - 8; y += 24) canvas.stamp(motif, 8 + ((y * y * 7) % 601), y, ink);
}

export function drawCloud(canvas: Canvas, x: number, y: number): void {
  canvas.centre(CLOUD, x, y, WHITE);
  canvas.centre(BILLOW, x - 8, y - 10, WHITE);
}

export function drawDots(canvas: Canvas, points: readonly Point[], size: number, colour: number): void {
  for (const { x, y } of points) canvas.rect(x - (size >> 1), y - (size >> 1), size, size, colour);
}

/** A line of square dots, which is solid unless the gap is larger than they are. */
export function drawDotted(canvas: Canvas, from: Point, to: Point, size: number, colour: number, gap = size): void {
  drawDots(canvas, pointsAlong(from, to, gap), size, colour);
}
