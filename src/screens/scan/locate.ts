import type { Frame } from '../../model/engine.js';
import { overlap, place, type Region, relativeTo, type Size } from '../../model/region.js';
import { widen } from '../find/cutout.js';
import { bestMatch, CHANCE, type Match, matchAt, matchNear, PIECE_WORTH, SURE, zoom } from '../find/match.js';
import { sumFrame } from '../find/plane.js';
import { isCrowded, looksLikeScreenshot, placeOfRest, slidFrom } from '../find/surroundings.js';
import type { KnownScreen } from '../known.js';
import type { MatchedFrame, ReadingContext } from '../read/reader.js';

/** A screen that a sample may show, with all the places where it usually is. */
export interface Candidate extends Omit<Match, 'patch'> {
  screen: KnownScreen;
  usual: Region[];
}

/** A part of a frame in full detail, and all of it in a little. `window` is where the part lies. */
export interface DecodedFrame {
  part: Frame;
  window: Region;
  thumbnail: Frame;
}

/** Placements are fractions of the part. */
export type LocatedFrame = MatchedFrame & Omit<DecodedFrame, 'part'>;

/** How many steps of size a header may pulse by, either way, within half a second. */
const PULSE_STEPS = 5;

/** All of a frame that is needed to confirm a candidate. */
export function regionsNeeded(
  { screens }: ReadingContext,
  { screen, placement, usual, moved, likeness }: Candidate,
): Region[] {
  const [, , width, height] = screen.region;
  const beside = (2 * height * screen.size.height) / (width * screen.size.width);
  // A win is checked for a loss beside it, and any header against others in its place.
  const headers =
    screen.result === 'win' ? screens : screens.filter(({ region }) => overlap(region, screen.region) > 0);
  const own = [...headers, ...screen.lines].map(({ region }) => widen(region, 0.07, 0.15));
  const regions = moved || likeness < SURE ? [widen(screen.region, 0.1 + beside, 0.3), ...own] : own;
  return [placement, ...slidFrom(screen, placement, usual)].flatMap((at) => regions.map((each) => place(each, at)));
}

/** Where the candidate's header is in the frame of its sample, which has far more detail than the sample had. */
export function locate(candidate: Candidate, decoded: DecodedFrame): LocatedFrame {
  const { screen, piece } = candidate;
  if (!piece) return locateWhole(candidate, decoded);
  const found = locateWhole({ ...candidate, screen: { ...screen, ...piece } }, decoded);
  return { ...found, piece, likeness: found.likeness * PIECE_WORTH };
}

function locateWhole(candidate: Candidate, { part, window, thumbnail }: DecodedFrame): LocatedFrame {
  const { screen, placement, moved } = candidate;
  const sums = sumFrame(part, screen.channel);
  const frame = { frame: part, window, thumbnail };
  if (moved) {
    const [square, ...stretched] = inEachShape(candidate, part, window).map((at) => matchNear(sums, screen, at, 1));
    // A line of text is too low to show its height well, so it is taken as stretched only if it plainly is.
    const plainly = stretched.filter(({ likeness }) => likeness > (square as Match).likeness + 0.02);
    return { ...bestMatch([square as Match, ...plainly]), ...frame };
  }
  const there = matchAt(sums, screen, relativeTo(placement, window));
  const near = there.likeness < SURE ? matchNear(sums, screen, there.centred, PULSE_STEPS) : there;
  return { ...(near.likeness - CHANCE > there.likeness ? near : there), ...frame };
}

/** A placement in the part with the screenshot's own shape, and then with each that it may be stretched to. */
function inEachShape({ screen, placement, usual }: Candidate, part: Size, window: Region): Region[] {
  const found = relativeTo(placement, window);
  const shapeOf = ([, , width, height]: Region) => height / width;
  const own = (screen.size.height / part.height) * (part.width / screen.size.width);
  const others = usual
    .map((each) => shapeOf(relativeTo(each, window)))
    .filter((shape) => Math.abs(shape / own - 1) > 0.01);
  return [own, ...others].map((shape) => zoom(found, screen.strokes, 1, shape / shapeOf(found)));
}

/** The same in a frame close by, where it may have pulsed or drifted. */
export function follow(screen: KnownScreen, from: LocatedFrame, decoded: DecodedFrame): LocatedFrame {
  const { piece } = from;
  if (!piece) return followWhole(screen, from, decoded);
  const found = followWhole({ ...screen, ...piece }, { ...from, likeness: from.likeness / PIECE_WORTH }, decoded);
  return { ...found, piece, likeness: found.likeness * PIECE_WORTH };
}

function followWhole(screen: KnownScreen, from: LocatedFrame, { part, window, thumbnail }: DecodedFrame): LocatedFrame {
  const sums = sumFrame(part, screen.channel);
  const there = { ...matchAt(sums, screen, from.placement), moved: from.moved };
  const hasStayed = there.likeness > from.likeness - 0.02 || there.likeness < 0.1;
  const near = hasStayed ? there : matchNear(sums, screen, there.centred, PULSE_STEPS);
  const match = from.moved
    ? bestMatch<Match>([there, near])
    : near.likeness - CHANCE / 2 > there.likeness
      ? near
      : there;
  return { ...match, frame: part, window, thumbnail };
}

/** Why a header that has moved may be only its words, in some other text. */
export function whyMisplaced(
  { screen, usual }: Candidate,
  { moved, frame, placement, window, thumbnail }: LocatedFrame,
) {
  if (!moved) return undefined;
  if (isCrowded(screen, frame, placement)) return 'crowded';
  const found = place(placement, window);
  return looksLikeScreenshot(screen, thumbnail, [found, ...usual]) ? undefined : 'elsewhere';
}

/** The placement by which a screen's lines are read, as fractions of the part. */
export function placeOfLines(
  { screen, usual }: Candidate,
  { moved, placement, window, thumbnail }: LocatedFrame,
): Region {
  if (!moved || screen.lines.length === 0) return placement;
  return relativeTo(placeOfRest(screen, thumbnail, place(placement, window), usual), window);
}
