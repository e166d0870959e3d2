import { place, type Region, WHOLE } from '../../model/region.js';
import type { KnownScreen } from '../known.js';
import type { FrameLayout } from './match.js';

/**
 * Where a screenshot may lie in a frame of another size: stretched over it, between bars, with its own bars cut
 * off, or at its own size in the middle or the corner of a larger display.
 */
export function usualPlacements(screen: KnownScreen, layout: FrameLayout): Region[] {
  const all = expectedPlacements(screen, layout);
  const headers = all.map((placement) => place(screen.region, placement));
  const isNew = (header: Region, n: number) => !headers.slice(0, n).some((earlier) => isClose(earlier, header));
  return all.filter((_, n) => n === 0 || (isInFrame(headers[n] as Region) && isNew(headers[n] as Region, n)));
}

/** The same with repeats, and with those that put the header outside the frame. They give the sizes to search at. */
export function expectedPlacements(screen: KnownScreen, layout: FrameLayout): Region[] {
  const across = screen.size.width / layout.width;
  const down = screen.size.height / layout.height;
  const centred = (shrink: number): Region => [
    (1 - across / shrink) / 2,
    (1 - down / shrink) / 2,
    across / shrink,
    down / shrink,
  ];
  const all: Region[] = [WHOLE, centred(Math.max(across, down)), centred(Math.min(across, down))];
  if (across <= 1 && down <= 1) all.push(centred(1), [0, 0, across, down]);
  if (layout.picture) all.push(layout.picture);
  return all;
}

function isClose(one: Region, other: Region): boolean {
  const [, , width, height] = one;
  return one.every((value, n) => Math.abs(value - (other[n] as number)) < 0.012 * (n % 2 === 0 ? width : height));
}

function isInFrame([x, y, width, height]: Region): boolean {
  return Math.min(x, y, 1 - x - width, 1 - y - height) > -0.002;
}
