import { BAND_ROWS } from '../games/band.js';
import type { Frame, FrameDigest } from '../model/engine.js';

/** A run's length is one byte. */
export const LONGEST_RUN = 255;

type SameBytes = (a: Uint8Array, b: Uint8Array) => boolean;

/** The text that opens what is hashed. It commits to the size, and keeps the two kinds apart. */
export function digestHeader(kind: FrameDigest, width: number, height: number): string {
  return `${kind} ${width} ${height}\n`;
}

/**
 * The canonical form of each band of a frame, each overwriting the one before. It needs nothing of Node, so that the
 * audit page can use it too.
 */
export function* flatBands({ width, height, rgb }: Frame, same: SameBytes): Generator<Uint8Array<ArrayBuffer>> {
  const form = new Uint8Array(4 * width * Math.min(height, BAND_ROWS));
  const words = new DataView(form.buffer);
  for (let top = 0; top < height; top += BAND_ROWS) {
    const band = rgb.subarray(top * width * 3, (top + BAND_ROWS) * width * 3);
    yield form.subarray(0, encodeBand(band, width * 3, words, same));
  }
}

/** Writes a band's canonical form, and returns its length. */
function encodeBand(band: Uint8Array, stride: number, words: DataView, same: SameBytes): number {
  let length = 0;
  for (let start = 0; start < band.length; start += stride) {
    const row = band.subarray(start, start + stride);
    if (start > 0 && same(row, band.subarray(start - stride, start))) {
      words.setInt32(length, 0);
      length += 4;
      continue;
    }
    for (let at = 0; at < stride; length += 4) {
      const red = row[at] ?? 0;
      const green = row[at + 1] ?? 0;
      const blue = row[at + 2] ?? 0;
      const end = Math.min(at + 3 * LONGEST_RUN, stride);
      let run = 0;
      for (; at < end && row[at] === red && row[at + 1] === green && row[at + 2] === blue; at += 3) run++;
      words.setInt32(length, (red << 24) | (green << 16) | (blue << 8) | run);
    }
  }
  return length;
}
