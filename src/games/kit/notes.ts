import type { Canvas } from '../canvas.js';
import { write } from '../font.js';

export const PAPER = 0xf7ecd0;
export const PEN = 0x3a2a1e;
export const LINE_HEIGHT = 24;
/** From the edge of a note to its writing. */
export const MARGIN = 14;

const SHADE = 0xc9b588;

/** A sheet of paper, as tall as its lines need. */
export function drawNote(canvas: Canvas, lines: readonly string[], x: number, y: number, width: number): void {
  const height = lines.length * LINE_HEIGHT + 2 * MARGIN - 10;
  canvas.rect(x, y, width, height, PAPER);
  canvas.rect(x + 4, y + height, width - 4, 4, SHADE);
  for (const [index, line] of lines.entries()) {
    write(canvas, line, x + MARGIN, y + MARGIN + index * LINE_HEIGHT, 2, PEN);
  }
}
