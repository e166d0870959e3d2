import { createReadStream, createWriteStream, readFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { digestOf, digestOfStream } from '../model/digest.js';
import { EvidenceError, errnoOf, ProblemError, UnscoredError } from '../model/errors.js';
import type { Files } from '../model/files.js';
import { describeBytes, LIMITS } from '../model/limits.js';
import { makeScratch } from '../system/scratch.js';
import { causeOf } from '../system/user-file.js';
import type { Entry, Source } from './source.js';
import { readZipped, streamZipped } from './zipped.js';

/** Up to this size, reading a file whole is quicker than streaming it. */
const SMALL_BYTES = 4 * 1024 * 1024;
const PIECE_BYTES = 1024 * 1024;

/** A file in pieces that are each written over by the next, which leaves no garbage to collect. */
async function* readOver(path: string): AsyncGenerator<Buffer> {
  const file = await open(path);
  const piece = Buffer.allocUnsafe(PIECE_BYTES);
  try {
    for (let read = await file.read(piece); read.bytesRead > 0; read = await file.read(piece)) {
      yield piece.subarray(0, read.bytesRead);
    }
  } finally {
    await file.close();
  }
}

/** A system error is the verifier's trouble. Any other is in the evidence. */
function unreadable(file: string, error: unknown): ProblemError {
  if (error instanceof ProblemError) return error;
  const message = `${file} cannot be read: ${causeOf(error)}.`;
  return errnoOf(error)
    ? new UnscoredError('verifier-fault', message, { file })
    : new EvidenceError('malformed', message, { file });
}

/** @throws EvidenceError for a file that is over its limit. */
export function checkSize(file: string, size: number, limitBytes: number): void {
  if (size <= limitBytes) return;
  const message = `${file} is ${describeBytes(size)}, over the limit of ${describeBytes(limitBytes)}.`;
  throw new EvidenceError('too-large', message, { file });
}

/** The one reader of folders and zips. `scratch` is where a zipped file is unpacked for a program to read. */
export function filesOf(source: Source, scratch?: string): Files {
  const entries = new Map(source.entries.map((entry) => [entry.name, entry]));
  const digests = new Map<string, Promise<string>>();

  function entryOf(file: string): Entry {
    const entry = entries.get(file);
    if (!entry) throw new EvidenceError('file-missing', `${file} is missing.`, { file });
    return entry;
  }

  function readWhole(entry: Entry): Buffer {
    try {
      if (entry.kind === 'unreadable') throw new Error(entry.cause);
      if (entry.kind === 'held') return Buffer.from(entry.base64, 'base64');
      if (entry.kind === 'file') return readFileSync(`${source.path}/${entry.path}`);
      return readZipped(source.path, entry.span, entry.size);
    } catch (error) {
      throw unreadable(entry.name, error);
    }
  }

  async function* readPieces(entry: Entry): AsyncGenerator<Buffer> {
    try {
      if (entry.kind === 'file') yield* createReadStream(join(source.path, entry.path), { highWaterMark: PIECE_BYTES });
      else if (entry.kind === 'zipped') yield* streamZipped(source.path, entry.span, entry.size);
      else yield readWhole(entry);
    } catch (error) {
      throw unreadable(entry.name, error);
    }
  }

  async function hashEntry(entry: Entry): Promise<string> {
    checkSize(entry.name, entry.size, LIMITS.fileBytes);
    if (entry.kind === 'file' && entry.size > PIECE_BYTES) {
      return digestOfStream(readOver(join(source.path, entry.path))).catch((error: unknown) => {
        throw unreadable(entry.name, error);
      });
    }
    return entry.size <= SMALL_BYTES ? digestOf(readWhole(entry)) : digestOfStream(readPieces(entry));
  }

  return {
    sizes: new Map(source.entries.map(({ name, size }) => [name, size])),
    read(file, limitBytes) {
      const entry = entryOf(file);
      checkSize(file, entry.size, limitBytes);
      return readWhole(entry);
    },
    stream: (file) => Readable.from(readPieces(entryOf(file)), { objectMode: false }),
    async digest(file) {
      const digest = digests.get(file) ?? hashEntry(entryOf(file));
      digests.set(file, digest);
      return digest;
    },
    async openPath(file) {
      const entry = entryOf(file);
      if (entry.kind === 'file') return { path: join(source.path, entry.path), close() {} };
      const folder = makeScratch(scratch);
      try {
        const path = join(folder.path, basename(file));
        await pipeline(readPieces(entry), createWriteStream(path));
        return { path, close: folder.remove };
      } catch (error) {
        folder.remove();
        throw error;
      }
    },
  };
}
