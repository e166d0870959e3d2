import type { Frame } from '../model/engine.js';
import { UsageError, withLead } from '../model/errors.js';
import { overlap, type Region, toRegion, WHOLE } from '../model/region.js';
import type { Screenshots, VideoRules } from '../model/rubric.js';
import { crop } from '../system/image.js';
import { regionIn, widen } from './find/cutout.js';
import { finderFor } from './find/finder.js';
import { CANDIDATE, matchAt, SURE } from './find/match.js';
import { sumFrame } from './find/plane.js';
import { findInFrame, readRegion, viewScreen } from './inspect.js';
import { areOpposed, type KnownLine, type KnownScreen, type Target } from './known.js';
import { decodeScreenshot, prepareScreens } from './prepare.js';
import { compare } from './read/compare.js';
import { judgeHeader } from './read/header.js';
import { liftInk } from './read/ink.js';
import { openOcr } from './read/ocr.js';
import type { ReadingContext } from './read/reader.js';
import { isSameTarget, READERS, readerOf } from './read/table.js';
import { says } from './read/text.js';
import { contains, isLegible } from './read/votes.js';

/** For each screen, the others that would be confirmed in its screenshot. */
type AlsoShows = Map<string, string[]>;

const OTHER_PLACE = { hint: 'Choose for each screen a region with something that the other does not show there.' };
const MOVE_REGION = 'Check the region: it is x, y, width and height, as fractions of the screenshot.';

/**
 * Tries a game's rules on their own screenshots, with the code that grades recordings.
 * @throws UsageError when a screen cannot be read or told from another, or two rungs ask for the same by mistake.
 */
export async function tryScreens(game: string, rules: VideoRules, screenshots: Screenshots): Promise<void> {
  const ocr = openOcr();
  try {
    checkWording(rules);
    const context = { ocr, screens: await prepareScreens(rules, screenshots), ladder: rules.ladder };
    const alsoShows: AlsoShows = new Map();
    for (const screen of context.screens) {
      const frame = await decodeScreenshot(screenshots, screen.like);
      await tryHeader(context, screen, frame);
      await tryLines(context, screen, frame);
      alsoShows.set(screen.name, await tryOthers(context, screen, frame));
    }
    checkConditions(rules, alsoShows);
  } catch (error) {
    throw error instanceof UsageError ? withLead(`${game}:`, error) : error;
  } finally {
    ocr.close();
  }
}

function checkWording({ screens, ladder }: VideoRules): void {
  for (const [name, screen] of Object.entries(screens)) {
    for (const each of [screen, ...(screen.digits ?? [])]) checkReadable(`The screen "${name}"`, each);
  }
  for (const { name, screen, reads, repeats } of ladder) {
    if (!Object.hasOwn(screens, screen)) {
      throw new UsageError(
        `The rung "${name}" names the screen "${screen}", and the screens are: ${Object.keys(screens).join(', ')}.`,
      );
    }
    const result = screens[screen]?.result;
    if (result === 'loss')
      throw new UsageError(`The rung "${name}" names "${screen}", which is a loss. Only a win or a counter pays.`);
    if (result === 'progress' && (!reads || repeats)) {
      const hint = 'Give each rung of a counter a "reads" with a value of its own, and no "repeats".';
      throw new UsageError(`The rung "${name}" would be paid whenever the counter "${screen}" shows.`, { hint });
    }
    if (!reads) continue;
    if (READERS.filter(({ field }) => reads[field] !== undefined).length !== 1) {
      throw new UsageError(`The "reads" of the rung "${name}" must have one of "text", "like" and "number".`);
    }
    checkReadable(`The rung "${name}"`, reads);
    const first = ladder.find((other) => other.screen === screen && `${other.reads?.region}` === `${reads.region}`);
    if (first?.reads && readerOf(first.reads) !== readerOf(reads)) {
      const hint = `Give both a "${readerOf(reads).field}", or give each a region of its own.`;
      throw new UsageError(`The rungs "${first.name}" and "${name}" read one region in different ways.`, { hint });
    }
  }
}

