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

/**
 * Lists a recording's first video stream from its first keyframe on, since nothing before that can be decoded.
 * `copyable` says whether those packets, copied into Matroska, are a video that grading sees as a player would.
 * @throws an Error whose message is the cause.
 */
export async function probe(input: FfmpegInput): Promise<{ packets: Packet[]; copyable: boolean }> {
  const listing = await runFfprobe(input, ['-select_streams', 'V:0', '-show_entries', FIELDS, '-of', 'csv']);
  const [, codec = '', ...numbers] = /^stream,(\w+),(\d+),(\d+),(\d+)\/(\d+)/m.exec(listing) ?? [];
  const [width = 0, height = 0, over = 0, under = 1] = numbers.map(Number);
  if (width * height === 0) throw new Error('it has no video');
  if (width * height > LIMITS.framePixels) throw new Error(`its pictures have more than ${LIMITS.framePixels} pixels`);

  const msPerStamp = (1000 * over) / under;
  const packets: Packet[] = [];
  let timed = true;
  let decoded = Number.NEGATIVE_INFINITY;
  for (const [, pts, dts, size, flags = ''] of listing.matchAll(/^packet,([^,]+),([^,]+),(\d+),(\w+)/gm)) {
    const time = Number(pts) * msPerStamp;
    const key = flags.includes('K');
    const hidden = flags.includes('D');
    if (packets.length === 0 && !key) continue;
    if (!hidden && Number(dts) * msPerStamp < decoded - 1000) {
      throw new UsageError('its times run backwards, as when recordings are joined end to end', {
        hint: 'Join them with ffmpeg.',
      });
    }
    if (!hidden && dts !== 'N/A') decoded = Number(dts) * msPerStamp;
    if (Number.isNaN(time)) timed = false;
    else packets.push({ time, bytes: Number(size), key, hidden });
  }
  const copyable = timed && CODECS.includes(codec) && isUpright(listing) && !listing.includes('New Extradata');
  return { packets, copyable };
}
