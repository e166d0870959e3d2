import { EvidenceError } from '../../model/errors.js';
import { type InputEvent, validate as isInputEvent } from '../../model/generated/input-event.js';
import { validate as isRequest, type LedgerRequest } from '../../model/generated/request.js';
import { parseJson, type Validator } from '../../model/json.js';
import { describeBytes, LIMITS } from '../../model/limits.js';

interface Entries {
  'requests.jsonl': LedgerRequest;
  'inputs.jsonl': InputEvent;
}

/** The logs that a harness writes, with one JSON object a line. */
export type JsonLog = keyof Entries;
export type LogEntry<Log extends JsonLog> = Entries[Log];

const SCHEMAS: { [Log in JsonLog]: Validator<Entries[Log]> } = {
  'requests.jsonl': isRequest,
  'inputs.jsonl': isInputEvent,
};

const NEWLINE = 0x0a;

/** Bytes that are not UTF-8 become U+FFFD: they can only be in text that nothing here depends on. */
const textOf = (line: Buffer | string) => line.toString().trim();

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
  if (Buffer.byteLength(line) > LIMITS.lineBytes) {
    const message = `${file}, line ${number} is over the limit of ${describeBytes(LIMITS.lineBytes)}.`;
    throw new EvidenceError('too-large', message, { file });
  }
  const text = textOf(line);
  if (text === '') return undefined;
  return parseShort(text, SCHEMAS[log]) ?? parseJson(text, SCHEMAS[log], file, number);
}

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
  for await (const lines of splitLines(stream)) {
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
