/** x, y, width and height, as fractions of a frame. */
export type Region = readonly [x: number, y: number, width: number, height: number];

/** In pixels. */
export interface Size {
  width: number;
  height: number;
}

export const isSameSize = (a: Size, b: Size) => a.width === b.width && a.height === b.height;

export const WHOLE: Region = [0, 0, 1, 1];

/** A region as a rubric's schema has it. */
export function toRegion([x = 0, y = 0, width = 0, height = 0]: readonly number[]): Region {
  return [x, y, width, height];
}

/** The share of the smaller region that lies in the other. */
export function overlap(a: Region, b: Region): number {
  const [, , across, down] = intersect(a, b);
  return (across * down) / Math.min(a[2] * a[3], b[2] * b[3]);
}

/** A region of a picture, as a region of the frame in which that picture lies at `placement`. */
export function place([x, y, width, height]: Region, placement: Region): Region {
  const [left, top, across, down] = placement;
  return [left + x * across, top + y * down, width * across, height * down];
}

/** A region of the frame, as a region of a part of it. This undoes `place`. */
export function relativeTo([x, y, width, height]: Region, part: Region): Region {
  const [left, top, across, down] = part;
  return [(x - left) / across, (y - top) / down, width / across, height / down];
}

/** What lies in both. It has no width or no height where they do not meet. */
export function intersect(a: Region, b: Region): Region {
  const [left, top] = [Math.max(a[0], b[0]), Math.max(a[1], b[1])];
  const [right, bottom] = [Math.min(a[0] + a[2], b[0] + b[2]), Math.min(a[1] + a[3], b[1] + b[3])];
  return [left, top, Math.max(0, right - left), Math.max(0, bottom - top)];
}

/** The smallest region that holds all of these. */
export function enclose(regions: readonly Region[]): Region {
  const left = Math.min(...regions.map(([x]) => x));
  const top = Math.min(...regions.map(([, y]) => y));
  const right = Math.max(...regions.map(([x, , width]) => x + width));
  const bottom = Math.max(...regions.map(([, y, , height]) => y + height));
  return [left, top, right - left, bottom - top];
}

/** A region in whole pixels: at least one, and all within the frame. */
export function toPixels([x, y, width, height]: Region, frame: Size): Size & { left: number; top: number } {
  const span = (from: number, length: number, whole: number) => {
    const first = Math.min(whole - 1, Math.max(0, Math.round(from * whole)));
    return [first, Math.max(1, Math.min(whole, Math.round((from + length) * whole)) - first)] as const;
  };
  const [left, across] = span(x, width, frame.width);
  const [top, down] = span(y, height, frame.height);
  return { left, top, width: across, height: down };
}
