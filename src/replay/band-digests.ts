import { hash } from 'node:crypto';
import { type Band, MARK } from '../games/band.js';
import type { Shape } from '../games/shapes.js';
import { bandForm } from './band-form.js';

/** Digests are moved as 32-bit words, in this machine's own order of bytes. */
export const DIGEST_WORDS = 8;

/**
 * Returns a function that writes a band's SHA-256 at a place. Scenery that scrolls or blinks gives the same marks again,
 * in that band or another, so the latest digests are kept with their marks. One is used only if every mark is the same.
 * `slotBits` and `mostMarks` bound the memory.
 */
export function bandDigests(slotBits = 15, mostMarks = 1 << 18): (band: Band, into: Int32Array, at: number) => void {
  // A slot has a digest, the mix of its marks, where they start among those kept, and one more than their number.
  const MIX = 8;
  const FIRST = 9;
  const COUNT = 10;
  const SLOT = 11;
  const slots = new Int32Array(SLOT << slotBits);
  const slotBytes = Buffer.from(slots.buffer);
  /** With their tops and bottoms counted from the top of the band. */
  const keptMarks = new Int32Array(mostMarks * MARK);
  const keptShapes: (Shape | null)[] = [];
  let kept = 0;

  function mixOf({ marks, count, top }: Band): number {
    let mix = count;
    for (let at = 0; at < count * MARK; at += MARK) {
      const across = (marks[at] as number) + ((marks[at + 2] as number) << 10);
      const down = ((marks[at + 1] as number) - top) << 21;
      mix = Math.imul(mix ^ (mix >>> 15) ^ across ^ down, 0x2c1b3c6d) ^ (marks[at + 4] as number);
    }
    return Math.imul(mix ^ (mix >>> 15), 0x297a2d39);
  }

  function isKept({ marks, shapes, count, top }: Band, first: number): boolean {
    for (let index = 0, at = 0, other = first * MARK; index < count; index++, at += MARK, other += MARK) {
      const isSame =
        keptMarks[other] === marks[at] &&
        keptMarks[other + 1] === (marks[at + 1] as number) - top &&
        keptMarks[other + 2] === marks[at + 2] &&
        keptMarks[other + 3] === (marks[at + 3] as number) - top &&
        keptMarks[other + 4] === marks[at + 4] &&
        keptShapes[first + index] === shapes[index];
      if (!isSame) return false;
    }
    return true;
  }

  function keep({ marks, shapes, count, top }: Band): void {
    for (let index = 0, at = 0, to = kept * MARK; index < count; index++, at += MARK, to += MARK) {
      keptMarks[to] = marks[at] as number;
      keptMarks[to + 1] = (marks[at + 1] as number) - top;
      keptMarks[to + 2] = marks[at + 2] as number;
      keptMarks[to + 3] = (marks[at + 3] as number) - top;
      keptMarks[to + 4] = marks[at + 4] as number;
      keptShapes[kept + index] = shapes[index] as Shape | null;
    }
    kept += count;
  }

  function fill(slot: number, band: Band, mix: number): void {
    if (kept + band.count > mostMarks) {
      slots.fill(0);
      kept = 0;
    }
    // A string comes back from `hash` in half the time of a buffer.
    slotBytes.write(hash('sha256', bandForm(band), 'binary'), 4 * slot, 'binary');
    if (band.count > mostMarks) return;
    slots[slot + MIX] = mix;
    slots[slot + FIRST] = kept;
    slots[slot + COUNT] = band.count + 1;
    keep(band);
  }

  return (band, into, at) => {
    const mix = mixOf(band);
    const slot = SLOT * (mix >>> (32 - slotBits));
    const mayBeKept = slots[slot + MIX] === mix && slots[slot + COUNT] === band.count + 1;
    if (!mayBeKept || !isKept(band, slots[slot + FIRST] as number)) fill(slot, band, mix);
    for (let word = 0; word < DIGEST_WORDS; word++) into[at + word] = slots[slot + word] as number;
  };
}
