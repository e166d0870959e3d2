import type { Frame } from '../model/engine.js';
import type { View } from './decode.js';

/** Whole frames in RGB at the given size. The flags give the same bytes on every processor. */
export function wholeFrames(width: number, height: number): View<Frame> {
  return {
    filters: `scale=${width}:${height}:flags=bicubic+accurate_rnd+bitexact,format=rgb24`,
    bytes: width * height * 3,
    take: (rgb) => ({ width, height, rgb: Buffer.from(rgb) }),
  };
}
