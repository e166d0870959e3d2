import { readSync } from 'node:fs';

const AHEAD_BYTES = 64 * 1024;

/** Some bytes of a file, or fewer at its end. They must not be changed. */
export type ReadAt = (position: number, length: number) => Buffer;

/** A zip is read in many small pieces that mostly follow each other, so each read of the disk takes more than is asked. */
export function readingAhead(descriptor: number): ReadAt {
  let held = Buffer.alloc(0);
  let start = 0;
  return (position, length) => {
    if (position >= start && position + length <= start + held.length)
      return held.subarray(position - start, position - start + length);
    const room = Buffer.allocUnsafe(Math.max(length, AHEAD_BYTES));
    const bytes = room.subarray(0, readSync(descriptor, room, 0, room.length, position));
    if (length < AHEAD_BYTES) [held, start] = [bytes, position];
    return bytes.subarray(0, length);
  };
}
