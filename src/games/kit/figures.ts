import type { Canvas } from '../canvas.js';
import { label, textWidth } from '../font.js';
import { cycle } from '../integer.js';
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

/** An arrow of ink for each of `ARROWS`. */
export function arrowSigns(scale: number): Shape[] {
  return eachWay('...#... ..###.. .#####. ####### ..###.. ..###.. ..###..', scale);
}

/** Pixel art at any scale, for things that come nearer. Each scale is made once, when it is first drawn. */
export function zoomable(art: string, palette: Record<string, number> = {}): (scale: number) => Shape {
  const made: Shape[] = [];
  return (scale) => {
    made[scale] ??= sprite(art, scale, palette);
    return made[scale];
  };
}

/** Words on a dark plate, with their middle at x, y. */
export function drawPlate(canvas: Canvas, text: string, x: number, y: number, colour = BLACK, ink = WHITE): void {
  const width = textWidth(text, 2) + 12;
  canvas.rect(x - (width >> 1), y - 11, width, 22, colour);
  label(canvas, text, x, y, 2, ink);
}
