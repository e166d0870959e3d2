import type { Canvas } from '../canvas.js';
import { write } from '../font.js';
import { div } from '../integer.js';
import { BLACK, GREEN, RED, WHITE } from '../screen.js';

const STEPS = 60;
const STEP_WIDTH = 3;

/** A captioned bar, 188 pixels wide, that shrinks with the ticks that are left. */
export function drawPatience(canvas: Canvas, caption: string, left: number, full: number, x: number, y: number): void {
  const steps = div(left * STEPS + full - 1, full);
  write(canvas, caption, x, y, 2, WHITE);
  canvas.rect(x, y + 20, STEPS * STEP_WIDTH + 8, 18, BLACK);
  canvas.rect(x + 4, y + 24, steps * STEP_WIDTH, 10, 4 * steps > STEPS ? GREEN : RED);
}
