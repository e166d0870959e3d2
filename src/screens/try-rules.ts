import type { Frame } from '../model/engine.js';
import { UsageError, withLead } from '../model/errors.js';
import { overlap, toRegion, WHOLE } from '../model/region.js';
import type { Screenshots, VideoRules } from '../model/rubric.js';
import { bestMatch, CANDIDATE, matchAt, SURE } from './find/match.js';
import { usualPlacements } from './find/usual-places.js';
import { decodeScreenshot, type KnownScreen, prepareScreens, type Target } from './known.js';
import { openOcr } from './read/ocr.js';
import type { ReadingContext } from './read/reader.js';
import { isSameTarget, readerOf } from './read/table.js';
import { isLegible } from './read/votes.js';

/** For each screen, the others that would be confirmed in its screenshot. */
type AlsoShows = Map<string, string[]>;

const FIT_REGION = { hint: 'Make the region hold those words alone, with a little room around them.' };
const OTHER_WORDS = { hint: 'Choose for each screen a region with words that the other does not show there.' };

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
    await ocr.close();
  }
}

function checkWording({ screens, ladder }: VideoRules): void {
  for (const [name, screen] of Object.entries(screens)) checkReadable(`The screen "${name}"`, screen);
  for (const { name, screen, reads } of ladder) {
    if (!Object.hasOwn(screens, screen)) {
      throw new UsageError(
        `The rung "${name}" names the screen "${screen}", and the screens are: ${Object.keys(screens).join(', ')}.`,
      );
    }
    if (screens[screen]?.result !== 'win')
      throw new UsageError(`The rung "${name}" names "${screen}", which is a loss. Only a win pays.`);
    if (reads) checkReadable(`The rung "${name}"`, reads);
  }
}

function checkReadable(owner: string, target: Target & { region: number[] }): void {
  const [x, y, width, height] = toRegion(target.region);
  if (width === 0 || height === 0 || Math.max(x + width, y + height) > 1.001) {
    const hint = 'Give x, y, width and height, as fractions of the frame.';
    throw new UsageError(`${owner} has a region that is empty or leaves the frame.`, { hint });
  }
  const fault = readerOf(target).fault(target);
  if (fault) throw new UsageError(`${owner} ${fault}`);
}

async function tryHeader(context: ReadingContext, screen: KnownScreen, frame: Frame): Promise<void> {
  const { name, header, like } = screen;
  const reader = readerOf(header);
  const match = await matchAt(frame, screen, WHOLE);
  const { verdict, readings } = await reader.judge(context, screen, [{ frame, ...match }]);
  const [reading] = readings;
  if (verdict === 'both-ways') {
    throw new UsageError(`${like} reads as both a win and a loss, so "${name}" cannot be told apart.`, OTHER_WORDS);
  }
  if (!reading || reader.test(reading, header) !== 'met') {
    const cause = `its region of ${like} ${says(reading?.raw)}, not ${reader.describe(header)}`;
    throw new UsageError(`The screen "${name}" cannot be read: ${cause}.`, FIT_REGION);
  }
  if (match.likeness < SURE) {
    throw new UsageError(`The header of "${name}" is too small or faint in its region to be found.`, FIT_REGION);
  }
}

/** One screenshot shows one rung's line, which proves the region for all of the rungs that share it. */
async function tryLines(context: ReadingContext, { name, like, lines }: KnownScreen, frame: Frame): Promise<void> {
  for (const { region, target } of lines) {
    const reader = readerOf(target);
    const line = await reader.readLine(context, frame, region);
    if (isLegible(line)) continue;
    const rungs = context.ladder.filter(({ screen, reads }) => screen === name && `${reads?.region}` === `${region}`);
    const expected = new Set(rungs.flatMap(({ reads }) => (reads ? reader.describe(reads) : [])));
    const cause = `its region of ${like} ${says(line.raw)}, not ${[...expected].slice(0, 5).join(' or ')}`;
    const hint = `The screenshot must show the line of one of the rungs. ${FIT_REGION.hint}`;
    throw new UsageError(`The rung "${rungs[0]?.name}" cannot be read: ${cause}.`, { hint });
  }
}

function says(raw: string | undefined): string {
  return raw ? `reads ${JSON.stringify(raw)}` : 'has no words';
}

async function tryOthers(context: ReadingContext, own: KnownScreen, frame: Frame): Promise<string[]> {
  const others = [];
  for (const other of context.screens.filter((screen) => screen !== own)) {
    const match = bestMatch(await Promise.all(usualPlacements(other, frame).map((at) => matchAt(frame, other, at))));
    if (match.likeness < CANDIDATE && !isSameTarget(other.header, own.header)) continue;
    const { verdict } = await readerOf(other.header).judge(context, other, [{ frame, ...match }]);
    if (verdict !== 'agrees' && verdict !== 'both-ways') continue;
    if (other.result !== own.result) throw alike(own.name, other.name);
    others.push(other.name);
  }
  return others;
}

function alike(a: string, b: string): UsageError {
  const message = `The screens "${a}" and "${b}" cannot be told apart: the screenshot of one passes for the other.`;
  return new UsageError(message, OTHER_WORDS);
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
