import type { Readable } from 'node:stream';
import { EvidenceError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import { fileUrl, runFfmpeg, unlessFileIsAtFault } from './ffmpeg.js';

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
  /** For each keyframe in turn, the place of the first with the same bytes, as far as that is known. */
  firstCopies?: Int32Array;
  /** The first frame's own timestamp, in milliseconds. */
  origin: number;
  width: number;
  height: number;
  /** The same for two chunks that one decoder can take in turn. */
  coding: string;
}

/** The codecs of screen recorders. */
export const CODECS = ['h264', 'hevc', 'vp8', 'vp9', 'av1', 'mpeg4', 'mpeg2video', 'mjpeg', 'ffv1'];
const MOST_FRAMES = LIMITS.videoSeconds * 120;
/** A still picture is encoded to the same keyframes again and again. Larger ones than this seldom repeat. */
const HASHED_KEY_BYTES = 100_000;
const KEY = 1;
/** An MP4's edit list leaves this packet out of the movie. */
const DISCARDED = 4;

interface Listing {
  header: Record<string, string>;
  msPerStamp: number;
  times: number[];
  keys: number[];
  /** The SHA-256 of small keyframes, by time. */
  hashes: Map<number, string>;
}

/**
 * Lists the frames of several chunks with one process, since starting ffmpeg costs more than reading a chunk.
 * `inOrder` is a guess that no frame is stored out of its order. It changes only the speed.
 * @throws EvidenceError, naming the first chunk that has no readable video.
 */
export async function indexFrames(chunks: readonly ChunkFile[], inOrder = false): Promise<FrameIndex[]> {
  // ffmpeg studies a few frames of each file to learn their order. If it needed to, the times will not rise.
  const quick = inOrder && chunks.every(({ demuxer }) => demuxer === 'matroska');
  const unprobed = quick ? await list(chunks, true) : undefined;
  const rising = ({ times }: Listing) => times.every((time, n) => time > (times[n - 1] ?? time - 1));
  const listings = unprobed?.every(rising) ? unprobed : await list(chunks, false);
  if (listings || chunks.length === 1) return chunks.map(({ file }, n) => toIndex(listings?.[n], file));
  const indexes = [];
  for (const chunk of chunks) indexes.push(...(await indexFrames([chunk])));
  return indexes;
}

async function list(chunks: readonly ChunkFile[], quick: boolean): Promise<Listing[] | undefined> {
  const reading = ['-max_pixels', `${LIMITS.framePixels}`, ...(quick ? ['-nofind_stream_info'] : [])];
  const inputs = chunks.map(({ path, demuxer }) => ({ source: fileUrl(path), format: demuxer, options: reading }));
  const maps = chunks.flatMap((_, n) => ['-map', `${n}:V:0`]);
  const copy = [...maps, '-copyts', '-c', 'copy', '-copyinkf', '-max_interleave_delta', '1', '-flush_packets', '0'];
  // Unprobed, ffmpeg guesses when each frame is decoded, and would move a frame that it guessed too late.
  const inTurn = 'setts=pts=PTS:dts=PTS';
  const smallKeys = `${inTurn},noise=amount=0:drop=not(key)+gt(size\\,${HASHED_KEY_BYTES})`;
  const outputs = [
    { target: 'pipe:1', options: [...copy, ...(quick ? ['-bsf:v', inTurn] : []), '-f', 'framecrc'] },
    ...(quick ? [{ target: 'pipe:3', options: [...copy, '-bsf:v', smallKeys, '-f', 'framehash'] }] : []),
  ];
  try {
    const { output: listings, side } = await runFfmpeg({ inputs, outputs }, readListings);
    for (const [, stream, pts, hash = ''] of side.matchAll(/^(\d+),[^,]+,([^,]+),[^,]+,[^,]+, (\w{64})$/gm)) {
      const listing = listings[Number(stream)];
      listing?.hashes.set(toMillisecond(Number(pts) * listing.msPerStamp), hash);
    }
    return listings;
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
  const listing: Listing = listings[Number(stream)] ?? {
    header: {},
    msPerStamp: 0,
    times: [],
    keys: [],
    hashes: new Map(),
  };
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
  const keys = fromOrigin(Float64Array.from(listing.keys).sort());
  const firsts = new Map<string | undefined, number>();
  const firstCopies = keys.map((key, n) => {
    const hash = listing.hashes.get(key + origin);
    if (hash && !firsts.has(hash)) firsts.set(hash, n);
    return firsts.get(hash) ?? n;
  });
  return {
    times: fromOrigin(stamps),
    keys,
    firstCopies,
    origin,
    width,
    height,
    coding: [codec, width, height, extradata, tb].join(),
  };
}
