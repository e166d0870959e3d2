import { enclose, type Region, type Size, toPixels, WHOLE } from '../../model/region.js';
import { cropView } from '../../video/crops.js';
import { decodeExactly } from '../../video/decode.js';
import type { PathCache } from '../../video/path-cache.js';
import type { Stretch } from '../../video/sampling.js';
import { chunkAt, frameAfter, frameOn, type TimedChunk } from '../../video/timeline.js';
import { onPixels } from '../find/cutout.js';
import type { DecodedFrame } from './locate.js';

/** The source frames around a sample, fully decoded. */
export interface Clip {
  sampleMs: number;
  /** By rising time. A frame that does not decode is undefined. */
  frames: Map<number, DecodedFrame | undefined>;
  /** The time of the frame that is on screen at each tenth of a second. */
  tenthsMs: number[];
  /** The time of the stretch's last frame. */
  finalMs: number | undefined;
}

const TENTH_MS = 100;
const REACH_MS = 500;
/** A larger part is shrunk to this many pixels, to bound memory. */
const MOST_PIXELS = 1920 * 1080;
const THUMBNAIL_PIXELS = 480 * 270;

/** Decodes the frames within half a second of a sample, keeping as much of each as holds these regions. */
export async function decodeClip(paths: PathCache, stretch: Stretch, sampleMs: number, kept: Region[]): Promise<Clip> {
  const { tenthsMs, timesMs } = chooseFrames(stretch, sampleMs);
  const frames = await decodeFrames(paths, stretch, timesMs, kept);
  return { sampleMs, frames, tenthsMs, finalMs: frameOn(stretch.timeline, stretch.endMs - 1) };
}

/** The same for the frames at any rising times. */
export async function decodeFrames(paths: PathCache, { timeline }: Stretch, timesMs: number[], kept: Region[]) {
  const size = chunkAt(timeline, timesMs[0] ?? 0) as TimedChunk;
  const box = toPixels(enclose(kept), size);
  const window = onPixels(enclose(kept), size);
  const part = { ...shrink(box, MOST_PIXELS), region: window };
  const thumbnail = { ...shrink(size, THUMBNAIL_PIXELS), region: WHOLE };

  const frames: Clip['frames'] = new Map(timesMs.map((ms) => [ms, undefined]));
  for (const chunk of new Set(timesMs.flatMap((ms) => chunkAt(timeline, ms) ?? []))) {
    const view = cropView(chunk, [part, thumbnail], (cut) => ({ part: cut(part), window, thumbnail: cut(thumbnail) }));
    const ownMs = timesMs.filter((ms) => ms >= chunk.startMs && ms < chunk.endMs);
    for (const [ms, frame] of await decodeExactly(paths, chunk, ownMs, view)) {
      if (frames.has(ms)) frames.set(ms, frame);
    }
  }
  return frames;
}

function chooseFrames({ timeline, startMs, endMs }: Stretch, sampleMs: number) {
  const isInStretch = (ms: number) => ms >= startMs && ms < endMs;
  const tenthsMs: number[] = [];
  for (let ms = Math.ceil((sampleMs - REACH_MS) / TENTH_MS) * TENTH_MS; ms <= sampleMs + REACH_MS; ms += TENTH_MS) {
    if (isInStretch(ms)) tenthsMs.push(frameOn(timeline, ms) ?? startMs);
  }
  // At a low frame rate the tenths fall on too few frames, and so they do at the end of a recording.
  const isSparse = new Set(tenthsMs).size < tenthsMs.length || endMs - sampleMs <= REACH_MS;
  const nextMs = frameAfter(timeline, sampleMs);
  const previousMs = frameOn(timeline, sampleMs - 1) ?? sampleMs;
  const nearestMs = [frameOn(timeline, previousMs - 1) ?? sampleMs, previousMs, nextMs, frameAfter(timeline, nextMs)];
  const timesMs = new Set([...tenthsMs, sampleMs, ...(isSparse ? nearestMs.filter(isInStretch) : [])]);
  return { tenthsMs, timesMs: [...timesMs].sort((a, b) => a - b) };
}

function shrink({ width, height }: Size, pixels: number): Size {
  const scale = Math.min(1, Math.sqrt(pixels / (width * height)));
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}
