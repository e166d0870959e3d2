import { BAND_ROWS, type Band, MARK } from './band.js';
import type { Canvas } from './canvas.js';
import { WIDTH } from './screen.js';
import { INK } from './shapes.js';

const colours = new Int32Array(WIDTH * BAND_ROWS);

/** Paints the canvas into RGB24 bytes, mark by mark. This is what the picture is: digests only follow it. */
export function paintPixels(canvas: Canvas, rgb: Uint8Array): void {
  const bytes = new DataView(rgb.buffer, rgb.byteOffset, rgb.byteLength);
  for (const band of canvas.bands) {
    paintBand(band);
    packFours(colours, 0, colours.length, bytes, band.top * WIDTH * 3);
  }
}

/** Writes a range of colours as RGB24. Its length is a multiple of four, since four pixels make three words. */
export function packFours(pixels: Int32Array, start: number, end: number, bytes: DataView, at: number): void {
  for (let from = start, to = at; from < end; from += 4, to += 12) {
    const second = pixels[from + 1] ?? 0;
    const third = pixels[from + 2] ?? 0;
    bytes.setInt32(to, ((pixels[from] ?? 0) << 8) | (second >> 16));
    bytes.setInt32(to + 4, (second << 16) | (third >> 8));
    bytes.setInt32(to + 8, (third << 24) | (pixels[from + 3] ?? 0));
  }
}

function paintBand(band: Band): void {
  colours.fill(0);
  for (let index = 0; index < band.count; index++) {
    const [left = 0, top = 0, right = 0, bottom = 0, ink = 0] = band.marks.subarray(index * MARK, (index + 1) * MARK);
    const shape = band.shapes[index];
    for (let y = Math.max(top, band.top); y < Math.min(bottom, band.top + BAND_ROWS); y++) {
      if (!shape) {
        fillRow(y - band.top, left, right, ink);
        continue;
      }
      const { spans } = shape;
      const entry = shape.rows[y - top] ?? 0;
      for (let at = entry + 1; at < (spans[entry] ?? 0); at += 3) {
        const colour = spans[at + 2] ?? 0;
        fillRow(y - band.top, left + (spans[at] ?? 0), left + (spans[at + 1] ?? 0), colour === INK ? ink : colour);
      }
    }
  }
}

function fillRow(row: number, left: number, right: number, colour: number): void {
  fill(colours, row * WIDTH + Math.max(left, 0), row * WIDTH + Math.min(right, WIDTH), colour);
}

export function fill(pixels: Int32Array, start: number, end: number, colour: number): void {
  // A call to the array's own `fill` costs more than a short loop.
  if (end - start > 32) pixels.fill(colour, start, end);
  else for (let at = start; at < end; at++) pixels[at] = colour;
}
