import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

/** Up to `length` bytes of a file. */
export type Peek = (at: number, length: number) => Buffer;

/** Headers that lie close together come in one read, and the bulk of a large frame is never read. */
const READ_BYTES = 512;

/** Keeps a file open for a reader that looks here and there in it. */
export function peekAt<T>(path: string, read: (peek: Peek, size: number) => T): T {
  const descriptor = openSync(path, 'r');
  let start = 0;
  let bytes = Buffer.alloc(0);
  function peek(at: number, length: number): Buffer {
    if (at < start || at + length > start + bytes.length) {
      const room = Buffer.allocUnsafe(Math.max(length, READ_BYTES));
      bytes = room.subarray(0, readSync(descriptor, room, 0, room.length, at));
      start = at;
    }
    return bytes.subarray(at - start, at - start + length);
  }
  try {
    return read(peek, fstatSync(descriptor).size);
  } finally {
    closeSync(descriptor);
  }
}
