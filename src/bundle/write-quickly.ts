import { createWriteStream } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { ZipFile } from 'yazl';
import type { BundleContents } from '../formats/format.js';
import type { Files } from '../model/files.js';
import { commentFor, isPacked, MEMBER_DATE, MEMBER_MODE, SMALL_BYTES } from './members.js';

/**
 * As `writeZip`, in about half the time over a run's many small logs. It uses Node's own zlib, so the bytes repeat only
 * under one release of Node.
 */
export async function writeZipQuickly(path: string, files: Files, { names, replaced }: BundleContents): Promise<void> {
  const zip = new ZipFile();
  const output = zip.outputStream as Readable;
  const fail = (error: Error) => void output.destroy(error);
  zip.on('error', fail);

  async function* piecesOf(name: string, size: number): AsyncGenerator<Buffer> {
    if (replaced?.has(name) || size <= SMALL_BYTES) yield replaced?.get(name) ?? files.read(name, SMALL_BYTES);
    else yield* files.stream(name);
  }

  for (const name of new Set(names)) {
    const size = replaced?.get(name)?.length ?? files.sizes.get(name) ?? 0;
    const member = { size, mtime: MEMBER_DATE, mode: MEMBER_MODE, forceDosTimestamp: true };
    zip.addReadStreamLazy(name, { ...member, compressionLevel: isPacked(name) ? 0 : 1 }, (give) =>
      give(null, Readable.from(piecesOf(name, size)).on('error', fail)),
    );
  }
  zip.end({ comment: commentFor(names), forceZip64Format: false });
  await pipeline(output, createWriteStream(path, { highWaterMark: SMALL_BYTES }));
}
