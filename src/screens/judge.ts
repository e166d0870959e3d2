import type { Frame } from '../model/engine.js';
import { overlap, type Region } from '../model/region.js';
import type { Reader } from './ocr.js';
import { contains, type Reading, textKey } from './reading.js';
import { type KnownScreen, type KnownScreens, LIKELY, type Match, place, SURE } from './screens.js';

/** A frame in which a screen may be showing. */
export interface Shown extends Match {
  frame: Frame;
}

export interface Judgement {
  /** `likely` is a screen that looks right, or reads right in some of the frames, and no more. */
  verdict: 'agrees' | 'likely' | 'both-ways' | 'differs';
  /** The header in each frame, as far as they were read. */
  readings: Reading[];
}

/** Decides by its header whether the frames show a screen. A win must be read in every one, and a loss in one. */
export async function judge(
  reader: Reader,
  known: KnownScreens,
  screen: KnownScreen,
  shown: Shown[],
): Promise<Judgement> {
  const readings: Reading[] = [];
  const agrees = ({ text }: Reading) => text !== null && textKey(text) === textKey(screen.text);
  for (const { frame, placement } of shown) {
    const reading = await reader.read(frame, place(screen.region, placement), known.headers);
    readings.push(reading);
    if (screen.result === 'loss' || !agrees(reading)) break;
  }
  const [[first], [reading]] = [shown, readings];
  if (!first || !reading) return { verdict: 'differs', readings };

  const opposites = known.screens.filter(({ result }) => result !== screen.result);
  const hasBoth = ({ text }: KnownScreen) =>
    contains(reading.raw, text) &&
    contains(reading.raw, screen.text) &&
    !contains(text, screen.text) &&
    !contains(screen.text, text);
  if (opposites.some(hasBoth)) return { verdict: 'both-ways', readings };
  if (readings.every(agrees)) {
    const contradicted = screen.result === 'win' && (await readsAsAny(reader, known, first, screen, opposites));
    return { verdict: contradicted ? 'both-ways' : 'agrees', readings };
  }
  // More letters beside the header's own may be bits of the picture behind it.
  const other = contains(reading.raw, screen.text) ? LIKELY : SURE;
  const least = { listed: 2, sibling: 2, other, illegible: LIKELY, near: 0 }[reading.kind];
  if (screen.result === 'loss')
    return { verdict: first.likeness >= Math.max(SURE, least) ? 'agrees' : 'differs', readings };
  return { verdict: agrees(reading) || first.likeness >= least ? 'likely' : 'differs', readings };
}

/** Whether a loss is written beside a win, even in letters that look nothing like its screenshot's. */
async function readsAsAny(reader: Reader, known: KnownScreens, shown: Shown, win: KnownScreen, losses: KnownScreen[]) {
  const area = ({ region }: KnownScreen) => region[2] * region[3];
  for (const loss of losses) {
    const alreadyRead = overlap(win.region, loss.region) > 0.9 && area(loss) < area(win) * 1.2;
    if (alreadyRead || contains(win.text, loss.text)) continue;
    const { raw, text } = await reader.read(shown.frame, place(loss.region, shown.placement), known.headers);
    if (contains(text ?? raw, loss.text)) return true;
  }
  return false;
}

/** Reads one of the lines that rungs ask for, in each frame. */
export async function readLine(
  reader: Reader,
  known: KnownScreens,
  region: Region,
  shown: Shown[],
): Promise<Reading[]> {
  const readings: Reading[] = [];
  for (const { frame, placement } of shown)
    readings.push(await reader.read(frame, place(region, placement), known.rungTexts));
  return readings;
}

/** What the frames say together: `near` unless they all say the same. */
export function commonReading(readings: Reading[]): Reading {
  const [first = { raw: '', text: null, kind: 'illegible' }] = readings;
  const said = ({ raw, text, kind }: Reading) => `${kind} ${kind === 'illegible' ? '' : textKey(text ?? raw)}`;
  const same = readings.every((reading) => said(reading) === said(first));
  return same ? first : { raw: first.raw, text: null, kind: 'near' };
}
