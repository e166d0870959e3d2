import { createReadStream, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { checkLine, type JsonLog } from '../../formats/native/json-lines.js';
import { INPUT_EVENTS, REQUESTS } from '../../formats/native/layout.js';
import { digestOf, digestOfStream } from '../../model/digest.js';
import { EvidenceError, errnoOf, UsageError } from '../../model/errors.js';
import { decodeText } from '../../model/json.js';
import { splitLines } from '../../system/streams.js';
import { causeOf } from '../../system/user-file.js';
import { type CaptureJob, shownPath } from './job.js';
import { checkpoint, type OpenCapture } from './open-capture.js';
import type { CaptureOptions } from './options.js';

/** A file that the agent's harness writes, and the name that it is sealed under. */
export interface UserLog {
  name: JsonLog;
  path: string;
}

/** How far a log has been read: its bytes and lines so far, and the last of those lines. */
interface Cursor {
  bytes: number;
  lines: number;
  last: Buffer;
}

/** What to make of a last line with no line end: leave it for later, take it if it is sound, or insist that it is. */
export type Tail = 'wait' | 'if-sound' | 'whole';

/** Adds a log's new lines to the episode, and says whether an unfinished one is left. @throws LogFault */
export type FollowedLog = (tail: Tail) => Promise<boolean>;

/** A log that cannot be sealed any further until its owner mends it. */
export class LogFault extends UsageError {}

const NEWLINE = Buffer.from('\n');
const START: Cursor = { bytes: 0, lines: 0, last: Buffer.alloc(0) };

/** The option that gives a log. */
export const optionFor = (name: string) => name.replace('.jsonl', '');

export const shownLog = (job: CaptureJob, { name, path }: UserLog) => shownPath(job, path, `log of ${optionFor(name)}`);

export function givenLogs({ inputs, requests }: CaptureOptions): UserLog[] {
  const given: [JsonLog, string | undefined][] = [
    [INPUT_EVENTS, inputs],
    [REQUESTS, requests],
  ];
  return given.flatMap(([name, path]) => (path === undefined ? [] : [{ name, path }]));
}

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

async function* bytesOf(path: string, start: number, length: number): AsyncGenerator<Buffer> {
  if (length > 0) yield* createReadStream(path, { start, end: start + length - 1, highWaterMark: 1 << 20 });
}

async function firstLine(path: string, start: number): Promise<Buffer | undefined> {
  for await (const [line] of splitLines(bytesOf(path, start, sizeOf(path) - start))) if (line) return line;
  return undefined;
}

function findFault({ name, path }: UserLog, line: Buffer, number: number): LogFault | undefined {
  try {
    checkLine(name, line, path, number);
    return undefined;
  } catch (error) {
    if (!(error instanceof EvidenceError)) throw error;
    decodeText(line, path);
    return new LogFault(error.message, { hint: 'Write one whole JSON object on each line.' });
  }
}

/** Hands on the sound lines after the cursor, byte for byte, and moves it. @throws LogFault at a bad one. */
async function readOn(log: UserLog, cursor: Cursor, tail: Tail, sink?: (lines: Buffer) => void): Promise<void> {
  const size = statSync(log.path).size;
  for await (const lines of splitLines(bytesOf(log.path, cursor.bytes, size - cursor.bytes))) {
    const sound: Buffer[] = [];
    try {
      for (const line of lines) {
        const open = cursor.bytes + line.length === size;
        if (open && tail === 'wait') return;
        const fault = findFault(log, line, cursor.lines + 1);
        if (fault && open && tail === 'if-sound') return;
        if (fault) throw fault;
        sound.push(line, NEWLINE);
        Object.assign(cursor, { bytes: cursor.bytes + line.length + 1, lines: cursor.lines + 1, last: line });
      }
    } finally {
      if (sound.length > 0) sink?.(Buffer.concat(sound));
    }
  }
}

async function readOrFault(log: UserLog, read: () => Promise<void>): Promise<void> {
  try {
    if (!statSync(log.path).isFile()) throw new LogFault(`Cannot read ${log.path}: it is not an ordinary file.`);
    await read();
  } catch (error) {
    if (error instanceof EvidenceError) throw new LogFault(error.message);
    throw errnoOf(error) ? new LogFault(`Cannot read ${log.path}: ${causeOf(error)}.`) : error;
  }
}

/** Reads a log without sealing it. @throws LogFault with the line and the cause. */
export function checkLog(log: UserLog, tail: Tail): Promise<void> {
  return readOrFault(log, () => readOn(log, { ...START }, tail));
}

/** The length of `sealed` from byte `from` on, if the user's file has the same at byte `at`, and otherwise 0. */
async function repeated(path: string, at: number, sealed: string, from: number): Promise<number> {
  const length = sizeOf(sealed) - from;
  // The last line end is not compared, since it may have been added in sealing.
  const digests = [bytesOf(path, at, length - 1), bytesOf(sealed, from, length - 1)].map(digestOfStream);
  const [theirs, ours] = await Promise.all(digests);
  return theirs === ours ? length : 0;
}

/** Finds where the lines that are not sealed yet begin, in the same file as before or in a new one. */
async function findPlace(capture: OpenCapture, { name, path }: UserLog): Promise<Cursor> {
  const { episode, state } = capture;
  const followed = state.logs[name] ?? { from: 0, stuck: false };
  const sealed = join(episode.folder, name);
  let skip = 0;
  // A harness that keeps one log has the earlier attempts' lines at its top, and those must not count twice.
  for (const { number } of state.display === undefined ? [] : episode.progress.attempts) {
    skip += await repeated(path, skip, join(episode.folder, 'attempts', `${number}`, name), 0);
  }
  const known = (await repeated(path, skip, sealed, 0)) || (await repeated(path, skip, sealed, followed.from));
  const theirs = await firstLine(path, skip);
  const ours = await firstLine(sealed, followed.from);
  if (known === 0 && theirs && ours?.equals(theirs)) {
    throw new LogFault(
      `${path} has changed in the part that is already sealed. Put that part back, or, if this is a new log, begin it with a blank line.`,
    );
  }
  state.logs[name] = { ...followed, from: sizeOf(sealed) - known };
  if (state.logs[name].from !== followed.from) checkpoint(capture);

  const cursor = { ...START, bytes: skip + known };
  for await (const lines of splitLines(bytesOf(path, 0, cursor.bytes))) {
    Object.assign(cursor, { lines: cursor.lines + lines.length, last: lines.at(-1) ?? cursor.last });
  }
  return cursor;
}

async function stillAt({ path }: UserLog, { bytes, last }: Cursor): Promise<boolean> {
  if (bytes === 0 || bytes - 1 > sizeOf(path)) return false;
  return (await digestOfStream(bytesOf(path, bytes - 1 - last.length, last.length))) === digestOf(last);
}

/**
 * Follows a log as it grows, is mended or is begun anew. Each call adds its new whole lines to the episode, each of
 * them once. A log that is not there yet has none. A call throws LogFault at a bad line, having added those before it.
 */
export function followLog(capture: OpenCapture, log: UserLog): FollowedLog {
  let cursor = { ...START };
  const mark = (stuck: boolean) => {
    capture.state.logs[log.name] = { from: capture.state.logs[log.name]?.from ?? 0, stuck };
  };
  mark(capture.state.logs[log.name]?.stuck ?? false);
  return async (tail) => {
    if (!existsSync(log.path)) return false;
    try {
      await readOrFault(log, async () => {
        capture.episode.append(log.name, '');
        // An editor empties a file for a moment as it saves it, and that is not a new log.
        if (sizeOf(log.path) === 0) return;
        if (!(await stillAt(log, cursor))) cursor = await findPlace(capture, log);
        await readOn(log, cursor, tail, (lines) => capture.episode.append(log.name, lines));
      });
      mark(false);
      return cursor.bytes < sizeOf(log.path);
    } catch (error) {
      mark(true);
      throw error;
    }
  };
}
