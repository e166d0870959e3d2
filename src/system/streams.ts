import { LIMITS } from '../model/limits.js';

export const NEWLINE = 0x0a;

/** The text of a longer stretch would be too large for V8's quick collection of young objects. */
const STRETCH_BYTES = 64 * 1024;

/** The lines of some bytes that end in `\n`, without it. */
export function linesIn(bytes: Buffer): Buffer[] {
  const lines: Buffer[] = [];
  for (let from = 0; from < bytes.length; ) {
    const end = bytes.indexOf(NEWLINE, from);
    lines.push(bytes.subarray(from, end));
    from = end + 1;
  }
  return lines;
}

/**
 * A stream in flat memory, as stretches of whole lines that each end in `\n`, which the last line is given if it has
 * none. Of a line that is over the limit, only enough is kept to show that it is.
 */
export async function* wholeLines(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let rest: Buffer = Buffer.alloc(0);
  const joined = (more: Buffer) => (rest.length > LIMITS.lineBytes ? rest : Buffer.concat([rest, more]));
  const ended = (line: Buffer) => Buffer.concat([line, Buffer.of(NEWLINE)]);
  for await (const piece of stream) {
    const [first, last] = [piece.indexOf(NEWLINE), piece.lastIndexOf(NEWLINE)];
    if (first >= 0) {
      yield ended(joined(piece.subarray(0, first)));
      for (let from = first + 1; from <= last; ) {
        const end = piece.indexOf(NEWLINE, Math.min(from + STRETCH_BYTES, last)) + 1;
        yield piece.subarray(from, end);
        from = end;
      }
      rest = Buffer.alloc(0);
    }
    rest = joined(piece.subarray(last + 1));
  }
  if (rest.length > 0) yield ended(rest);
}

/** The same, as batches of lines without their `\n`. */
export async function* splitLines(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer[]> {
  for await (const stretch of wholeLines(stream)) yield linesIn(stretch);
}

export const endsLine = (bytes: Buffer) => bytes.at(-1) === NEWLINE;

/** Reads a stream in lengths of the caller's choosing. Nothing is read from it until it is asked for. */
export function byteReader(stream: AsyncIterable<Buffer>) {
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
    /** Fills the whole of `target`. False if the stream ends first. */
    async fill(target: Buffer): Promise<boolean> {
      for (let filled = 0; filled < target.length; filled += take(target.length - filled).copy(target, filled)) {
        if (unread.length === 0 && !(await readMore())) return false;
      }
      return true;
    },
    /** The next line, with its line feed. It has none where the stream ends, or passes the limit, first. */
    async line(limitBytes: number): Promise<Buffer> {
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
