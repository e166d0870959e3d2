import type { Canvas } from './canvas.js';
import type { Point } from './controls.js';
import { label, textWidth, write } from './font.js';
import type { Ending } from './game.js';
import { div, range } from './integer.js';
import { pick, type Random } from './random.js';
import {
  BLACK,
  BLUE,
  GREEN,
  GREY,
  ORANGE,
  PURPLE,
  TEAL,
  TICKS_PER_SECOND,
  TOP,
  WHITE,
  WIDTH,
  YELLOW,
} from './screen.js';
import { rounded, type Shape, shapeOf, sprite } from './shapes.js';

const CURSOR = sprite(
  `o....... oo...... o#o..... o##o.... o###o... o####o.. o#####o. o######o o###oooo o#oo.... oo......`,
  2,
  { o: BLACK },
);
const BANNER_EDGE = rounded(368, 104, 16);
const BANNER = rounded(356, 92, 10);

/** A stripe of 160 random dashes under the top bar. It makes every frame differ from those of any other seed. */
export function ribbonOf(random: Random): Shape {
  const dashes = range(160).map(() => pick(random, [BLUE, TEAL, PURPLE, GREEN]));
  return shapeOf(WIDTH >> 1, 1, 2, (x) => dashes[x >> 1]);
}

/** The clock counts up, so that no frame but the last depends on the time limit. */
export function drawTopBar(canvas: Canvas, title: string, status: string, tick: number, ribbon: Shape): void {
  const seconds = div(tick, TICKS_PER_SECOND);
  const clock = `${div(seconds, 60)}:${String(seconds % 60).padStart(2, '0')}`;
  canvas.rect(0, 0, WIDTH, TOP, BLACK);
  canvas.stamp(ribbon, 0, TOP - ribbon.height);
  write(canvas, title, 12, 8, 2, YELLOW);
  write(canvas, status, 150, 8, 2, WHITE);
  write(canvas, clock, WIDTH - 12 - textWidth(clock, 2), 8, 2, GREY);
}

export function drawCursor(canvas: Canvas, { x, y }: Point): void {
  canvas.stamp(CURSOR, x, y, WHITE);
}

export function drawEnding(canvas: Canvas, ending: Ending): void {
  const colour = ending === 'won' ? GREEN : ORANGE;
  canvas.centre(BANNER_EDGE, 320, 240, colour);
  canvas.centre(BANNER, 320, 240, BLACK);
  label(canvas, ending === 'won' ? 'YOU WIN!' : 'YOU LOSE', 320, 240, 6, colour);
}
