// The elements that Matroska is made of: an id, a length, and then that many bytes (RFC 8794).
import type { Peek } from './peek.js';

/** `start` is where its contents begin. A live recorder leaves the length open, and then `end` is infinite. */
export interface Element {
  id: number;
  start: number;
  end: number;
}

export const ID = {
  header: 0x1a45dfa3,
  docType: 0x4282,
  segment: 0x18538067,
  seekHead: 0x114d9b74,
  info: 0x1549a966,
  timestampScale: 0x2ad7b1,
  tracks: 0x1654ae6b,
  track: 0xae,
  trackNumber: 0xd7,
  trackType: 0x83,
  codec: 0x86,
  codecPrivate: 0x63a2,
  video: 0xe0,
  width: 0xb0,
  height: 0xba,
  tags: 0x1254c367,
  cues: 0x1c53bb6b,
  cluster: 0x1f43b675,
  timestamp: 0xe7,
  simpleBlock: 0xa3,
  blockGroup: 0xa0,
  block: 0xa1,
  blockDuration: 0x9b,
  referenceBlock: 0xfb,
  checksum: 0xbf,
  void: 0xec,
};

/** The first byte of an id or a length has a zero for each byte that follows it, and then a one. */
const widthOf = (byte = 0) => Math.clz32(byte) - 23;

/** Undefined where the bytes cannot begin an element. */
export function elementAt(peek: Peek, at: number): Element | undefined {
  const head = peek(at, 12);
  const idWidth = widthOf(head[0]);
  const width = widthOf(head[idWidth]);
  if (idWidth > 4 || width > 8 || idWidth + width > head.length) return undefined;
  let length = (head[idWidth] as number) & (0xff >> width);
  let isOpen = length === 0xff >> width;
  for (let n = idWidth + 1; n < idWidth + width; n++) {
    length = length * 256 + (head[n] as number);
    isOpen &&= head[n] === 0xff;
  }
  const start = at + idWidth + width;
  return { id: head.readUIntBE(0, idWidth), start, end: isOpen ? Number.POSITIVE_INFINITY : start + length };
}

/** The id and the length of an element, each of a fixed width. With no length, it lasts until the stream ends. */
export function elementHead(id: number, length?: number): Buffer {
  const idWidth = 4 - (Math.clz32(id) >> 3);
  const head = Buffer.allocUnsafe(idWidth + 8).fill(length === undefined ? 0xff : 0);
  head.writeUIntBE(id, 0, idWidth);
  head[idWidth] = 1;
  if (length !== undefined) head.writeUIntBE(length, idWidth + 2, 6);
  return head;
}

export function element(id: number, contents: Uint8Array): Buffer {
  return Buffer.concat([elementHead(id, contents.length), contents]);
}
