import { endsLine, NEWLINE } from './lines.js';

/** Reads a stream in lengths of the caller's choosing. Nothing is read from it until it is asked for. */
export interface ByteReader {
  /** Fills the whole of `target`. False if the stream ends first. */
  fill(target: Buffer): Promise<boolean>;
  /** The next line, with its line feed. It has none where the stream ends, or passes the limit, first. */
  line(limitBytes: number): Promise<Buffer>;
}

export function byteReader(stream: AsyncIterable<Buffer>): ByteReader {
  const pieces = stream[Symbol.asyncIterator]();
  let unread: Buffer = Buffer.alloc(0);

  async function readMore(): Promise<boolean> {
    const piece = await pieces.next();
    if (!piece.done) unread = piece.value;
    return !piece.done;
  }

  function take(length: number): Buffer {
    const taken = unread.subarray(0, length);
    unread = unread.subarray(taken.length);
    return taken;
  }

  return {
    async fill(target) {
      for (let filled = 0; filled < target.length; filled += take(target.length - filled).copy(target, filled)) {
        if (unread.length === 0 && !(await readMore())) return false;
      }
      return true;
    },
    async line(limitBytes) {
      const parts: Buffer[] = [];
      for (let length = 0; length <= limitBytes && (unread.length > 0 || (await readMore())); ) {
        const part = take(Math.min(unread.indexOf(NEWLINE) + 1 || unread.length, limitBytes + 1 - length));
        parts.push(part);
        length += part.length;
        if (endsLine(part)) break;
      }
      return Buffer.concat(parts);
    },
  };
}
