// Lists the packets of the plain Matroska that tickproof's chunks are, which costs far less than to start ffmpeg, and
// lets a decoder be given only the packets that it needs. A file with anything else in it is left to ffmpeg.
import { digestOf } from '../model/digest.js';
import type { Size } from '../model/region.js';
import { type Element, elementAt, ID } from './ebml.js';
import { type Peek, peekAt } from './peek.js';
import { dependentKeys, ROLE, type RoleReader, roleReader } from './roles.js';

/** A file's packets in the order in which they are decoded. */
export interface Packets {
  /** The contents of its one track's element. */
  track: Uint8Array;
  /** When each is shown, in milliseconds from the first. */
  times: Int32Array;
  offsets: Uint32Array;
  sizes: Uint32Array;
  roles: Uint8Array;
}

export interface PlainFile extends Size {
  codec: string;
  /** The same for two files that one decoder can take in turn. */
  settings: string;
  /** The first frame's own timestamp, in milliseconds. */
  origin: number;
  packets: Packets;
}

const CODECS = new Map([
  ['V_MPEG4/ISO/AVC', 'h264'],
  ['V_MPEGH/ISO/HEVC', 'hevc'],
  ['V_VP8', 'vp8'],
  ['V_VP9', 'vp9'],
  ['V_AV1', 'av1'],
]);
const FILLER = [ID.checksum, ID.void];
/** Its uid, lacing, name, language, default flag, frame length and most additions. None moves or changes a frame. */
const TRACK_LABELS = [0x73c5, 0x9c, 0x536e, 0x22b59c, 0x88, 0x23e383, 0x55ee];
/** Interlacing, field order, colour, and the width, height and unit of display. A crop is not among them. */
const VIDEO_LABELS = [0x9a, 0x9d, 0x55b0, 0x54b0, 0x54ba, 0x54b2];
/** The most that ffmpeg takes for the version of EBML, the widths of ids and of lengths, and the version of Matroska. */
const HEADER_LIMITS = [
  [0x42f7, 1],
  [0x42f2, 4],
  [0x42f3, 8],
  [0x4285, 3],
] as const;
const VIDEO_TRACK = 1;
const NANOSECONDS_A_STAMP = 1_000_000;
const MOST_TRACK_BYTES = 65_536;
/** The number of the track as a block writes it, and the flags that a block may have. */
export const FIRST_TRACK = 0x81;
export const KEY_FLAG = 0x80;
const DISCARDABLE_FLAG = 1;
export const BLOCK_HEAD_BYTES = 4;
/** A file may have this many elements for its frames so far, so that one full of filler is given up at once. */
const MOST_ELEMENTS = { atFirst: 1000, aFrame: 8 };
/** Far more than Matroska defines for any one element, and far fewer than would fill memory. */
const MOST_FIELDS = 64;
/** No encoder stores a frame further than this from its place in time. */
export const MOST_REORDERED = 32;

class NotPlain extends Error {}

function insist(isPlain: unknown): asserts isPlain {
  if (!isPlain) throw new NotPlain();
}

/** Undefined for any file but whole Matroska with one video track, of up to so many frames, each at its own time. */
export function readPlainMatroska(path: string, mostFrames: number): PlainFile | undefined {
  try {
    return peekAt(path, (peek, size) => readFile({ peek, mostFrames, elementsLeft: MOST_ELEMENTS.atFirst }, size));
  } catch (error) {
    if (error instanceof NotPlain) return undefined;
    throw error;
  }
}

interface Reader {
  peek: Peek;
  mostFrames: number;
  elementsLeft: number;
}

/** The elements that fill another exactly, less its filler. */
function* childrenOf(reader: Reader, { start, end }: Omit<Element, 'id'>): Generator<Element> {
  for (let at = start; at < end; ) {
    const child = elementAt(reader.peek, at);
    insist(child && child.end <= end && reader.elementsLeft-- > 0);
    if (!FILLER.includes(child.id)) yield child;
    at = child.end;
  }
}

/** A way to get each child, of which none may come twice. With `allowed`, there may be no others. */
function fieldsOf(reader: Reader, parent: Element | undefined, allowed?: number[]) {
  insist(parent);
  const fields = new Map<number, Element>();
  for (const child of childrenOf(reader, parent)) {
    insist(fields.size < MOST_FIELDS && !fields.has(child.id) && (!allowed || allowed.includes(child.id)));
    fields.set(child.id, child);
  }
  return (id: number) => fields.get(id);
}

function bytesOf({ peek }: Reader, field: Element | undefined): Buffer {
  insist(!field || field.end - field.start <= MOST_TRACK_BYTES);
  return field ? peek(field.start, field.end - field.start) : Buffer.alloc(0);
}

function numberOf(reader: Reader, field: Element | undefined): number {
  const bytes = bytesOf(reader, field);
  insist(bytes.length >= 1 && bytes.length <= 6);
  return bytes.readUIntBE(0, bytes.length);
}

