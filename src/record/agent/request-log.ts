import { closeSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { checkLine } from '../../formats/native/json-lines.js';
import { REQUESTS } from '../../formats/native/layout.js';
import { messageOf } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import { makeScratch } from '../../system/scratch.js';

/** Stands in for a line that cannot be read, so that the sheet still shows a request of unknown cost. */
const UNKNOWN_REQUEST = `${JSON.stringify({ model: 'unknown', usage: null })}\n`;
/** Leaves room under the limit on a log for the lines of a resume. */
export const MOST_LEDGER_BYTES = LIMITS.logBytes / 4;

/** A file outside the run to which an agent appends its requests. */
export function openRequestLog(keep: (lines: string) => void) {
  const scratch = makeScratch();
  const path = join(scratch.path, REQUESTS);
  // Opened before the agent starts and never by name again, or a link put in its place could get any file sealed.
  const descriptor = openSync(path, 'wx+');
  const piece = Buffer.allocUnsafe(64 * 1024);
  let rest = Buffer.alloc(0);
  let read = 0;
  let kept = 0;
  let number = 0;
  let trouble: string | null = null;

  function checked(line: Buffer): string {
    try {
      return checkLine(REQUESTS, line, 'The request ledger', ++number) ? `${line.toString().trim()}\n` : '';
    } catch (error) {
      trouble ??= messageOf(error);
      return UNKNOWN_REQUEST;
    }
  }

  function pass(lines: string): void {
    kept += Buffer.byteLength(lines);
    if (lines !== '') keep(lines);
  }

  const isFull = () => Math.max(read, kept) >= MOST_LEDGER_BYTES;

  /** Passes on the whole lines that the agent has added. */
  function drain(): void {
    while (!isFull()) {
      const length = readSync(descriptor, piece, 0, piece.length, read);
      if (length === 0) return;
      read += length;
      rest = Buffer.concat([rest, piece.subarray(0, length)]);
      let lines = '';
      for (let end = rest.indexOf('\n'); end >= 0; end = rest.indexOf('\n')) {
        lines += checked(rest.subarray(0, end));
        rest = rest.subarray(end + 1);
      }
      rest = rest.subarray(0, LIMITS.lineBytes + 1);
      pass(lines);
    }
  }

  /** Passes on the rest. Gives what was wrong with the first bad line, if there was one. */
  function close(): string | null {
    try {
      drain();
      if (isFull()) trouble = 'The request ledger is too large, so its end was left out.';
      pass(isFull() ? UNKNOWN_REQUEST : checked(rest));
      return trouble;
    } finally {
      closeSync(descriptor);
      scratch.remove();
    }
  }
  return { path, drain, close };
}
