import { statSync } from 'node:fs';
import { UsageError } from '../../model/errors.js';
import { elementAt, ID } from '../ebml.js';
import { surveyMp4 } from '../mp4.js';
import { type Peek, peekAt } from '../peek.js';

const FIRST_BOXES = ['ftyp', 'moov', 'mdat', 'free', 'skip', 'wide', 'styp'];
const TS_SYNC = 0x47;
/** Cameras and Blu-ray put a timecode of four bytes before each packet. */
const TS_PACKETS = [188, 192];
const FLV_HEADER_BYTES = 13;
/** Enough for the longest head, an Ogg page's. */
const PIECE_HEAD_BYTES = 282;

/** Whether sound elements fill the segment. One of unknown size, as live recorders write, is entered too. */
function isWholeMatroska(peek: Peek, size: number): boolean {
  let at = 0;
  let end = size;
  while (at < end) {
    const element = elementAt(peek, at);
    if (!element) return false;
    const isOpen = element.end === Number.POSITIVE_INFINITY;
    if (element.id === ID.segment && !isOpen) end = element.end;
    at = isOpen || element.id === ID.segment ? element.start : element.end;
  }
  return at === end && end <= size;
}

/** @throws UsageError for one that has no index, which nothing that ffmpeg can do will mend. */
function isWholeMp4(peek: Peek, size: number): boolean {
  const { hasIndex, isWhole } = surveyMp4(peek, size);
  if (hasIndex) return isWhole;
  throw new UsageError(
    'it is cut short or still being written, and has no index, which a recorder adds when it stops',
    {
      hint: 'Let the recorder finish. If it crashed, ffmpeg cannot read the file, but a repair tool such as untrunc may. Matroska outlasts a crash.',
    },
  );
}

/** Whether pieces that each state their own length fill the file, from `start` on. */
function isFilled(peek: Peek, size: number, start: number, lengthOf: (head: Buffer) => number): boolean {
  let at = start;
  while (at < size) {
    const length = lengthOf(Buffer.concat([peek(at, PIECE_HEAD_BYTES)], PIECE_HEAD_BYTES));
    if (length < 8) return false;
    at += length;
  }
  return at === size;
}

const riffLength = (head: Buffer) => 8 + head.readUInt32LE(4) + (head.readUInt32LE(4) % 2);
const flvTagLength = (head: Buffer) => 15 + head.readUIntBE(1, 3);
const asfObjectLength = (head: Buffer) => Number(head.readBigUInt64LE(16));
const oggPageLength = (head: Buffer) =>
  head.subarray(27, 27 + head.readUInt8(26)).reduce((sum, segment) => sum + 1 + segment, 27);

const tsPacketOf = (head: Buffer) =>
  TS_PACKETS.find((length) => [0, 1, 2].every((n) => head[(n + 1) * length - 188] === TS_SYNC));
const startsWith = (hex: string) => (head: Buffer) => head.toString('hex', 0, hex.length / 2) === hex;

interface Container {
  demuxer: string;
  name: string;
  recognises(head: Buffer): boolean;
  isWhole(peek: Peek, size: number, head: Buffer): boolean;
}

const CONTAINERS: Container[] = [
  {
    demuxer: 'mov',
    name: 'MP4',
    recognises: (head) => FIRST_BOXES.includes(head.toString('latin1', 4, 8)),
    isWhole: isWholeMp4,
  },
  { demuxer: 'matroska', name: 'Matroska, WebM', recognises: startsWith('1a45dfa3'), isWhole: isWholeMatroska },
  {
    demuxer: 'avi',
    name: 'AVI',
    recognises: (head) => /^RIFF.{4}AVI /s.test(head.toString('latin1', 0, 12)),
    isWhole: (peek, size) => isFilled(peek, size, 0, riffLength),
  },
  {
    demuxer: 'flv',
    name: 'FLV',
    recognises: startsWith('464c5601'),
    isWhole: (peek, size) => isFilled(peek, size, FLV_HEADER_BYTES, flvTagLength),
  },
  {
    demuxer: 'asf',
    name: 'WMV',
    recognises: startsWith('3026b2758e66cf11'),
    isWhole: (peek, size) => isFilled(peek, size, 0, asfObjectLength),
  },
  {
    demuxer: 'ogg',
    name: 'Ogg',
    recognises: startsWith('4f676753'),
    isWhole: (peek, size) => isFilled(peek, size, 0, oggPageLength),
  },
  // It states no length.
  { demuxer: 'mpeg', name: 'MPEG-PS', recognises: startsWith('000001ba'), isWhole: () => true },
  {
    demuxer: 'mpegts',
    name: 'MPEG-TS',
    recognises: (head) => tsPacketOf(head) !== undefined,
    isWhole: (peek, size, head) => size % (tsPacketOf(head) ?? 0) === 0 && peek(size - 188, 1)[0] === TS_SYNC,
  },
];

function identify(peek: Peek, size: number): string {
  const head = peek(0, 1024);
  const container = CONTAINERS.find(({ recognises }) => recognises(head));
  if (!container) {
    throw new UsageError(`it is not an ${CONTAINERS.map(({ name }) => name).join(', ')} file`, {
      hint: 'If it is a video, "ffmpeg -i FILE video.mkv" converts it.',
    });
  }
  if (container.isWhole(peek, size, head)) return container.demuxer;
  const hint = 'If there is no whole copy, "ffmpeg -i CUT -c copy whole.mkv" may save what there is.';
  throw new UsageError('it is cut short, damaged or still being written', { hint });
}

/**
 * The demuxer for a recording, by its bytes. ffmpeg reads a file that is cut short without complaint, so the
 * container's own lengths are checked here.
 * @throws an Error whose message is the cause.
 */
export function detectContainer(path: string): string {
  if (!statSync(path).isFile()) throw new Error('it is not an ordinary file');
  return peekAt(path, (peek, size) => {
    if (size === 0) throw new Error('it is empty');
    return identify(peek, size);
  });
}
