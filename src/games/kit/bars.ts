import type { Canvas } from '../canvas.js';
import { label, textWidth, write } from '../font.js';
import { div } from '../integer.js';
import { BLACK, GREEN, RED, SLATE, WHITE } from '../screen.js';

const STEPS = 60;

/** A bar in a dark frame. It shrinks in steps, so that most frames repeat the last, and is empty only at 0. */
function drawBar(canvas: Canvas, x: number, y: number, step: number, left: number, full: number, colour: number) {
  canvas.rect(x, y, STEPS * step + 8, 18, BLACK);
  canvas.rect(x + 4, y + 4, STEPS * step, 10, SLATE);
  canvas.rect(x + 4, y + 4, div(STEPS * left + full - 1, full) * step, 10, colour);
}

/** A bar along the foot of the screen. */
export function drawGauge(canvas: Canvas, left: number, full: number, colour: number): void {
  drawBar(canvas, 196, 458, 4, left, full, colour);
}

/** A named bar at the top left. */
export function drawSupply(canvas: Canvas, name: string, left: number, full: number, colour: number): void {
  const width = textWidth(name, 2) + 12;
  canvas.rect(8, 48, width + 2 * STEPS + 8, 22, BLACK);
  label(canvas, name, 10 + (width >> 1), 59, 2, WHITE);
  drawBar(canvas, 8 + width, 50, 2, left, full, colour);
}

/** A bar of the ticks that are left, 188 pixels wide, under a caption. */
export function drawPatience(canvas: Canvas, caption: string, left: number, full: number, x: number, y: number): void {
  write(canvas, caption, x, y, 2, WHITE);
  drawBar(canvas, x, y + 20, 3, left, full, 4 * left > full ? GREEN : RED);
}