function checkReadable(owner: string, target: Target & { region: number[] }): void {
  const [x, y, width, height] = toRegion(target.region);
  if (width === 0 || height === 0 || Math.max(x + width, y + height) > 1.001) {
    const hint = 'Give x, y, width and height, as fractions of the frame.';
    throw new UsageError(`${owner} has a region that is empty or leaves the frame.`, { hint });
  }
  const fault = readerOf(target).fault?.(target);
  if (fault) throw new UsageError(`${owner} ${fault.cause}`, { hint: fault.hint });
}

async function tryHeader(context: ReadingContext, screen: KnownScreen, frame: Frame): Promise<void> {
  const { name, header, like, region } = screen;
  const match = matchAt(sumFrame(frame, screen.channel), screen, WHOLE);
  const { verdict, readings } = await judgeHeader(context, screen, [{ frame, ...match }]);
  const [reading] = readings;
  if (verdict === 'both-ways') {
    throw new UsageError(`${like} reads as both a win and a loss, so "${name}" cannot be told apart.`, OTHER_PLACE);
  }
  if (header.text !== undefined && !(reading && says(reading, header.text))) {
    const cause = `its region of ${like} ${describeReading(reading?.raw)}, not "${header.text}"`;
    const hint = await advise(context, frame, region, {
      texts: [header.text],
      otherWords: (text) => `If it does say "${text}", make that the screen's "text".`,
      otherFont: 'Leave out the screen\'s "text", and its region is matched as a picture.',
    });
    throw new UsageError(`The screen "${name}" cannot be read: ${cause}.`, { hint });
  }
  if (match.likeness < SURE || verdict !== 'agrees') {
    const hint = isBare(frame, region) ? MOVE_REGION : 'Draw the region more tightly, or round something bolder.';
    throw new UsageError(`The header of "${name}" is too small or faint in its region to be found.`, { hint });
  }
}

/** One screenshot shows one rung's line, which proves the region for all of the rungs that share it. */
async function tryLines(context: ReadingContext, screen: KnownScreen, frame: Frame): Promise<void> {
  for (const line of screen.lines) {
    const { region, target } = line;
    if (target.like) {
      tryPictures(line);
      continue;
    }
    const reader = readerOf(target);
    const reading = await reader.read(context, { screen, line, frame, region });
    if (isLegible(reading)) continue;
    const rungs = context.ladder.filter(
      (rung) => rung.screen === screen.name && `${rung.reads?.region}` === `${region}`,
    );
    const expected = new Set(rungs.flatMap(({ reads }) => (reads ? reader.describe(reads) : [])));
    const cause = `its region of ${screen.like} ${describeReading(reading.raw)}, not ${[...expected].slice(0, 5).join(' or ')}`;
    const hint = target.number
      ? await adviseOnNumber(context, screen, frame, region)
      : await advise(context, frame, region, {
          texts: rungs.flatMap(({ reads }) => reads?.text ?? []),
          otherWords: () => 'The screenshot must show the line of one of the rungs.',
          otherFont: 'Give each rung, in place of its "text", a "like": a screenshot that shows its line.',
        });
    throw new UsageError(`The rung "${rungs[0]?.name}" cannot be read: ${cause}.`, { hint });
  }
}

function tryPictures({ pictures, region }: KnownLine): void {
  const all = [...pictures];
  for (const [n, [like, cutout]] of all.entries()) {
    const own = regionIn(cutout);
    if (isBare(cutout.frame, own))
      throw new UsageError(`${like} has nothing in the region [${region}].`, { hint: MOVE_REGION });
    const twin = all.slice(0, n).find(([, other]) => compare(other, cutout.frame, own).fit === 'same');
    if (!twin) continue;
    const hint =
      'Draw the region round what differs. For the same win again, name one screenshot in both, with "repeats": true.';
    throw new UsageError(`${twin[0]} and ${like} cannot be told apart in the region [${region}].`, { hint });
  }
}

function describeReading(raw: string | undefined): string {
  return raw ? `reads ${JSON.stringify(raw)}` : 'has no words';
}

function isBare(frame: Frame, region: Region): boolean {
  return liftInk(crop(frame, region), 'colour') === null;
}

