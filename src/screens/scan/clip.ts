import type { Region } from '../../model/region.js';
import type { Stretch } from '../../video/sampling.js';
import { frameAfter, frameOn } from '../../video/timeline.js';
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

/** Decodes the frames within half a second of a sample, keeping as much of each as holds these regions. */
export async function decodeClip(footage: Footage, stretch: Stretch, sampleMs: number, kept: Region[]): Promise<Clip> {
  const { tenthsMs, timesMs } = chooseFrames(stretch, sampleMs);
  const decoded = await footage.frames(timesMs, kept);
  const frames = new Map(timesMs.map((ms) => [ms, decoded.get(ms)]));
  return { sampleMs, frames, tenthsMs, finalMs: frameOn(stretch.timeline, stretch.endMs - 1) };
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
