import { distance } from 'fastest-levenshtein';
import { groupBy } from '../../model/collections.js';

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

/** Whether the region was read as the sort of thing that the rubric expects there. */
export function isLegible({ kind }: Reading): boolean {
  return kind === 'listed' || kind === 'sibling';
}

/** A text of this many characters may have one wrong. Never two: "complete" is two from "incomplete". */
const LENGTH_FOR_A_SLIP = 6;

function splitWords(text: string): string[] {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toUpperCase();
  return plain.match(/[A-Z]+|[0-9]+|\+/g) ?? [];
}

function squeeze(text: string): string {
  return splitWords(text).join('');
}

function numbersIn(text: string): string {
  return splitWords(text)
    .filter((word) => /[0-9+]/.test(word))
    .join(' ');
}

function lettersIn(text: string): string {
  return squeeze(text).replace(/[0-9+]/g, '');
}

/** The same for two texts that no reading tells apart: case, accents, spaces and punctuation play no part. */
export function textKey(text: string): string {
  return `${squeeze(text)} ${numbersIn(text)}`.trim();
}

/** Whether the reading has the whole text in it, perhaps among other words. */
export function contains(raw: string, text: string): boolean {
  return squeeze(raw).includes(squeeze(text));
}

function fits(raw: string, text: string): boolean {
  if (numbersIn(raw) !== numbersIn(text)) return false;
  const slips = distance(squeeze(raw), squeeze(text));
  if (slips === 0) return true;
  // A letter by itself or a Roman numeral does the work of a digit: "Rank A", "Stage II".
  const labels = splitWords(text).filter((word) => /^([A-Z]|[IVX]+)$/.test(word));
  return (
    slips === 1 && squeeze(text).length >= LENGTH_FOR_A_SLIP && labels.every((word) => splitWords(raw).includes(word))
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
function castVote(raw: string, texts: readonly string[]): Reading | undefined {
  const text = textRead(raw, texts);
  if (text !== undefined) return { raw, text, kind: 'listed' };
  const digits = (of: string) => numbersIn(of).replaceAll(' ', '');
  const renumbered = (of: string) =>
    digits(of) !== '' && digits(of) !== digits(raw) && lettersIn(of) === lettersIn(raw);
  if (digits(raw) !== '' && texts.some(renumbered) && !texts.some((of) => squeeze(of) === squeeze(raw))) {
    return { raw, text: null, kind: 'sibling' };
  }
  const extended = (of: string) => contains(raw, of) && lettersIn(raw).length >= lettersIn(of).length + 2;
  return texts.some(extended) ? { raw, text: null, kind: 'other' } : undefined;
}

function tally(readings: Reading[]): Reading[][] {
  const votes = groupBy(readings, ({ text, raw }) => textKey(text ?? raw));
  return [...votes.values()].sort((a, b) => b.length - a.length);
}

function countVotes(attempts: readonly string[], texts: readonly string[]): Reading[][] {
  return tally(attempts.flatMap((raw) => castVote(raw, texts) ?? []));
}

/** The reading, once no more attempts are needed: two agree, or three on a number, and none has said otherwise. */
export function earlyReading(attempts: readonly string[], texts: readonly string[]): Reading | undefined {
  const [[vote, ...seconding] = [], contrary] = countVotes(attempts, texts);
  return vote && !contrary && seconding.length >= (numbersIn(vote.raw) ? 2 : 1) ? vote : undefined;
}

/** The reading when every attempt has been made. Words need one vote and a number two, and each vote against costs three. */
export function finalReading(attempts: readonly string[], texts: readonly string[]): Reading {
  // Extra words that only one attempt saw are bits of the picture behind.
  const votes = countVotes(attempts, texts).filter((same) => same.length > 1 || same[0]?.kind !== 'other');
  const [[vote, ...seconding] = [], contrary = []] = votes;
  if (vote) {
    const needed = Math.max(vote.text && !numbersIn(vote.text) ? 1 : 2, 3 * contrary.length);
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