/** What to do about a region that does not read as any of its `texts`, by what is there instead. */
async function advise(
  { ocr }: ReadingContext,
  frame: Frame,
  region: Region,
  { texts, otherWords, otherFont }: { texts: string[]; otherWords(text: string): string; otherFont: string },
): Promise<string> {
  if (isBare(frame, region)) return `There is nothing there. ${MOVE_REGION}`;
  const { text, isClear } = await readRegion(ocr, frame, region);
  if (texts.some((wanted) => contains(text, wanted)))
    return 'The region holds more than those words. Draw it round them alone.';
  const wider = await readRegion(ocr, frame, widen(region, 0.5, 0.35));
  if (texts.some((wanted) => contains(wider.text, wanted))) return 'The region cuts into those words. Make it larger.';
  return isClear
    ? `${otherWords(text)} If it is misread, the font is the cause. ${otherFont}`
    : `OCR cannot read this font. ${otherFont}`;
}

async function adviseOnNumber({ ocr }: ReadingContext, { digits }: KnownScreen, frame: Frame, region: Region) {
  if (isBare(frame, region)) return `There is nothing there. ${MOVE_REGION}`;
  if (digits)
    return 'Draw the region round the number alone, and give the screen\'s "digits" a sample of each character in it.';
  const { text, isClear } = await readRegion(ocr, frame, region);
  const samples = 'give the screen "digits": samples of the game\'s own.';
  const isCrowded = isClear && (text.match(/\d+/g)?.length ?? 0) > 1;
  return isCrowded
    ? `Draw the region round one number. If it has only one, ${samples}`
    : `If there is a number there, OCR cannot read its font, so ${samples}`;
}

async function tryOthers(context: ReadingContext, own: KnownScreen, frame: Frame): Promise<string[]> {
  // A counter may be up beside any screen, and another counter may share its label.
  const rivals = context.screens.filter(
    (screen) => screen !== own && ![screen.result, own.result].includes('progress'),
  );
  const others = [];
  for (const [other, match] of findInFrame(finderFor(rivals, frame), frame)) {
    // The words of a loss count on a winning screen only in the loss's own place.
    if (match.moved && other.result === 'loss' && own.result === 'win') continue;
    const isTwin = isSameTarget(other.header, own.header) && match.likeness < CANDIDATE;
    const { verdict } = isTwin
      ? await judgeHeader(context, other, [{ frame, likeness: 0, placement: WHOLE }])
      : await viewScreen(context, other, frame, match);
    if (verdict !== 'agrees' && verdict !== 'both-ways') continue;
    if (areOpposed(other, own)) throw alike(own.name, other.name);
    others.push(other.name);
  }
  return others;
}

function alike(a: string, b: string): UsageError {
  const message = `The screens "${a}" and "${b}" cannot be told apart: the screenshot of one passes for the other.`;
  return new UsageError(message, OTHER_PLACE);
}

function checkConditions({ ladder }: VideoRules, alsoShows: AlsoShows): void {
  const twins = (a: string, b: string) => a === b || (alsoShows.get(a)?.includes(b) && alsoShows.get(b)?.includes(a));
  // Screens with one header are told apart only by what their rungs read.
  const byLines = (name: string) => {
    const rungs = ladder.filter(({ screen }) => screen === name);
    return rungs.length > 0 && rungs.every(({ reads }) => reads);
  };
  for (const [name, others] of alsoShows) {
    const twin = others.find((other) => twins(name, other) && !byLines(name));
    if (twin !== undefined) throw alike(name, twin);
  }
  ladder.forEach(({ name, screen, reads, repeats }, n) => {
    const same = ladder.slice(0, n).find((earlier) => {
      if (!twins(screen, earlier.screen)) return false;
      if (!reads || !earlier.reads) return !reads && !earlier.reads;
      return (
        isSameTarget(reads, earlier.reads) && overlap(toRegion(reads.region), toRegion(earlier.reads.region)) > 0.5
      );
    });
    if (same && !repeats) {
      throw new UsageError(`The rungs "${same.name}" and "${name}" have the same conditions.`, {
        hint: `Give each a "reads" that tells them apart, or put "repeats": true on "${name}" if the same win is to be won again.`,
      });
    }
  });
}
