import { UsageError } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import { type FfmpegInput, runFfprobe } from '../ffmpeg.js';
import { CODECS } from '../frame-index.js';
import type { Packet } from './spans.js';

const FIELDS = [
  'stream=codec_name,width,height,time_base',
  'stream_side_data=displaymatrix',
  'packet=pts,dts,size,flags',
  'packet_side_data=side_data_type',
].join(':');

/** The matrix that turns or mirrors the picture has a, b, u in its first row and c, d, v in its second. */
function isUpright(listing: string): boolean {
  const [, a = 1, b = 0, c = 0, d = 1] =
    /0{8}: +(\S+) +(\S+).*\s+0{7}1: +(\S+) +(\S+)/.exec(listing)?.map(Number) ?? [];
  return a > 0 && d > 0 && b === 0 && c === 0;
}

/** Which of a recording's video tracks is graded: the one marked as the default, or of several the largest. */
async function chooseTrack(input: FfmpegInput): Promise<{ track: number; tracks: number }> {
  const fields = 'stream=width,height:stream_disposition=default';
  const listing = await runFfprobe(input, ['-select_streams', 'V', '-show_entries', fields, '-of', 'json']);
  const streams: { width?: number; height?: number; disposition?: { default: number } }[] =
    JSON.parse(listing).streams ?? [];
  const [best] = streams
    .map(({ width = 0, height = 0, disposition }, track) => ({
      track,
      pixels: width * height,
      marked: disposition?.default ?? 0,
    }))
    .sort((a, b) => b.marked - a.marked || b.pixels - a.pixels);
  if (!best) throw new Error('it has no video');
  return { track: best.track, tracks: streams.length };
}

/** Nearly every recording has one video track, and then one listing is enough. */
async function listTrack(input: FfmpegInput): Promise<{ listing: string; track: number; tracks: number }> {
  const list = (streams: string) =>
    runFfprobe(input, ['-select_streams', streams, '-show_entries', FIELDS, '-of', 'csv']);
  const listing = await list('V');
  if ((listing.match(/^stream,/gm)?.length ?? 0) <= 1) return { listing, track: 0, tracks: 1 };
  const chosen = await chooseTrack(input);
  return { ...chosen, listing: await list(`V:${chosen.track}`) };
}

/**
 * Lists the video track that is graded, from its first keyframe on, since nothing before that can be decoded.
 * `copyable` says whether those packets, copied into Matroska, are a video that grading sees as a player would.
 * @throws an Error whose message is the cause.
 */
export async function probe(
  input: FfmpegInput,
): Promise<{ track: number; tracks: number; packets: Packet[]; copyable: boolean }> {
  const { listing, track, tracks } = await listTrack(input);
  const [, codec = '', ...numbers] = /^stream,(\w+),(\d+),(\d+),(\d+)\/(\d+)/m.exec(listing) ?? [];
  const [width = 0, height = 0, over = 0, under = 1] = numbers.map(Number);
  if (width * height === 0) throw new Error('it has no video');
  if (width * height > LIMITS.framePixels) throw new Error(`its pictures have more than ${LIMITS.framePixels} pixels`);

  const msPerStamp = (1000 * over) / under;
  const packets: Packet[] = [];
  let timed = true;
  let decoded = Number.NEGATIVE_INFINITY;
  for (const [, pts, dts, size, flags = ''] of listing.matchAll(/^packet,([^,]+),([^,]+),(\d+),(\w+)/gm)) {
    // AVI stores only when a frame is decoded, which is near enough to encode it again by.
    const time = Number(pts === 'N/A' ? dts : pts) * msPerStamp;
    const key = flags.includes('K');
    const hidden = flags.includes('D');
    if (packets.length === 0 && !key) continue;
    if (!hidden && Number(dts) * msPerStamp < decoded - 1000) {
      throw new UsageError('its times run backwards, as when recordings are joined end to end', {
        hint: 'Join them with ffmpeg.',
      });
    }
    if (!hidden && dts !== 'N/A') decoded = Number(dts) * msPerStamp;
    if (pts === 'N/A') timed = false;
    if (!Number.isNaN(time)) packets.push({ time, bytes: Number(size), key, hidden });
  }
  const copyable = timed && CODECS.includes(codec) && isUpright(listing) && !listing.includes('New Extradata');
  return { track, tracks, packets, copyable };
}
