import { groupBy } from '../model/collections.js';
import { digestOf } from '../model/digest.js';
import type { Frame } from '../model/engine.js';
import { UsageError } from '../model/errors.js';
import { intersect, isSameSize, place, toRegion, WHOLE } from '../model/region.js';
import type { Screenshots, VideoRules } from '../model/rubric.js';
import { crop, decodeImage, resize } from '../system/image.js';
import { type Cutout, cutOut } from './find/cutout.js';
import { clearestChannel, makePattern, patchSize, strokeBounds } from './find/likeness.js';
import { cutPieces } from './find/pieces.js';
import { resample, sumFrame } from './find/plane.js';
import { bareStrips, colourGrid } from './find/surroundings.js';
import type { KnownLine, KnownScreen, ScreenRules, VideoRung } from './known.js';
import { learnDigits } from './read/digits.js';
import { inkBounds } from './read/ink.js';

/** Fine enough to take a screenshot's colours from. */
const SMALL = { width: 256, height: 192 };

/** @throws UsageError when it is absent or is not a picture. */
export async function decodeScreenshot(screenshots: Screenshots, like: string): Promise<Frame> {
  const base64 = screenshots[like];
  const frame = base64 && (await decodeImage(Buffer.from(base64, 'base64')));
  if (frame) return frame;
  throw new UsageError(`The screenshot ${like} is not a picture that can be read.`, { hint: 'Save it as a PNG.' });
}

/** The episodes of a game come one after another, and have the same screens. */
let lastPrepared: { key: string; screens: readonly KnownScreen[] } | undefined;

/** The screens in the order of their names, since the order of keys in a rubric is not frozen. */
export async function prepareScreens(rules: VideoRules, screenshots: Screenshots): Promise<readonly KnownScreen[]> {
  const key = digestOf(JSON.stringify([rules.screens, rules.ladder, screenshots]));
  if (lastPrepared?.key === key) return lastPrepared.screens;
  const screens: KnownScreen[] = [];
  for (const [name, screen] of Object.entries(rules.screens).sort(([a], [b]) => (a < b ? -1 : 1))) {
    const rungs = rules.ladder.filter((rung) => rung.screen === name);
    screens.push(await prepareScreen(name, screen, rungs, screenshots));
  }
  lastPrepared = { key, screens };
  return screens;
}

async function prepareScreen(
  name: string,
  rules: ScreenRules,
  rungs: VideoRung[],
  screenshots: Screenshots,
): Promise<KnownScreen> {
  const { like, text, result } = rules;
  const screenshot = await decodeScreenshot(screenshots, like);
  const size = { width: screenshot.width, height: screenshot.height };
  const another = async (other: string) => {
    const frame = await decodeScreenshot(screenshots, other);
    if (isSameSize(frame, size)) return frame;
    const message = `${other} is ${frame.width}x${frame.height}, and ${like}, which shows the same screen, is ${size.width}x${size.height}.`;
    throw new UsageError(message, { hint: 'Take full screenshots, all at one size.' });
  };
  const region = toRegion(rules.region);
  const cropped = crop(screenshot, region);
  const channel = clearestChannel(cropped);
  const pattern = makePattern(resample(sumFrame(cropped, channel), WHOLE, patchSize(cropped)));
  const strokes = place(strokeBounds(pattern), region);
  const picture = cutOut(screenshot, region);

  const lines: KnownLine[] = [];
  const allReads = rungs.flatMap(({ reads }) => reads ?? []);
  for (const sharing of groupBy(allReads, (reads) => String(reads.region)).values()) {
    const [target] = sharing;
    const area = toRegion(target.region);
    const pictures = new Map<string, Cutout>();
    for (const reads of sharing) if (reads.like) pictures.set(reads.like, cutOut(await another(reads.like), area));
    lines.push({ region: area, target, own: cutOut(screenshot, area), pictures });
  }
  const samples = [];
  for (const sample of rules.digits ?? []) {
    samples.push({ ...sample, frame: crop(await another(sample.like), toRegion(sample.region)) });
  }
  return {
    name,
    result,
    like,
    size,
    region,
    header: text === undefined ? { like } : { text },
    picture,
    channel,
    pattern,
    strokes,
    bareStrips: bareStrips({ strokes, size, channel }, screenshot),
    pieces: result === 'loss' ? [] : cutPieces({ region, strokes, pattern, picture, channel }),
    letters: intersect(strokes, place(inkBounds(cropped) ?? WHOLE, region)),
    colours: colourGrid(await resize(screenshot, SMALL), WHOLE),
    lines,
    digits: samples.length > 0 ? learnDigits(samples) : undefined,
    repeats: rungs.some((rung) => rung.repeats || !rung.reads),
  };
}
