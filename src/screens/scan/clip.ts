import { enclose, type Region, toPixels } from '../../model/region.js';
import type { Stretch } from '../../video/sampling.js';
import { chunkAt, frameAfter, frameOn, type TimedChunk } from '../../video/timeline.js';
import type { Footage } from './footage.js';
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
/** How much is decoded before it is asked for. The pixels are those of the regions that are kept. */
const MOST_AHEAD = { frames: 50, pixels: 10_000_000 };

/**
 * Decodes the frames within half a second of a sample, keeping as much of each as holds these regions. `laterMs` are
 * samples that will be asked for with the same regions. They are decoded too, as that costs less than to start ffmpeg.
 */
export type ClipReader = (sampleMs: number, kept: Region[], laterMs?: number[]) => Promise<Clip>;

export function clipReader(footage: Footage, stretch: Stretch): ClipReader {
  const finalMs = frameOn(stretch.timeline, stretch.endMs - 1);
  let held = { window: '', frames: new Map<number, DecodedFrame>() };
  return async (sampleMs, kept, laterMs = []) => {
    const { tenthsMs, timesMs } = chooseFrames(stretch, sampleMs);
    const window = `${enclose(kept)}`;
    if (window !== held.window || !timesMs.every((ms) => held.frames.has(ms))) {
      const { width, height } = toPixels(enclose(kept), chunkAt(stretch.timeline, sampleMs) as TimedChunk);
      const most = timesMs.length + Math.min(MOST_AHEAD.frames, MOST_AHEAD.pixels / (width * height));
      const wanted = new Set(timesMs);
      for (const later of laterMs) {
        const more = chooseFrames(stretch, later).timesMs.filter((ms) => !wanted.has(ms));
        if (wanted.size + more.length > most) break;
        for (const ms of more) wanted.add(ms);
      }
      held = {
        window,
        frames: await footage.frames(
          [...wanted].sort((a, b) => a - b),
          kept,
        ),
      };
    }
    return { sampleMs, frames: new Map(timesMs.map((ms) => [ms, held.frames.get(ms)])), tenthsMs, finalMs };
  };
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
