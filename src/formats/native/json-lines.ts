import { isAscii } from 'node:buffer';
import { EvidenceError } from '../../model/errors.js';
import { type InputEvent, validate as isInputEvent } from '../../model/generated/input-event.js';
import { validate as isRequest, type LedgerRequest } from '../../model/generated/request.js';
import { parseJson, type Validator } from '../../model/json.js';
import { describeBytes, LIMITS } from '../../model/limits.js';
import { linesIn, wholeLines } from '../../system/streams.js';
import { INPUT_EVENTS, REQUESTS } from './layout.js';

interface Entries {
  [REQUESTS]: LedgerRequest;
  [INPUT_EVENTS]: InputEvent;
}

/** The logs that a harness writes, with one JSON object a line. */
export type JsonLog = keyof Entries;
export type LogEntry<Log extends JsonLog> = Entries[Log];

const SCHEMAS: { [Log in JsonLog]: Validator<Entries[Log]> } = {
  [REQUESTS]: isRequest,
  [INPUT_EVENTS]: isInputEvent,
};

/** Spares a sound line the walk over its nesting, where it is too short to pass that limit. */
function parseShort<Entry>(text: string, validate: Validator<Entry>): Entry | undefined {
  if (text.length > 2 * LIMITS.nesting) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return validate(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Checks one line of a log. `file` and `number` place it in the message. A blank line gives undefined.
 * @throws EvidenceError with the cause.
 */
export function checkLine<Log extends JsonLog>(
  log: Log,
  line: Buffer | string,
  file: string,
  number: number,
): Entries[Log] | undefined {
  if (3 * line.length > LIMITS.lineBytes && Buffer.byteLength(line) > LIMITS.lineBytes) {
    const message = `${file}, line ${number} is over the limit of ${describeBytes(LIMITS.lineBytes)}.`;
    throw new EvidenceError('too-large', message, { file });
  }
  // Bytes that are not UTF-8 become U+FFFD: they can only be in text that nothing here depends on.
  const text = line.toString().trim();
  if (text === '') return undefined;
  return parseShort(text, SCHEMAS[log]) ?? parseJson(text, SCHEMAS[log], file, number);
}

export interface LogVisitor<Entry> {
  entry(entry: Entry): void;
  /** Hears of a line that does not fit. Without it, or if it throws, the reading ends there. */
  fault?(error: EvidenceError): void;
}

/** Reads a whole log in flat memory. @throws EvidenceError for a bad line, unless the visitor takes faults. */
export async function readLog<Log extends JsonLog>(
  log: Log,
  stream: AsyncIterable<Buffer>,
  file: string,
  visitor: LogVisitor<Entries[Log]>,
): Promise<void> {
  let number = 0;
  for await (const stretch of wholeLines(stream)) {
    // Decoding many lines at once is quicker, and in ASCII it cannot change a line's length.
    const lines = isAscii(stretch) ? stretch.toString('latin1', 0, stretch.length - 1).split('\n') : linesIn(stretch);
    for (const line of lines) {
      let entry: Entries[Log] | undefined;
      try {
        entry = checkLine(log, line, file, ++number);
      } catch (error) {
        if (!visitor.fault || !(error instanceof EvidenceError)) throw error;
        visitor.fault(error);
      }
      if (entry) visitor.entry(entry);
    }
  }
}
