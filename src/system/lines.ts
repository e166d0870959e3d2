import { LIMITS } from '../model/limits.js';

export const NEWLINE = 0x0a;

/**
 * The lines of a stream without their `\n`, a batch at a time, in flat memory. The last needs no line end.
 * Of a line that is over the limit, only enough is kept to show that it is.
 */
export async function* splitLines(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer[]> {
  let rest: Buffer = Buffer.alloc(0);
  const joined = (more: Buffer) =>
    rest.length === 0 ? more : rest.length > LIMITS.lineBytes ? rest : Buffer.concat([rest, more]);
  for await (const piece of stream) {
    const lines: Buffer[] = [];
    let from = 0;
    for (let end = piece.indexOf(NEWLINE); end >= 0; end = piece.indexOf(NEWLINE, from)) {
      lines.push(joined(piece.subarray(from, end)));
      if (from === 0) rest = Buffer.alloc(0);
      from = end + 1;
    }
    rest = joined(piece.subarray(from));
    yield lines;
  }
  if (rest.length > 0) yield [rest];
}

export const endsLine = (bytes: Buffer) => bytes.at(-1) === NEWLINE;
