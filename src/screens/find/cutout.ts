import type { Frame } from '../../model/engine.js';
import { type Region, relativeTo, type Size, toPixels } from '../../model/region.js';
import { crop } from '../../system/image.js';

/** As much of a screenshot as holds one of its regions. Both regions are fractions of the screenshot. */
export interface Cutout {
  frame: Frame;
  window: Region;
  region: Region;
}

const MARGIN = 0.1;

/** A region with a margin on every side, as a share of its width and of its height. */
export function widen([x, y, width, height]: Region, across: number, down = across): Region {
  return [x - across * width, y - down * height, width * (1 + 2 * across), height * (1 + 2 * down)];
}

/** The whole pixels of a frame that a region comes to. */
export function onPixels(region: Region, size: Size): Region {
  const { left, top, width, height } = toPixels(region, size);
  return [left / size.width, top / size.height, width / size.width, height / size.height];
}

export function cutOut(screenshot: Frame, region: Region): Cutout {
  const window = onPixels(widen(region, MARGIN), screenshot);
  return { frame: crop(screenshot, window), window, region };
}

/** Its region, as fractions of its own frame. */
export function regionIn({ region, window }: Cutout): Region {
  return relativeTo(region, window);
}
