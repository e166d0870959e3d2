import { createHash, hash } from 'node:crypto';
import type { Frame, FrameDigest } from '../model/engine.js';
import { digestHeader, flatBands } from './flat-form.js';

/**
 * The digest of any picture, as 64 hex digits, straight from its pixels. `docs/internals/frame-digests.md` specifies both kinds.
 * @throws RangeError when the bytes do not fit the size.
 */
export function digestFrame(kind: FrameDigest, frame: Frame): string {
  const { width, height, rgb } = frame;
  if (![width, height].every((side) => Number.isInteger(side) && side > 0) || rgb.length !== width * height * 3) {
    throw new RangeError(`${rgb.length} bytes are not an RGB frame of ${width} by ${height} pixels.`);
  }
  const sha = createHash('sha256').update(digestHeader(kind, width, height));
  if (kind === 'rgb') return sha.update(rgb).digest('hex');
  const same = (a: Uint8Array, b: Uint8Array) => Buffer.compare(a, b) === 0;
  for (const band of flatBands(frame, same)) sha.update(hash('sha256', band, 'buffer'));
  return sha.digest('hex');
}
