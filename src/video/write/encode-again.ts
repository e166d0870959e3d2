// Encodes what an import cannot copy.
import { rmSync } from 'node:fs';
import { UsageError } from '../../model/errors.js';
import { readStamps, stamping } from '../stamps.js';
import { EVEN_SIDES, encoding, FINE } from './encoding.js';
import { type ImportSource, ORIGIN_MS, type Written, writeChunks } from './import-source.js';
import type { Span } from './spans.js';

/** Each is decoded from the recording's start, since a seek may pass over the settings that it needs. */
const MOST_SIZES = 20;

interface Part {
  fromMs: number;
  toMs?: number;
  seek?: string[];
  /** Its frames keep their size. Otherwise they get that of the first one decoded, which may be before the part. */
  hasOneSize?: boolean;
}

/** Stamps count from the recording's first frame. Each that begins a new size or kind of picture is marked. */
function encode(source: ImportSource, { fromMs, toMs, seek, hasOneSize }: Part): Promise<Written> {
  const at = (time: number) => `${Math.round((time - (source.times[0] ?? 0) + ORIGIN_MS) * 1000)}us`;
  const trim = `trim=start=${at(fromMs - 0.5)}${toMs === undefined ? '' : `:end=${at(toMs + 0.5)}`}`;
  const filters = `${trim},settb=1/1000,setpts=PTS-${ORIGIN_MS},${stamping('eq(n,0)')},${EVEN_SIDES}`;
  const cuts = ['-segment_time', `${source.chunkSeconds}`, '-initial_offset', `${ORIGIN_MS}ms`];
  const scaling = hasOneSize ? ['-noautoscale'] : [];
  return writeChunks(
    source,
    ['-vf', filters, ...scaling, ...encoding(FINE), '-enc_time_base', '1/1000', ...cuts],
    seek,
  );
}

export async function encodeSpan(source: ImportSource, { times }: Span): Promise<string[]> {
  const [first = 0, from = 0, to = 0] = [source.times[0], times[0], times.at(-1)];
  const seek = from > first ? ['-seek_timestamp', '1', '-noaccurate_seek', '-ss', `${Math.floor(from)}ms`] : [];
  return (await encode(source, { fromMs: from, toMs: to, seek })).paths;
}

/** Each size of picture gets chunks of its own, since a screen that was scaled to the first size may not be found. */
export async function encodeBySize(source: ImportSource): Promise<string[]> {
  const [first = 0] = source.times;
  // In AVI and Ogg a decoded frame is stamped a little later than its packet, so no end is cut off.
  const whole = await encode(source, { fromMs: first });
  const starts = readStamps(whole.side).flatMap(({ stamp, isMarked }) => (isMarked ? first + stamp : []));
  if (starts.length <= 1) return whole.paths;
  if (starts.length > MOST_SIZES) {
    const hint = 'Convert it with ffmpeg, scaling or padding its pictures to one size.';
    throw new UsageError(`it must be encoded again, and changes its size more than ${MOST_SIZES - 1} times`, { hint });
  }
  for (const path of whole.paths) rmSync(path);
  const paths = [];
  for (const [n, fromMs] of starts.entries()) {
    const next = starts[n + 1];
    const toMs = next === undefined ? undefined : next - 1;
    paths.push(...(await encode(source, { fromMs, toMs, hasOneSize: true })).paths);
  }
  return paths;
}
