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

const CODES = 128;

/** For each scale in use, the glyphs by character code. One is made when it is first written, and null is a space. */
const fonts: (Shape | null | undefined)[][] = [];

function glyphOf(code: number, scale: number): Shape | null {
  for (const [characters, sheet] of Object.entries(SHEETS)) {
    const index = characters.indexOf(String.fromCharCode(code));
    if (index < 0) continue;
    const lines = sheet.trim().split('\n');
    return sprite(lines.map((line) => line.trim().split(' ')[index]).join(' '), scale);
  }
  return null;
}

export function textWidth(text: string, scale: number): number {
  return (text.length * ADVANCE - 1) * scale;
}

/** Writes capitals, digits and a few signs from the top left corner x, y. Any other character is a space. */
export function write(canvas: Canvas, text: string, x: number, y: number, scale: number, colour: number): void {
  fonts[scale] ??= new Array<undefined>(CODES).fill(undefined);
  const font = fonts[scale];
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code >= CODES) continue;
    if (font[code] === undefined) font[code] = glyphOf(code, scale);
    const glyph = font[code];
    if (glyph) canvas.stamp(glyph, x + index * ADVANCE * scale, y, colour);
  }
}

/** Writes text with its middle at x, y. */
export function label(canvas: Canvas, text: string, x: number, y: number, scale: number, colour: number): void {
  write(canvas, text, x - (textWidth(text, scale) >> 1), y - ((GLYPH_LINES * scale) >> 1), scale, colour);
}
