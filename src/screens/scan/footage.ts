import { groupBy, remembered } from '../../model/collections.js';
import type { Files } from '../../model/files.js';
import { enclose, type Region, type Size, toPixels, WHOLE } from '../../model/region.js';
import { cropView, planeView, withoutRepeats } from '../../video/crops.js';
import { decodeExactly } from '../../video/decode.js';
import { openPathCache, type PathCache } from '../../video/path-cache.js';
import { type Stretch, sampleStretch } from '../../video/sampling.js';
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
  /** In batches. `onDamage` is told the time from which some frames are damaged. */
  samples(
    stretch: Stretch,
    screens: readonly KnownScreen[],
    onDamage: (fromMs: number) => void,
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
    samples(stretch, screens, onDamage) {
      const viewIn = remembered((layout: FrameLayout) => {
        const { crops, take } = samplerFor(screens, layout);
        return withoutRepeats(planeView(layout, crops, take));
      });
      return sampleStretch(stretch, { paths, viewOf: async (chunk) => viewIn(await layoutOf(chunk)), onDamage, plain });
    },
    frames: (timesMs, kept) => decodeFrames(paths, timeline, timesMs, kept),
    async close() {
      await Promise.allSettled(layouts.values());
      await paths.close();
    },
  };
}

async function decodeFrames(paths: PathCache, timeline: Timeline, timesMs: readonly number[], kept: Region[]) {
  const size = chunkAt(timeline, timesMs[0] ?? 0) as TimedChunk;
  const box = toPixels(enclose(kept), size);
  const window = onPixels(enclose(kept), size);
  const part = { ...shrink(box, MOST_PIXELS), region: window };
  const thumbnail = { ...shrink(size, THUMBNAIL_PIXELS), region: WHOLE };

  const view = cropView(size, [part, thumbnail], (cut) => ({ part: cut(part), window, thumbnail: cut(thumbnail) }));
  const byChunk = groupBy(timesMs, (ms) => chunkAt(timeline, ms) as TimedChunk);
  return decodeExactly(
    paths,
    [...byChunk].map(([chunk, times]) => ({ chunk, times })),
    view,
  );
}

function shrink({ width, height }: Size, pixels: number): Size {
  const scale = Math.min(1, Math.sqrt(pixels / (width * height)));
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}
