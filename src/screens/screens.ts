import type { Frame } from '../model/engine.js';
import { UsageError } from '../model/errors.js';
import { type Region, type Size, toRegion, WHOLE } from '../model/region.js';
import type { Screenshots, VideoRules } from '../model/rubric.js';
import { crop, decodeImage, resize } from '../system/image.js';
import { likeness, type Pattern, patchSize, patternOf } from './likeness.js';
import { textKey } from './reading.js';

/** One of a rubric's screens, ready to be looked for. Its regions are fractions of its screenshot. */
export interface KnownScreen {
  name: string;
  like: string;
  text: string;
  result: 'win' | 'loss';
  region: Region;
  size: Size;
  pattern: Pattern;
  /** The regions that its rungs read. */
  lines: Region[];
  /** Whether the very same picture could pay twice. */
  repeats: boolean;
}

export interface KnownScreens {
  screens: KnownScreen[];
  /** Every header, and every rung's text: a reading must be closer to one than to all the others. */
  headers: string[];
  rungTexts: string[];
}

/** Where a header was found: the game's picture within the frame, and how like the screenshot it is there. */
export interface Match {
  placement: Region;
  likeness: number;
}

/** From this likeness a frame is looked at closely. */
export const CANDIDATE = 0.5;
/** From this one a win that cannot be read goes to review. */
export const LIKELY = 0.65;
/** From this one a win goes to review even if it reads as other words, and a loss needs no reading. */
export const SURE = 0.85;

/** @throws UsageError when it is absent or is not a picture. */
export async function screenshotOf(screenshots: Screenshots, like: string): Promise<Frame> {
  const frame = await decodeImage(Buffer.from(screenshots[like] ?? '', 'base64'));
  if (frame) return frame;
  throw new UsageError(`The screenshot ${like} is not a picture that can be read. Save it as a PNG.`);
}

/** The screens in the order of their names, since the order of keys in a rubric is not frozen. */
export async function knowScreens(rules: VideoRules, screenshots: Screenshots): Promise<KnownScreens> {
  const screens: KnownScreen[] = [];
  for (const [name, { like, text, result, ...screen }] of Object.entries(rules.screens).sort(([a], [b]) =>
    a < b ? -1 : 1,
  )) {
    const shot = await screenshotOf(screenshots, like);
    const region = toRegion(screen.region);
    const header = crop(shot, region);
    const pattern = patternOf(await resize(header, patchSize(header)));
    const read = rules.ladder.flatMap(({ screen, reads }) =>
      screen === name && reads ? [toRegion(reads.region)] : [],
    );
    const repeats = rules.ladder.some((rung) => rung.screen === name && (rung.repeats || !rung.reads));
    const size = { width: shot.width, height: shot.height };
    screens.push({ name, like, text, result, region, size, pattern, lines: distinct(read, String), repeats });
  }
  const rungTexts = rules.ladder.flatMap(({ reads }) => reads?.text ?? []);
  return {
    screens,
    headers: distinct(
      screens.map(({ text }) => text),
      textKey,
    ),
    rungTexts: distinct(rungTexts, textKey),
  };
}

function distinct<T>(items: T[], keyOf: (item: T) => string): T[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

/**
 * Where the screenshot's picture may lie in a frame of another size: stretched over it, between bars, with its own
 * bars cut off, or at its own size in the middle or the corner of a larger display. `picture` is
 * what was measured to lie within black bars.
 */
export function placementsOf(screen: KnownScreen, frame: Size, picture?: Region): Region[] {
  const [across, down] = [screen.size.width / frame.width, screen.size.height / frame.height];
  const centred = (shrink: number): Region => [
    (1 - across / shrink) / 2,
    (1 - down / shrink) / 2,
    across / shrink,
    down / shrink,
  ];
  const all: Region[] = [WHOLE, centred(Math.max(across, down)), centred(Math.min(across, down))];
  if (across <= 1 && down <= 1) all.push(centred(1), [0, 0, across, down]);
  if (picture) all.push(picture);

  const close = (a: Region, b: Region) => {
    const [one, other] = [place(screen.region, a), place(screen.region, b)];
    return one.every((value, n) => Math.abs(value - (other[n] ?? 0)) < 0.012 * (one[2 + (n % 2)] ?? 0));
  };
  const inFrame = ([x, y, width, height]: Region) => Math.min(x, y, 1 - x - width, 1 - y - height) > -0.002;
  return all.filter(
    (placement, n) =>
      n === 0 ||
      (inFrame(place(screen.region, placement)) && !all.slice(0, n).some((earlier) => close(earlier, placement))),
  );
}

/** A region of a screenshot, as a region of the frame. */
export function place([x, y, width, height]: Region, [left, top, across, down]: Region): Region {
  return [left + x * across, top + y * down, width * across, height * down];
}

export function bestOf<T extends Match>(matches: T[]): T {
  return matches.reduce((best, match) => (match.likeness > best.likeness ? match : best));
}

export async function matchIn(frame: Frame, screen: KnownScreen, placement: Region): Promise<Match> {
  const patch = await resize(crop(frame, place(screen.region, placement)), screen.pattern);
  return { placement, likeness: likeness(screen.pattern, patch) };
}
