import type { Readable } from 'node:stream';
import { EvidenceError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import { fileUrl, runFfmpeg, unlessFileIsAtFault } from './ffmpeg.js';
import { type Packets, type PlainFile, readPlainMatroska } from './matroska.js';
import { ROLE } from './roles.js';

/** A chunk on disk. `file` is its name in messages. */
export interface ChunkFile {
  path: string;
  file: string;
  demuxer: string;
}

/** What a chunk's packets say, with nothing decoded. */
export interface FrameIndex {
  /** Each frame's time in milliseconds from the first, rising. Packets in one millisecond are one frame. */
  times: Int32Array;
  /** Those of them that are marked as keyframes. */
  keys: Int32Array;
  /** The first frame's own timestamp, in milliseconds. */
  origin: number;
  width: number;
  height: number;
  /** The same for two chunks that one decoder can take in turn. */
  coding: string;
  /** Where each packet lies, if the file is plain Matroska. */
  packets?: Packets;
}

/** The codecs of screen recorders. */
export const CODECS = ['h264', 'hevc', 'vp8', 'vp9', 'av1', 'mpeg4', 'mpeg2video', 'mjpeg', 'ffv1'];
const MOST_FRAMES = LIMITS.videoSeconds * 120;
/** The thread does nothing else while it lists a file itself, so a longer one is left to ffmpeg. */
const MOST_PLAIN_FRAMES = 1_000_000;
const KEY = 1;
/** An MP4's edit list leaves this packet out of the movie. */
const DISCARDED = 4;

interface Listing {
  header: Record<string, string>;
  msPerStamp: number;
  times: number[];
  keys: number[];
}

/**
 * Lists the frames of each chunk.
 * @throws EvidenceError, naming a chunk that has no readable video.
 */
export async function indexFrames(chunks: readonly ChunkFile[]): Promise<FrameIndex[]> {
  const plain = chunks.map(({ path, demuxer }) => {
    const file = demuxer === 'matroska' ? readPlainMatroska(path, MOST_PLAIN_FRAMES) : undefined;
    return file && isWithinLimits(file) ? indexOfPlain(file) : undefined;
  });
  const others = await indexWithFfmpeg(chunks.filter((_, n) => !plain[n]));
  return plain.map((index) => index ?? (others.shift() as FrameIndex));
}

function isWithinLimits({ width, height, packets: { times } }: PlainFile): boolean {
  const isShort = times.every((time) => time <= LIMITS.videoSeconds * 1000);
  return isShort && width * height > 0 && width * height <= LIMITS.framePixels;
}

function indexOfPlain({ codec, settings, ...rest }: PlainFile): FrameIndex {
  const { times, roles } = rest.packets;
  const keys = times.filter((_, n) => (roles[n] as number) & ROLE.key).sort();
  return { ...rest, times: times.toSorted(), keys, coding: `${codec},${settings}` };
}

/** The same for any container, with one process, since starting ffmpeg costs more than reading a chunk. */
export async function indexWithFfmpeg(chunks: readonly ChunkFile[]): Promise<FrameIndex[]> {
  const listings = chunks.length > 0 ? await list(chunks) : [];
  if (listings || chunks.length === 1) return chunks.map(({ file }, n) => toIndex(listings?.[n], file));
  const indexes = [];
  for (const chunk of chunks) indexes.push(...(await indexWithFfmpeg([chunk])));
  return indexes;
}

async function list(chunks: readonly ChunkFile[]): Promise<Listing[] | undefined> {
  const reading = ['-max_pixels', `${LIMITS.framePixels}`];
  const inputs = chunks.map(({ path, demuxer }) => ({ source: fileUrl(path), format: demuxer, options: reading }));
  const maps = chunks.flatMap((_, n) => ['-map', `${n}:V:0`]);
  const copy = [...maps, '-copyts', '-c', 'copy', '-copyinkf', '-max_interleave_delta', '1', '-flush_packets', '0'];
  const outputs = [{ target: 'pipe:1', options: [...copy, '-f', 'framecrc'] }];
  try {
    return (await runFfmpeg({ inputs, outputs }, readListings)).output;
  } catch (error) {
    unlessFileIsAtFault(error);
    return undefined;
  }
}

async function readListings(stdout: Readable): Promise<Listing[]> {
  const listings: Listing[] = [];
  let rest = '';
  for await (const piece of stdout.setEncoding('latin1')) {
    const lines = (rest + piece).split('\n');
    rest = lines.pop() ?? '';
    for (const line of lines) {
      if (line.startsWith('#')) readHeader(line, listings);
      else readPacket(line, listings);
    }
  }
  return listings;
}

/** Such as `#tb 0: 1/1000`. */
function readHeader(line: string, listings: Listing[]): void {
  const [, name, stream, value = ''] = /^#(\w+) (\d+): *(.*)/.exec(line) ?? [];
  if (name === undefined) return;
  const listing: Listing = listings[Number(stream)] ?? { header: {}, msPerStamp: 0, times: [], keys: [] };
  listings[Number(stream)] = listing;
  listing.header[name] = value;
  if (name !== 'tb') return;
  const [over = 0, under = 1] = value.split('/').map(Number);
  listing.msPerStamp = (1000 * over) / under;
}

/** The stream, two timestamps, duration, size and checksum, then the flags unless they say only "keyframe". */
function readPacket(line: string, listings: Listing[]): void {
  const [stream, , pts, , , , marks = ''] = line.split(',', 7);
  const listing = listings[Number(stream)];
  const flags = marks.startsWith(' F=') ? Number(marks.slice(3)) : KEY;
  const stamp = Number(pts);
  // A packet without a timestamp is listed at -2^63.
  if (!listing || flags & DISCARDED || !Number.isSafeInteger(stamp)) return;
  const time = toMillisecond(stamp * listing.msPerStamp);
  if (listing.times.push(time) > MOST_FRAMES) {
    throw new EvidenceError('too-large', `A video chunk has more than ${MOST_FRAMES} frames.`);
  }
  if (flags & KEY) listing.keys.push(time);
}

/** Rounds as ffmpeg does when it changes a time base: halves away from zero. */
function toMillisecond(time: number): number {
  return Math.sign(time) * Math.floor(Math.abs(time) + 0.5 + 1e-6) + 0;
}

function toIndex(listing: Listing | undefined, file: string): FrameIndex {
  const [width = 0, height = 0] = listing?.header.dimensions?.split('x').map(Number) ?? [];
  if (!listing?.times.length || !width || !height) {
    throw new EvidenceError('video-damaged', `${file} holds no video that can be read. It may be cut short.`, { file });
  }
  const { codec_id: codec = '', extradata, tb } = listing.header;
  if (!CODECS.includes(codec)) {
    const message = `${file} is not in a codec that tickproof reads (${CODECS.join(', ')}).`;
    throw new EvidenceError('malformed', message, { file, hint: 'Encode it as H.264.' });
  }
  const stamps = Float64Array.from(listing.times).sort();
  const origin = stamps[0] ?? 0;
  if (width * height > LIMITS.framePixels || (stamps.at(-1) ?? 0) - origin > LIMITS.videoSeconds * 1000) {
    const message = `${file} has pictures of more than ${LIMITS.framePixels} pixels, or lasts more than ${LIMITS.videoSeconds} seconds.`;
    throw new EvidenceError('too-large', message, { file });
  }
  const fromOrigin = (sorted: Float64Array) =>
    Int32Array.from(sorted.filter((time, n) => time !== sorted[n - 1]).map((time) => time - origin));
  return {
    times: fromOrigin(stamps),
    keys: fromOrigin(Float64Array.from(listing.keys).sort()),
    origin,
    width,
    height,
    coding: [codec, width, height, extradata, tb].join(),
  };
}
