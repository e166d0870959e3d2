import type { Canvas } from '../canvas.js';
import { label, textWidth } from '../font.js';
import { cycle, div } from '../integer.js';
import { BLACK, WHITE } from '../screen.js';
import { mirrored, type Shape, sprite, turned } from '../shapes.js';

/** A person of 32 by 36 pixels, in a coat of ink. Gives the pose for a count of ticks, where 0 stands still. */
export function personIn(hat: number): (ticks: number) => Shape {
  const poses = ['..o..o.. .oo..oo.', '.oo..oo. oo....oo'].map((legs) =>
    sprite(`..hhhh.. hhhhhhhh .sossos. .ssssss. .######. s######s .######. ${legs}`, 4, {
      h: hat,
      s: 0xf7c99b,
      o: BLACK,
    }),
  );
  return (ticks) => cycle(poses, ticks >> 2);
}

/** Art that faces right, and then the same facing left. */
export function rightAndLeft(art: string, scale: number, palette: Record<string, number> = {}): Shape[] {
  return [art, mirrored(art)].map((side) => sprite(side, scale, palette));
}

/** Art that points up, turned to each of `ARROWS`. */
export function eachWay(art: string, scale: number, palette: Record<string, number> = {}): Shape[] {
  const down = turned(turned(art));
  return [art, turned(art), down, turned(down)].map((side) => sprite(side, scale, palette));
}

/** Pixel art at any scale, for things that come nearer. Each scale is made once, when it is first drawn. */
export function zoomable(art: string, palette: Record<string, number> = {}): (scale: number) => Shape {
  const made: Shape[] = [];
  return (scale) => {
    made[scale] ??= sprite(art, scale, palette);
    return made[scale];
  };
}

/** White words on a dark plate, with their middle at x, y. */
export function drawPlate(canvas: Canvas, text: string, x: number, y: number, colour = BLACK): void {
  const width = textWidth(text, 2) + 12;
  canvas.rect(x - (width >> 1), y - 11, width, 22, colour);
  label(canvas, text, x, y, 2, WHITE);
}

/** A named bar at the top left that shows what is left of a supply. */
export function drawSupply(canvas: Canvas, name: string, left: number, full: number, colour: number): void {
  const start = textWidth(name, 2) + 20;
  canvas.rect(8, 48, start + 118, 22, BLACK);
  label(canvas, name, 4 + (start >> 1), 59, 2, WHITE);
  canvas.rect(start, 53, 120, 12, 0x39426a);
  canvas.rect(start, 53, 2 * div(60 * left + full - 1, full), 12, colour);
}
