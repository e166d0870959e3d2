import type { Frame } from '../../model/engine.js';
import { place, type Region, type Size } from '../../model/region.js';
import { crop, resize } from '../../system/image.js';
import type { Crop } from '../../video/crops.js';
import type { KnownScreen } from '../known.js';
import { likeness } from './likeness.js';

/** Where a screen was found: its screenshot's place within the frame, and how like its own the header is there. */
export interface Match {
  placement: Region;
  likeness: number;
  /** The header as it was matched. A sample keeps it only for a candidate. */
  patch?: Frame;
}

/** From this likeness a screen is a candidate, which reading may confirm. */
export const CANDIDATE = 0.5;
/** From this one a win that cannot be read goes to review. */
export const LIKELY = 0.65;
/** From this one a win goes to review even if it reads as other words, and a loss needs no reading. */
export const SURE = 0.85;

/** A recording's frames. `picture` is what was measured to lie within black bars. */
export type FrameLayout = Size & { picture?: Region };

/** One way to find a screen in sampled frames: the parts of each that it needs, and the best match among them. */
export type Finder = (
  screen: KnownScreen,
  layout: FrameLayout,
) => { crops: Crop[]; match(cut: (crop: Crop) => Frame): Match };

/** The first of those with the greatest likeness. */
export function bestMatch<T extends Match>(matches: T[]): T {
  return matches.reduce((best, match) => (match.likeness > best.likeness ? match : best));
}

export async function matchAt(frame: Frame, screen: KnownScreen, placement: Region): Promise<Match> {
  const patch = await resize(crop(frame, place(screen.region, placement)), screen.pattern);
  return { placement, likeness: likeness(screen.pattern, patch) };
}
