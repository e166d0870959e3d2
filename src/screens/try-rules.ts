import type { Frame } from '../model/engine.js';
import { UsageError } from '../model/errors.js';
import { overlap, toRegion, WHOLE } from '../model/region.js';
import type { Screenshots, VideoRules } from '../model/rubric.js';
import { judge, readLine, type Shown } from './judge.js';
import { openReader, type Reader } from './ocr.js';
import { textKey } from './reading.js';
import {
  bestOf,
  CANDIDATE,
  type KnownScreen,
  type KnownScreens,
  knowScreens,
  matchIn,
  placementsOf,
  SURE,
  screenshotOf,
} from './screens.js';

/** For each screen, the others that would be confirmed in its screenshot. */
type AlsoShows = Map<string, string[]>;

const FIT_REGION = 'Make the region hold those words alone, with a little room around them.';
const DIFFERENT_WORDS = 'Choose for each screen a region with words that the other does not show there.';

/**
 * Tries a game's rules on their own screenshots, with the code that grades recordings.
 * @throws UsageError when a screen cannot be read or told from another, or two rungs ask for the same by mistake.
 */
export async function tryScreens(game: string, rules: VideoRules, screenshots: Screenshots): Promise<void> {
  const reader = openReader();
  try {
    checkWording(rules);
    const known = await knowScreens(rules, screenshots);
    const alsoShows: AlsoShows = new Map();
    for (const screen of known.screens) {
      const frame = await screenshotOf(screenshots, screen.like);
      await tryOwn(reader, known, screen, frame, rules);
      alsoShows.set(screen.name, await tryOthers(reader, known, screen, frame));
    }
    checkConditions(rules, alsoShows);
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`${game}: ${error.message}`) : error;
  } finally {
    await reader.close();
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

function checkReadable(owner: string, { region, text }: { region: number[]; text: string }): void {
  const [x, y, width, height] = toRegion(region);
  if (width === 0 || height === 0 || Math.max(x + width, y + height) > 1.001) {
    throw new UsageError(
      `${owner} has a region that is empty or leaves the frame. Give x, y, width and height, as fractions of the frame.`,
    );
  }
  if (textKey(text) === '' || /(?!\p{Script=Latin})\p{L}/u.test(text)) {
    throw new UsageError(`${owner} has the text "${text}". Only Latin letters and digits can be read.`);
  }
}

async function tryOwn(
  reader: Reader,
  known: KnownScreens,
  screen: KnownScreen,
  frame: Frame,
  rules: VideoRules,
): Promise<void> {
  const { name, text, like } = screen;
  const shown = { frame, ...(await matchIn(frame, screen, WHOLE)) };
  const { verdict, readings } = await judge(reader, known, screen, [shown]);
  const [header] = readings;
  if (verdict === 'both-ways')
    throw new UsageError(
      `${like} reads as both a win and a loss, so "${name}" cannot be told apart. ${DIFFERENT_WORDS}`,
    );
  if (textKey(header?.text ?? '') !== textKey(text)) {
    throw new UsageError(
      `The screen "${name}" cannot be read: its region of ${like} ${says(header?.raw)}, not "${text}". ${FIT_REGION}`,
    );
  }
  if (shown.likeness < SURE)
    throw new UsageError(`The header of "${name}" is too small or faint in its region to be found. ${FIT_REGION}`);
  // One screenshot shows one rung's line, which proves the region for all of the rungs that share it.
  for (const region of screen.lines) {
    const rungs = rules.ladder.filter((rung) => rung.screen === name && String(rung.reads?.region) === String(region));
    const [line] = await readLine(reader, known, region, [shown]);
    if (line?.kind === 'listed' || line?.kind === 'sibling') continue;
    const texts = [...new Set(rungs.map(({ reads }) => `"${reads?.text}"`))].slice(0, 5).join(' or ');
    throw new UsageError(
      `The rung "${rungs[0]?.name}" cannot be read: its region of ${like} ${says(line?.raw)}, not ${texts}. ` +
        `The screenshot must show the line of one of the rungs. ${FIT_REGION}`,
    );
  }
}

function says(raw: string | undefined): string {
  return raw ? `reads ${JSON.stringify(raw)}` : 'has no words';
}

async function tryOthers(reader: Reader, known: KnownScreens, own: KnownScreen, frame: Frame): Promise<string[]> {
  const others = [];
  for (const other of known.screens.filter((screen) => screen !== own)) {
    const matches = await Promise.all(placementsOf(other, frame).map((placement) => matchIn(frame, other, placement)));
    const shown: Shown = { frame, ...bestOf(matches) };
    const sameWords = textKey(other.text) === textKey(own.text);
    if (shown.likeness < CANDIDATE && !sameWords) continue;
    const { verdict } = await judge(reader, known, other, [shown]);
    if (verdict !== 'agrees' && verdict !== 'both-ways') continue;
    if (other.result !== own.result) throw alike(own.name, other.name);
    others.push(other.name);
  }
  return others;
}

function alike(a: string, b: string): UsageError {
  return new UsageError(
    `The screens "${a}" and "${b}" cannot be told apart: the screenshot of one passes for the other. ${DIFFERENT_WORDS}`,
  );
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
        textKey(reads.text) === textKey(earlier.reads.text) &&
        overlap(toRegion(reads.region), toRegion(earlier.reads.region)) > 0.5
      );
    });
    if (same && !repeats) {
      throw new UsageError(
        `The rungs "${same.name}" and "${name}" have the same conditions. Give each a "reads" that tells them apart, ` +
          `or put "repeats": true on "${name}" if the same win is to be won again.`,
      );
    }
  });
}
