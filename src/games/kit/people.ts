import type { Canvas } from '../canvas.js';
import { cycle } from '../integer.js';
import { BLUE, GREEN, ORANGE, PINK, PURPLE, RED, TEAL, YELLOW } from '../screen.js';
import { painted } from './things.js';

export const NAMES = ['ADA', 'BEN', 'CLEO', 'DEV', 'EMMA', 'FINN', 'GUS', 'HANA'];

const SHIRTS = [RED, TEAL, PURPLE, GREEN, ORANGE, BLUE, PINK, YELLOW];
const SKINS = [0xf2c29b, 0xc68a5b, 0xe0a878, 0xa8703f];
const HAIRS = [0x4a2c17, 0x23202b, 0xb5541e, 0xd9d4c7, 0xd9a441];
const HEAD = painted('.######. ######## ######## ##k##k## ######## ##n##n## ###nn### .######. ...##...', 4);
const CUTS = [
  '..######.. .########. .##....##. .......... .......... .......... ..........',
  '..######.. ########## ###....### ##......## #........# #........# #........#',
  '.#.####.#. .########. .####...#. .#........ .......... .......... ..........',
].map((art) => painted(art, 4));
const SHOULDERS = painted('..###ww###.. .##########. ############ ############ ############', 4);

export function shirtOf(person: number): number {
  return cycle(SHIRTS, person);
}

/** Head and shoulders, 48 pixels wide. x, y is the middle of the face, and the shoulders end 38 below it. */
export function drawPerson(canvas: Canvas, person: number, x: number, y: number): void {
  canvas.stamp(SHOULDERS, x - 24, y + 18, shirtOf(person));
  canvas.stamp(HEAD, x - 16, y - 16, cycle(SKINS, person));
  canvas.stamp(cycle(CUTS, person), x - 20, y - 20, cycle(HAIRS, person));
}

/** A whole figure, 40 pixels tall, to walk about a grid. */
export const WALKER = painted(
  '..rrrr.. .rrrrrrr ..tktk.. ..tttt.. .bbbbbb. tbbbbbbt t.bbbb.t ..b..b.. ..b..b.. .kk..kk.',
  4,
);
