import type { Canvas } from './canvas.js';
import { type Shape, sprite } from './shapes.js';

const SHEETS = {
  ABCDEFGHIJKLM: `
    .###. ####. .#### ####. ##### ##### .#### #...# .###. ..### #...# #.... #...#
    #...# #...# #.... #...# #.... #.... #.... #...# ..#.. ....# #..#. #.... ##.##
    #...# #...# #.... #...# #.... #.... #.... #...# ..#.. ....# #.#.. #.... #.#.#
    #...# ####. #.... #...# ####. ####. #..## ##### ..#.. ....# ##... #.... #.#.#
    ##### #...# #.... #...# #.... #.... #...# #...# ..#.. #...# #.#.. #.... #...#
    #...# #...# #.... #...# #.... #.... #...# #...# ..#.. #...# #..#. #.... #...#
    #...# ####. .#### ####. ##### #.... .#### #...# .###. .###. #...# ##### #...#`,
  NOPQRSTUVWXYZ: `
    #...# .###. ####. .###. ####. .#### ##### #...# #...# #...# #...# #...# #####
    ##..# #...# #...# #...# #...# #.... ..#.. #...# #...# #...# #...# #...# ....#
    #.#.# #...# #...# #...# #...# #.... ..#.. #...# #...# #...# .#.#. #...# ...#.
    #..## #...# #...# #...# ####. .###. ..#.. #...# #...# #.#.# ..#.. .###. ..#..
    #...# #...# ####. #.#.# #...# ....# ..#.. #...# .#.#. #.#.# .#.#. ..#.. .#...
    #...# #...# #.... #..#. #...# ....# ..#.. #...# .#.#. ##.## #...# ..#.. #....
    #...# .###. #.... .##.# #...# ####. ..#.. .###. ..#.. #...# #...# ..#.. #####`,
  '0123456789': `
    .###. ..#.. ####. ####. #...# ##### .###. ##### .###. .###.
    #...# .##.. ....# ....# #...# #.... #.... ....# #...# #...#
    #..## ..#.. ....# ....# #...# ####. #.... ...#. #...# #...#
    #.#.# ..#.. .###. .###. ##### ....# ####. ...#. .###. .####
    ##..# ..#.. #.... ....# ....# ....# #...# ..#.. #...# ....#
    #...# ..#.. #.... ....# ....# ....# #...# ..#.. #...# ....#
    .###. ##### ##### ####. ....# ####. .###. ..#.. .###. .###.`,
  ':/-!?%.': `
    ..... ....# ..... ..#.. .###. ##..# .....
    ..#.. ....# ..... ..#.. #...# ##..# .....
    ..#.. ...#. ..... ..#.. ....# ...#. .....
    ..... ..#.. .###. ..#.. ..##. ..#.. .....
    ..#.. .#... ..... ..#.. ..#.. .#... .....
    ..#.. #.... ..... ..... ..... #..## .##..
    ..... #.... ..... ..#.. ..#.. #..## .##..`,
};

const GLYPH_COLUMNS = 5;
const GLYPH_LINES = 7;
const ADVANCE = GLYPH_COLUMNS + 1;

/** For each scale in use, the glyphs by character code. */
const fonts: (Shape | undefined)[][] = [];

function fontAt(scale: number): (Shape | undefined)[] {
  const font = new Array<Shape | undefined>(128).fill(undefined);
  for (const [characters, sheet] of Object.entries(SHEETS)) {
    const pieces = sheet.trim().split(/\s+/);
    for (let index = 0; index < characters.length; index++) {
      const art = pieces.filter((_, at) => at % characters.length === index).join(' ');
      font[characters.charCodeAt(index)] = sprite(art, scale);
    }
  }
  return font;
}

export function textWidth(text: string, scale: number): number {
  return (text.length * ADVANCE - 1) * scale;
}

/** Writes capitals, digits and a few signs from the top left corner x, y. Any other character is a space. */
export function write(canvas: Canvas, text: string, x: number, y: number, scale: number, colour: number): void {
  fonts[scale] ??= fontAt(scale);
  const font = fonts[scale];
  for (let index = 0; index < text.length; index++) {
    const glyph = font[text.charCodeAt(index)];
    if (glyph) canvas.stamp(glyph, x + index * ADVANCE * scale, y, colour);
  }
}

/** Writes text with its middle at x, y. */
export function label(canvas: Canvas, text: string, x: number, y: number, scale: number, colour: number): void {
  write(canvas, text, x - (textWidth(text, scale) >> 1), y - ((GLYPH_LINES * scale) >> 1), scale, colour);
}
