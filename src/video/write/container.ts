import { closeSync, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { UsageError } from '../../model/errors.js';
import { isWholeMp4, type Peek } from '../mp4.js';

export type Demuxer = 'mov' | 'matroska' | 'mpegts';

const FIRST_BOXES = ['ftyp', 'moov', 'mdat', 'free', 'skip', 'wide', 'styp'];
const EBML = '1a45dfa3';
const SEGMENT = '18538067';
const TS_SYNC = 0x47;
/** Cameras and Blu-ray put a timecode of four bytes before each packet. */
const TS_PACKETS = [188, 192];

/** Whether sound elements fill the segment. One of unknown size, as live recorders write, is entered too. */
function isWholeMatroska(peek: Peek, size: number): boolean {
  const widthOf = (byte = 0) => Math.clz32(byte) - 23;
  let at = 0;
  let end = size;
  while (at < end) {
    const head = peek(at, 12);
    const idWidth = widthOf(head[0]);
    const width = widthOf(head[idWidth]);
    if (idWidth > 4 || width > 8 || idWidth + width > head.length) return false;
    const unknown = (1n << BigInt(7 * width)) - 1n;
    const length = BigInt(`0x${head.toString('hex', idWidth, idWidth + width)}`) & unknown;
    at += idWidth + width;
    if (length === unknown) continue;
    if (head.toString('hex', 0, 4) === SEGMENT) end = at + Number(length);
    else at += Number(length);
  }
  return at === end && end <= size;
}

function inspect(peek: Peek, size: number): { demuxer: Demuxer; whole: boolean } | undefined {
  const head = peek(0, 1024);
  if (head.toString('hex', 0, 4) === EBML) return { demuxer: 'matroska', whole: isWholeMatroska(peek, size) };
  if (FIRST_BOXES.includes(head.toString('latin1', 4, 8))) return { demuxer: 'mov', whole: isWholeMp4(peek, size) };
  const packet = TS_PACKETS.find((length) => [0, 1, 2].every((n) => head[(n + 1) * length - 188] === TS_SYNC));
  if (packet === undefined) return undefined;
  return { demuxer: 'mpegts', whole: size % packet === 0 && peek(size - 188, 1)[0] === TS_SYNC };
}

/**
 * The demuxer for a recording, by its bytes. ffmpeg reads a file that is cut short without complaint, so the
 * container's own lengths are checked here.
 * @throws an Error whose message is the cause.
 */
export function detectContainer(path: string): Demuxer {
  if (!statSync(path).isFile()) throw new Error('it is not an ordinary file');
  const descriptor = openSync(path, 'r');
  try {
    const { size } = fstatSync(descriptor);
    if (size === 0) throw new Error('it is empty');
    const found = inspect((at, length) => {
      const bytes = Buffer.alloc(length);
      return bytes.subarray(0, readSync(descriptor, bytes, 0, length, at));
    }, size);
    if (!found) throw new Error('it is not an MP4, Matroska, WebM or MPEG-TS file');
    if (found.whole) return found.demuxer;
    const hint = 'If there is no whole copy, "ffmpeg -i CUT -c copy whole.mkv" may save what there is.';
    throw new UsageError('it is cut short, damaged or still being written', { hint });
  } finally {
    closeSync(descriptor);
  }
}
