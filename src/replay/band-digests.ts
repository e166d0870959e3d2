import { hash } from 'node:crypto';
import { type Band, MARK } from '../games/band.js';
import type { Shape } from '../games/shapes.js';
import { bandForm } from './band-form.js';

export const DIGEST_BYTES = 32;

/**
 * Returns a function that writes a band's SHA-256 at a place. Scenery that scrolls or blinks gives the same marks again,
 * in that band or another, so the latest digests are kept with their marks. One is used only if every mark is the same.
 * `slotBits` and `mostMarks` bound the memory.
 */
export function bandDigests(slotBits = 14, mostMarks = 1 << 17): (band: Band, into: Uint8Array, at: number) => void {
  const digests = new Uint8Array(DIGEST_BYTES << slotBits);
  // For each slot: its marks' mix, where they start among those that are kept, and one more than their number.
  const mixes = new Int32Array(1 << slotBits);
  const firsts = new Int32Array(1 << slotBits);
  const counts = new Int32Array(1 << slotBits);
  /** With their tops and bottoms counted from the top of the band. */
  const keptMarks = new Int32Array(mostMarks * MARK);
  const keptShapes: (Shape | null)[] = [];
  let kept = 0;

  /** Copies the marks to the end of those that are kept, and mixes them into a number. */
  function stage({ marks, shapes, count, top }: Band): number {
    let mix = count;
    for (let index = 0, from = 0, to = kept * MARK; index < count; index++) {
      keptShapes[kept + index] = shapes[index] as Shape | null;
      for (let field = 0; field < MARK; field++) {
        const value = ((marks[from++] as number) - (field & 1) * top) | 0;
        keptMarks[to++] = value;
        mix = Math.imul(mix ^ (mix >>> 15) ^ value, 0x2c1b3c6d);
      }
    }
    return mix;
  }

  function isStaged(first: number, count: number): boolean {
    for (let index = 0; index < count; index++)
      if (keptShapes[first + index] !== keptShapes[kept + index]) return false;
    for (let at = 0; at < count * MARK; at++)
      if (keptMarks[first * MARK + at] !== keptMarks[kept * MARK + at]) return false;
    return true;
  }

  function compute(band: Band, into: Uint8Array, at: number): void {
    // A string comes back from `hash` in half the time of a buffer.
    const digest = hash('sha256', bandForm(band), 'binary');
    for (let byte = 0; byte < DIGEST_BYTES; byte++) into[at + byte] = digest.charCodeAt(byte);
  }

  return (band, into, at) => {
    const { count } = band;
    if (count > mostMarks) return compute(band, into, at);
    if (kept + count > mostMarks) {
      counts.fill(0);
      kept = 0;
    }
    const mix = stage(band);
    const slot = mix >>> (32 - slotBits);
    if (mixes[slot] !== mix || counts[slot] !== count + 1 || !isStaged(firsts[slot] as number, count)) {
      compute(band, digests, slot * DIGEST_BYTES);
      mixes[slot] = mix;
      firsts[slot] = kept;
      counts[slot] = count + 1;
      kept += count;
    }
    for (let byte = 0; byte < DIGEST_BYTES; byte++) into[at + byte] = digests[slot * DIGEST_BYTES + byte] as number;
  };
}
