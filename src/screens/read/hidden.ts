// What is outside the frame, or under a pointer, a tooltip or another window, may say anything. The part that is left
// can read as a whole text of the rubric, as "Level 1" of "Level 12", or as plainly another, as "YOU" of "YOU WIN".
import { intersect, place, type Region, relativeTo, type Size, WHOLE } from '../../model/region.js';
import { crop } from '../../system/image.js';
import { type Cover, findCover } from '../find/cover.js';
import { type Cutout, regionIn } from '../find/cutout.js';
import { matchNear } from '../find/match.js';
import { cutPiece, PIECE_SHOWN } from '../find/pieces.js';
import { sumFrame } from '../find/plane.js';
import { stripsBeside } from '../find/surroundings.js';
import type { KnownScreen } from '../known.js';
import { inkBounds } from './ink.js';
import type { MatchedFrame, ShownLine } from './reader.js';

/** Both are shares of a letter's height: what may be lost of an edge, and the room in which another word would begin. */
const HAIR = 0.15;
const ROOM = 0.8;
/** With less of a header in view than this, nothing says that it is there. */
const LEAST_SHOWN = 0.2;

/** How many pixels of a region lie beyond the left, top, right and bottom of a frame. */
function overhang([x, y, width, height]: Region, frame: Size): [number, number, number, number] {
  return [-x * frame.width, -y * frame.height, (x + width - 1) * frame.width, (y + height - 1) * frame.height];
}

function letterHeight({ letters }: KnownScreen, { frame, placement }: MatchedFrame): number {
  const [, , width, height] = place(letters, placement);
  return Math.min(width * frame.width, height * frame.height);
}

/** Whether the frame's edge cuts into a header's letters. */
export function isCutOff(screen: KnownScreen, shown: MatchedFrame): boolean {
  const lost = Math.max(...overhang(place(screen.letters, shown.placement), shown.frame));
  return lost > Math.max(1, HAIR * letterHeight(screen, shown));
}

/** Whether a word could stand unseen beside a header: the "NOT" of "NOT CLEARED". */
export function hidesNeighbour(screen: KnownScreen, shown: MatchedFrame): boolean {
  const { frame, placement } = shown;
  const letter = letterHeight(screen, shown);
  const isOutside = (strip: Region) => {
    const there = place(strip, placement);
    const [left, , right] = overhang(there, frame);
    const length = there[2] * frame.width;
    return length - Math.max(left, right) < Math.min(ROOM * letter, length - 2);
  };
  const isCovered = (bare: Cutout) => {
    const there = place(bare.region, placement);
    const cover = findCover(bare, frame, there, letter, { plainOnly: true })?.region;
    if (!cover) return false;
    const gap = bare.region[0] < screen.strokes[0] ? 1 - cover[0] - cover[2] : cover[0];
    // Where the header's own ground has changed all over, so has the ground beside it.
    return gap * there[2] * frame.width < ROOM * letter && !coverOfHeader(screen, shown)?.isAllOver;
  };
  return stripsBeside(screen).some(isOutside) || screen.bareStrips.some(isCovered);
}

/** Its region is in fractions of the screenshot. */
export function coverOfHeader(screen: KnownScreen, shown: MatchedFrame): Cover | undefined {
  const region = place(screen.region, shown.placement);
  const cover = findCover(screen.picture, shown.frame, region, letterHeight(screen, shown));
  return cover && { ...cover, region: place(cover.region, screen.region) };
}

/**
 * How much of a header is in view, where some of it is hidden and the rest is like its screenshot. Undefined where
 * nothing hides it, or the rest is something else.
 */
export function shareInView(screen: KnownScreen, shown: MatchedFrame): number | undefined {
  const inFrame = intersect(screen.letters, relativeTo(WHOLE, shown.placement));
  const cover = coverOfHeader(screen, shown)?.region;
  const shareOf = (part: Region) => (part[2] * part[3]) / (screen.letters[2] * screen.letters[3]);
  const isCovered = cover !== undefined && shareOf(intersect(cover, inFrame)) > 0;
  if (!isCovered && shareOf(inFrame) > 0.98) return undefined;
  const parts = (isCovered ? partsAround(inFrame, cover) : [inFrame]).filter((part) => shareOf(part) >= LEAST_SHOWN);
  const [largest] = parts.sort((a, b) => shareOf(b) - shareOf(a));
  if (!largest) return undefined;
  const { likeness } = matchNear(sumFrame(shown.frame, screen.channel), cutPiece(screen, largest), shown.placement, 1);
  return likeness >= PIECE_SHOWN ? shareOf(largest) : undefined;
}

/** Whether something thin, such as the outline of a pointer, lies across a header and out above or below its letters. */
export function isCrossed(screen: KnownScreen, { frame, placement }: MatchedFrame): boolean {
  const own = inkBounds(crop(screen.picture.frame, regionIn(screen.picture)));
  const shown = inkBounds(crop(frame, place(screen.region, placement)));
  if (!own || !shown) return false;
  return Math.max(own[1] - shown[1], shown[1] + shown[3] - own[1] - own[3]) > HAIR * own[3];
}

/** What lies to the left of a cover, above it, to its right and below it. */
function partsAround(whole: Region, [x, y, width, height]: Region): Region[] {
  const sides: Region[] = [
    [0, 0, x, 1],
    [0, 0, 1, y],
    [x + width, 0, 1, 1],
    [0, y + height, 1, 1],
  ];
  return sides.map((side) => intersect(whole, side));
}

/** Whether some of a line's writing may be outside the frame. */
export function isLineCutOff({ frame, region }: ShownLine): boolean {
  const lost = overhang(region, frame);
  if (Math.max(...lost) <= Math.max(2, 0.1 * region[3] * frame.height)) return false;
  const inView = crop(frame, region);
  const ink = inkBounds(inView);
  if (!ink) return true;
  const [left, top, right, bottom] = overhang(ink, inView).map((beyond) => -beyond) as typeof lost;
  const letter = ink[3] * inView.height;
  const endsInRoom = (hidden: number, room: number) => hidden <= 0 || room >= ROOM * letter;
  const hasNoMoreRows = (hidden: number, room: number) => hidden <= 0 || (room >= 1 && hidden < letter);
  return !(
    endsInRoom(lost[0], left) &&
    endsInRoom(lost[2], right) &&
    hasNoMoreRows(lost[1], top) &&
    hasNoMoreRows(lost[3], bottom)
  );
}

/** What lies over a line that has a plain ground in the screenshot. */
export function coverOfLine({ line, frame, region }: ShownLine): Cover | undefined {
  const ink = inkBounds(crop(line.own.frame, regionIn(line.own)));
  const letter = (ink?.[3] ?? 0.6) * region[3] * frame.height;
  return findCover(line.own, frame, region, letter, { plainOnly: true });
}
