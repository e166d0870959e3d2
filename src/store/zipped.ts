import { closeSync, createReadStream, openSync } from 'node:fs';
import { pipeline } from 'node:stream';
import { crc32, createInflateRaw, inflateRawSync } from 'node:zlib';
import { type ReadAt, readingAhead } from './read-ahead.js';
import type { ZipSpan } from './source.js';

const LOCAL_HEADER_BYTES = 30;
const LOCAL_HEADER_MARK = 0x04034b50;

const damaged = () => new Error('its bytes in the zip are damaged');

const readers = new Map<string, ReadAt>();

/** An episode reads its many small members in one go, so the zip stays open until this turn of the event loop ends. */
function opened(zip: string): ReadAt {
  const known = readers.get(zip);
  if (known) return known;
  const descriptor = openSync(zip, 'r');
  const reader = readingAhead(descriptor);
  readers.set(zip, reader);
  process.nextTick(closeZip, zip, descriptor);
  return reader;
}

function closeZip(zip: string, descriptor: number): void {
  readers.delete(zip);
  closeSync(descriptor);
}

function readAt(zip: string, position: number, length: number): Buffer {
  const bytes = opened(zip)(position, length);
  if (bytes.length < length) throw damaged();
  return bytes;
}

function dataStart(zip: string, span: ZipSpan): number {
  const header = readAt(zip, span.offset, LOCAL_HEADER_BYTES);
  if (header.readUInt32LE(0) !== LOCAL_HEADER_MARK) throw damaged();
  return span.offset + LOCAL_HEADER_BYTES + header.readUInt16LE(26) + header.readUInt16LE(28);
}

/** Where the bytes after a member start. @throws where its header is damaged. */
export const endOfSpan = (zip: string, span: ZipSpan) => dataStart(zip, span) + span.packedSize;

/** A member's bytes. Reading them directly is several times quicker than a stream for the many small ones. */
export function readZipped(zip: string, span: ZipSpan, size: number): Buffer {
  // Deflate adds only a few bytes to a block that it cannot shrink.
  if (span.packedSize > 2 * size + 1024) throw damaged();
  let bytes = readAt(zip, dataStart(zip, span), span.packedSize);
  try {
    const room = { maxOutputLength: size + 1, chunkSize: Math.max(64, size + 1) };
    bytes = span.deflated ? inflateRawSync(bytes, room) : Buffer.from(bytes);
  } catch {
    throw damaged();
  }
  if (bytes.length !== size || crc32(bytes) !== span.crc) throw damaged();
  return bytes;
}

export async function* streamZipped(zip: string, span: ZipSpan, size: number): AsyncGenerator<Buffer> {
  const start = dataStart(zip, span);
  let seen = 0;
  let crc = 0;
  if (span.packedSize > 0) {
    const packed = createReadStream(zip, { start, end: start + span.packedSize - 1, highWaterMark: 1 << 20 });
    const pieces = span.deflated ? pipeline(packed, createInflateRaw({ chunkSize: 1 << 18 }), () => {}) : packed;
    try {
      for await (const piece of pieces) {
        seen += piece.length;
        if (seen > size) break;
        crc = crc32(piece, crc);
        yield piece;
      }
    } catch {
      throw damaged();
    }
  }
  if (seen !== size || crc !== span.crc) throw damaged();
}