function readFile(reader: Reader, size: number): PlainFile {
  insist(size < 2 ** 32);
  const [header, segment, more] = childrenOf(reader, { start: 0, end: size });
  insist(header?.id === ID.header && segment?.id === ID.segment && !more);
  const stated = fieldsOf(reader, header);
  insist(['matroska', 'webm'].includes(bytesOf(reader, stated(ID.docType)).toString()));
  insist(HEADER_LIMITS.every(([id, most]) => !stated(id) || numberOf(reader, stated(id)) <= most));

  let hasScale = false;
  let track: ReturnType<typeof readTrack> | undefined;
  const listed: Listed = { stamps: [], offsets: [], sizes: [], roles: [] };
  for (const part of childrenOf(reader, segment)) {
    if (part.id === ID.cluster) {
      insist(hasScale && track);
      readCluster(reader, part, track.roleOf, listed);
    } else if (part.id === ID.info) {
      insist(numberOf(reader, fieldsOf(reader, part)(ID.timestampScale)) === NANOSECONDS_A_STAMP);
      hasScale = true;
    } else if (part.id === ID.tracks) {
      insist(!track);
      track = readTrack(reader, fieldsOf(reader, part, [ID.track])(ID.track));
    } else insist([ID.seekHead, ID.tags, ID.cues].includes(part.id));
  }

  const { stamps, offsets, sizes, roles } = listed;
  const rising = Float64Array.from(stamps).sort();
  const origin = rising[0] ?? -1;
  insist(track && origin >= 0 && (rising.at(-1) as number) - origin < 2 ** 31);
  insist(rising.every((stamp, n) => stamp !== rising[n - 1]));
  const risingAt = (n: number) => rising[Math.max(0, Math.min(n, rising.length - 1))] as number;
  insist(stamps.every((stamp, n) => stamp >= risingAt(n - MOST_REORDERED) && stamp <= risingAt(n + MOST_REORDERED)));
  for (const place of dependentKeys(roles)) roles[place] = ROLE.bare;
  const { codec, settings, width, height, bytes } = track;
  const packets = {
    track: bytes,
    times: new Int32Array(stamps.map((stamp) => stamp - origin)),
    offsets: new Uint32Array(offsets),
    sizes: new Uint32Array(sizes),
    roles: new Uint8Array(roles),
  };
  return { codec, settings, width, height, origin, packets };
}

function readTrack(reader: Reader, entry: Element | undefined) {
  const own = [ID.trackNumber, ID.trackType, ID.codec, ID.codecPrivate, ID.video];
  const field = fieldsOf(reader, entry, [...own, ...TRACK_LABELS]);
  const video = fieldsOf(reader, field(ID.video), [ID.width, ID.height, ...VIDEO_LABELS]);
  const codec = CODECS.get(bytesOf(reader, field(ID.codec)).toString());
  insist(codec && numberOf(reader, field(ID.trackNumber)) === 1);
  insist(numberOf(reader, field(ID.trackType)) === VIDEO_TRACK);
  const codecPrivate = bytesOf(reader, field(ID.codecPrivate));
  return {
    codec,
    settings: digestOf(Buffer.concat([codecPrivate, bytesOf(reader, field(ID.video))])),
    width: numberOf(reader, video(ID.width)),
    height: numberOf(reader, video(ID.height)),
    bytes: new Uint8Array(bytesOf(reader, entry)),
    roleOf: roleReader(codec, codecPrivate),
  };
}

type Listed = Record<'stamps' | 'offsets' | 'sizes' | 'roles', number[]>;

function readCluster(reader: Reader, cluster: Element, roleOf: RoleReader, listed: Listed): void {
  let base: number | undefined;
  for (const child of childrenOf(reader, cluster)) {
    if (base === undefined) {
      insist(child.id === ID.timestamp);
      base = numberOf(reader, child);
      continue;
    }
    insist(listed.stamps.length < reader.mostFrames);
    reader.elementsLeft += MOST_ELEMENTS.aFrame;
    const inGroup =
      child.id === ID.blockGroup ? fieldsOf(reader, child, [ID.block, ID.blockDuration, ID.referenceBlock]) : undefined;
    const block = inGroup ? inGroup(ID.block) : child;
    insist(block && (inGroup || block.id === ID.simpleBlock) && block.end - block.start > BLOCK_HEAD_BYTES);
    const head = reader.peek(block.start, BLOCK_HEAD_BYTES);
    const flags = head[3] as number;
    insist(head[0] === FIRST_TRACK && (flags & ~(KEY_FLAG | DISCARDABLE_FLAG)) === 0);
    const isKey = inGroup ? !inGroup(ID.referenceBlock) : flags >= KEY_FLAG;
    const start = block.start + BLOCK_HEAD_BYTES;
    listed.stamps.push(base + head.readInt16BE(1));
    listed.offsets.push(start);
    listed.sizes.push(block.end - start);
    listed.roles.push(roleOf(reader.peek, start, block.end, isKey));
  }
}
