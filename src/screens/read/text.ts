import { distinct } from '../../model/collections.js';
import type { Frame } from '../../model/engine.js';
import type { Region } from '../../model/region.js';
import { type Cutout, regionIn } from '../find/cutout.js';
import type { Target } from '../known.js';
import type { Ocr } from './ocr.js';
import type { LineReader } from './reader.js';
import { contains, earlyReading, finalReading, type Reading, slipOf, textKey, textRead } from './votes.js';

/** Reads a line as one of the rubric's texts. */
export const textReader: LineReader = {
  field: 'text',
  describe: ({ text }) => `"${text}"`,
  fault({ text = '' }) {
    if (textKey(text) !== '' && !/(?!\p{Script=Latin})\p{L}/u.test(text)) return undefined;
    const hint = 'Match it as a picture: leave a screen\'s "text" out, or give a rung "like" in its place.';
    return { cause: `has the text "${text}". Only Latin letters and digits can be read.`, hint };
  },
  isSame: (a, b) => textKey(a.text ?? '') === textKey(b.text ?? ''),
  read: ({ ocr, ladder }, { line, frame, region }) =>
    readText(
      ocr,
      frame,
      region,
      ladder.flatMap(({ reads }) => reads ?? []),
      line.own,
    ),
  test(reading, { text = '' }) {
    if (says(reading, text)) return 'met';
    return mayHide(reading, text) ? 'unclear' : 'unmet';
  },
};

/**
 * Reads a region as the text of one of these targets. A letter that is plainly another is a slip all the same if it
 * is read so in the screenshot too, since then the fault is the font's.
 */
export async function readText(
  ocr: Ocr,
  frame: Frame,
  region: Region,
  targets: Target[],
  own: Cutout,
): Promise<Reading> {
  const texts = distinct(
    targets.flatMap(({ text }) => text ?? []),
    textKey,
  );
  const ballot = {
    key: JSON.stringify(texts),
    early: (attempts: readonly string[]) => earlyReading(attempts, texts),
    final: (attempts: readonly string[]) => finalReading(attempts, texts),
  };
  const slipIn = ({ raw }: Reading) => slipOf(raw, textRead(raw, texts) ?? raw);
  const reading = await ocr.read(frame, region, ballot);
  if (reading.kind !== 'respelled') return reading;
  const isFontsFault = slipIn(await ocr.read(own.frame, regionIn(own), ballot)) === slipIn(reading);
  return isFontsFault ? { raw: reading.raw, text: textRead(reading.raw, texts) ?? null, kind: 'listed' } : reading;
}

export function says(reading: Reading, text: string): boolean {
  return reading.text !== null && textKey(reading.text) === textKey(text);
}

/** The picture behind a line can add a stray number or letters to it, or swallow a part, in every frame alike. */
function mayHide({ raw, kind }: Reading, text: string): boolean {
  const countNumbers = (words: string) => words.match(/\d+/g)?.length ?? 0;
  if (kind === 'sibling') return contains(raw, text) && countNumbers(raw) > countNumbers(text);
  if (kind === 'other') return contains(raw, text) || (textKey(raw) !== '' && contains(text, raw));
  return kind !== 'listed';
}
