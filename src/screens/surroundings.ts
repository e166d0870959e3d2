import type { Frame } from '../model/engine.js';
import { type Region, type Size, toPixels, WHOLE } from '../model/region.js';
import { strip } from '../video/crops.js';
import { decodeExactly } from '../video/decode.js';
import type { PathCache } from '../video/path-cache.js';
import type { Stretch } from '../video/sample.js';
import { chunkAt, frameAfter, frameOn } from '../video/timeline.js';

/** The source frames around a sample, fully decoded. */
export interface Surroundings {
  sample: number;
  /** By rising time. `part` is what lies in `window`. A frame that does not decode is undefined. */
  frames: Map<number, { part: Frame; thumbnail: Frame } | undefined>;
  window: Region;
  /** The time of the frame that is on screen at each tenth of a second. */
  ticks: number[];
  /** The time of the stretch's last frame. */
  last: number | undefined;
}

const TICK = 100;
const REACH = 500;
/** A larger part is shrunk to this many pixels, to bound memory. */
const MOST_PIXELS = 1920 * 1080;
const THUMBNAIL_PIXELS = 480 * 270;

/** Decodes the frames within half a second of a sample, keeping as much of each as holds these regions. */
export async function surroundingsOf(
  loans: PathCache,
  stretch: Stretch,
  sample: number,
  regions: Region[],
): Promise<Surroundings> {
  const { movie, start, end } = stretch;
  const ticks: number[] = [];
  for (let tick = Math.ceil((sample - REACH) / TICK) * TICK; tick <= sample + REACH; tick += TICK) {
    if (tick >= start && tick < end) ticks.push(frameOn(movie, tick) ?? start);
  }
  // At a low frame rate the ticks fall on too few frames, and so they do at the end of a recording.
  const [next, previous] = [frameAfter(movie, sample), frameOn(movie, sample - 1) ?? sample];
  const sparse = new Set(ticks).size < ticks.length || end - sample <= REACH;
  const neighbours = [frameOn(movie, previous - 1) ?? sample, previous, next, frameAfter(movie, next)].filter(
    (time) => sparse && time >= start && time < end,
  );
  const times = [...new Set([...ticks, sample, ...neighbours])].sort((a, b) => a - b);

  const size = chunkAt(movie, sample) ?? { width: 1, height: 1 };
  const box = toPixels(boundsOf(regions), size);
  const window: Region = [
    box.left / size.width,
    box.top / size.height,
    box.width / size.width,
    box.height / size.height,
  ];
  const part = { ...shrunk(box, MOST_PIXELS), region: window };
  const thumbnail = { ...shrunk(size, THUMBNAIL_PIXELS), region: WHOLE };

  const frames: Surroundings['frames'] = new Map(times.map((time) => [time, undefined]));
  for (const chunk of new Set(times.flatMap((time) => chunkAt(movie, time) ?? []))) {
    const view = strip(chunk, [part, thumbnail], (cut) => ({ part: cut(part), thumbnail: cut(thumbnail) }));
    const own = times.filter((time) => time >= chunk.start && time < chunk.end);
    for (const [time, frame] of await decodeExactly(loans, chunk, own, view))
      if (frames.has(time)) frames.set(time, frame);
  }
  return { sample, frames, window, ticks, last: frameOn(movie, end - 1) };
}

/** A placement in the frame, as one in the window. */
export function inWindow([x, y, width, height]: Region, [left, top, across, down]: Region): Region {
  return [(x - left) / across, (y - top) / down, width / across, height / down];
}

function boundsOf(regions: Region[]): Region {
  const [left, top] = [Math.min(...regions.map(([x]) => x)), Math.min(...regions.map(([, y]) => y))];
  const right = Math.max(...regions.map(([x, , width]) => x + width));
  const bottom = Math.max(...regions.map(([, y, , height]) => y + height));
  return [left, top, right - left, bottom - top];
}

function shrunk({ width, height }: Size, pixels: number): Size {
  const scale = Math.min(1, Math.sqrt(pixels / (width * height)));
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}
