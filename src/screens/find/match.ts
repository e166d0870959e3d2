import { place, type Region, type Size } from '../../model/region.js';
import type { KnownScreen, Piece } from '../known.js';
import { correlate } from './likeness.js';
import { type Plane, resample, type Sums } from './plane.js';

/** Where a screen was found: its screenshot's place within the frame, and how like its own the header is there. */
export interface Match {
  placement: Region;
  likeness: number;
  /** Whether it is in none of its usual places. */
  moved?: boolean;
  /** The piece that it was found by, where it was not found whole. */
  piece?: Piece;
  /** The header as it was matched. A sample keeps it only for a candidate. */
  patch?: Plane;
}

/** From this likeness a screen is a candidate, which reading may confirm. */
export const CANDIDATE = 0.5;
/** From this one a win that cannot be read goes to review. */
export const LIKELY = 0.65;
/** From this one a win goes to review even if it reads as other words, and a loss needs no reading. */
export const SURE = 0.85;
/** The best of very many places looks this much more like a header than one given place does, by chance alone. */
export const CHANCE = 0.1;

/** A piece's likeness counts for this much, as the whole header's would with its other half bare. */
export const PIECE_WORTH = 0.68;

/** A header, or a piece of one. */
type Sought = Pick<KnownScreen, 'region' | 'strokes' | 'pattern'>;

/** A recording's frames. `picture` is what was measured to lie within black bars. */
export type FrameLayout = Size & { picture?: Region };

/** The first of those with the greatest likeness. */
export function bestMatch<T extends Match>(matches: T[]): T {
  return matches.reduce((best, match) => (match.likeness > best.likeness ? match : best));
}

export function matchAt(sums: Sums, screen: Sought, placement: Region): Match & { centred: Region } {
  const { pattern } = screen;
  const header = place(screen.region, placement);
  const patch = resample(sums, header, pattern);
  const { likeness, across, down } = correlate(pattern, patch);
  const centred = shift(placement, (across * header[2]) / pattern.width, (down * header[3]) / pattern.height);
  return { placement, likeness, patch, centred };
}

export function shift([x, y, width, height]: Region, across: number, down: number): Region {
  return [x + across, y + down, width, height];
}

/** Makes a placement larger or smaller, about the middle of a region of its screenshot. */
export function zoom(placement: Region, about: Region, across: number, down = across): Region {
  const [x, y, width, height] = placement;
  const [left, top] = [about[0] + about[2] / 2, about[1] + about[3] / 2];
  return [x + left * width * (1 - across), y + top * height * (1 - down), width * across, height * down];
}

/** A header that is this much too large or small still matches well. */
const ZOOM_STEP = 1.025;

/** The best match near a placement, at up to so many steps of size either way, and to half a pixel of the patch. */
export function matchNear(sums: Sums, screen: Sought, placement: Region, steps: number): Match {
  const at = (near: Region) => matchAt(sums, screen, near);
  const zoomed = (near: Region, by: number) => at(zoom(near, screen.strokes, ZOOM_STEP ** by));
  const sizes = Array.from({ length: 2 * steps + 1 }, (_, n) => zoomed(placement, n - steps));
  const { centred } = bestMatch(sizes);
  const sized = bestMatch([at(centred), zoomed(centred, -0.5), zoomed(centred, 0.5)]).centred;
  const [, , width, height] = place(screen.region, sized);
  const [across, down] = [width / screen.pattern.width / 2, height / screen.pattern.height / 2];
  const halves = [shift(sized, across, 0), shift(sized, 0, down), shift(sized, across, down)];
  const { likeness, patch, centred: found } = bestMatch([sized, ...halves].map(at));
  return { placement: found, likeness, patch, moved: true };
}
