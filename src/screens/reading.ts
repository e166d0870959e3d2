import { distance } from 'fastest-levenshtein';

/** What several attempts to read one region of one frame come to. */
export interface Reading {
  /** What the OCR gave. */
  raw: string;
  /** The one of the rubric's texts that it is. */
  text: string | null;
  /**
   * `listed` is one of the rubric's texts. `sibling` is one of them with another number, `other` is plainly
   * something else or nothing at all, `near` is almost one of them, and `illegible` is none of these.
   */
  kind: 'listed' | 'sibling' | 'other' | 'near' | 'illegible';
}

/** A text of this many characters may have one wrong. Never two: "complete" is two from "incomplete". */
const LENGTH_FOR_A_SLIP = 6;

function wordsOf(text: string): string[] {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toUpperCase();
  return plain.match(/[A-Z]+|[0-9]+|\+/g) ?? [];
}

function squeeze(text: string): string {
  return wordsOf(text).join('');
}

function numbersOf(text: string): string {
  return wordsOf(text)
    .filter((word) => /[0-9+]/.test(word))
    .join(' ');
}

function lettersOf(text: string): string {
  return squeeze(text).replace(/[0-9+]/g, '');
}

/** The same for two texts that no reading tells apart: case, accents, spaces and punctuation play no part. */
export function textKey(text: string): string {
  return `${squeeze(text)} ${numbersOf(text)}`.trim();
}

/** Whether the reading has the whole text in it, perhaps among other words. */
export function contains(raw: string, text: string): boolean {
  return squeeze(raw).includes(squeeze(text));
}

function fits(raw: string, text: string): boolean {
  if (numbersOf(raw) !== numbersOf(text)) return false;
  const slips = distance(squeeze(raw), squeeze(text));
  if (slips === 0) return true;
  // A letter by itself or a Roman numeral does the work of a digit: "Rank A", "Stage II".
  const labels = wordsOf(text).filter((word) => /^([A-Z]|[IVX]+)$/.test(word));
  return (
    slips === 1 && squeeze(text).length >= LENGTH_FOR_A_SLIP && labels.every((word) => wordsOf(raw).includes(word))
  );
}

/** The text that a reading is: it fits, with digits exact, and is closer than to any other. */
export function textRead(raw: string, texts: readonly string[]): string | undefined {
  const apart = (text: string) => distance(textKey(raw), textKey(text));
  return texts.find(
    (text) => fits(raw, text) && texts.every((rival) => textKey(rival) === textKey(text) || apart(text) < apart(rival)),
  );
}

/** What an attempt is a vote for. Extra words are a vote against: one way of reading may drop a red "NOT". */
function voteOf(raw: string, texts: readonly string[]): Reading | undefined {
  const text = textRead(raw, texts);
  if (text !== undefined) return { raw, text, kind: 'listed' };
  const digits = (of: string) => numbersOf(of).replaceAll(' ', '');
  const renumbered = (of: string) =>
    digits(of) !== '' && digits(of) !== digits(raw) && lettersOf(of) === lettersOf(raw);
  if (digits(raw) !== '' && texts.some(renumbered) && !texts.some((of) => squeeze(of) === squeeze(raw))) {
    return { raw, text: null, kind: 'sibling' };
  }
  const extended = (of: string) => contains(raw, of) && lettersOf(raw).length >= lettersOf(of).length + 2;
  return texts.some(extended) ? { raw, text: null, kind: 'other' } : undefined;
}

function tally(readings: Reading[]): Reading[][] {
  const votes = new Map<string, Reading[]>();
  for (const reading of readings) {
    const key = textKey(reading.text ?? reading.raw);
    votes.set(key, [...(votes.get(key) ?? []), reading]);
  }
  return [...votes.values()].sort((a, b) => b.length - a.length);
}

function votesOf(attempts: readonly string[], texts: readonly string[]): Reading[][] {
  return tally(attempts.flatMap((raw) => voteOf(raw, texts) ?? []));
}

/** The reading, once no more attempts are needed: two agree, or three on a number, and none has said otherwise. */
export function earlyReading(attempts: readonly string[], texts: readonly string[]): Reading | undefined {
  const [[vote, ...seconding] = [], contrary] = votesOf(attempts, texts);
  return vote && !contrary && seconding.length >= (numbersOf(vote.raw) ? 2 : 1) ? vote : undefined;
}

/** The reading when every attempt has been made. Words need one vote and a number two, and each vote against costs three. */
export function finalReading(attempts: readonly string[], texts: readonly string[]): Reading {
  // Extra words that only one attempt saw are bits of the picture behind.
  const votes = votesOf(attempts, texts).filter((same) => same.length > 1 || same[0]?.kind !== 'other');
  const [[vote, ...seconding] = [], contrary = []] = votes;
  if (vote) {
    const needed = Math.max(vote.text && !numbersOf(vote.text) ? 1 : 2, 3 * contrary.length);
    return 1 + seconding.length >= needed ? vote : { raw: vote.raw, text: null, kind: 'near' };
  }

  const legible = attempts.filter((raw) => squeeze(raw).length >= 2);
  const near = legible.find((raw) => texts.some((text) => isNear(raw, text)));
  if (near !== undefined) return { raw: near, text: null, kind: 'near' };
  const [[same, again] = []] = tally(legible.map((raw) => ({ raw, text: null, kind: 'other' })));
  // Over a busy picture, a few ways of reading can lose the same letters, and so agree on other words.
  const plain = same && again && 2 * legible.filter((raw) => isNear(raw, same.raw)).length > attempts.length;
  return plain ? same : { raw: legible[0] ?? '', text: null, kind: 'illegible' };
}

function isNear(raw: string, text: string): boolean {
  return distance(squeeze(raw), squeeze(text)) <= Math.max(1, squeeze(text).length / 3);
}
