import { distinct } from '../model/collections.js';
import type { Frame } from '../model/engine.js';
import { UsageError } from '../model/errors.js';
import { type Region, type Size, toRegion } from '../model/region.js';
import type { Screenshots, VideoRules } from '../model/rubric.js';
import { crop, decodeImage, resize } from '../system/image.js';
import { makePattern, type Pattern, patchSize } from './find/likeness.js';

export type VideoRung = VideoRules['ladder'][number];

/** What a rubric expects a region to show, such as a text. */
export type Target = Omit<NonNullable<VideoRung['reads']>, 'region'>;

/** One of a rubric's screens, ready to be looked for. Its regions are fractions of its screenshot. */
export interface KnownScreen {
  name: string;
  result: VideoRules['screens'][string]['result'];
  /** The name of its screenshot, and that picture's size. */
  like: string;
  size: Size;
  /** Where its header is, what that says, and how it looks. */
  region: Region;
  header: Target;
  pattern: Pattern;
  /** The regions that its rungs read. Rungs that share one share its reading, and one target stands for them all. */
  lines: { region: Region; target: Target }[];
  /** Whether the very same picture could pay twice. */
  repeats: boolean;
}

/** @throws UsageError when it is absent or is not a picture. */
export async function decodeScreenshot(screenshots: Screenshots, like: string): Promise<Frame> {
  const base64 = screenshots[like];
  const frame = base64 && (await decodeImage(Buffer.from(base64, 'base64')));
  if (frame) return frame;
  throw new UsageError(`The screenshot ${like} is not a picture that can be read.`, { hint: 'Save it as a PNG.' });
}

/** The screens in the order of their names, since the order of keys in a rubric is not frozen. */
export async function prepareScreens(rules: VideoRules, screenshots: Screenshots): Promise<KnownScreen[]> {
  const screens: KnownScreen[] = [];
  for (const [name, header] of Object.entries(rules.screens).sort(([a], [b]) => (a < b ? -1 : 1))) {
    const screenshot = await decodeScreenshot(screenshots, header.like);
    const region = toRegion(header.region);
    const cropped = crop(screenshot, region);
    const rungs = rules.ladder.filter(({ screen }) => screen === name);
    const lines = rungs.flatMap(({ reads }) => (reads ? [{ region: toRegion(reads.region), target: reads }] : []));
    screens.push({
      name,
      result: header.result,
      like: header.like,
      size: { width: screenshot.width, height: screenshot.height },
      region,
      header,
      pattern: makePattern(await resize(cropped, patchSize(cropped))),
      lines: distinct(lines, (line) => String(line.region)),
      repeats: rungs.some((rung) => rung.repeats || !rung.reads),
    });
  }
  return screens;
}
