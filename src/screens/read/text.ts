import { distinct } from '../../model/collections.js';
import { overlap, place } from '../../model/region.js';
import { LIKELY, SURE } from '../find/match.js';
import type { KnownScreen, Target } from '../known.js';
import type { Judgement, MatchedFrame, ReadingContext, RegionReader } from './reader.js';
import { contains, type Reading, textKey } from './votes.js';

const isText = (target: Target) => 'text' in target;

/** Reads a region as one of the rubric's texts. */
export const textReader: RegionReader = {
  recognises: isText,
  describe: ({ text = '' }) => `"${text}"`,
  fault({ text = '' }) {
    const isReadable = textKey(text) !== '' && !/(?!\p{Script=Latin})\p{L}/u.test(text);
    return isReadable ? undefined : `has the text "${text}". Only Latin letters and digits can be read.`;
  },
  isSame: (a, b) => textKey(a.text ?? '') === textKey(b.text ?? ''),
  judge,
  readLine: ({ ocr, ladder }, frame, region) =>
    ocr.read(frame, region, distinctTexts(ladder.flatMap(({ reads }) => reads ?? []))),
  combine: commonReading,
  test(reading, { text = '' }) {
    if (says(reading, text)) return 'met';
    return mayHide(reading, text) ? 'unclear' : 'unmet';
  },
};

function distinctTexts(targets: Target[]): string[] {
  const texts = targets.filter(isText).map(({ text = '' }) => text);
  return distinct(texts, textKey);
}

function says(reading: Reading, text: string): boolean {
  return reading.text !== null && textKey(reading.text) === textKey(text);
}

/** The picture behind a line can add a stray number or letters to it, or swallow a part, in every frame alike. */
function mayHide({ raw, kind }: Reading, text: string): boolean {
  const countNumbers = (words: string) => words.match(/\d+/g)?.length ?? 0;
  if (kind === 'sibling') return contains(raw, text) && countNumbers(raw) > countNumbers(text);
  if (kind === 'other') return contains(raw, text) || (textKey(raw) !== '' && contains(text, raw));
  return kind !== 'listed';
}

/** `near`, unless the frames all say the same. */
export function commonReading(readings: Reading[]): Reading {
  const [first = { raw: '', text: null, kind: 'illegible' }] = readings;
  const said = ({ raw, text, kind }: Reading) => `${kind} ${kind === 'illegible' ? '' : textKey(text ?? raw)}`;
  return readings.every((reading) => said(reading) === said(first))
    ? first
    : { raw: first.raw, text: null, kind: 'near' };
}

function readHeader({ ocr, screens }: ReadingContext, screen: KnownScreen, { frame, placement }: MatchedFrame) {
  return ocr.read(frame, place(screen.region, placement), distinctTexts(screens.map(({ header }) => header)));
}

/** A win must be read in every frame, and a loss in one. */
async function judge(context: ReadingContext, screen: KnownScreen, frames: MatchedFrame[]): Promise<Judgement> {
  const { text = '' } = screen.header;
  const readings: Reading[] = [];
  for (const frame of frames) {
    const reading = await readHeader(context, screen, frame);
    readings.push(reading);
    if (screen.result === 'loss' || !says(reading, text)) break;
  }
  const [frame] = frames;
  const [reading] = readings;
  if (!frame || !reading) return { verdict: 'differs', readings };

  const opposites = context.screens.filter(({ result, header }) => result !== screen.result && isText(header));
  if (opposites.some(({ header }) => hasBoth(reading.raw, text, header.text ?? '')))
    return { verdict: 'both-ways', readings };
  if (readings.every((each) => says(each, text))) {
    const isContradicted = screen.result === 'win' && (await showsLoss(context, frame, screen, opposites));
    return { verdict: isContradicted ? 'both-ways' : 'agrees', readings };
  }
  const needed = likenessToOverrule(reading, text);
  if (screen.result === 'loss') {
    return { verdict: frame.likeness >= Math.max(SURE, needed) ? 'agrees' : 'differs', readings };
  }
  return { verdict: says(reading, text) || frame.likeness >= needed ? 'likely' : 'differs', readings };
}

function hasBoth(raw: string, one: string, other: string): boolean {
  return contains(raw, one) && contains(raw, other) && !contains(one, other) && !contains(other, one);
}

/** How like its screenshot a header must look, to outweigh a reading that is not its text. */
function likenessToOverrule({ raw, kind }: Reading, text: string): number {
  // More letters beside the header's own may be bits of the picture behind it.
  const other = contains(raw, text) ? LIKELY : SURE;
  const never = Number.POSITIVE_INFINITY;
  return { listed: never, sibling: never, other, illegible: LIKELY, near: 0 }[kind];
}

/** Whether a loss is written beside a win, even in letters that look nothing like its screenshot's. */
async function showsLoss(context: ReadingContext, frame: MatchedFrame, win: KnownScreen, losses: KnownScreen[]) {
  const area = ({ region }: KnownScreen) => region[2] * region[3];
  for (const loss of losses) {
    const wasRead = overlap(win.region, loss.region) > 0.9 && area(loss) < area(win) * 1.2;
    if (wasRead || contains(win.header.text ?? '', loss.header.text ?? '')) continue;
    const { raw, text } = await readHeader(context, loss, frame);
    if (contains(text ?? raw, loss.header.text ?? '')) return true;
  }
  return false;
}
