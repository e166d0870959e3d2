import { createHash, hash } from 'node:crypto';
import { BAND_ROWS } from '../games/canvas.js';
import type { Frame, FrameDigest } from '../model/engine.js';

/** A run's length is one byte. */
export const LONGEST_RUN = 255;

/**
 * The digest of any picture, as 64 hex digits, straight from its pixels. `docs/frame-digests.md` specifies both kinds.
 * @throws RangeError when the bytes do not fit the size.
 */
export function digestFrame(kind: FrameDigest, frame: Frame): string {
  const { width, height, rgb } = frame;
  if (![width, height].every((side) => Number.isInteger(side) && side > 0) || rgb.length !== width * height * 3) {
    throw new RangeError(`${rgb.length} bytes are not an RGB frame of ${width} by ${height} pixels.`);
  }
  const sha = createHash('sha256').update(digestHeader(kind, width, height));
  if (kind === 'rgb') return sha.update(rgb).digest('hex');
  const form = Buffer.allocUnsafe(4 * width * Math.min(height, BAND_ROWS));
  for (let top = 0; top < height; top += BAND_ROWS) {
    const band = rgb.subarray(top * width * 3, (top + BAND_ROWS) * width * 3);
    sha.update(hash('sha256', form.subarray(0, encodeBand(band, width * 3, form)), 'buffer'));
  }
  return sha.digest('hex');
}

/** The text that opens what is hashed. It commits to the size, and keeps the two kinds apart. */
export function digestHeader(kind: FrameDigest, width: number, height: number): string {
  return `${kind} ${width} ${height}\n`;
}

/** Writes a band's canonical form, and returns its length. */
function encodeBand(band: Uint8Array, stride: number, form: Buffer): number {
  let length = 0;
  for (let start = 0; start < band.length; start += stride) {
    const row = band.subarray(start, start + stride);
    if (start > 0 && Buffer.compare(row, band.subarray(start - stride, start)) === 0) {
      length = form.writeUInt32BE(0, length);
      continue;
    }
    for (let at = 0; at < stride; ) {
      const red = row[at] ?? 0;
      const green = row[at + 1] ?? 0;
      const blue = row[at + 2] ?? 0;
      const end = Math.min(at + 3 * LONGEST_RUN, stride);
      let run = 0;
      for (; at < end && row[at] === red && row[at + 1] === green && row[at + 2] === blue; at += 3) run++;
      length = form.writeInt32BE((red << 24) | (green << 16) | (blue << 8) | run, length);
    }
  }
  return length;
}
