import type { Frame } from '../model/engine.js';
import { type Region, type Size, toPixels } from '../model/region.js';
import type { Grey } from '../system/image.js';
import type { View } from './decode.js';

/** A part of each frame, at a size. */
export interface Crop extends Size {
  region: Region;
  /** Looks at only sixteen pixels for each of its own. */
  rough?: boolean;
  /** Looks at every other row, which halves the work, where that leaves more than one and a half for each of its own. */
  quick?: boolean;
  /** Its pixels are not kept past `take`, so they need not be copied. */
  fleeting?: boolean;
}

/** What a picture with one byte for each pixel holds. */
export type Channel = 'brightness' | 'r' | 'g' | 'b';
export type PlaneCrop = Crop & { channel: Channel };

/** How many pictures are kept to compare the next with. The two lanes take turns. */
const RECENT = 3;

/**
 * Has ffmpeg cut out and scale crops and stack them, so that little but what is needed crosses the pipe.
 * `take` is given a way to get each crop. The flags give the same bytes on every processor.
 */
export function cropView<T>(frame: Size, crops: readonly Crop[], take: (cut: (crop: Crop) => Frame) => T): View<T> {
  return stackView(
    crops,
    (crop) => `${filtersFor(crop, frame)},format=rgb24`,
    3,
    (cut) => take((crop) => ({ width: crop.width, height: crop.height, rgb: cut(crop) })),
  );
}

/** The same for one channel of each crop. */
export function planeView<T>(
  frame: Size,
  crops: readonly PlaneCrop[],
  take: (cut: (crop: PlaneCrop) => Grey) => T,
): View<T> {
  const format = ({ channel }: PlaneCrop) =>
    channel === 'brightness' ? 'format=gray' : `format=rgb24,extractplanes=${channel}`;
  return stackView(
    crops,
    (crop) => `${filtersFor(crop, frame)},${format(crop)}`,
    1,
    (cut) => take((crop) => ({ width: crop.width, height: crop.height, values: cut(crop) })),
  );
}

/** A game that waits for its player gives the same picture again and again, and it is taken only the first time. */
export function withoutRepeats<T>(view: View<T>): View<T> {
  let recent: { picture: Buffer; taken: T | Promise<T> }[] = [];
  return {
    ...view,
    take(picture) {
      const same = recent.find((each) => each.picture.equals(picture));
      if (same) return same.taken;
      const taken = view.take(picture);
      const copy = recent[RECENT - 1]?.picture ?? Buffer.allocUnsafe(picture.length);
      picture.copy(copy);
      recent = [{ picture: copy, taken }, ...recent.slice(0, RECENT - 1)];
      return taken;
    },
  };
}

function stackView<C extends Crop, T>(
  crops: readonly C[],
  filtersOf: (crop: C) => string,
  pixelBytes: number,
  take: (cut: (crop: C) => Uint8Array) => T,
): View<T> {
  const width = Math.max(...crops.map((crop) => crop.width));
  const topOf = new Map<Crop, number>();
  const branches = new Map<string, number>();
  let height = 0;
  for (const crop of crops) {
    const filters = `${filtersOf(crop)},pad=${width}:ih`;
    const shared = branches.get(filters);
    branches.set(filters, shared ?? height);
    topOf.set(crop, shared ?? height);
    if (shared === undefined) height += crop.height;
  }
  const chains = [...branches.keys()];
  const labels = (name: string) => chains.map((_, n) => `[${name}${n}]`).join('');
  const each = chains.map((filters, n) => `[in${n}]${filters}[out${n}]`).join(';');
  const stacked = `split=${chains.length}${labels('in')};${each};${labels('out')}vstack=${chains.length}`;

  const cutFrom = (stack: Buffer) => (crop: Crop) => {
    const top = topOf.get(crop) as number;
    const row = crop.width * pixelBytes;
    const stride = width * pixelBytes;
    const rows = new Uint8Array(stack.buffer, stack.byteOffset + top * stride, crop.height * stride);
    if (row === stride) return crop.fleeting ? rows : rows.slice();
    const bytes = new Uint8Array(row * crop.height);
    for (let y = 0; y < crop.height; y++) stack.copy(bytes, y * row, (top + y) * stride, (top + y) * stride + row);
    return bytes;
  };
  const filters = chains.length > 1 ? stacked : chains.join();
  return { filters, bytes: width * height * pixelBytes, take: (stack) => take(cutFrom(stack)) };
}

function filtersFor({ region, width, height, rough, quick }: Crop, frame: Size): string {
  const box = toPixels(region, frame);
  // As shares of the frame, since a stream may change its size midway.
  const across = (pixels: number) => `ceil(iw*${pixels}/${frame.width})`;
  const down = (pixels: number) => `ceil(ih*${pixels}/${frame.height})`;
  return [
    `crop=${across(box.width)}:${down(box.height)}:${across(box.left)}:${down(box.top)}:exact=1`,
    ...(quick && box.height > 3 * height ? ['field=top'] : []),
    ...(rough ? [`scale=${width * 4}:${height * 4}:flags=neighbor`] : []),
    `scale=${width}:${height}:flags=area+accurate_rnd+bitexact`,
  ].join();
}
