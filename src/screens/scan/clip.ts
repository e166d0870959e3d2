import { enclose, isSameSize, type Region, type Size, toPixels } from '../../model/region.js';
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
  /** The frames that may yet be asked for. `window` names the regions that they were decoded for. */
  let held: { window: string; timeMs: number; frame: DecodedFrame }[] = [];

  const sizeAt = (timeMs: number): Size => chunkAt(stretch.timeline, timeMs) as TimedChunk;

  /** The frames of as many of these clips as there is room for. */
  function framesAhead(samplesMs: number[], { width, height }: Size): number[] {
    const pixelsHeld = held.reduce((sum, { frame: { part } }) => sum + part.width * part.height, 0);
    const room = Math.min(MOST_AHEAD.frames - held.length, (MOST_AHEAD.pixels - pixelsHeld) / (width * height));
    let ahead: number[] = [];
    for (const sampleMs of samplesMs) {
      const more = [...new Set([...ahead, ...chooseFrames(stretch, sampleMs).timesMs])];
      if (more.length > room) break;
      ahead = more;
    }
    return ahead;
  }

  return async (sampleMs, kept, laterMs = []) => {
    const { tenthsMs, timesMs } = chooseFrames(stretch, sampleMs);
    const window = `${enclose(kept)}`;
    const frameAt = (ms: number) => held.find((each) => each.window === window && each.timeMs === ms)?.frame;
    if (!timesMs.every(frameAt)) {
      held = held.filter((each) => each.window !== window && each.timeMs > sampleMs + REACH_MS);
      const size = sizeAt(sampleMs);
      const alikeMs = laterMs.filter((ms) => isSameSize(sizeAt(ms), size));
      const aheadMs = framesAhead(alikeMs, toPixels(enclose(kept), size));
      const wanted = [...new Set([...timesMs, ...aheadMs])].sort((a, b) => a - b);
      for (const [timeMs, frame] of await footage.frames(wanted, kept)) held.push({ window, timeMs, frame });
    }
    return { sampleMs, frames: new Map(timesMs.map((ms) => [ms, frameAt(ms)])), tenthsMs, finalMs };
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
