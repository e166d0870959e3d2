import type { Size } from '../model/region.js';
import type { Peek } from './peek.js';

/** `start` is where its contents begin. In a damaged file, `end` may lie before that or past the file's end. */
interface Box {
  type: string;
  start: number;
  end: number;
  /** Its length is given in 64 bits, or as "all the rest". */
  isLong: boolean;
}

const HEADER_BYTES = 8;
const LONG_HEADER_BYTES = 16;

/** The boxes that follow one another from the start of `size` bytes, up to the first with an impossible length. */
function* walkBoxes(peek: Peek, size: number): Generator<Box> {
  for (let at = 0; at + HEADER_BYTES <= size; ) {
    const header = peek(at, LONG_HEADER_BYTES);
    const given = header.readUInt32BE(0);
    const isWide = given === 1 && header.length === LONG_HEADER_BYTES;
    const end = at + (isWide ? Number(header.readBigUInt64BE(8)) : given || size - at);
    const start = at + (isWide ? LONG_HEADER_BYTES : HEADER_BYTES);
    yield { type: header.toString('latin1', 4, 8), start, end, isLong: isWide || given === 0 };
    if (end < start) return;
    at = end;
  }
}

/** Whether the file has all of its index, and whether its top-level boxes fill it, with that among them. */
export function surveyMp4(peek: Peek, size: number): { hasIndex: boolean; isWhole: boolean } {
  let hasIndex = false;
  for (const { type, start, end } of walkBoxes(peek, size)) {
    // Some phones add a trailer that is not a box.
    if (!/^[\w ]{4}$/.test(type)) break;
    if (end < start || end > size) return { hasIndex, isWhole: false };
    hasIndex ||= type === 'moov';
  }
  return { hasIndex, isWhole: hasIndex };
}

/** The contents of the first box of that type. Undefined unless boxes with plain lengths fill `bytes` exactly. */
function findBox(bytes: Buffer | undefined, type: string): Buffer | undefined {
  if (!bytes) return undefined;
  let found: Box | undefined;
  let filled = 0;
  for (const box of walkBoxes((at, length) => bytes.subarray(at, at + length), bytes.length)) {
    if (box.isLong || box.end < box.start) return undefined;
    if (box.type === type) found ??= box;
    filled = box.end;
  }
  return found && filled === bytes.length ? bytes.subarray(found.start, found.end) : undefined;
}

/** What a small MP4's index says of its first track, without the cost of starting ffmpeg. Null if it is not whole. */
export function describeMp4(bytes: Buffer): (Size & { frames: number }) | null {
  const table = ['moov', 'trak', 'mdia', 'minf', 'stbl'].reduce<Buffer | undefined>(findBox, bytes);
  const sizes = findBox(table, 'stsz');
  const coding = findBox(table, 'stsd');
  if (!findBox(bytes, 'mdat') || !sizes || sizes.length < 12 || !coding || coding.length < 44) return null;
  return { frames: sizes.readUInt32BE(8), width: coding.readUInt16BE(40), height: coding.readUInt16BE(42) };
}
