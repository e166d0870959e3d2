import { groupBy, remembered, splitIntoRuns } from '../../model/collections.js';
import type { Files } from '../../model/files.js';
import { enclose, isSameSize, type Region, type Size, toPixels, WHOLE } from '../../model/region.js';
import { cropView, planeView, withoutRepeats } from '../../video/crops.js';
import { decodeExactly } from '../../video/decode.js';
import { openPathCache, type PathCache } from '../../video/path-cache.js';
import { type Sampling, type Stretch, sampleStretch } from '../../video/sampling.js';
import { chunkAt, type TimedChunk, type Timeline } from '../../video/timeline.js';
import { measureLayout } from '../find/bars.js';
import { onPixels } from '../find/cutout.js';
import type { FrameLayout } from '../find/match.js';
import type { KnownScreen } from '../known.js';
import type { DecodedFrame } from './locate.js';
import { samplerFor, type TimedSample } from './sample.js';

/** All that a scan asks of a recording's pictures. */
export interface Footage {
  layoutOf(chunk: TimedChunk): Promise<FrameLayout>;
  /** In batches. */
  samples(
    stretch: Stretch,
    screens: readonly KnownScreen[],
    onFlaw: Sampling<unknown>['onFlaw'],
  ): AsyncIterable<TimedSample[]>;
  /** The frames at rising times, with as much of each as holds these regions. One that does not decode is left out. */
  frames(timesMs: readonly number[], kept: Region[]): Promise<Map<number, DecodedFrame>>;
  close(): Promise<void>;
}

export type OpenFootage = (files: Files, timeline: Timeline) => Footage;

/** A larger part is shrunk to this many pixels, to bound memory. */
const MOST_PIXELS = 1920 * 1080;
const THUMBNAIL_PIXELS = 480 * 270;

/** The pictures as ffmpeg decodes them. `plain` decodes every frame in full, to test the quick ways against. */
export function openFootage(files: Files, timeline: Timeline, { plain = false } = {}): Footage {
  const paths = openPathCache(files);
  const layouts = new Map<string, Promise<FrameLayout>>();
  const layoutOf = (chunk: TimedChunk) => {
    const layout = layouts.get(chunk.coding) ?? measureLayout(paths, timeline, chunk);
    layouts.set(chunk.coding, layout);
    return layout;
  };
  return {
    layoutOf,
    samples(stretch, screens, onFlaw) {
      const viewIn = remembered((layout: FrameLayout) => {
        const { crops, take } = samplerFor(screens, layout);
        return withoutRepeats(planeView(layout, crops, take));
      });
      return sampleStretch(stretch, { paths, viewOf: async (chunk) => viewIn(await layoutOf(chunk)), onFlaw, plain });
    },
    frames: (timesMs, kept) => decodeFrames(paths, timeline, timesMs, kept),
    async close() {
      await Promise.allSettled(layouts.values());
      await paths.close();
    },
  };
}

async function decodeFrames(paths: PathCache, timeline: Timeline, timesMs: readonly number[], kept: Region[]) {
  const byChunk = groupBy(timesMs, (ms) => chunkAt(timeline, ms) as TimedChunk);
  const wanted = Array.from(byChunk, ([chunk, times]) => ({ chunk, times }));
  const frames = new Map<number, DecodedFrame>();
  for (const run of splitIntoRuns(wanted, (a, b) => isSameSize(a.chunk, b.chunk))) {
    for (const [ms, frame] of await decodeExactly(paths, run, keptView(run[0].chunk, kept))) frames.set(ms, frame);
  }
  return frames;
}

function keptView(size: Size, kept: Region[]) {
  const box = toPixels(enclose(kept), size);
  const window = onPixels(enclose(kept), size);
  const part = { ...shrink(box, MOST_PIXELS), region: window };
  const thumbnail = { ...shrink(size, THUMBNAIL_PIXELS), region: WHOLE };
  return cropView(size, [part, thumbnail], (cut) => ({ part: cut(part), window, thumbnail: cut(thumbnail) }));
}

function shrink({ width, height }: Size, pixels: number): Size {
  const scale = Math.min(1, Math.sqrt(pixels / (width * height)));
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}
