const LINE_FEED = 0x0a;

/** Reads a stream in lengths of the caller's choosing. Nothing is read from it until it is asked for. */
export interface ByteReader {
  /** Fills the whole of `target`. False if the stream ends first. */
  fill(target: Buffer): Promise<boolean>;
  /** The next line, with its line feed. Undefined if the stream ends first, or the line passes the limit. */
  line(limitBytes: number): Promise<Buffer | undefined>;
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
        const end = unread.indexOf(LINE_FEED);
        length += unread.length;
        parts.push(take(end < 0 ? unread.length : end + 1));
        if (end >= 0) return Buffer.concat(parts);
      }
      return undefined;
    },
  };
}
